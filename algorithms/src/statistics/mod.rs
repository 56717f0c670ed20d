//! The seven statistics: the quartiles are selected, then one more read gives the rest.

pub(crate) mod moments;
pub(crate) mod select;

use wavelane_core::{Checked, DescribeRequest, QuantilePosition, Result, Statistics, Summary};

use self::moments::Frame;
use crate::DeviceBackend;
use crate::scan::rank;

impl Statistics for DeviceBackend {
    fn describe(&self, request: &Checked<DescribeRequest>) -> Result<Summary> {
        let (runtime, input) = (&*self.runtime, &request.input);
        let mut summary = Summary::empty(input.len() as u64);
        if input.is_empty() {
            return Ok(summary);
        }
        let selection = select::quartiles(runtime, input)?;
        if selection.count == 0 {
            return Ok(summary);
        }
        summary.count = selection.count;
        summary.missing = summary.missing.saturating_sub(selection.count);

        let value = |rank| rank::value(input.element().scalar(), rank);
        let ranks = selection.targets.map(|target| target.rank);
        let mut frame = Frame { centre: value(ranks[1]), scale: 1.0 };
        let mut sums = moments::measure(runtime, input, frame, ranks)?;
        (summary.min, summary.max) = (sums.min, sums.max);

        let positions = QuantilePosition::quartiles(selection.count);
        [summary.q1, summary.median, summary.q3] = [0, 1, 2].map(|quartile| {
            let (position, target) = (positions[quartile], selection.targets[quartile]);
            let same = position.upper == position.lower || target.repeats();
            position.interpolate(
                value(target.rank),
                value(if same { target.rank } else { sums.successors[quartile] }),
            )
        });

        let magnitude = summary.max.max(-summary.min);
        if magnitude.is_infinite() {
            summary.mean = summary.min + summary.max;
        } else if summary.min == summary.max {
            (summary.mean, summary.std) = (summary.min, 0.0);
        } else {
            if let Some(rescaled) = frame.rescaled(magnitude, &runtime.capabilities) {
                frame = rescaled;
                sums = moments::measure(runtime, input, frame, ranks)?;
            }
            let count = selection.count as f64;
            let offset = sums.deviations / count;
            summary.mean =
                ((frame.centre * frame.scale + offset) / frame.scale).max(summary.min).min(summary.max);
            summary.std =
                ((sums.squares / count - offset * offset).max(0.0).sqrt() / frame.scale).min(magnitude);
        }
        Ok(summary)
    }
}
