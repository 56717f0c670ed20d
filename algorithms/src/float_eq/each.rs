//! A result for each pair.

use wavelane_core::{CompareRequest, ElementType, KernelSource, RawView, Result, ScalarType};

use super::pairs::{self, Terms};
use crate::kernel::{Any, Kernels, Slice, SliceMut, kernels};
use crate::primitives::tiling::{Extent, GRID_STRIDE, Tiling};
use crate::program::Program;
use crate::tuning::Machine;

kernels! {
    /// A variant is the element, and whether it writes distances or else a mask.
    kernel compare_each: CompareEach<(ElementType, bool)> {
        extent: Extent,
        terms: Terms,
        left: Slice<u8> | RESTRICT,
        right: Slice<u8> | RESTRICT,
        results: SliceMut<Any> as result,
    }
    source = source;
    variants = |element, machine| {
        pairs::float(element, machine).into_iter().flat_map(|element| [(element, false), (element, true)])
    };
}

fn source(&(element, distances): &(ElementType, bool), machine: &Machine) -> Result<KernelSource> {
    Ok(pairs::include(Tiling::paired(element.size(), machine).source(machine), [element; 2], machine)?
        .define("WRITES_DISTANCES", u8::from(distances))
        .include(include_str!("each_visitor.h"))
        .include(GRID_STRIDE)
        .include(include_str!("each_kernel.h")))
}

/// `results` has a `u64` distance or a `u8` of the mask for each pair.
pub(super) fn plan(kernels: &Kernels, pairs: &CompareRequest, results: &RawView) -> Result<Program> {
    let (CompareRequest { left, right, tolerance }, mut program) = (pairs, Program::default());
    if results.is_empty() {
        return Ok(program);
    }
    let kernel = kernels.get(&(left.element(), results.element().size() == 8))?;
    let tiling = Tiling::paired(left.element().size(), &kernels.machine);
    let (left, right, results) = (program.input(left), program.input(right), program.output(results));
    let (extent, groups) = tiling.map(&kernel, &[left.start, right.start, results.start], left.len);
    // SAFETY: the extent is each view's.
    unsafe {
        program.launch(
            &kernel,
            groups,
            CompareEach {
                extent,
                terms: Terms::new((*tolerance).into(), [pairs.left.element(); 2], ScalarType::F32),
                left,
                right,
                results,
            },
        )
    };
    Ok(program)
}
