//! Count, extrema, sum and spread in one read, with the bits of `Moments::of`.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{
    Allocation, Argument, Capabilities, FloatSums, KernelSource, Moments, Result, ScalarType,
};

use crate::runtime::Runtime;
use crate::scan::{COLUMN, Run, rank, streaming_source};

pub(super) const BLOCK: u64 = Moments::BLOCK as u64;
const LANES: u64 = Moments::LANES as u64;

/// `Task` in `kernel.h`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Task {
    start: u64,
    len: u64,
    blocks: u64,
    first_result: u64,
    merges: u32,
    listed: u32,
}

/// `Partial` in `floats.h` and in `integers.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Partial {
    count: u64,
    ranks: [u64; 2],
    sums: [u64; 6],
}

impl Partial {
    pub(super) fn moments(self, scalar: ScalarType, len: u64) -> Moments {
        let [a, b, c, d, e, f] = self.sums;
        if !scalar.is_float() {
            return Moments::of_integers(
                scalar,
                self.count,
                self.ranks,
                u128::from(b) << 64 | u128::from(a),
                [c, d, e],
            );
        }
        let mut sums = FloatSums::default();
        (sums.count, sums.scale) = (self.count, a as i64);
        [sums.centre, sums.offsets, sums.squares, sums.sum, sums.sum_error] =
            [b, c, d, e, f].map(f64::from_bits);
        Moments::of_floats(scalar, len, self.ranks, sums)
    }
}

/// Adds `wide.h`: double precision, whether or not the device has it.
pub(super) fn include_wide(source: KernelSource, device: &Capabilities) -> KernelSource {
    rank::include_widening(source, device)
        .define("NATIVE_WIDE", u8::from(device.fp64))
        .include(include_str!("wide.h"))
}

pub(crate) fn source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    // Doubles made of integers are long, and set the pace whatever the loads do.
    let depth = if scalar.is_float() && !device.fp64 { 1 } else { 128 / scalar.size().max(4) };
    let source = rank::include(streaming_source("moments", LANES as u32, device), scalar)
        .define("LANES", LANES)
        .define("BLOCK", BLOCK)
        .define("DEPTH", depth)
        .include(COLUMN);
    let source = if scalar.is_float() {
        include_wide(source, device).include(include_str!("floats.h"))
    } else {
        source.include(include_str!("integers.h"))
    };
    source.include(include_str!("kernel.h"))
}

/// # Safety
///
/// The task's blocks lie within `input`, or within `partials` if it merges, and its results fit `partials`.
unsafe fn launch(
    runtime: &Runtime,
    scalar: ScalarType,
    task: Task,
    [input, spans, partials]: [&Allocation; 3],
) -> Result<()> {
    let kernel = runtime.kernel(&scalar, source)?;
    let arguments = [
        Argument::value(&task),
        Argument::Memory(input),
        Argument::Memory(spans),
        Argument::Memory(partials),
    ];
    // SAFETY: the arguments are those of `kernel.h`, and the caller vouches for their sizes.
    unsafe { runtime.launch(&kernel, runtime.groups_for(&kernel, task.blocks), &arguments) }
}

/// Waits for the moments of `input`.
pub(super) fn of_run(runtime: &Runtime, input: Run<'_>, scalar: ScalarType) -> Result<Moments> {
    if input.len == 0 {
        return Ok(Moments::empty(scalar));
    }
    let mut task =
        Task { start: input.start, len: input.len, blocks: input.len.div_ceil(BLOCK), ..Task::default() };
    let partials = runtime.scratch(2 * task.blocks as usize * size_of::<Partial>())?;
    loop {
        // SAFETY: the blocks cover the run or the last launch's results. Each launch leaves at most
        // half as many results as the last, behind those.
        unsafe { launch(runtime, scalar, task, [input.memory, input.memory, &partials]) }?;
        let (start, len) = (task.first_result, task.blocks);
        if len == 1 {
            return Ok(
                runtime.download::<Partial>(&partials, start as usize, 1)?[0].moments(scalar, input.len)
            );
        }
        task =
            Task { start, len, blocks: len.div_ceil(LANES), first_result: start + len, merges: 1, listed: 0 };
    }
}

/// Queues the partial of each of `count` spans.
///
/// # Safety
///
/// Each of `spans` is a start within `input` and a length of at most a block, and `partials` has room for each.
pub(super) unsafe fn of_spans(
    runtime: &Runtime,
    input: Run<'_>,
    scalar: ScalarType,
    count: u64,
    [spans, partials]: [&Allocation; 2],
) -> Result<()> {
    let task = Task { start: input.start, blocks: count, listed: 1, ..Task::default() };
    // SAFETY: the caller vouches for the spans.
    unsafe { launch(runtime, scalar, task, [input.memory, spans, partials]) }
}
