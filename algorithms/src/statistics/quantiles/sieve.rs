//! The quick route to the quantiles of a large input, after Floyd and Rivest: a sample brackets each,
//! the read that sums the moments keeps the few values inside the brackets, and the search goes on
//! among those.
//!
//! The counts prove the result, so a misleading sample costs time and nothing else.

use wavelane_core::{Argument, Capabilities, KernelSource, Moments, Result, ScalarType};

use super::narrow::{Command, Pairs, Search, Stage, include_search};
use super::pairs;
use crate::runtime::Runtime;
use crate::scan::{MOST_PER_GROUP, Run, rank, streaming_source};
use crate::statistics::moments::{self, Summer};

const MOST_SAMPLES: u64 = 1 << 18;
/// A bracket reaches this many standard deviations each way, and so misses about once in 16,000.
const DEVIATIONS: f64 = 4.0;
/// The share of the input that may be kept. Scratch then stays under a tenth.
const MOST_KEPT: f64 = 0.095;
/// Of a thread's stack. A lane of a block leaves about 10 values there.
const MOST_ROWS: u32 = 32;
/// All that NVIDIA's OpenCL gives a group. With more, too few groups would share a compute unit.
const MOST_LOCAL_BYTES: u32 = 48 << 10;

/// Whether the reads saved outweigh the launches added. Below a million values, a sample small enough
/// to be cheap leaves brackets too wide to keep.
pub(super) fn suits(len: u64, device: &Capabilities) -> bool {
    len >= (u64::from(device.compute_units) << 15).max(1 << 20)
}

pub(crate) fn sample_source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    rank::include(streaming_source("sample", 256, device), scalar).include(include_str!("sample.h"))
}

pub(crate) fn sieve_source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    let mut source = moments::empty_source("sieve", scalar, device);
    let row_bytes = source.group_size * scalar.size() as u32;
    let free = device.local_memory_bytes.min(MOST_LOCAL_BYTES).saturating_sub(moments::LOCAL_BYTES + 64);
    let rows = (free / row_bytes).clamp(1, MOST_ROWS);
    // A stack is checked once in this many steps.
    let spare_rows = (rows / 4).clamp(1, moments::depth(scalar, device));
    source.pool_bytes = rows * row_bytes;
    let source = include_search(source).define("ROWS", rows).define("SPARE_ROWS", spare_rows);
    moments::include_block(source.include(include_str!("sieve_watcher.h")), scalar, device)
        .include(include_str!("sieve.h"))
}

/// Waits for the moments, and for the ranks on both sides of the `quantiles` of one search.
/// The ranks are `None` if the sample misled, or ties make the brackets too full.
pub(super) fn select(
    runtime: &Runtime,
    (input, scalar): (Run<'_>, ScalarType),
    quantiles: &[f64],
) -> Result<(Moments, Option<Pairs>)> {
    let stretch = input.len.div_ceil(MOST_SAMPLES).max(input.len.ilog2().into());
    let count = (input.len / stretch) as u32;
    let capacity = ((input.len as f64 * MOST_KEPT) as u64).clamp(count.into(), MOST_PER_GROUP);
    let (sample, sieve) = (runtime.kernel(&scalar, sample_source)?, runtime.kernel(&scalar, sieve_source)?);
    // It holds the sample first, and then what the sieve keeps.
    let kept = runtime.scratch(capacity as usize * scalar.size())?;
    let (search, all_ranks) = (Search::new(runtime, scalar)?, [0, scalar.last_rank()]);

    let own = [Argument::value(&count), Argument::value(&stretch), Argument::Memory(&kept)];
    let groups = runtime.groups_for(&sample, count.div_ceil(sample.group_size()).into());
    // SAFETY: the arguments are those of `sample.h`, the stretches lie within the run, and the samples fit.
    unsafe { runtime.launch(&sample, groups, &[&own[..], &input.arguments()].concat()) }?;

    // How many samples lie below a value is binomial at worst.
    let (samples, centres) = (f64::from(count), pairs(count.into(), quantiles));
    let reach = |share: f64| DEVIATIONS * ((samples * share * (1.0 - share)).sqrt() + 1.0);
    let bracketing = Command {
        close_enough: (reach(0.5) / 8.0) as u64,
        samples: count.into(),
        reaches: centres.map(|[lower, _]| reach(lower as f64 / samples) as u64),
        most_bracketed: capacity / stretch,
        ..Command::new(Stage::Begin, all_ranks, centres)
    };
    search.queue(bracketing, Run::first(count.into(), &kept))?;

    let more = [Argument::Memory(&search.state), Argument::Memory(&kept), Argument::value(&capacity)];
    // SAFETY: the search starts with room for the partials. The further arguments are those of
    // `sieve.h`, which keeps within the capacity.
    unsafe { Summer { runtime, kernel: &sieve, more: &more }.queue(input, &search.state) }?;

    let resume = |count| {
        let command = Command::new(Stage::Resume, all_ranks, pairs(count, quantiles));
        search.queue(command, Run::first(capacity, &kept))?;
        search.progress().map(|progress| (command, progress))
    };
    // Supposing that no value is NaN saves a wait.
    let (mut command, mut progress) = resume(input.len)?;
    let moments = moments::merged(scalar, &progress.partials, input.len)?;
    if moments.count() == 0 {
        return Ok((moments, None));
    }
    if moments.missing() > 0 {
        (command, progress) = resume(moments.count())?;
    }
    Ok((moments, search.finish(progress, command, Run::first(capacity, &kept))?.found()))
}
