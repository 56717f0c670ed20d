//! The order statistics of integers past 2⁵³, which a [`Summary`] has rounded.

use wavelane::{DescribeOptions, Engine, QuantileMethod, Scalar, SortOrder, Summary};

use crate::failure::Outcome;

/// For each figure from the minimum on, its exact value if that is a whole number and is known.
pub type Exact = Vec<Option<i128>>;

pub fn is_needed(summary: &Summary) -> bool {
    summary.min.abs().max(summary.max.abs()) >= 2f64.powi(53)
}

/// The figures of all the values, and then those of each group, of which `counts` has the sizes.
pub fn figures<T: Scalar + Into<i128>>(
    engine: &Engine,
    values: &[T],
    ids: &[u32],
    counts: impl Iterator<Item = u64>,
    options: &DescribeOptions,
) -> Outcome<Vec<Exact>> {
    let (mut values, mut ids) = (engine.upload(values)?, engine.upload(ids)?);
    if ids.is_empty() {
        engine.sort(&mut values, SortOrder::Ascending)?;
        return Ok(vec![of_sorted(&engine.download(&values)?, options)]);
    }
    engine.sort_pairs(&mut values, &mut ids, SortOrder::Ascending)?;
    let all = of_sorted(&engine.download(&values)?, options);
    // The sort is stable, so each group's values stay in order.
    engine.sort_pairs(&mut ids, &mut values, SortOrder::Ascending)?;
    let sorted = engine.download(&values)?;
    let mut rest = &sorted[..];
    let groups = counts.map(|count| of_sorted(rest.split_off(..count as usize).unwrap_or_default(), options));
    Ok([all].into_iter().chain(groups).collect())
}

fn of_sorted<T: Scalar + Into<i128>>(sorted: &[T], options: &DescribeOptions) -> Exact {
    let Some(last) = sorted.len().checked_sub(1) else { return Vec::new() };
    let quantile = |&quantile: &f64| {
        let point = last as f64 * quantile;
        let point = match options.method {
            QuantileMethod::Lower => point.floor(),
            QuantileMethod::Higher => point.ceil(),
            QuantileMethod::Nearest => point.round_ties_even(),
            QuantileMethod::Midpoint => point.floor().midpoint(point.ceil()),
            _ => point,
        };
        let [lower, upper]: [i128; 2] = [point.floor(), point.ceil()].map(|at| sorted[at as usize].into());
        // In fixed point, so that the gap is not rounded.
        let step = (upper - lower) as u128 * (point.fract() * 2f64.powi(64)) as u128;
        (step as u64 == 0).then_some(lower + (step >> 64) as i128)
    };
    let (sum, count) = (sorted.iter().map(|&value| value.into()).sum::<i128>(), sorted.len() as i128);
    let mean = (sum % count == 0).then_some(sum / count);
    let quantiles = [0.25, 0.5, 0.75].iter().chain(&options.quantiles).map(quantile);
    [quantile(&0.0), quantile(&1.0), mean, None].into_iter().chain(quantiles).collect()
}
