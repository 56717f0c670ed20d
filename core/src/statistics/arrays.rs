//! The statistics of arrays.

use super::request::{Grouping, RawSummaries, StatisticsRequest};
use super::summary::{DescribeOptions, Summary, interpolate};
use super::{Moments, QuantileMethod};
use crate::{Array, Arrays, RawValue, Result, Search, with_scalar};

impl Arrays<'_> {
    /// [`Engine::describe_with`](crate::Engine::describe_with).
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn describe(self, input: &Array, options: &DescribeOptions) -> Result<Summary> {
        Ok(self.finished(input, None, options)?.remove(0))
    }

    /// [`Engine::describe_groups`](crate::Engine::describe_groups). `ids` is of `u32`, in the input's shape.
    ///
    /// # Errors
    ///
    /// As for that, and those of [every operation](Arrays#errors).
    pub fn describe_groups(
        self,
        input: &Array,
        ids: &Array,
        groups: usize,
        options: &DescribeOptions,
    ) -> Result<Vec<Summary>> {
        if self.0.backend().device().is_none() {
            return self.finished(input, Some((ids, groups)), options);
        }
        let mut summaries = self.0.summaries(groups, options.clone())?;
        self.describe_into(input, Some(ids), &mut summaries)?;
        let (all, ungrouped) = self.0.read_summaries(&summaries)?;
        if ungrouped > 0 {
            let ends = self.min_max(ids, Search::default())?;
            Grouping::check_id(groups, ends.map_or(u32::MAX, |ends| ends.max.value.get()))?;
        }
        Ok(all)
    }

    /// [`Engine::moments`](crate::Engine::moments).
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn moments(self, input: &Array) -> Result<Moments> {
        Ok(self.summarize(input, None, Vec::new())?.moments[0])
    }

    /// [`Engine::moments_of_groups`](crate::Engine::moments_of_groups).
    ///
    /// # Errors
    ///
    /// As for [`describe_groups`](Self::describe_groups).
    pub fn moments_of_groups(self, input: &Array, ids: &Array, groups: usize) -> Result<Vec<Moments>> {
        Ok(self.summarize(input, Some((ids, groups)), Vec::new())?.moments)
    }

    /// [`Engine::quantiles`](crate::Engine::quantiles).
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn quantiles(self, input: &Array, quantiles: &[f64], method: QuantileMethod) -> Result<Vec<f64>> {
        let RawSummaries { moments, neighbours } = self.summarize(input, None, quantiles.to_vec())?;
        let each = quantiles.iter().zip(neighbours);
        Ok(each.map(|(&quantile, ranks)| interpolate(&moments[0], quantile, method, ranks)).collect())
    }

    /// [`Engine::quantile_bounds`](crate::Engine::quantile_bounds). The values are of the input's type.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn quantile_bounds(self, input: &Array, quantiles: &[f64]) -> Result<Option<Vec<[RawValue; 2]>>> {
        let RawSummaries { moments, neighbours } = self.summarize(input, None, quantiles.to_vec())?;
        let value = |rank| RawValue::new(input.element().scalar().bits_of_rank(rank));
        Ok(moments[0].ranks().map(|_| neighbours.iter().map(|ranks| ranks.map(value)).collect()))
    }

    fn finished(
        self,
        input: &Array,
        groups: Option<(&Array, usize)>,
        options: &DescribeOptions,
    ) -> Result<Vec<Summary>> {
        let found = self.summarize(input, groups, options.all_quantiles())?;
        Ok(with_scalar!(input.element().scalar(), T => options.summaries::<T>(&found)))
    }

    fn summarize(
        self,
        input: &Array,
        groups: Option<(&Array, usize)>,
        quantiles: Vec<f64>,
    ) -> Result<RawSummaries> {
        span!("summarize", self.0, input);
        self.0
            .backend()
            .statistics()
            .summarize(&self.statistics_request(input, groups, quantiles)?.check(self.0.queue())?)
    }

    pub(super) fn statistics_request(
        self,
        input: &Array,
        groups: Option<(&Array, usize)>,
        quantiles: Vec<f64>,
    ) -> Result<StatisticsRequest> {
        self.call(|call| {
            let grouping = |(ids, count)| {
                call.input_like("the group ids", ids, input).map(|ids| Grouping::new(ids, count))
            };
            let groups = groups.map(grouping).transpose()?;
            Ok(StatisticsRequest::new(call.input(input)?, groups, quantiles))
        })
    }
}
