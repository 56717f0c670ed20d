//! Moments, order statistics and counts, of all the values, of each group or of each line.

mod along;
mod float_moments;
mod integer_moments;
mod lines;
mod rows;
mod select;
mod short_rows;
mod thresholds;
mod values;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use wavelane_core::{
    Checked, CountRequest, Grouping, HostStatisticsRequest, Moments, QuantilePosition, RawSummaries, Result,
    ScalarType, Statistics, StatisticsRequest, Summary, with_scalar,
};

use self::select::Selection;
use self::values::{Values, kind};
use crate::CpuBackend;
use crate::memory::{Span, Temporary, borrow};
use crate::partition::{Partition, each_key};
use crate::workers::{GRAIN, Workers};

/// A group costs about as much as this many more values.
const GROUP_COST: usize = 64;

impl Statistics for CpuBackend {
    fn summarize(&self, request: &Checked<StatisticsRequest>) -> Result<RawSummaries> {
        let views = [&request.input].into_iter().chain(request.groups.iter().map(|groups| &groups.ids));
        borrow(&Span::of_views(self.owner, views)?, &[], |inputs, _| {
            let groups = request.groups.as_ref().map(|groups| (cast_slice(inputs[1]), groups.count));
            self.summarize_bytes(request.input.element().scalar(), inputs[0], groups, &request.quantiles)
        })
    }

    fn summarize_on_host(&self, request: HostStatisticsRequest) -> Option<Result<RawSummaries>> {
        Some(self.summarize_bytes(request.scalar, request.bytes, request.groups, request.quantiles))
    }

    fn count_ranks(&self, request: &Checked<CountRequest>) -> Result<Vec<u64>> {
        let _timed = self.workers.kernel("histogram");
        let kind = with_scalar!(request.input.element().scalar(), T => kind::<T>());
        Ok(borrow(&Span::of_views(self.owner, [&request.input])?, &[], |input, _| {
            thresholds::count(&self.workers, Values { kind, bytes: input[0] }, &request.thresholds)
        }))
    }
}

impl CpuBackend {
    fn summarize_bytes(
        &self,
        scalar: ScalarType,
        bytes: &[u8],
        groups: Option<(&[u32], usize)>,
        quantiles: &[f64],
    ) -> Result<RawSummaries> {
        let values = Values { kind: with_scalar!(scalar, T => kind::<T>()), bytes };
        if let Some((ids, groups)) = groups {
            let (mut grouped, sizes) = self.grouped(values, ids, groups)?;
            return self.summarize_groups(Values { bytes: grouped.get_mut(), ..values }, &sizes, quantiles);
        }
        let timed = self.workers.kernel("moments");
        let (moments, mut neighbours) = (self.moments(values)?, vec![[0; 2]; quantiles.len()]);
        drop(timed);
        let _timed = (!neighbours.is_empty()).then(|| self.workers.kernel("quantiles"));
        self.find_neighbours(values, &moments, quantiles, &mut neighbours)?;
        Ok(RawSummaries::new(vec![moments], neighbours))
    }

    fn moments(&self, values: Values) -> Result<Moments> {
        let (of_block, blocks) = (values.kind.block_moments, values.len().div_ceil(Moments::BLOCK));
        match blocks {
            0 => return Ok(Moments::empty(values.kind.scalar)),
            1 => return Ok(of_block(values.bytes, false)),
            _ => {}
        }
        let task_len = blocks.div_ceil(self.workers.pieces(values.len())).min(32) * Moments::BLOCK;
        let tasks = self.workers.map(values.chunks(task_len), |values| {
            let mut had_nan = false;
            let blocks = values.chunks(Moments::BLOCK).map(|block| {
                let moments = of_block(block.bytes, had_nan);
                had_nan = moments.missing() > 0;
                moments
            });
            blocks.collect::<Vec<_>>()
        });
        Moments::merge_tree(&tasks.concat())
    }

    fn find_neighbours(
        &self,
        values: Values,
        moments: &Moments,
        quantiles: &[f64],
        neighbours: &mut [[u64; 2]],
    ) -> Result<()> {
        if moments.count() == 0 || quantiles.is_empty() {
            return Ok(());
        }
        for (pair, &quantile) in neighbours.iter_mut().zip(quantiles) {
            let position = QuantilePosition::new(moments.count(), quantile);
            *pair = [position.lower, position.upper];
        }
        let mut positions = neighbours.as_flattened().to_vec();
        positions.sort_unstable();
        positions.dedup();
        let ranks = Selection { workers: &self.workers, budget: &self.budget, values }
            .ranks_at(moments, &positions)?;
        for slot in neighbours.as_flattened_mut() {
            *slot = ranks[positions.partition_point(|position| position < slot)];
        }
        Ok(())
    }

    /// The values of each group in their order, one group after another, and each group's size.
    fn grouped(&self, values: Values, ids: &[u32], groups: usize) -> Result<(Temporary, Vec<usize>)> {
        fn scatter<T: Pod + Send + Sync>(
            partition: &Partition,
            workers: &Workers,
            ids: &[u32],
            from: &[u8],
            to: &mut [u8],
        ) {
            let from: &[T] = cast_slice(from);
            partition.scatter(
                workers,
                ids,
                |index| from[index],
                cast_slice_mut(to),
                |ids, bins| bins.copy_from_slice(ids),
            );
        }

        let (workers, _timed) = (&*self.workers, self.workers.kernel("split by group"));
        let counts_bytes = Partition::bytes(workers, ids.len(), groups + 1);
        let _reserved = self.budget.reserve(counts_bytes)?;
        let mut grouped = Temporary::new(values.bytes.len(), &self.budget)?;
        self.budget.expect_room(counts_bytes + (groups * size_of::<usize>()) as u64)?;
        // One more bin catches the ids that have no group.
        let partition =
            Partition::count(workers, ids, groups + 1, each_key(|&id| groups.min(id as usize) as u32));
        if partition.size_of(groups) > 0 {
            Grouping::check_id(groups, ids.iter().copied().max().unwrap_or(u32::MAX))?;
        }
        let scatter = match values.kind.scalar.size() {
            1 => scatter::<u8>,
            2 => scatter::<u16>,
            4 => scatter::<u32>,
            _ => scatter::<u64>,
        };
        scatter(&partition, workers, ids, values.bytes, grouped.get_mut());
        Ok((grouped, (0..groups).map(|group| partition.size_of(group)).collect()))
    }

    /// Small groups share a task, and a large one spreads over the threads by itself.
    fn summarize_groups(
        &self,
        mut values: Values,
        sizes: &[usize],
        quantiles: &[f64],
    ) -> Result<RawSummaries> {
        let _timed = self.workers.kernel("statistics of groups");
        // The engine then makes a summary of each group.
        let each = size_of::<(Moments, Summary)>() + quantiles.len() * size_of::<([u64; 2], f64)>();
        self.budget.expect_room((sizes.len() as u64).saturating_mul(each as u64))?;
        let mut moments = vec![Moments::empty(values.kind.scalar); sizes.len()];
        let mut neighbours = vec![[0; 2]; sizes.len() * quantiles.len()];
        let (mut tasks, mut rest) = (Vec::new(), (sizes, &mut moments[..], &mut neighbours[..]));
        while !rest.0.is_empty() {
            let mut cost = 0;
            let is_full = |size: &usize| {
                cost += size + GROUP_COST;
                cost >= GRAIN
            };
            let count = rest.0.iter().position(is_full).map_or(rest.0.len(), |last| last + 1);
            let (sizes, moments) = (rest.0.split_at(count), rest.1.split_at_mut(count));
            let neighbours = rest.2.split_at_mut(count * quantiles.len());
            tasks.push((values.split_off(sizes.0.iter().sum()), sizes.0, moments.0, neighbours.0));
            rest = (sizes.1, moments.1, neighbours.1);
        }
        let outcomes = self.workers.map(tasks, |(mut values, sizes, moments, neighbours)| {
            for (place, (&size, moments)) in sizes.iter().zip(moments).enumerate() {
                let group = values.split_off(size);
                *moments = self.moments(group)?;
                self.find_neighbours(
                    group,
                    moments,
                    quantiles,
                    &mut neighbours[place * quantiles.len()..][..quantiles.len()],
                )?;
            }
            Ok(())
        });
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok(RawSummaries::new(moments, neighbours))
    }
}

#[cfg(test)]
mod tests {
    use wavelane_core::Moments;

    use super::{float_moments, integer_moments};
    use crate::number::Number;
    use crate::simd::vectors::Vectors;

    /// Scattered bits, then each end of the range throughout, at lengths that leave each kind of remainder.
    fn blocks<T: Number>() -> impl Iterator<Item = Vec<T>> {
        let scattered = |index: u64| {
            bytemuck::pod_read_unaligned(
                &index.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_le_bytes()[8 - size_of::<T>()..],
            )
        };
        let all = [
            (0..Moments::BLOCK as u64).map(scattered).collect(),
            vec![T::LEAST; Moments::BLOCK],
            vec![T::GREATEST; Moments::BLOCK],
        ];
        all.into_iter()
            .flat_map(|values: Vec<T>| [257, 2048, 5003, Moments::BLOCK].map(|len| values[..len].to_vec()))
    }

    fn check(simd: impl Vectors) {
        fn integers<T: Number>(simd: impl Vectors) {
            for block in blocks::<T>() {
                assert_eq!(integer_moments::of_block_with(simd, &block), Moments::of(&block));
            }
        }
        fn floats<T: Number>(simd: impl Vectors) {
            for block in blocks::<T>() {
                assert_eq!(float_moments::of_block_with(simd, &block, false), Moments::of(&block));
            }
        }
        integers::<i8>(simd);
        integers::<u16>(simd);
        integers::<i32>(simd);
        integers::<u64>(simd);
        floats::<f32>(simd);
        floats::<f64>(simd);
        let (a, b) = (simd.splat_u64s(0x0102_0304_0506_0708), simd.splat_u64s(0x0102_0300_0000_0000));
        assert_eq!(simd.equal_bytes(a, b) as usize, size_of_val(&a) / 8 * 3);
    }

    #[test]
    fn narrower_vectors_than_this_machines_give_the_same_bits() {
        check(pulp::Scalar128b);
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            check(simd);
        }
    }
}
