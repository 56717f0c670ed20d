//! Predicts a tile's time, in units of one read and one write of its data at the copy rate.
//!
//! The weights are in the table of tuning, and `survey` fits them. They only rank tiles, so wrong ones
//! can cost speed but never correctness.

use std::sync::LazyLock;

use crate::dft::codegen::butterfly;
use crate::dft::limits::{Limits, MAX_RADIX};
use crate::dft::tile::{Joining, Stage, Tile};

/// Where only latency counts, only fewer values for each thread make a tile sooner. This breaks the ties.
const TIE_BREAKER: f64 = 1e-3;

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
            let seats = (tile.lines * stage.seats(tile.length)) << u8::from(stage.folds);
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
        let exchanges = stages.len() - 1 - usize::from(tile.role.convolves && !tile.role.mirrors);
        (demand.exchanges, demand.values) = (exchanges as f64, values);
        demand.arithmetic += 4.0 * (tile.role.decimation_factor() - 1) as f64;

        let ends = [stages[0], stages[stages.len() - 1]];
        if tile.role.joining != Joining::Never {
            // Two products for each leg, and about 2√R − 1 roots of unity for each butterfly.
            let radix = ends[usize::from(tile.role.joining == Joining::After)].radix as f64;
            demand.arithmetic += 7.0 + 22.0 * (2.0 * radix.sqrt() - 1.0) / radix;
        }
        if tile.role.unpacks {
            demand.arithmetic += 4.0;
            demand.table_loads += 1.0;
        }
        if tile.role.convolves {
            // The filter, and either its second segment or a chirp on half of the elements at each end.
            demand.arithmetic += 8.0;
            demand.table_loads += 2.0;
        }
        let addresses = if tile.staged_load || tile.staged_store { values } else { 0 };
        // The first piece arrives before the second has left.
        let early = (tile.pieces - 1) * values / 2 * limits.element_bytes() / 8;
        let sums = if tile.role.sums { values * limits.element_bytes() / 8 } else { 0 };
        let takes_table = tile.role.convolves || tile.role.chirps || tile.role.pairs_bins();
        let table = if takes_table && limits.tuning.loads_tables_early {
            values * limits.element_bytes() / 4
        } else {
            0
        };
        demand.registers =
            limits.element_bytes() / 4 * values * 3 / 2 + addresses + early + sums + table + 16;
        let piece_len = stages[1..].iter().map(|reader| tile.piece_len(reader)).max();
        if exchanges > 0 {
            demand.local_bytes = tile.lines * piece_len.unwrap_or(0) * limits.element_bytes() / tile.parts;
        }
        demand.runs = [0, 1].map(|end| {
            let run = match ends[end] {
                Stage { across: true, .. } => tile.lines,
                Stage { radix: 1, .. } => tile.lines * tile.length,
                Stage { untangles: false, span, .. } if end == 1 => span,
                stage => stage.butterflies(tile.length),
            };
            run * limits.element_bytes()
        });
        demand
    }

    pub(super) fn padded_bytes(&self) -> usize {
        self.local_bytes + self.local_bytes / 16
    }

    /// How many groups of `group_size` threads with this demand a compute unit can hold.
    pub(super) fn resident_groups(&self, group_size: usize, limits: &Limits) -> usize {
        let threads = (limits.tuning.unit_registers / self.registers.next_multiple_of(8))
            .min(limits.tuning.unit_threads)
            / limits.tuning.thread_step
            * limits.tuning.thread_step;
        (threads / group_size)
            .min(limits.resident_with(self.padded_bytes()))
            .clamp(1, limits.tuning.unit_groups)
    }

    pub(super) fn cost(&self, tile: &Tile, limits: &Limits) -> f64 {
        let costs = &limits.tuning.costs;
        let overheads = costs.per_butterfly * self.butterflies
            + costs.per_second_part * self.exchanges * (tile.parts * tile.pieces - 1) as f64;
        // Lines side by side all start in one bank unless they are padded apart.
        let conflicts = if self.padded_bytes() > limits.local_bytes { tile.lines.min(4) as f64 } else { 0.0 };
        let work = costs.per_operation * self.arithmetic
            + (costs.per_exchange + costs.per_unpadded_exchange * conflicts) * self.exchanges
            + costs.per_table_load * self.table_loads
            + overheads * 8.0 / limits.element_bytes() as f64;
        if tile.role.is_latency_bound() {
            return self.values as f64 + TIE_BREAKER * work * self.idle;
        }
        let threads = (tile.group_size * tile.resident_groups) as f64;
        let compute = work * self.idle.powf(0.8) * (1.0 + costs.stalling_threads / threads);

        let across = [tile.role.load_across, tile.role.store_across];
        let doubling_run = |end: usize| if across[end] { costs.far_run_bytes } else { costs.near_run_bytes };
        let wasted = |end: usize| (doubling_run(end) / self.runs[end] as f64).powi(2);
        let taken = (self.local_bytes * tile.resident_groups) as f64 / limits.unit_local_bytes as f64;
        let groups = tile.role.decimation_factor() as f64;
        let per_group = costs.per_reread + if tile.role.store_across { 0.0 } else { costs.per_shared_store };
        let traffic = 1.0 + (groups * wasted(0) + wasted(1)) / 2.0 + per_group * (groups - 1.0);
        let memory = traffic * (1.0 + costs.crowding * taken * taken);

        // A norm between the sum, for no overlap, and the maximum, for a perfect one.
        let overlap = 1.8 + 0.7 * (tile.resident_groups - 1).min(3) as f64;
        let allowed = (limits.tuning.unit_registers
            / tile.group_size.next_multiple_of(limits.tuning.thread_step))
        .min(limits.tuning.thread_registers);
        let overrun = (self.registers as f64 / allowed as f64 - 1.0).max(0.0);
        let held =
            if tile.role.share > 0 { self.values as f64 / limits.tuning.sparse_values as f64 } else { 1.0 };
        held.max(1.0)
            * (memory.powf(overlap) + compute.powf(overlap)).powf(overlap.recip())
            * (1.0 + costs.per_register_overrun * overrun)
    }
}
