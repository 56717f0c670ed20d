//! The quick route to the quantiles of a large input, after Floyd and Rivest: a sample brackets each,
//! one read keeps the few values inside the brackets, and the search goes on among those.
//!
//! The counts prove the result, so a misleading sample costs time and nothing else.

use wavelane_core::{Argument, Capabilities, KernelSource, Result, ScalarType};

use super::narrow::{Command, Pairs, Search, Stage, include_search};
use crate::runtime::Runtime;
use crate::scan::{self, COLUMN, MOST_PER_GROUP, Run, rank, streaming_source};

const MOST_SAMPLES: u64 = 1 << 18;
/// A bracket reaches this many standard deviations each way, and so misses about once in a million.
const DEVIATIONS: f64 = 5.0;
/// The share of the input that may be kept. Scratch then stays under a tenth.
const MOST_KEPT: f64 = 0.095;
const GROUP_SIZE: u32 = 256;

/// Whether the reads saved outweigh the launches added. Below a million values, a sample small enough
/// to be cheap leaves brackets too wide to keep.
pub(super) fn suits(len: u64, device: &Capabilities) -> bool {
    len >= (u64::from(device.compute_units) << 15).max(1 << 20)
}

pub(crate) fn sample_source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    rank::include(streaming_source("sample", GROUP_SIZE, device), scalar).include(include_str!("sample.h"))
}

pub(crate) fn sieve_source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    let mut source = streaming_source("sieve", GROUP_SIZE, device);
    // Local memory must hold a batch of four rows, and then a tile that is kept whole.
    let row_bytes = source.group_size * scalar.size() as u32;
    let fitting = (device.local_memory_bytes.saturating_sub(64) / row_bytes).saturating_sub(4);
    let depth = fitting.clamp(1, 128 / scalar.size().max(4) as u32);
    source.pool_bytes = (depth + 4) * row_bytes;
    include_search(rank::include(source, scalar))
        .define("DEPTH", depth)
        .include(COLUMN)
        .include(include_str!("sieve.h"))
}

/// Waits for the ranks at `positions`, among values that lie within `ends`, which differ.
/// `None` if the sample misled, or ties make the brackets too full.
pub(super) fn select(
    runtime: &Runtime,
    (input, scalar): (Run<'_>, ScalarType),
    ends: [u64; 2],
    positions: Pairs,
) -> Result<Option<Pairs>> {
    let stretch = input.len.div_ceil(MOST_SAMPLES).max(input.len.ilog2().into());
    let count = (input.len / stretch) as u32;
    let capacity = ((input.len as f64 * MOST_KEPT) as u64).clamp(count.into(), MOST_PER_GROUP);
    let (sample, sieve) = (runtime.kernel(&scalar, sample_source)?, runtime.kernel(&scalar, sieve_source)?);
    // It holds the sample first, and then what the sieve keeps.
    let kept = runtime.scratch(capacity as usize * scalar.size())?;
    let search = Search::new(runtime, scalar)?;

    let own = [Argument::value(&count), Argument::value(&stretch), Argument::Memory(&kept)];
    let groups = runtime.groups_for(&sample, count.div_ceil(sample.group_size()).into());
    // SAFETY: the arguments are those of `sample.h`, the stretches lie within the run, and the samples fit.
    unsafe { runtime.launch(&sample, groups, &[&own[..], &input.arguments()].concat()) }?;

    // How many samples lie below a value is binomial at worst.
    let samples = f64::from(count);
    let reach = |share: f64| DEVIATIONS * ((samples * share * (1.0 - share)).sqrt() + 1.0);
    let around = positions.map(|[lower, _]| {
        let share = lower as f64 / input.len as f64;
        [-1.0, 1.0].map(|side| (samples * share + side * reach(share)) as u64)
    });
    let bracketing = Command {
        close_enough: (reach(0.5) / 8.0) as u64,
        most_bracketed: capacity / stretch,
        ..Command::new(Stage::Begin, ends, around)
    };
    search.queue(bracketing, Run::first(count.into(), &kept))?;

    let groups = 4 * scan::filling(GROUP_SIZE, &runtime.capabilities);
    let groups = runtime.groups_for(&sieve, groups.max(input.len.div_ceil(MOST_PER_GROUP)));
    let own = [
        Argument::value(&input.len),
        Argument::value(&capacity),
        Argument::Memory(&search.state),
        Argument::Memory(&kept),
    ];
    // SAFETY: the arguments are those of `sieve.h`, which reads the run and keeps within the capacity.
    unsafe { runtime.launch(&sieve, groups, &[&own[..], &input.arguments()].concat()) }?;

    let targets = search.finish(Command::new(Stage::Resume, ends, positions), Run::first(capacity, &kept))?;
    Ok(targets
        .as_flattened()
        .iter()
        .all(|target| !target.is_lost())
        .then(|| targets.map(|pair| pair.map(|target| target.low))))
}
