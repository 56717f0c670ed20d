//! Statistics of host data that does not fit the device, and so passes through it in chunks.

use wavelane_core::{
    CountRequest, ElementType, HostStatisticsRequest, Moments, QuantilePosition, Queue, RawSummaries,
    RawView, Result, Statistics, StatisticsRequest,
};

use crate::executor::Executor;

/// Thresholds that one pass shares among the positions still sought.
const THRESHOLDS_PER_PASS: u64 = 1 << 14;

pub(super) fn summarize(
    executor: &Executor,
    request: HostStatisticsRequest,
    chunk_len: usize,
) -> Result<RawSummaries> {
    let chunk = RawView::allocate(executor, ElementType::Scalar(request.scalar), chunk_len)?;
    let (chunks, mut parts) = (Chunks { executor, bytes: request.bytes, chunk }, Vec::new());
    chunks.pass(|chunk| {
        parts.extend(
            executor.summarize(&StatisticsRequest::new(chunk, None, Vec::new()).check(executor)?)?.moments,
        );
        Ok(())
    })?;
    let moments = Moments::merge_tree(&parts)?;
    let positions =
        request.quantiles.iter().map(|&quantile| QuantilePosition::new(moments.count(), quantile));
    let positions: Vec<u64> = positions.flat_map(|position| [position.lower, position.upper]).collect();
    let ranks = chunks.select(&positions, moments.ranks().unwrap_or_default())?;
    Ok(RawSummaries::new(vec![moments], ranks.as_chunks().0.to_vec()))
}

struct Chunks<'a> {
    executor: &'a Executor,
    bytes: &'a [u8],
    chunk: RawView,
}

impl Chunks<'_> {
    fn pass(&self, mut visit: impl FnMut(RawView) -> Result<()>) -> Result<()> {
        self.bytes.chunks(self.chunk.byte_range().len()).try_for_each(|bytes| {
            self.executor.write(self.chunk.allocation(), 0, bytes)?;
            visit(self.chunk.slice(..bytes.len() / self.chunk.element().size())?)
        })
    }

    /// The ranks at these positions among the sorted values, all of which lie within `ends`.
    /// Each pass counts the values in parts of each position's range, and keeps one part.
    fn select(&self, positions: &[u64], ends: [u64; 2]) -> Result<Vec<u64>> {
        let (executor, mut ranges) = (self.executor, vec![ends; positions.len()]);
        loop {
            let mut open: Vec<[u64; 2]> = ranges.iter().copied().filter(|[low, high]| low < high).collect();
            open.sort_unstable();
            open.dedup();
            if open.is_empty() {
                return Ok(ranges.into_iter().map(|[rank, _]| rank).collect());
            }
            let parts = (THRESHOLDS_PER_PASS / open.len() as u64).max(4);
            let starts = |[low, high]: [u64; 2]| {
                let width = (high - low) / parts + 1;
                (1..=(high - low) / width).map(move |part| low + part * width)
            };
            let thresholds: Vec<u64> = open.into_iter().flat_map(starts).collect();
            // How many values lie below each threshold.
            let mut below = vec![0; thresholds.len()];
            self.pass(|chunk| {
                let request = CountRequest::new(chunk, thresholds.clone()).check(executor)?;
                let mut passed = 0;
                for (total, count) in below.iter_mut().zip(executor.count_ranks(&request)?) {
                    passed += count;
                    *total += passed;
                }
                Ok(())
            })?;
            for (&position, [low, high]) in positions.iter().zip(&mut ranges) {
                let next = below.partition_point(|&count| count <= position);
                *low = thresholds[..next].last().map_or(*low, |&start| start.max(*low));
                *high = thresholds.get(next).map_or(*high, |&end| (end - 1).min(*high));
            }
        }
    }
}
