//! One value repeated, or a sequence.

use wavelane_core::{FillRequest, KernelSource, Result, ScalarType};

use crate::kernel::{Any, Kernels, Ptr, SliceMut, kernels, word};
use crate::primitives::{half, plain_source, rank};
use crate::program::Program;
use crate::tuning::Machine;

kernels! {
    /// A variant is the element's size, and the float that it counts in, if not in integers.
    kernel fill: Fill<(usize, Option<ScalarType>)> {
        len: u64,
        first: u64,
        first_upper: u64,
        step: u64,
        output: SliceMut<Any> as element,
    }
    source = source;
    variants = |element, machine| {
        [None, rank::number(element, machine).filter(|scalar| scalar.is_float())].map(|float| (element.size(), float))
    };
}

fn source(&(bytes, float): &(usize, Option<ScalarType>), machine: &Machine) -> Result<KernelSource> {
    let mantissa_bits = float.map_or(Ok(0), rank::mantissa_bits)?;
    Ok(half::include(plain_source(machine))
        .define("MANTISSA_BITS", mantissa_bits)
        .define("DEPTH", machine.tuning.streaming.numbers)
        .define("ELEMENT_BYTES", bytes)
        .define("IS_FLOAT", u8::from(float.is_some()))
        .define("element", word(bytes))
        .include(include_str!("fill.h")))
}

pub(super) fn plan(kernels: &Kernels, FillRequest { output, first, step }: &FillRequest) -> Result<Program> {
    let (mut program, element) = (Program::default(), output.element());
    if output.is_empty() {
        return Ok(program);
    }
    let kernel =
        kernels.get(&(element.size(), step.map(|_| element.scalar()).filter(|scalar| scalar.is_float())))?;
    let ([first, first_upper], step) = (first.get::<[u64; 2]>(), step.map_or(0, |step| step.get()));
    let output = program.output(output);
    let groups = kernel.tiles(output.len, kernels.machine.tuning.streaming.numbers);
    // SAFETY: the kernel is for the output's own length and element size.
    unsafe { program.launch(&kernel, groups, Fill { len: output.len, first, first_upper, step, output }) };
    Ok(program)
}

/// Scratch that holds the first `len` multiples of `step`, from 0.
pub(crate) fn multiples(program: &mut Program, kernels: &Kernels, step: u64, len: u64) -> Result<Ptr<u64>> {
    let (kernel, output) = (kernels.get(&(8, None))?, program.scratch_elements(8, len));
    let groups = kernel.tiles(len, kernels.machine.tuning.streaming.numbers);
    // SAFETY: the scratch has `len` elements of the kernel's size.
    unsafe { program.launch(&kernel, groups, Fill { len, first: 0, first_upper: 0, step, output }) };
    Ok(output.base.read_only().cast())
}
