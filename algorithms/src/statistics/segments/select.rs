//! The quantiles of short and medium segments, with a group of threads for each.

use bytemuck::NoUninit;
use wavelane_core::{KernelSource, Result, ScalarType};

use crate::kernel::{Any, Kernels, Ptr, PtrMut, Slice, SliceMut, kernels, shared};
use crate::primitives::wide::include_wide;
use crate::primitives::{CLEAR, COLUMN, include_group, rank, streaming_source};
use crate::program::Program;
use crate::statistics::moments::Partial;
use crate::statistics::quantiles::radix_select::POSITION;
use crate::statistics::segmented::{Census, Segmented, include_spans};
use crate::tuning::Machine;

/// Quantiles that one group of threads seeks at once.
const TARGETS: usize = 3;

shared! {
    #[derive(NoUninit)]
    struct Points {
        bits: [u64; TARGETS],
    }
}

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

    /// For all the values, where they are few.
    kernel select_in_block: SelectInBlock<ScalarType> {
        points: Points,
        len: u32,
        wanted: u32,
        moments: Ptr<Partial>,
        input: Slice<Any> as stored | RESTRICT,
        neighbours: SliceMut<u64>,
    }
    source = block_source;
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
    let mut source = selecting_source(machine.tuning.streaming.group_size, scalar, machine)?;
    // A group mostly waits, for memory or at barriers, so more of them pay wherever the registers allow.
    source.resident_groups += if scalar.size() <= 4 { source.resident_groups / 2 } else { 0 };
    Ok(source.include(include_str!("medium.h")))
}

fn block_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let mut source = selecting_source(machine.tuning.streaming.binning_group_size, scalar, machine)?;
    source.resident_groups = 1;
    Ok(source.include(include_str!("lone.h")))
}

fn selecting_source(threads: u32, scalar: ScalarType, machine: &Machine) -> Result<KernelSource> {
    // Without wave operations, each sum over the group takes a barrier for every doubling.
    let mut source = streaming_source(if machine.wave_operations { threads } else { 64 }, machine);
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
    let jobs = medium.len * quantiles.len.div_ceil(TARGETS as u64);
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

/// Plans two `neighbours` for each quantile of at most a block of values, whose `moments` come first.
pub(in crate::statistics) fn plan_block(
    program: &mut Program,
    kernels: &Kernels,
    (input, scalar): (Slice<Any>, ScalarType),
    (moments, quantiles): (Ptr<Partial>, &[f64]),
    neighbours: SliceMut<u64>,
) -> Result<()> {
    for (first, quantiles) in (0..).step_by(TARGETS).zip(quantiles.chunks(TARGETS)) {
        let points =
            Points { bits: std::array::from_fn(|place| quantiles[place.min(quantiles.len() - 1)].to_bits()) };
        let (len, wanted) = (input.len as u32, quantiles.len() as u32);
        let neighbours = neighbours.base.slice(neighbours.start + 2 * first, 2 * u64::from(wanted));
        let arguments = SelectInBlock { points, len, wanted, moments, input, neighbours };
        // SAFETY: it reads the values that the moments are of, and writes two neighbours for each quantile.
        unsafe { program.launch(&kernels.get(&scalar)?, 1, arguments) };
    }
    Ok(())
}
