//! Exact order statistics of one run, with the whole device.

pub(crate) mod narrow;
pub(crate) mod sieve;

use wavelane_core::{Error, Moments, QuantilePosition, Queue, Result, ScalarType, SortOrder};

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

/// Waits for the ranks on both sides of each quantile of `input`, whose moments these are.
pub(super) fn neighbours(
    runtime: &Runtime,
    input: (Run<'_>, ScalarType),
    moments: &Moments,
    quantiles: &[f64],
) -> Result<Vec<[u64; 2]>> {
    let ends = moments.ranks().unwrap_or_default();
    if ends[0] == ends[1] {
        return Ok(vec![ends; quantiles.len()]);
    }
    let positions: Vec<[u64; 2]> = positions(moments, quantiles).collect();
    if positions.len() > MOST_SELECTED
        && let Some(ranks) = unless_memory_is_short(by_sorting(runtime, input, &positions))?
    {
        return Ok(ranks);
    }
    let mut ranks = Vec::with_capacity(positions.len());
    for positions in positions.chunks(narrow::BRACKETS) {
        // With fewer quantiles than a search takes, the last stands in for the rest.
        let padded = std::array::from_fn(|place| positions[place.min(positions.len() - 1)]);
        let sieved = sieve::suits(input.0.len, &runtime.capabilities)
            .then(|| unless_memory_is_short(sieve::select(runtime, input, ends, padded)));
        let found = sieved
            .transpose()?
            .flatten()
            .flatten()
            .map_or_else(|| narrow::select(runtime, input, ends, padded), Ok)?;
        ranks.extend(&found[..positions.len()]);
    }
    Ok(ranks)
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
    Sorting { keys, scalar, bound: None, order: SortOrder::Ascending, sorted, payload: None }.run(runtime)?;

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
