//! Statistics: one read gives the moments, whose count and extrema then guide the search for quantiles.

pub(crate) mod groups;
pub(crate) mod histogram;
pub(crate) mod moments;
pub(crate) mod quantiles;

use wavelane_core::{Checked, CountRequest, RawSummaries, Result, Statistics, StatisticsRequest};

use crate::DeviceBackend;

impl Statistics for DeviceBackend {
    fn summarize(&self, request: &Checked<StatisticsRequest>) -> Result<RawSummaries> {
        if let Some(groups) = &request.groups {
            return groups::summarize(&self.runtime, request, groups);
        }
        let (input, scalar) = ((&request.input).into(), request.input.element().scalar());
        let moments = moments::of_run(&self.runtime, input, scalar)?;
        let neighbours = quantiles::neighbours(&self.runtime, (input, scalar), &moments, &request.quantiles)?;
        Ok(RawSummaries::new(vec![moments], neighbours))
    }

    fn count_ranks(&self, request: &Checked<CountRequest>) -> Result<Vec<u64>> {
        histogram::count(&self.runtime, request)
    }
}
