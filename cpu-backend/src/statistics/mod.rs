//! Statistics, by the plainest route.

use wavelane_core::{
    Checked, CountRequest, Moments, QuantilePosition, Queue, RawSummaries, RawValue, Result, Scalar,
    ScalarType, Statistics, StatisticsRequest,
};

use crate::CpuBackend;
use crate::memory::{Span, borrow};

impl Statistics for CpuBackend {
    fn summarize(&self, request: &Checked<StatisticsRequest>) -> Result<RawSummaries> {
        let summarize = match (request.input.element().scalar(), &request.groups) {
            (ScalarType::F32, None) => summarize::<f32>,
            (ScalarType::F64, None) => summarize::<f64>,
            _ => return Err(self.info().unsupported("statistics of integers or groups")),
        };
        Ok(borrow(&Span::of_views(self.owner, [&request.input])?, &[], |input, _| {
            summarize(input[0], &request.quantiles)
        }))
    }

    fn count_ranks(&self, _: &Checked<CountRequest>) -> Result<Vec<u64>> {
        Err(self.info().unsupported("histograms"))
    }
}

fn summarize<T: Scalar>(bytes: &[u8], quantiles: &[f64]) -> RawSummaries {
    let values: &[T] = bytemuck::cast_slice(bytes);
    let moments = Moments::of(values);
    let mut ranks: Vec<u64> =
        values.iter().map(|&value| T::TYPE.scalar().rank_of(RawValue::new(value).get())).collect();
    ranks.sort_unstable();
    let neighbours = quantiles.iter().map(|&quantile| {
        let position = QuantilePosition::new(moments.count(), quantile);
        [position.lower, position.upper].map(|position| ranks.get(position as usize).copied().unwrap_or(0))
    });
    RawSummaries::new(vec![moments], neighbours.collect())
}
