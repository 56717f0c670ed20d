//! Conversion between any two element types.

use bytemuck::NoUninit;
use wavelane_core::{ConvertRequest, KernelSource, Result, ScalarType};

use crate::kernel::{Any, Kernels, Slice, SliceMut, kernels, shared};
use crate::primitives::{plain_source, rank};
use crate::program::Program;
use crate::tuning::Machine;

shared! {
    /// The type of the input's or the output's numbers.
    #[derive(NoUninit)]
    struct Side {
        /// Of an integer type.
        greatest: u64,
        /// How far below 0 an integer type reaches.
        least_gap: u64,
        bytes: u32,
        is_float: u32,
    }
}

impl Side {
    fn of(scalar: ScalarType) -> Result<Self> {
        let (least_gap, is_float) = (scalar.rank_of(0), (rank::mantissa_bits(scalar)? > 0).into());
        Ok(Self {
            greatest: scalar.last_rank() - least_gap,
            least_gap,
            bytes: scalar.size() as u32,
            is_float,
        })
    }
}

kernels! {
    kernel convert: Convert<()> {
        from: Side,
        to: Side,
        len: u64,
        /// Each number becomes a real part, and the output's offset counts complex numbers.
        to_complex: u32,
        input: Slice<Any> | RESTRICT,
        output: SliceMut<Any>,
    }
    source = source;
    variants = |_, _| [()];
}

fn source((): &(), machine: &Machine) -> Result<KernelSource> {
    Ok(rank::include_widening(plain_source(machine), machine)
        .define("DEPTH", machine.tuning.streaming.numbers)
        .include(include_str!("convert.h")))
}

pub(super) fn plan(kernels: &Kernels, ConvertRequest { input, output }: &ConvertRequest) -> Result<Program> {
    let mut program = Program::default();
    if input.is_empty() {
        return Ok(program);
    }
    let (from, to) = (Side::of(input.element().scalar())?, Side::of(output.element().scalar())?);
    let to_complex = input.element().components() < output.element().components();
    let output = if to_complex { program.output(output) } else { program.output(&output.components()) };
    let (kernel, input) = (kernels.get(&())?, program.input(&input.components()));
    let arguments = Convert { from, to, len: input.len, to_complex: to_complex.into(), input, output };
    // SAFETY: both views have `len` of their sides' elements.
    unsafe {
        program.launch(&kernel, kernel.tiles(input.len, kernels.machine.tuning.streaming.numbers), arguments)
    };
    Ok(program)
}
