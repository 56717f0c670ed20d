//! The sort of a few thousand keys. All the compute units compare every pair sooner than one could make a radix sort's passes.

use wavelane_core::{KernelSource, Result};

use super::Sorting;
use super::coding;
use super::on_chip::SortOnChip;
use super::shape::Widths;
use crate::kernel::{Kernels, kernels};
use crate::primitives::{CLEAR, COLUMN, include_group, plain_source};
use crate::program::Program;
use crate::tuning::Machine;

/// The keys that a group places, and those that a thread loads at once.
const OWNED: u64 = 8;
const DEPTH: u32 = 4;

kernels! {
    kernel sort_by_enumeration: Enumerate<Widths> {
        /// Of its digits, only the coding is used.
        row: SortOnChip,
        /// Every key keeps its place.
        only_copies: u32,
    }
    source = source;
    variants = |element, machine| Vec::from_iter(Widths::of(element, machine)),
    samples = |_| [Widths { key: 2, payload: 16 }];
}

fn source(&widths: &Widths, machine: &Machine) -> Result<KernelSource> {
    let source = coding::include(include_group(plain_source(machine), machine), widths.key)?;
    let source = source.define("OWNED", OWNED).define("DEPTH", DEPTH).include(CLEAR).include(COLUMN);
    Ok(widths.include_payload(source).include(include_str!("enumeration.h")))
}

/// Plans the sort, and says so, if it has one row that is short enough.
pub(super) fn plan(sorting: &Sorting, program: &mut Program, kernels: &Kernels) -> Result<bool> {
    let (&Sorting { keys, sorted, payload, .. }, machine) = (sorting, &kernels.machine);
    let (values, moved) = (payload.and_then(|own| own.input), payload.and_then(|own| own.output));
    let is_in_place = [(Some(keys), sorted), (values, moved)].into_iter().any(|(input, output)| {
        input.zip(output).is_some_and(|(input, output)| input.base.is_same(output.base))
    });
    let (tuning, key_bytes) = (machine.tuning.sort, sorting.scalar.size() as u64);
    let longest = (u64::from(machine.compute_units) * tuning.enumerated_pairs * key_bytes).isqrt();
    let least = if is_in_place { tuning.least_copied_bytes / key_bytes } else { 0 };
    if sorting.rows > 1 || sorting.buckets.is_some() || !(least + 1..=longest).contains(&keys.len) {
        return Ok(false);
    }
    let (widths, kernel) = (sorting.widths(), kernels.get(&sorting.widths())?);
    let mut row = SortOnChip::of(sorting, sorting.digits(u8::BITS)?);
    program.scope(|program| {
        let groups = keys.len.div_ceil(OWNED);
        if is_in_place {
            let [sorted, moved] =
                [widths.key, widths.payload.max(1)].map(|size| program.scratch_elements(size, keys.len));
            let copying = Enumerate {
                row: SortOnChip { writes_keys: 1, widens: 0, sorted, moved, ..row },
                only_copies: 1,
            };
            // SAFETY: the scratch is as long as the keys.
            unsafe { program.launch(&kernel, groups, copying) };
            (row.keys, row.values) = (sorted.read_only(), moved.read_only());
        }
        // SAFETY: no group writes what another reads, so the keys get different places below their length.
        unsafe { program.launch(&kernel, groups, Enumerate { row, only_copies: 0 }) };
    });
    Ok(true)
}
