//! The quantiles of many short stretches at once, with a group of threads for each.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{Argument, Capabilities, KernelSource, Result, ScalarType};

use crate::runtime::Runtime;
use crate::scan::counters::COUNTERS;
use crate::scan::{COLUMN, PREFIX, Run, rank, streaming_source, wave_lanes};

/// Positions in one job.
pub(super) const TARGETS: usize = 3;

/// `Job` in `select.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Job {
    pub(super) start: u64,
    pub(super) ends: [u64; 2],
    pub(super) len: u32,
    pub(super) positions: [u32; TARGETS],
}

pub(crate) fn source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    // Without wave operations, each sum over the group takes a barrier for every doubling.
    let mut source = streaming_source(
        "select_in_groups",
        if device.wave_operations { crate::sort::source::knob("SELECT_THREADS", 256) } else { 64 },
        device,
    );
    let most_bits =
        if device.local_memory_bytes >= 32 << 10 { crate::sort::source::knob("SELECT_BITS", 11) } else { 10 };
    source.pool_bytes = (4 * TARGETS as u32) << most_bits;
    let lanes = wave_lanes(source.group_size, device);
    rank::include(source, scalar)
        .define("TARGETS", TARGETS)
        .define("MOST_BITS", most_bits)
        .define("DEPTH", crate::sort::source::knob("SELECT_BYTES", 32) as usize / scalar.size().max(4))
        .define("summand", "u32")
        .define("PREFIX_LANES", lanes)
        .include(COUNTERS)
        .include(COLUMN)
        .include(PREFIX)
        .include(include_str!("select.h"))
}

/// Waits for the rank at each position of each job, and the rank at the next position if there is one.
///
/// # Safety
///
/// Each job is a stretch of `input` that is not empty and is shorter than 2³¹.
pub(super) unsafe fn run(
    runtime: &Runtime,
    input: Run<'_>,
    scalar: ScalarType,
    jobs: &[Job],
) -> Result<Vec<[[u64; 2]; TARGETS]>> {
    if jobs.is_empty() {
        return Ok(Vec::new());
    }
    let (kernel, count) = (runtime.kernel(&scalar, source)?, jobs.len() as u64);
    let (listed, results) = (runtime.upload(jobs)?, runtime.scratch(jobs.len() * TARGETS * 16)?);
    let own = [Argument::value(&count), Argument::Memory(&listed), Argument::Memory(&results)];
    // SAFETY: the arguments are those of `select.h`, and the caller vouches for the jobs.
    unsafe {
        runtime.launch(&kernel, runtime.groups_for(&kernel, count), &[&own[..], &input.arguments()].concat())
    }?;
    runtime.download(&results, 0, jobs.len())
}
