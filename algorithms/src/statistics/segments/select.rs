//! The quantiles of many short and medium segments at once, with a group of threads for each.

use wavelane_core::{KernelSource, Result, ScalarType};

use crate::kernel::{Any, Kernels, Ptr, PtrMut, Slice, kernels};
use crate::primitives::wide::include_wide;
use crate::primitives::{CLEAR, COLUMN, include_group, rank, streaming_source};
use crate::program::Program;
use crate::statistics::moments::Partial;
use crate::statistics::quantiles::radix_select::POSITION;
use crate::statistics::segmented::{Census, Segmented, include_spans};
use crate::tuning::Machine;

/// Quantiles that one group of threads seeks in a medium segment.
const TARGETS: u64 = 3;

kernels! {
    /// It leaves the other segments alone.
    kernel select_in_short_segments: SelectInShort<ScalarType> {
        segments: u32,
        wanted: u32,
        quantiles: Ptr<u64> | RESTRICT,
        bounds: Ptr<u64> | RESTRICT,
        partials: Ptr<Partial> | RESTRICT,
        input: Slice<Any> as stored | RESTRICT,
        neighbours: PtrMut<[u64; 2]> as u64x2,
    }
    source = short_source;
    variants = rank::number;

    kernel select_in_segments: SelectInMedium<ScalarType> {
        /// Its number of segments is not used.
        common: SelectInShort,
        census: Ptr<Census> | RESTRICT,
        list: Ptr<u32> | RESTRICT,
    }
    source = medium_source;
    variants = rank::number;
}

fn include_common(source: KernelSource, scalar: ScalarType, machine: &Machine) -> Result<KernelSource> {
    Ok(include_wide(rank::include(include_spans(source), scalar)?, machine).include(POSITION))
}

fn short_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    Ok(include_common(streaming_source(64, machine), scalar, machine)?
        .define("LONGEST", machine.tuning.statistics.longest_short_segment)
        .include(include_str!("short.h")))
}

fn medium_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    // Without wave operations, each sum over the group takes a barrier for every doubling.
    let mut source = streaming_source(
        if machine.wave_operations { machine.tuning.streaming.group_size } else { 64 },
        machine,
    );
    // A group mostly waits, for memory or at barriers, so more of them pay wherever the registers allow.
    source.resident_groups += if scalar.size() <= 4 { source.resident_groups / 2 } else { 0 };
    let most_bits = if machine.local_memory_bytes >= 32 << 10 { 11 } else { 10 };
    source.pool_bytes = (4 * TARGETS as u32) << most_bits;
    Ok(include_common(include_group(source, machine), scalar, machine)?
        .define("TARGETS", TARGETS)
        .define("MOST_BITS", most_bits)
        .define("DEPTH", 32 / scalar.size().max(4))
        .include(CLEAR)
        .include(COLUMN)
        .include(include_str!("values.h"))
        .include(include_str!("select.h")))
}

/// Plans the neighbours of all but the long segments. `medium` has room for the most that can be listed.
pub(super) fn plan(
    program: &mut Program,
    kernels: &Kernels,
    found: &Segmented,
    input: Slice<Any>,
    census: Ptr<Census>,
    medium: Slice<u32>,
) -> Result<()> {
    let Segmented { scalar, count, bounds, partials, quantiles, neighbours, .. } = *found;
    let (segments, wanted) = (count as u32, quantiles.len as u32);
    let common = || SelectInShort {
        segments,
        wanted,
        quantiles: quantiles.base,
        bounds,
        partials: partials.base,
        input,
        neighbours,
    };
    let jobs = medium.len * quantiles.len.div_ceil(TARGETS);
    // SAFETY: the bounds lie within the input, and each segment has its partial and its neighbours.
    unsafe {
        program.launch(&kernels.get(&scalar)?, count, common());
        program.launch(
            &kernels.get(&scalar)?,
            jobs,
            SelectInMedium { common: common(), census, list: medium.base },
        );
    }
    Ok(())
}
