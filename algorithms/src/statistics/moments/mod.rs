//! Count, extrema, sum and spread in one read, with the bits of `Moments::of`.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{
    Allocation, Argument, Capabilities, FloatSums, Kernel, KernelSource, Moments, Result, ScalarType,
};

use crate::runtime::Runtime;
use crate::scan::{COLUMN, Run, rank, streaming_source};

pub(super) const BLOCK: u64 = Moments::BLOCK as u64;
const LANES: u64 = Moments::LANES as u64;

/// The host merges this many partials sooner than another launch would.
pub(super) const FEW_PARTIALS: usize = 32;
/// The local memory that `block.h` needs.
pub(super) const LOCAL_BYTES: u32 = (Moments::LANES / 2 * size_of::<Partial>()) as u32;

/// `Task` in `block.h`.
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
    fn moments(self, scalar: ScalarType, len: u64) -> Moments {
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

/// Loads that a thread has in flight.
pub(super) fn depth(scalar: ScalarType, device: &Capabilities) -> u32 {
    // Doubles made of integers are long, and set the pace whatever the loads do.
    if scalar.is_float() && !device.fp64 { 1 } else { 128 / scalar.size().max(4) as u32 }
}

/// The start of a kernel that sums blocks. Its watcher comes next, and then [`include_block`].
pub(super) fn empty_source(entry: &str, scalar: ScalarType, device: &Capabilities) -> KernelSource {
    rank::include(streaming_source(entry, LANES as u32, device), scalar)
}

pub(super) fn include_block(source: KernelSource, scalar: ScalarType, device: &Capabilities) -> KernelSource {
    let source = source
        .define("LANES", LANES)
        .define("BLOCK", BLOCK)
        .define("DEPTH", depth(scalar, device))
        .include(COLUMN);
    let source = if scalar.is_float() {
        include_wide(source, device).include(include_str!("floats.h"))
    } else {
        source.include(include_str!("integers.h"))
    };
    source.include(include_str!("block.h"))
}

pub(crate) fn source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    let source = empty_source("moments", scalar, device).include(include_str!("unwatched.h"));
    include_block(source, scalar, device).include(include_str!("kernel.h"))
}

/// A kernel whose parameters are those of `kernel.h`, and then `more`.
pub(super) struct Summer<'a> {
    pub(super) runtime: &'a Runtime,
    pub(super) kernel: &'a Kernel,
    pub(super) more: &'a [Argument<'a>],
}

impl Summer<'_> {
    /// # Safety
    ///
    /// The task's blocks lie within `input`, or within `partials` if it merges, and its results fit.
    unsafe fn launch(&self, task: Task, [input, spans, partials, results]: [&Allocation; 4]) -> Result<()> {
        let memories = [input, spans, partials, results].map(Argument::Memory);
        let arguments = [&[Argument::value(&task)][..], &memories, self.more].concat();
        // SAFETY: the arguments are the kernel's, and the caller vouches for their sizes.
        unsafe {
            self.runtime.launch(self.kernel, self.runtime.groups_for(self.kernel, task.blocks), &arguments)
        }
    }

    /// Queues the partials of `input`, which is not empty, for [`merged`].
    ///
    /// # Safety
    ///
    /// `results` starts with room for [`FEW_PARTIALS`], and the further arguments suit the kernel.
    pub(super) unsafe fn queue(&self, input: Run<'_>, results: &Allocation) -> Result<()> {
        let mut task =
            Task { start: input.start, len: input.len, blocks: input.len.div_ceil(BLOCK), ..Task::default() };
        let partials = self.runtime.scratch(2 * task.blocks as usize * size_of::<Partial>())?;
        while task.blocks > FEW_PARTIALS as u64 {
            // SAFETY: the blocks cover the run or the last launch's results. Each launch leaves at most
            // half as many results as the last, behind those.
            unsafe { self.launch(task, [input.memory, input.memory, &partials, &partials]) }?;
            let (start, len) = (task.first_result, task.blocks);
            task = Task {
                start,
                len,
                blocks: len.div_ceil(LANES),
                first_result: start + len,
                merges: 1,
                listed: 0,
            };
        }
        // SAFETY: likewise, and the results are few.
        unsafe {
            self.launch(Task { first_result: 0, ..task }, [input.memory, input.memory, &partials, results])
        }
    }
}

/// The moments of `len` values, from `partials` of `each` values, but for the last.
pub(super) fn merged_runs(scalar: ScalarType, partials: &[Partial], len: u64, each: u64) -> Result<Moments> {
    if len <= each {
        return Ok(partials[0].moments(scalar, len));
    }
    let parts = (0..len.div_ceil(each))
        .zip(partials)
        .map(|(place, partial)| partial.moments(scalar, each.min(len - place * each)));
    Moments::merge_tree(&parts.collect::<Vec<_>>())
}

/// The moments of `len` values, from what [`Summer::queue`] left.
pub(super) fn merged(scalar: ScalarType, partials: &[Partial; FEW_PARTIALS], len: u64) -> Result<Moments> {
    let mut each = BLOCK;
    while len.div_ceil(each) > FEW_PARTIALS as u64 {
        each *= LANES;
    }
    merged_runs(scalar, partials, len, each)
}

/// Waits for the moments of `input`.
pub(super) fn of_run(runtime: &Runtime, input: Run<'_>, scalar: ScalarType) -> Result<Moments> {
    if input.len == 0 {
        return Ok(Moments::empty(scalar));
    }
    let (kernel, results) =
        (runtime.kernel(&scalar, source)?, runtime.scratch(FEW_PARTIALS * size_of::<Partial>())?);
    // SAFETY: the results have room, and the kernel takes nothing more.
    unsafe { Summer { runtime, kernel: &kernel, more: &[] }.queue(input, &results) }?;
    merged(scalar, &runtime.download(&results, 0, 1)?[0], input.len)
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
    let kernel = runtime.kernel(&scalar, source)?;
    let task = Task { start: input.start, blocks: count, listed: 1, ..Task::default() };
    // SAFETY: the caller vouches for the spans.
    unsafe {
        Summer { runtime, kernel: &kernel, more: &[] }.launch(task, [input.memory, spans, partials, partials])
    }
}
