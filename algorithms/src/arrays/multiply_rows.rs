//! Each row times one row of factors.

use wavelane_core::{ElementType, KernelSource, MultiplyRowsRequest, Result};

use crate::kernel::{Any, Kernels, Slice, SliceMut, kernels};
use crate::primitives::rank;
use crate::primitives::tiling::Tiling;
use crate::program::Program;
use crate::tuning::Machine;

kernels! {
    /// A variant is the types of the input and of the factors. The output may be the input.
    kernel multiply_rows: MultiplyRows<[ElementType; 2]> {
        len: u64,
        row_len: u64,
        input: Slice<Any> as element,
        factors: Slice<Any> as factor | RESTRICT,
        output: SliceMut<Any> as element,
    }
    source = source;
    variants = |element, machine| {
        let both = |input: ElementType| [[input, input], [input, ElementType::Scalar(input.scalar())]];
        rank::float(element, machine).into_iter().flat_map(both)
    };
}

fn source(&[input, factors]: &[ElementType; 2], machine: &Machine) -> Result<KernelSource> {
    Ok(Tiling::single(input.size(), machine)
        .source(machine)
        .complex(input.scalar())
        .define("COMPLEX_INPUT", input.components() - 1)
        .define("COMPLEX_FACTORS", factors.components() - 1)
        .include(include_str!("multiply_rows.h")))
}

pub(super) fn plan(kernels: &Kernels, request: &MultiplyRowsRequest) -> Result<Program> {
    let (MultiplyRowsRequest { input, factors, output }, mut program) = (request, Program::default());
    if input.is_empty() {
        return Ok(program);
    }
    let kernel = kernels.get(&[input.element(), factors.element()])?;
    let depth = Tiling::single(input.element().size(), &kernels.machine).depth as u32;
    let (input, factors, output) = (program.input(input), program.input(factors), program.output(output));
    let arguments = MultiplyRows { len: input.len, row_len: factors.len, input, factors, output };
    // SAFETY: the request's check made the output as long as the input, and the factors not empty.
    unsafe { program.launch(&kernel, kernel.tiles(input.len, depth), arguments) };
    Ok(program)
}
