//! Exact order statistics of one run, with the whole device.

pub(crate) mod narrow;
pub(crate) mod sieve;

use wavelane_core::{Error, Moments, QuantilePosition, Queue, Result, ScalarType, SortOrder};

use self::narrow::{BRACKETS, Pairs};
use super::moments;
use crate::runtime::Runtime;
use crate::scan::Run;
use crate::sort::Sorting;

/// Past this many quantiles, sorting a copy takes less time than selecting them.
const MOST_SELECTED: usize = 48;

/// The two positions of each quantile among the values that `moments` counts.
pub(super) fn positions(moments: &Moments, quantiles: &[f64]) -> impl Iterator<Item = [u64; 2]> {
    let each = quantiles.iter().map(|&quantile| QuantilePosition::new(moments.count(), quantile));
    each.map(|position| [position.lower, position.upper])
}

/// The positions of the quantiles of one search among `count` values. The last stands in for any that are lacking.
fn pairs(count: u64, quantiles: &[f64]) -> Pairs {
    std::array::from_fn(|place| {
        let position = QuantilePosition::new(count, quantiles[place.min(quantiles.len() - 1)]);
        [position.lower, position.upper]
    })
}

/// Waits for the moments of `input`, unless they are `known`, and for the ranks on both sides of each quantile.
pub(super) fn summarize(
    runtime: &Runtime,
    input @ (run, scalar): (Run<'_>, ScalarType),
    mut known: Option<Moments>,
    quantiles: &[f64],
) -> Result<(Moments, Vec<[u64; 2]>)> {
    let moments = |known: &mut Option<Moments>| match *known {
        Some(moments) => Ok(moments),
        None => moments::of_run(runtime, run, scalar).map(|moments| *known.insert(moments)),
    };
    let varies = |moments: Moments| moments.ranks().is_some_and(|[least, greatest]| least != greatest);
    if quantiles.len() > MOST_SELECTED {
        let moments = moments(&mut known)?;
        let positions: Vec<_> =
            if varies(moments) { positions(&moments, quantiles).collect() } else { Vec::new() };
        if !positions.is_empty()
            && let Some(ranks) = unless_memory_is_short(by_sorting(runtime, input, &positions))?
        {
            return Ok((moments, ranks));
        }
    }
    let mut ranks = Vec::with_capacity(quantiles.len());
    for quantiles in quantiles.chunks(BRACKETS) {
        let mut sieved = None;
        if sieve::suits(run.len, &runtime.capabilities)
            && known.is_none_or(varies)
            && let Some((moments, found)) = unless_memory_is_short(sieve::select(runtime, input, quantiles))?
        {
            (known, sieved) = (Some(moments), found);
        }
        let moments = moments(&mut known)?;
        let ends = moments.ranks().unwrap_or_default();
        let found = match sieved {
            Some(found) => found,
            None if varies(moments) => {
                narrow::select(runtime, input, ends, pairs(moments.count(), quantiles))?
            }
            None => [ends; BRACKETS],
        };
        ranks.extend(&found[..quantiles.len()]);
    }
    Ok((moments(&mut known)?, ranks))
}

/// Narrowing needs next to no memory, so it can follow a quicker route that lacks some.
fn unless_memory_is_short<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::OutOfMemory { .. }) => Ok(None),
        other => other.map(Some),
    }
}

fn by_sorting(
    runtime: &Runtime,
    (keys, scalar): (Run<'_>, ScalarType),
    positions: &[[u64; 2]],
) -> Result<Vec<[u64; 2]>> {
    /// Values that one download brings, which serve all the positions near each other.
    const PAGE: u64 = 4096;
    let (size, copy) = (scalar.size(), runtime.scratch(keys.len as usize * scalar.size())?);
    let sorted = Some(Run::first(keys.len, &copy));
    Sorting { keys, scalar, buckets: None, order: SortOrder::Ascending, sorted, payload: None }
        .run(runtime)?;

    let mut wanted: Vec<(u64, usize)> = positions.as_flattened().iter().copied().zip(0..).collect();
    wanted.sort_unstable();
    let mut ranks = vec![[0; 2]; positions.len()];
    for page in wanted.chunk_by(|a, b| a.0 / PAGE == b.0 / PAGE) {
        let (first, last) = (page[0].0, page[page.len() - 1].0);
        let mut bytes = vec![0; (last - first + 1) as usize * size];
        runtime.read(&copy, first as usize * size, &mut bytes)?;
        for &(position, place) in page {
            let mut bits = [0; 8];
            bits[..size].copy_from_slice(&bytes[(position - first) as usize * size..][..size]);
            ranks.as_flattened_mut()[place] = scalar.rank_of(u64::from_le_bytes(bits));
        }
    }
    Ok(ranks)
}
