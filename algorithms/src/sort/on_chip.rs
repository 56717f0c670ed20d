//! The sort of rows that fit a group, in one launch.

use wavelane_core::{KernelSource, Result};

use super::shape::{Group, Widths, knob};
use super::{Digits, Sorting};
use crate::kernel::{Any, Kernels, Slice, SliceMut, blank, kernels};
use crate::primitives::{CLEAR, include_group};
use crate::program::Program;
use crate::tuning::Machine;

/// Keys that a thread loads at once.
const DEPTH: u32 = 8;

kernels! {
    kernel sort_on_chip: SortOnChip<Widths> {
        digits: Digits,
        first_row: u64,
        len: u32,
        writes_keys: u32,
        numbers_payload: u32,
        widens: u32,
        keys: Slice<Any> as stored,
        sorted: SliceMut<Any> as stored,
        values: Slice<Any> as payload,
        moved: SliceMut<Any> as payload,
    }
    source = source;
    variants = |element, machine| Vec::from_iter(Widths::of(element, machine)),
    samples = |_| [Widths { key: 2, payload: 16 }];
}

/// A group's pool: two orders, either of which may hold the counts, and then the codes or the payload.
struct Room {
    keys: u32,
    order_bytes: u32,
    pool_bytes: u32,
}

impl Room {
    fn new(widths: Widths, group: Group, machine: &Machine) -> Self {
        let (cell, free) = (widths.key.max(widths.payload) as u32, group.free_bytes(0, machine));
        let fitting = (free / (cell + 4)).min(free.saturating_sub(2 * group.count_bytes()) / cell);
        // Whole steps of the group, and whole packets of an order.
        let step = group.threads.max(8);
        let keys = fitting.min(knob("K_CHIP", machine.tuning.sort.on_chip_keys)) / step * step;
        let order_bytes = (2 * keys).max(group.count_bytes());
        Self { keys, order_bytes, pool_bytes: 2 * order_bytes + keys * cell }
    }
}

fn source(&widths: &Widths, machine: &Machine) -> Result<KernelSource> {
    let group = Group::new(machine.max_group_size, machine);
    let (room, mut source) = (Room::new(widths, group, machine), blank(group.threads));
    source.pool_bytes = room.pool_bytes;
    Ok(group
        .include(include_group(source, machine).include(CLEAR), widths, DEPTH)?
        .define("ORDER_PACKETS", room.order_bytes / 16)
        .include(include_str!("on_chip.h")))
}

/// Plans the sort, and says so, if its rows fit.
pub(super) fn plan(sorting: &Sorting, program: &mut Program, kernels: &Kernels) -> Result<bool> {
    let (machine, widths, len) = (&kernels.machine, sorting.widths(), sorting.row_len());
    let fits = |threads| len <= Room::new(widths, Group::new(threads, machine), machine).keys.into();
    if sorting.buckets.is_some() || !fits(machine.max_group_size) {
        return Ok(false);
    }
    // The compiler may lower the group size.
    let kernel = kernels.get(&widths)?;
    if !fits(kernel.group_size()) {
        return Ok(false);
    }
    let digits = sorting.digits(Group::new(kernel.group_size(), machine).digit_bits)?;
    for first_row in (0..sorting.rows).step_by(kernel.groups_for(sorting.rows) as usize) {
        let arguments = SortOnChip {
            digits,
            first_row,
            len: len as u32,
            writes_keys: sorting.sorted.is_some().into(),
            numbers_payload: sorting.numbers_payload().into(),
            widens: sorting.widens().into(),
            keys: sorting.keys,
            sorted: sorting.sorted.unwrap_or_default(),
            values: sorting.payload.and_then(|payload| payload.input).unwrap_or_default(),
            moved: sorting.payload.and_then(|payload| payload.output).unwrap_or_default(),
        };
        // SAFETY: a group touches only its own row, which fits its pool, and reads each key once.
        unsafe { program.launch(&kernel, sorting.rows - first_row, arguments) };
    }
    Ok(true)
}
