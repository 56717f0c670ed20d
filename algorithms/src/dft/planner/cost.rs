//! Predicts a tile's time, in units of one read and one write of its data at the copy rate.
//!
//! The weights were fitted to `survey`'s timings on an NVIDIA H200, and those of folds on an H100. They
//! only rank tiles, so on another card they can cost speed but never correctness.

use std::sync::LazyLock;

use crate::dft::codegen::butterfly;
use crate::dft::limits::{Limits, MAX_RADIX, UNIT_GROUPS, UNIT_REGISTERS, UNIT_THREADS};
use crate::dft::tile::{Joining, Stage, Tile};

const PER_OPERATION: f64 = 0.0083;
const PER_EXCHANGE: f64 = 0.035;
const PER_TABLE_LOAD: f64 = 0.041;
/// These two are integer and memory instructions, which weigh half as much beside f64 data.
const PER_BUTTERFLY: f64 = 0.2;
const PER_SECOND_PART: f64 = 0.025;
/// With this many threads on a compute unit, waiting doubles the time spent computing.
const STALLING_THREADS: f64 = 90.0;
/// The run of neighbouring elements that takes twice its bytes' time, when the next run is far
/// away and when it is near.
const FAR_RUN_BYTES: f64 = 28.0;
const NEAR_RUN_BYTES: f64 = 8.0;
/// Bank conflicts in each exchange of a tile that leaves no room for padding.
const PER_UNPADDED_EXCHANGE: f64 = 0.25;
/// Local memory is carved out of the cache that holds loads in flight. This is the cost of taking it all.
const CROWDING: f64 = 0.12;
const PER_REGISTER_OVERRUN: f64 = 1.5;
/// Each further read of a folded line, from the cache.
const PER_FOLD: f64 = 0.07;
/// Each further group that stores into a sector.
const PER_SHARED_STORE: f64 = 0.35;
/// In a hurry, only fewer values for each thread make a tile sooner. This breaks the ties.
const HURRIED_SHARE: f64 = 1e-3;

/// Registers come in banks that hold whole waves, so a unit's threads are counted in these steps.
const THREAD_STEP: usize = 128;
/// A thread can have 255, but AMD's compiler spills on RDNA well before a tile's estimate gets there.
const MOST_REGISTERS: usize = 168;

static BUTTERFLY_OPERATIONS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..=MAX_RADIX).map(|radix| butterfly::operations(radix.max(1)).into()).collect());

/// What a tile asks of a compute unit. The counts are for each element.
#[derive(Debug, Default)]
pub(super) struct Demand {
    arithmetic: f64,
    exchanges: f64,
    table_loads: f64,
    butterflies: f64,
    /// Seats for butterflies over those that are taken, averaged over the stages.
    idle: f64,
    /// Complex numbers that each thread holds.
    values: usize,
    /// For each thread. It errs high, because a spill costs far more than a group fewer.
    registers: usize,
    /// For each group, before padding.
    pub(super) local_bytes: usize,
    /// Bytes that neighbouring threads load, and store, in one run.
    runs: [usize; 2],
}

impl Demand {
    pub(super) fn of(tile: &Tile, stages: &[Stage], limits: &Limits) -> Self {
        let mut demand = Self::default();
        let mut values = 0;
        for stage in stages {
            let seats = tile.lines * stage.butterflies(tile.length);
            let share = seats.next_multiple_of(limits.wave) as f64 / (tile.lines * tile.length) as f64;
            let looked_up = stage.tabulated_count();
            let products = if looked_up > 0 { 2 * (stage.radix - 1) - looked_up } else { 0 };
            let own = if stage.untangles { 12.0 } else { BUTTERFLY_OPERATIONS[stage.radix] };
            demand.arithmetic += share * (own + 4.0 * products as f64);
            demand.table_loads += share * looked_up as f64;
            demand.butterflies += share;
            let held = tile.values(stage);
            demand.idle += (held * tile.group_size) as f64 / (seats * stage.radix * stages.len()) as f64;
            values = values.max(held);
        }
        let exchanges = stages.len() - 1 - usize::from(tile.role.convolves);
        (demand.exchanges, demand.values) = (exchanges as f64, values);
        demand.arithmetic += 4.0 * (tile.role.folds() - 1) as f64;

        let ends = [stages[0], stages[stages.len() - 1]];
        if tile.role.joining != Joining::Never {
            // Two products for each leg, and about 2√R − 1 roots of unity for each butterfly.
            let radix = ends[usize::from(tile.role.joining == Joining::After)].radix as f64;
            demand.arithmetic += 7.0 + 22.0 * (2.0 * radix.sqrt() - 1.0) / radix;
        }
        if tile.role.convolves {
            // The filter, and a chirp on half of the elements at each end.
            demand.arithmetic += 8.0;
            demand.table_loads += 2.0;
        }
        let addresses = if tile.staged_load || tile.staged_store { values } else { 0 };
        // The first piece arrives before the second has left.
        let early = (tile.pieces - 1) * values / 2 * limits.element_bytes() / 8;
        demand.registers = limits.element_bytes() / 4 * values * 3 / 2 + addresses + early + 16;
        let piece_len = stages[1..].iter().map(|reader| tile.piece_len(reader)).max();
        if exchanges > 0 {
            demand.local_bytes = tile.lines * piece_len.unwrap_or(0) * limits.element_bytes() / tile.parts;
        }
        demand.runs = ends.map(|stage| {
            let joined_lines = if stage.radix == 1 { tile.lines } else { 1 };
            limits.element_bytes()
                * if stage.across { tile.lines } else { joined_lines * stage.butterflies(tile.length) }
        });
        demand
    }

    pub(super) fn padded_bytes(&self) -> usize {
        self.local_bytes + self.local_bytes / 16
    }

    /// How many groups of `group_size` threads with this demand a compute unit can hold.
    pub(super) fn resident_groups(&self, group_size: usize, limits: &Limits) -> usize {
        let threads = (UNIT_REGISTERS / self.registers.next_multiple_of(8)).min(UNIT_THREADS) / THREAD_STEP
            * THREAD_STEP;
        (threads / group_size).min(limits.resident_with(self.padded_bytes())).clamp(1, UNIT_GROUPS)
    }

    pub(super) fn cost(&self, tile: &Tile, limits: &Limits) -> f64 {
        let overheads = PER_BUTTERFLY * self.butterflies
            + PER_SECOND_PART * self.exchanges * (tile.parts * tile.pieces - 1) as f64;
        // Lines side by side all start in one bank unless they are padded apart.
        let conflicts = if self.padded_bytes() > limits.local_bytes { tile.lines.min(4) as f64 } else { 0.0 };
        let work = PER_OPERATION * self.arithmetic
            + (PER_EXCHANGE + PER_UNPADDED_EXCHANGE * conflicts) * self.exchanges
            + PER_TABLE_LOAD * self.table_loads
            + overheads * 8.0 / limits.element_bytes() as f64;
        if tile.role.hurries() {
            return self.values as f64 + HURRIED_SHARE * work * self.idle;
        }
        let threads = (tile.group_size * tile.resident_groups) as f64;
        let compute = work * self.idle.powf(0.8) * (1.0 + STALLING_THREADS / threads);

        let across = [tile.role.load_across, tile.role.store_across];
        let doubling_run = |end: usize| if across[end] { FAR_RUN_BYTES } else { NEAR_RUN_BYTES };
        let wasted = |end: usize| (doubling_run(end) / self.runs[end] as f64).powi(2);
        let taken = (self.local_bytes * tile.resident_groups) as f64 / limits.unit_local_bytes as f64;
        let folds = tile.role.folds() as f64;
        let per_fold = PER_FOLD + if tile.role.store_across { 0.0 } else { PER_SHARED_STORE };
        let traffic = 1.0 + (folds * wasted(0) + wasted(1)) / 2.0 + per_fold * (folds - 1.0);
        let memory = traffic * (1.0 + CROWDING * taken * taken);

        // A norm between the sum, for no overlap, and the maximum, for a perfect one.
        let overlap = 1.8 + 0.7 * (tile.resident_groups - 1).min(3) as f64;
        let allowed = (UNIT_REGISTERS / tile.group_size.next_multiple_of(THREAD_STEP)).min(MOST_REGISTERS);
        let overrun = (self.registers as f64 / allowed as f64 - 1.0).max(0.0);
        (memory.powf(overlap) + compute.powf(overlap)).powf(overlap.recip())
            * (1.0 + PER_REGISTER_OVERRUN * overrun)
    }
}
