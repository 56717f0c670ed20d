//! The seven statistics: extrema first, then the quartiles, then the moments about the median.

mod moments;
mod select;

use wavelane_core::{Checked, DescribeRequest, QuantilePosition, Result, ScalarType, Statistics, Summary};

use crate::CpuBackend;
use crate::extrema::Survey;
use crate::float::Float;
use crate::memory::{Span, borrow};
use crate::workers::Workers;

impl Statistics for CpuBackend {
    fn describe(&self, request: &Checked<DescribeRequest>) -> Result<Summary> {
        let describe = if request.input.element().scalar() == ScalarType::F32 {
            describe::<f32>
        } else {
            describe::<f64>
        };
        Ok(borrow(&Span::of_views(self.owner, [&request.input])?, &[], |input, _| {
            describe(&self.workers, input[0])
        }))
    }
}

fn describe<T: Float>(workers: &Workers, bytes: &[u8]) -> Summary {
    let values: &[T] = bytemuck::cast_slice(bytes);
    let survey = Survey::merged(&Survey::of_pieces(workers, values));
    let mut summary = Summary::empty(survey.nans);
    let Some(ends) = survey.ends else { return summary };
    summary.count = values.len() as u64 - survey.nans;
    // Adding +0 turns −0 into +0.
    [summary.min, summary.max] = ends.map(|end| end.into() + 0.0);

    let positions = QuantilePosition::quartiles(summary.count);
    let ranks = positions.map(|position| [position.lower, position.upper]);
    let found = select::by_rank(workers, values, ranks.as_flattened());
    [summary.q1, summary.median, summary.q3] = [0, 1, 2]
        .map(|quartile| positions[quartile].interpolate(found[2 * quartile], found[2 * quartile + 1]));

    if summary.min.is_finite() && summary.max.is_finite() {
        (summary.mean, summary.std) = moments::mean_and_std(workers, values, &summary);
    } else {
        summary.mean = summary.min + summary.max;
    }
    summary
}
