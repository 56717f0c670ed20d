//! The quantiles of short and medium segments, with a group of threads for each.

use wavelane_core::{KernelSource, Result, ScalarType};

use crate::kernel::{Any, Kernels, Ptr, PtrMut, Slice, kernels};
use crate::primitives::wide::include_wide;
use crate::primitives::{CLEAR, COLUMN, include_group, rank, streaming_source};
use crate::program::Program;
use crate::statistics::moments::Partial;
use crate::statistics::quantiles::radix_select::POSITION;
use crate::statistics::segmented::{Census, Segmented, include_spans};
use crate::tuning::Machine;

/// Quantiles of a medium segment that one group of threads seeks at once.
const TARGETS: u32 = 3;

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

fn short_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    Ok(include_wide(rank::include(include_spans(streaming_source(64, machine)), scalar)?, machine)
        .define("LONGEST", machine.tuning.statistics.longest_short_segment)
        .include(POSITION)
        .include(include_str!("short.h")))
}

fn medium_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let mut source = empty_source(machine.tuning.streaming.group_size, scalar, machine)?;
    // A group mostly waits, for memory or at barriers, so more of them pay wherever the registers allow.
    source.resident_groups += if scalar.size() <= 4 { source.resident_groups / 2 } else { 0 };
    let source = include_wide(include_spans(source), machine).define("DEPTH", depth(scalar)).include(COLUMN);
    Ok(include_selection(source, TARGETS, machine).include(include_str!("medium.h")))
}

/// Loads that a selecting thread has in flight.
pub(in crate::statistics) fn depth(scalar: ScalarType) -> u32 {
    32 / scalar.size().max(4) as u32
}

/// The start of a kernel that selects.
pub(in crate::statistics) fn empty_source(
    threads: u32,
    scalar: ScalarType,
    machine: &Machine,
) -> Result<KernelSource> {
    // Without wave operations, each sum over the group takes a barrier for every doubling.
    let source = streaming_source(if machine.wave_operations { threads } else { 64 }, machine);
    rank::include(include_group(source, machine), scalar)
}

/// Adds `select_in`, for so many quantiles at once, and a pool for its bins. It goes after `wide.h` and `column.h`.
pub(in crate::statistics) fn include_selection(
    mut source: KernelSource,
    targets: u32,
    machine: &Machine,
) -> KernelSource {
    let all_bins: u32 = if machine.local_memory_bytes >= 32 << 10 { 6144 } else { 3072 };
    let most_bits = (all_bins / targets).ilog2();
    source.pool_bytes = (4 * targets) << most_bits;
    source
        .define("TARGETS", targets)
        .define("MOST_BITS", most_bits)
        .include(POSITION)
        .include(CLEAR)
        .include(concat!(include_str!("values.h"), include_str!("select.h")))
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
    let jobs = medium.len * quantiles.len.div_ceil(TARGETS.into());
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
