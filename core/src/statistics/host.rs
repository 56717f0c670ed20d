//! Statistics of host data: how much of it a backend is given at a time.

use std::ops::Range;

use super::request::check_wanted;
use super::{
    DescribeOptions, Grouping, HostStatisticsRequest, Moments, QuantilePosition, RawSummaries, Summary,
};
use crate::rank::rank_of;
use crate::{Engine, Error, Result, Scalar};

impl Engine {
    /// [`describe_with`](Self::describe_with) for host data of any size, with the same bits.
    ///
    /// Data that does not fit the device streams through it: once for the moments, and two to
    /// six more times for the quartiles. The CPU backend reads the data where it is.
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
        let (bytes, quantiles) = (bytemuck::cast_slice(values), &options.all_quantiles());
        let request = HostStatisticsRequest { scalar: T::TYPE.scalar(), bytes, groups: None, quantiles };
        // A power of two, so that each chunk is a whole branch of the moments' tree.
        let found = self.backend().statistics().summarize_in_chunks(request, 1 << capacity.ilog2());
        Ok(options.summaries::<T>(&found.unwrap_or_else(|| by_sorting(values, quantiles))?).remove(0))
    }
}

/// For a backend that can neither read the host's memory nor take it in chunks.
fn by_sorting<T: Scalar>(values: &[T], quantiles: &[f64]) -> Result<RawSummaries> {
    let (moments, mut sorted) = (Moments::of(values), Vec::new());
    let no_room = |_| Error::OutOfMemory { device: "the host".into(), needed: size_of_val(values) as u64 };
    sorted.try_reserve_exact(values.len()).map_err(no_room)?;
    sorted.extend(values);
    sorted.sort_unstable_by_key(|&value: &T| rank_of(value));
    let neighbours = quantiles.iter().map(|&quantile| {
        let position = QuantilePosition::new(moments.count(), quantile);
        [position.lower, position.upper]
            .map(|at| if moments.count() > 0 { rank_of(sorted[at as usize]) } else { 0 })
    });
    let neighbours = neighbours.collect();
    Ok(RawSummaries::new(vec![moments], neighbours))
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
