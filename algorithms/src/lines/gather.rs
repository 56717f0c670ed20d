//! Gathering by indices, between any layouts.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{CopyAxis, GatherRequest, KernelSource, Result, ScalarType};

use crate::arrays::copy::{CopyAxes, PLACES};
use crate::kernel::{Any, Kernels, PtrMut, Slice, SliceMut, kernels, shared, word};
use crate::primitives::plain_source;
use crate::program::Program;
use crate::tuning::Machine;

shared! {
    /// An index that is out of range, if one was found, widened to 64 bits.
    #[derive(Pod, Zeroable)]
    pub(crate) struct Stray {
        is_claimed: u32,
        low: u32,
        high: u32,
    }
}

impl Stray {
    pub(super) fn index(self, scalar: ScalarType) -> Option<i128> {
        let bits = u64::from(self.high) << 32 | u64::from(self.low);
        (self.is_claimed != 0).then(|| if scalar.is_signed() { (bits as i64).into() } else { bits.into() })
    }
}

#[derive(Clone, Copy, Hash)]
pub(crate) struct Variant {
    bytes: usize,
    index: ScalarType,
    axes: usize,
}

kernels! {
    kernel gather: Gather<Variant> {
        count: u64,
        len: u64,
        stride: u64,
        axes: CopyAxes,
        input: Slice<Any> as element | RESTRICT,
        indices: Slice<Any> as index_type | RESTRICT,
        output: SliceMut<Any> as element | RESTRICT,
        stray: PtrMut<Stray>,
    }
    source = source;
    variants = |element, _| [Variant { bytes: element.size(), index: ScalarType::U64, axes: 2 }];
}

/// Elements that a thread has in flight. Each takes an index and a place as well.
fn depth(machine: &Machine) -> u32 {
    machine.tuning.streaming.numbers.div_ceil(2)
}

fn source(&Variant { bytes, index, axes }: &Variant, machine: &Machine) -> Result<KernelSource> {
    Ok(plain_source(machine)
        .define("AXES", axes)
        .define("DEPTH", depth(machine))
        .define("IS_SIGNED", u8::from(index.is_signed()))
        .define("index_type", index.name())
        .define("element", word(bytes))
        .include(PLACES)
        .include(include_str!("gather.h")))
}

/// The program, and where it leaves an index that is out of range.
pub(super) fn plan(kernels: &Kernels, request: &GatherRequest) -> Result<(Program, Slice<Stray>)> {
    let (bytes, index) = (request.input.element().size(), request.indices.element().scalar());
    let kernel =
        kernels.get(&Variant { bytes, index, axes: request.axes.len().next_power_of_two().max(2) })?;
    let axes = request.axes.iter().map(|axis| CopyAxis { len: axis.len, from: axis.input, to: axis.indices });
    let mut program = Program::default();
    let (mut input, mut indices) = (program.input(&request.input), program.input(&request.indices));
    input.start += request.firsts[0] as u64;
    indices.start += request.firsts[1] as u64;
    let (output, stray) = (program.output(&request.output), program.zeros(1));
    let (count, len, stride) = (output.len, request.len as u64, request.stride as u64);
    let arguments =
        Gather { count, len, stride, axes: CopyAxes::new(axes.collect()), input, indices, output, stray };
    // SAFETY: a checked request's axes stay inside its views, and the kernel tests each index before it uses it.
    unsafe { program.launch(&kernel, kernel.tiles(count, depth(&kernels.machine)), arguments) };
    Ok((program, stray.read_only().slice(0, 1)))
}
