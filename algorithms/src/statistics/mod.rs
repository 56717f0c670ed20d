//! Statistics.

use wavelane_core::{Checked, CountRequest, RawSummaries, Result, Statistics, StatisticsRequest};

impl Statistics for crate::DeviceBackend {
    fn summarize(&self, _: &Checked<StatisticsRequest>) -> Result<RawSummaries> {
        Err(self.runtime.device.info().unsupported("statistics"))
    }

    fn count_ranks(&self, _: &Checked<CountRequest>) -> Result<Vec<u64>> {
        Err(self.runtime.device.info().unsupported("histograms"))
    }
}
