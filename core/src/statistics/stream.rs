//! Statistics of host data, which passes through the device in chunks if it does not fit.

use std::ops::Range;

use super::request::check_wanted;
use super::{
    CountRequest, DescribeOptions, Grouping, HostStatisticsRequest, Moments, QuantilePosition, RawSummaries,
    Summary,
};
use crate::{Buffer, Engine, Error, Input, RawView, Result, Scalar};

/// Thresholds that one pass shares among the positions still sought.
const THRESHOLDS_PER_PASS: u64 = 1 << 14;

impl Engine {
    /// [`describe_with`](Self::describe_with) for host data of any size, with the same bits.
    ///
    /// Data that does not fit the device streams through it: once for the moments, and two to
    /// six more times for the quartiles. The CPU backend reads data that fits without copying it.
    ///
    /// # Errors
    ///
    /// As for [`describe_with`](Self::describe_with).
    pub fn describe_host<T: Scalar>(&self, values: &[T], options: &DescribeOptions) -> Result<Summary> {
        check_wanted(1, &options.all_quantiles())?;
        self.within_memory(options, |bytes| self.describe_within(values, options, bytes))
    }

    /// [`describe_groups`](Self::describe_groups) for host data of any size, with the same bits.
    ///
    /// If the data does not fit the device, as many groups as do are taken at a time.
    ///
    /// # Errors
    ///
    /// As for [`describe_groups`](Self::describe_groups).
    pub fn describe_host_groups<T: Scalar>(
        &self,
        values: &[T],
        ids: &[u32],
        groups: usize,
        options: &DescribeOptions,
    ) -> Result<Vec<Summary>> {
        if ids.len() != values.len() {
            return Err(Error::LengthMismatch {
                what: "the group ids",
                expected: values.len(),
                actual: ids.len(),
            });
        }
        check_wanted(groups, &options.all_quantiles())?;
        self.within_memory(options, |bytes| {
            // Sorting by group takes two more copies of both columns.
            let capacity = self.capacity(bytes, 4 * (size_of::<T>() + 4), size_of::<T>().max(4));
            if values.len() <= capacity {
                return self.describe_at_once(values, Some((ids, groups)), options);
            }
            let mut summaries = Vec::with_capacity(groups);
            for batch in batches(ids, groups, capacity)? {
                let members = || values.iter().zip(ids).filter(|(_, id)| batch.contains(id));
                let values: Vec<T> = members().map(|(&value, _)| value).collect();
                if batch.len() == 1 {
                    summaries.push(self.describe_within(&values, options, bytes)?);
                } else {
                    let ids: Vec<u32> = members().map(|(_, id)| id - batch.start).collect();
                    summaries.extend(self.describe_at_once(&values, Some((&ids, batch.len())), options)?);
                }
            }
            Ok(summaries)
        })
    }

    /// For data that fits. A backend that can read the host's memory needs no copy of it.
    fn describe_at_once<T: Scalar>(
        &self,
        values: &[T],
        groups: Option<(&[u32], usize)>,
        options: &DescribeOptions,
    ) -> Result<Vec<Summary>> {
        span!("describe_host", self, T::TYPE, values.len());
        let (bytes, quantiles) = (bytemuck::cast_slice(values), &options.all_quantiles());
        let request = HostStatisticsRequest { scalar: T::TYPE.scalar(), bytes, groups, quantiles };
        if let Some(found) = self.backend().statistics().summarize_on_host(request) {
            return Ok(options.summaries::<T>(&found?));
        }
        let input = self.upload(values)?;
        match groups {
            Some((ids, groups)) => self.describe_groups(&input, &self.upload(ids)?, groups, options),
            None => Ok(vec![self.describe_with(&input, options)?]),
        }
    }

    /// Calls `attempt` with the bytes that it may use, and again with fewer while memory is short.
    fn within_memory<R>(&self, options: &DescribeOptions, attempt: impl Fn(u64) -> Result<R>) -> Result<R> {
        let mut bytes =
            options.max_device_bytes.unwrap_or(u64::MAX).min(self.info().capabilities.memory_bytes / 4 * 3);
        loop {
            match attempt(bytes) {
                Err(Error::OutOfMemory { .. }) if bytes > Moments::BLOCK as u64 => bytes /= 4,
                outcome => return outcome,
            }
        }
    }

    /// How many rows fit `bytes`, if each takes `in_all` bytes and `in_one_buffer` of the largest buffer.
    fn capacity(&self, bytes: u64, in_all: usize, in_one_buffer: usize) -> usize {
        let rows =
            (bytes / in_all as u64).min(self.info().capabilities.max_allocation_bytes / in_one_buffer as u64);
        usize::try_from(rows).unwrap_or(usize::MAX).max(Moments::BLOCK)
    }

    fn describe_within<T: Scalar>(
        &self,
        values: &[T],
        options: &DescribeOptions,
        bytes: u64,
    ) -> Result<Summary> {
        let capacity = self.capacity(bytes / 8 * 7, size_of::<T>(), size_of::<T>());
        if values.len() <= capacity {
            return Ok(self.describe_at_once(values, None, options)?.remove(0));
        }
        // A power of two, so that each chunk is a whole branch of the moments' tree.
        let mut stream = Stream { engine: self, values, chunk: self.zeros(1 << capacity.ilog2())? };
        let mut parts = Vec::new();
        stream.pass(|chunk| {
            parts.push(self.arrays().moments(&chunk.clone().into())?);
            Ok(())
        })?;
        let moments = Moments::merge_tree(&parts)?;
        let positions = options
            .all_quantiles()
            .into_iter()
            .map(|quantile| QuantilePosition::new(moments.count(), quantile));
        let positions: Vec<u64> = positions.flat_map(|position| [position.lower, position.upper]).collect();
        let ranks = stream.select(&positions, moments.ranks().unwrap_or_default())?;
        Ok(options.summaries::<T>(&RawSummaries::new(vec![moments], ranks.as_chunks().0.to_vec())).remove(0))
    }
}

/// Runs of groups that have at most `capacity` values, or are a single group.
fn batches(ids: &[u32], groups: usize, capacity: usize) -> Result<Vec<Range<u32>>> {
    ids.iter().max().map_or(Ok(()), |&greatest| Grouping::check_id(groups, greatest))?;
    let mut sizes = vec![0; groups];
    ids.iter().for_each(|&id| sizes[id as usize] += 1);
    let (mut batches, mut filled) = (Vec::<Range<u32>>::new(), 0);
    for (id, size) in (0..).zip(sizes) {
        filled += size;
        match batches.last_mut() {
            Some(batch) if filled <= capacity => batch.end += 1,
            _ => {
                batches.push(id..id + 1);
                filled = size;
            }
        }
    }
    Ok(batches)
}

struct Stream<'a, T> {
    engine: &'a Engine,
    values: &'a [T],
    chunk: Buffer<T>,
}

impl<T: Scalar> Stream<'_, T> {
    fn pass(&mut self, mut visit: impl FnMut(&RawView) -> Result<()>) -> Result<()> {
        for values in self.values.chunks(self.chunk.len()) {
            let mut view = self.chunk.slice_mut(..values.len())?;
            self.engine.write(values, &mut view)?;
            visit(view.raw())?;
        }
        Ok(())
    }

    /// The ranks at these positions among the sorted values, all of which lie within `ends`.
    /// Each pass counts the values in parts of each position's range, and keeps one part.
    fn select(&mut self, positions: &[u64], ends: [u64; 2]) -> Result<Vec<u64>> {
        let (engine, mut ranges) = (self.engine, vec![ends; positions.len()]);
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
                let request = CountRequest::new(chunk.clone(), thresholds.clone()).check(engine.queue())?;
                let mut passed = 0;
                for (total, count) in
                    below.iter_mut().zip(engine.backend().statistics().count_ranks(&request)?)
                {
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
