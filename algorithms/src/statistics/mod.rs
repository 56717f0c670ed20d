//! Statistics: moments, quantiles and histograms, of all the values or by group.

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
        let (moments, neighbours) =
            quantiles::summarize(&self.runtime, (input, scalar), None, &request.quantiles)?;
        Ok(RawSummaries::new(vec![moments], neighbours))
    }

    fn count_ranks(&self, request: &Checked<CountRequest>) -> Result<Vec<u64>> {
        histogram::count(&self.runtime, request)
    }
}
