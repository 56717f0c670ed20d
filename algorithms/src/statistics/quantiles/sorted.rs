//! Any number of quantiles, from values that are in order.

use wavelane_core::{KernelSource, Result, ScalarType};

use super::radix_select::POSITION;
use crate::kernel::{Any, Kernels, Ptr, PtrMut, Slice, kernels};
use crate::primitives::wide::include_wide;
use crate::primitives::{plain_source, rank};
use crate::program::Program;
use crate::statistics::moments::Partial;
use crate::statistics::segmented::{Segmented, include_spans};
use crate::tuning::Machine;

kernels! {
    kernel pick_sorted: PickSorted<ScalarType> {
        segments: u32,
        wanted: u32,
        quantiles: Ptr<u64> | RESTRICT,
        bounds: Ptr<u64> | RESTRICT,
        partials: Ptr<Partial> | RESTRICT,
        sorted: Slice<Any> as stored | RESTRICT,
        neighbours: PtrMut<[u64; 2]> as u64x2,
    }
    source = source;
    variants = rank::number;
}

fn source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source = include_wide(rank::include(include_spans(plain_source(machine)), scalar)?, machine);
    Ok(source.include(POSITION).include(include_str!("sorted.h")))
}

/// Plans the neighbours of `found`, from its values with each segment in ascending order.
pub(in crate::statistics) fn plan(
    program: &mut Program,
    kernels: &Kernels,
    found: &Segmented,
    sorted: Slice<Any>,
) -> Result<()> {
    let (kernel, Segmented { count, bounds, partials, quantiles, neighbours, .. }) =
        (kernels.get(&found.scalar)?, *found);
    let (segments, wanted) = (count as u32, quantiles.len as u32);
    let arguments = PickSorted {
        segments,
        wanted,
        quantiles: quantiles.base,
        bounds,
        partials: partials.base,
        sorted,
        neighbours,
    };
    // SAFETY: a position is below its segment's count, which is at most its length.
    unsafe { program.launch(&kernel, kernel.tiles(count * quantiles.len, 1), arguments) };
    Ok(())
}
