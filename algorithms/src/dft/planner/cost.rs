//! Predicts a tile's time, in units of one read and one write of its data at the copy rate.

use std::sync::LazyLock;

use crate::dft::codegen::butterfly;
use crate::dft::limits::{Limits, MAX_RADIX, UNIT_GROUPS, UNIT_REGISTERS, UNIT_THREADS};
use crate::dft::tile::{Joining, Stage, Tile};

static BUTTERFLY_OPERATIONS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..=MAX_RADIX).map(|radix| butterfly::operations(radix.max(1)).into()).collect());

/// What a tile asks of a compute unit, for each element.
#[derive(Debug, Default)]
pub(super) struct Demand {
    pub(super) arithmetic: f64,
    pub(super) exchanges: f64,
    pub(super) table_loads: f64,
    pub(super) butterflies: f64,
    pub(super) registers: usize,
    pub(super) local_bytes: usize,
    pub(super) runs: [usize; 2],
    pub(super) idle: f64,
}

pub(super) fn demand(tile: &Tile, stages: &[Stage], limits: &Limits) -> Demand {
    let mut demand = Demand::default();
    let mut values = 0;
    for (number, stage) in stages.iter().enumerate() {
        let seats = tile.lines * stage.butterflies(tile.length);
        let share = seats.next_multiple_of(limits.wave) as f64 / (tile.lines * tile.length) as f64;
        let looked_up = stage.tabulated_legs().count();
        let twiddled = if looked_up > 0 { 2 * (stage.radix - 1) - looked_up } else { 0 };
        let own = if stage.untangles { 12.0 } else { BUTTERFLY_OPERATIONS[stage.radix] };
        demand.arithmetic += share * (own + 4.0 * twiddled as f64);
        demand.table_loads += share * looked_up as f64;
        demand.butterflies += share;
        demand.exchanges += if number > 0 && !stages[number - 1].filtered { 1.0 } else { 0.0 };
        demand.idle +=
            (tile.values(stage) * tile.group_size) as f64 / (seats * stage.radix * stages.len()) as f64;
        values = values.max(tile.values(stage));
    }
    let ends = [stages[0], stages[stages.len() - 1]];
    if tile.role.joining != Joining::Never {
        let radix = ends[usize::from(tile.role.joining == Joining::After)].radix as f64;
        demand.arithmetic += 7.0 + 22.0 * (2.0 * radix.sqrt() - 1.0) / radix;
    }
    if tile.role.convolves {
        demand.arithmetic += 8.0;
        demand.table_loads += 2.0;
    }
    let words = limits.element_bytes() / 4;
    demand.registers = words * values * 3 / 2 + 16 + if tile.staged_load || tile.staged_store { values } else { 0 };
    demand.local_bytes = if demand.exchanges > 0.0 {
        tile.lines * tile.length * limits.element_bytes() / tile.parts
    } else {
        0
    };
    demand.runs = ends.map(|stage| {
        let whole = if stage.radix == 1 { tile.lines } else { 1 };
        limits.element_bytes()
            * if stage.across { tile.lines } else { whole * stage.butterflies(tile.length) }
    });
    demand
}

/// How many groups with this demand a compute unit can hold.
pub(super) fn resident_groups(tile: &Tile, demand: &Demand, limits: &Limits) -> usize {
    // A unit's registers are in four banks, and each wave's are all in one.
    let threads = UNIT_REGISTERS / demand.registers.next_multiple_of(8) / 128 * 128;
    let by_registers = threads / tile.group_size;
    let padded = demand.local_bytes + demand.local_bytes / 14;
    by_registers.min(limits.resident_with(padded)).min(UNIT_THREADS / tile.group_size).clamp(1, UNIT_GROUPS)
}

pub(super) fn cost(tile: &Tile, demand: &Demand, limits: &Limits) -> f64 {
    let narrow = 8.0 / limits.element_bytes() as f64;
    let threads = (tile.group_size * tile.resident_groups) as f64;
    let allowed = (UNIT_REGISTERS / tile.group_size.next_multiple_of(128)).min(255);
    let spills = 1.0 + 1.3 * (demand.registers as f64 / allowed as f64 - 1.0).max(0.0);
    let compute = 0.008 * demand.arithmetic + 0.04 * demand.exchanges + 0.03 * demand.table_loads
        + narrow * (0.025 * demand.exchanges * (tile.parts - 1) as f64 + 0.25 * demand.butterflies);
    let compute = compute * demand.idle.powf(0.6) * (1.0 + 150.0 / threads);
    let across = [tile.role.load_across, tile.role.store_across];
    let memory: f64 = (0..2).map(|end| 0.5 + if across[end] { 9.0 } else { 2.0 } / demand.runs[end] as f64).sum();
    let overlap = 1.65 + 0.55 * (tile.resident_groups - 1).min(3) as f64;
    (memory.powf(overlap) + compute.powf(overlap)).powf(overlap.recip()) * spills
}
