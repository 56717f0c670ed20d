//! The sort of rows that fit a group, in one launch.

use wavelane_core::{KernelSource, Result};

use super::shape::{Group, Widths};
use super::{Digits, Sorting};
use crate::kernel::{Any, Kernels, Slice, SliceMut, blank, kernels};
use crate::primitives::{CLEAR, include_group};
use crate::program::Program;
use crate::tuning::Machine;

/// The most keys for a thread, and the most bytes of payload.
const MOST_DEPTH: u32 = 16;
const THREAD_BYTES: u32 = 128;

kernels! {
    pub(super) kernel sort_on_chip: SortOnChip<Widths> {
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

impl SortOnChip {
    /// For the first row.
    pub(super) fn of(sorting: &Sorting, digits: Digits) -> Self {
        Self {
            digits,
            first_row: 0,
            len: sorting.row_len() as u32,
            writes_keys: sorting.sorted.is_some().into(),
            numbers_payload: sorting.numbers_payload().into(),
            widens: sorting.widens().into(),
            keys: sorting.keys,
            sorted: sorting.sorted.unwrap_or_default(),
            values: sorting.payload.and_then(|payload| payload.input).unwrap_or_default(),
            moved: sorting.payload.and_then(|payload| payload.output).unwrap_or_default(),
        }
    }
}

/// The group of at most `threads`, and the keys that each of them can hold.
fn shape(widths: Widths, threads: u32, machine: &Machine) -> (Group, u32) {
    let group = Group::new(threads.min(machine.tuning.sort.on_chip_group_size), machine);
    let fitting = group.free_bytes(0, machine) / (group.threads * (widths.key as u32 + 2));
    (group, fitting.clamp(1, MOST_DEPTH.min(THREAD_BYTES / widths.payload.max(1) as u32)))
}

fn source(&widths: &Widths, machine: &Machine) -> Result<KernelSource> {
    let (group, depth) = shape(widths, machine.max_group_size, machine);
    let mut source = blank(group.threads);
    source.pool_bytes = (group.threads * depth).next_multiple_of(4) * (widths.key as u32 + 2);
    Ok(group
        .include(include_group(source, machine).include(CLEAR).define("tally", "u16"), widths, depth)?
        .include(include_str!("on_chip.h")))
}

/// Plans the sort, and says so, if its rows fit.
pub(super) fn plan(sorting: &Sorting, program: &mut Program, kernels: &Kernels) -> Result<bool> {
    let (machine, widths, len) = (&kernels.machine, sorting.widths(), sorting.row_len());
    let holding = |threads| {
        let (group, depth) = shape(widths, threads, machine);
        (len <= (group.threads * depth).into()).then_some(group)
    };
    if sorting.buckets.is_some() || holding(machine.max_group_size).is_none() {
        return Ok(false);
    }
    // The compiler may lower the group size.
    let kernel = kernels.get(&widths)?;
    let Some(group) = holding(kernel.group_size()) else { return Ok(false) };
    let digits = sorting.digits(group.digit_bits)?;
    for first_row in (0..sorting.rows).step_by(kernel.groups_for(sorting.rows) as usize) {
        let arguments = SortOnChip { first_row, ..SortOnChip::of(sorting, digits) };
        // SAFETY: a group touches only its own row, which fits its pool, and reads each key once.
        unsafe { program.launch(&kernel, sorting.rows - first_row, arguments) };
    }
    Ok(true)
}
