//! The quick route to the quantiles of a large input, after Floyd and Rivest: a sample brackets each,
//! one read keeps the few values inside the brackets, and the search goes on among those.
//!
//! The counts prove the result, so a misleading sample costs time and nothing else.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{Argument, Capabilities, KernelSource, Result, ScalarType};

use super::narrow::{Target, narrow};
use crate::runtime::Runtime;
use crate::scan::counters::{self, COUNTERS};
use crate::scan::{self, COLUMN, MOST_PER_GROUP, Run, rank, streaming_source};

/// Quantiles that one read serves.
pub(super) const BRACKETS: usize = 3;
/// Below this length, a sample small enough to be cheap leaves brackets too wide to keep.
pub(super) const LEAST_LEN: u64 = 1 << 22;
const MOST_SAMPLES: u64 = 1 << 18;
/// A bracket reaches this many standard deviations each way, and so misses about once in a million.
const DEVIATIONS: f64 = 5.0;
/// The share of the input that may be kept. With the sample, scratch stays under a tenth.
const MOST_KEPT: f64 = 0.095;
const GROUP_SIZE: u32 = 256;

/// `Sieve` in `sieve.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sieve {
    low: [u64; BRACKETS],
    width: [u64; BRACKETS],
    len: u64,
    capacity: u64,
}

/// `Tally` in `sieve.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    below: [u64; BRACKETS],
    kept: u32,
    overflows: u32,
}

pub(crate) fn sample_source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    rank::include(streaming_source("sample", GROUP_SIZE, device), scalar).include(include_str!("sample.h"))
}

pub(crate) fn sieve_source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    let mut source = streaming_source("sieve", GROUP_SIZE, device);
    // Local memory must hold a batch of four rows, and then a tile that is kept whole.
    let row_bytes = source.group_size * scalar.size() as u32;
    let fitting = (device.local_memory_bytes.saturating_sub(64) / row_bytes).saturating_sub(4);
    let depth = fitting.clamp(1, crate::sort::source::knob("SIEVE_BYTES", 128) / scalar.size().max(4) as u32);
    source.pool_bytes = (depth + 4) * row_bytes;
    source.resident_groups = crate::sort::source::knob("SIEVE_RESIDENT", 4);
    rank::include(source, scalar)
        .define("DEPTH", depth)
        .define("BRACKETS", BRACKETS)
        .include(COUNTERS)
        .include(COLUMN)
        .include(include_str!("sieve.h"))
}

/// A range of ranks that very likely holds each pair of `positions`, and the share of the input in them all.
fn brackets(
    runtime: &Runtime,
    (input, scalar): (Run<'_>, ScalarType),
    ends: [u64; 2],
    positions: &[[u64; 2]],
) -> Result<(Vec<[u64; 2]>, f64)> {
    let stretch = input.len.div_ceil(MOST_SAMPLES).max(input.len.ilog2().into());
    let count = (input.len / stretch) as u32;
    let (kernel, samples) =
        (runtime.kernel(&scalar, sample_source)?, runtime.scratch(count as usize * scalar.size())?);
    let own = [Argument::value(&count), Argument::value(&stretch), Argument::Memory(&samples)];
    let groups = runtime.groups_for(&kernel, count.div_ceil(kernel.group_size()).into());
    // SAFETY: the arguments are those of `sample.h`, and the stretches lie within the run.
    unsafe { runtime.launch(&kernel, groups, &[&own[..], &input.arguments()].concat()) }?;

    // How many samples lie below a value is binomial at worst.
    let reach = |share: f64| DEVIATIONS * ((f64::from(count) * share * (1.0 - share)).sqrt() + 1.0);
    let wanted = positions.iter().flat_map(|&[lower, _]| {
        let share = lower as f64 / input.len as f64;
        [-1.0, 1.0].map(|side| f64::from(count) * share + side * reach(share))
    });
    let wanted: Vec<f64> = wanted.collect();
    let mut targets: Vec<Target> =
        wanted.iter().map(|&position| Target::new(ends, position as u64)).collect();
    let close_enough = (reach(0.5) / 8.0) as u64;
    let is_open = |target: &Target| target.range[0] < target.range[1] && target.among > close_enough;
    narrow(runtime, (Run::first(count.into(), &samples), scalar), &mut targets, is_open)?;

    let mut inside = 0.0;
    let each = targets.as_chunks().0.iter().zip(wanted.as_chunks().0).map(|([low, high], &[first, last])| {
        inside += last - first.max(0.0) + low.before as f64 + high.among.saturating_sub(high.before) as f64;
        [if first < 0.0 || low.is_lost { ends[0] } else { low.range[0] }, high.range[1]]
    });
    Ok((each.collect(), inside / f64::from(count)))
}

/// The ranks at up to [`BRACKETS`] pairs of positions, among values that lie within `ends`, which differ.
/// `None` if the sample misled, or ties make the brackets too full.
pub(super) fn select(
    runtime: &Runtime,
    (input, scalar): (Run<'_>, ScalarType),
    ends: [u64; 2],
    positions: &[[u64; 2]],
) -> Result<Option<Vec<Target>>> {
    let (brackets, share) = brackets(runtime, (input, scalar), ends, positions)?;
    let capacity = (input.len as f64 * MOST_KEPT) as u64;
    let capacity = capacity.saturating_sub(MOST_SAMPLES).max(capacity / 2).min(MOST_PER_GROUP);
    if share * input.len as f64 > capacity as f64 {
        return Ok(None);
    }
    let bracket = |place: usize| brackets[place.min(brackets.len() - 1)];
    let (low, width) = (
        std::array::from_fn(|place| bracket(place)[0]),
        std::array::from_fn(|place| bracket(place)[1] - bracket(place)[0]),
    );
    let sieve = Sieve { low, width, len: input.len, capacity };

    let kernel = runtime.kernel(&scalar, sieve_source)?;
    let (kept, tally) =
        (runtime.scratch(capacity as usize * scalar.size())?, counters::cleared(runtime, BRACKETS + 1, 0)?);
    let groups = u64::from(crate::sort::source::knob("SIEVE_FILL", 1))
        * scan::filling(GROUP_SIZE, &runtime.capabilities);
    let groups = runtime.groups_for(&kernel, groups.max(input.len.div_ceil(MOST_PER_GROUP)));
    let own = [Argument::value(&sieve), Argument::Memory(&tally), Argument::Memory(&kept)];
    // SAFETY: the arguments are those of `sieve.h`, which reads the run and keeps within the capacity.
    unsafe { runtime.launch(&kernel, groups, &[&own[..], &input.arguments()].concat()) }?;
    let tally: Tally = runtime.download(&tally, 0, 1)?[0];

    let each = positions.iter().zip(brackets).zip(tally.below);
    let targets = each.flat_map(|((pair, bracket), below)| {
        pair.map(|position| Some(Target::new(bracket, position.checked_sub(below)?)))
    });
    let targets: Option<Vec<Target>> = targets.collect();
    let Some(mut targets) =
        targets.filter(|_| tally.overflows == 0 && (1..=capacity).contains(&tally.kept.into()))
    else {
        return Ok(None);
    };
    // Even a bracket of one rank is counted once, to show that it holds its target.
    let is_open = |target: &Target| target.range[0] < target.range[1] || target.among == u64::MAX;
    narrow(runtime, (Run::first(tally.kept.into(), &kept), scalar), &mut targets, is_open)?;
    Ok(targets.iter().all(|target| !target.is_lost).then_some(targets))
}
