//! The quantiles of many short groups at once, with a group of threads for each.

use wavelane_core::{Argument, Capabilities, KernelSource, Result, ScalarType};

use super::{Gathered, include_spans};
use crate::runtime::{Runtime, Scratch};
use crate::scan::counters::COUNTERS;
use crate::scan::{COLUMN, PREFIX, rank, streaming_source, wave_lanes};
use crate::statistics::moments::include_wide;

/// Quantiles that one group of threads seeks.
const TARGETS: usize = 3;

pub(crate) fn source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    // Without wave operations, each sum over the group takes a barrier for every doubling.
    let mut source =
        streaming_source("select_in_groups", if device.wave_operations { 256 } else { 64 }, device);
    // A group mostly waits, for memory or at barriers, so more of them pay wherever the registers allow.
    source.resident_groups += if scalar.size() <= 4 { source.resident_groups / 2 } else { 0 };
    let most_bits = if device.local_memory_bytes >= 32 << 10 { 11 } else { 10 };
    source.pool_bytes = (4 * TARGETS as u32) << most_bits;
    let lanes = wave_lanes(source.group_size, device);
    include_wide(rank::include(include_spans(source), scalar), device)
        .define("TARGETS", TARGETS)
        .define("MOST_BITS", most_bits)
        .define("DEPTH", 32 / scalar.size().max(4))
        .define("summand", "u32")
        .define("PREFIX_LANES", lanes)
        .include(COUNTERS)
        .include(COLUMN)
        .include(PREFIX)
        .include(include_str!("values.h"))
        .include(include_str!("select.h"))
}

/// Queues the finding of the ranks at each quantile's two positions. Groups longer than `longest`, which is
/// below 2³¹, get zeros, as empty ones do.
pub(super) fn queue<'a>(
    runtime: &'a Runtime,
    gathered: &Gathered<'_>,
    quantiles: &Scratch<'_>,
    count: usize,
    longest: u64,
) -> Result<Scratch<'a>> {
    let (kernel, results) =
        (runtime.kernel(&gathered.scalar, source)?, runtime.scratch(gathered.groups * count * 16)?);
    // `Task` in `select.h`.
    let task = [gathered.groups as u64, count as u64, longest];
    let memories = [quantiles, &gathered.bounds, &gathered.partials, &gathered.values, &results];
    let arguments =
        [&[Argument::value(&task)][..], &memories.map(|memory| Argument::Memory(memory))].concat();
    let groups = runtime.groups_for(&kernel, (gathered.groups * count.div_ceil(TARGETS)) as u64);
    // SAFETY: the arguments are those of `select.h`. The bounds lie within the values, each of their
    // blocks has its partial, and each quantile of each group has its result.
    unsafe { runtime.launch(&kernel, groups, &arguments) }?;
    Ok(results)
}
