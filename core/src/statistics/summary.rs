//! What `describe` takes and gives.

use super::request::MOMENT_ROWS;
use super::{Moments, QuantileMethod, QuantilePosition, RawSummaries};
use crate::Scalar;

pub(super) const QUARTILES: [f64; 3] = [0.25, 0.5, 0.75];

/// Choices for [`Engine::describe_with`](crate::Engine::describe_with) and its relatives.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DescribeOptions {
    /// Quantiles wanted besides the quartiles, each from 0 to 1, in any order.
    pub quantiles: Vec<f64>,
    /// How they and the quartiles are interpolated.
    pub method: QuantileMethod,
    /// The variance divides by the count less this: 0 for a population, 1 for a sample.
    pub ddof: u64,
    /// The most device memory that host data may take at once, scratch included. It changes no
    /// result, and is never taken as less than a block of [`Moments`] needs. `None` leaves it to the device.
    pub max_device_bytes: Option<u64>,
}

impl DescribeOptions {
    /// Sets [`quantiles`](Self#structfield.quantiles).
    #[must_use]
    pub fn quantiles(self, quantiles: impl IntoIterator<Item = f64>) -> Self {
        Self { quantiles: quantiles.into_iter().collect(), ..self }
    }

    /// Sets [`method`](Self#structfield.method).
    #[must_use]
    pub fn method(self, method: QuantileMethod) -> Self {
        Self { method, ..self }
    }

    /// Sets [`ddof`](Self#structfield.ddof).
    #[must_use]
    pub fn ddof(self, ddof: u64) -> Self {
        Self { ddof, ..self }
    }

    /// Sets [`max_device_bytes`](Self#structfield.max_device_bytes).
    #[must_use]
    pub fn max_device_bytes(self, bytes: u64) -> Self {
        Self { max_device_bytes: Some(bytes), ..self }
    }

    /// The quartiles, then the others.
    pub(crate) fn all_quantiles(&self) -> Vec<f64> {
        [&QUARTILES[..], &self.quantiles].concat()
    }

    /// Finishes what a backend found for [`all_quantiles`](Self::all_quantiles).
    pub(super) fn summaries<T: Scalar>(&self, raw: &RawSummaries) -> Vec<Summary> {
        let quantiles = self.all_quantiles();
        let summary = |(moments, neighbours): (&Moments, &[[u64; 2]])| {
            // A type that the compiler knows spares each figure its branches, which many groups would feel.
            let moments = &Moments { scalar: T::TYPE.scalar(), ..*moments };
            let figures = figures(moments, self.ddof, self.method, quantiles.iter().zip(neighbours));
            Summary::from_figures([moments.count(), moments.missing()], figures)
        };
        raw.moments.iter().zip(raw.neighbours.chunks(quantiles.len())).map(summary).collect()
    }
}

/// One group's figures, in the order of [`DescribeRequest::figures`](super::DescribeRequest::figures).
#[inline(always)]
pub(super) fn figures<'a>(
    moments: &Moments,
    ddof: u64,
    method: QuantileMethod,
    quantiles: impl Iterator<Item = (&'a f64, &'a [u64; 2])>,
) -> impl Iterator<Item = f64> {
    let first: [f64; MOMENT_ROWS] = [
        moments.min(),
        moments.max(),
        moments.sum(),
        moments.mean(),
        moments.variance(ddof),
        moments.std(ddof),
    ];
    first
        .into_iter()
        .chain(quantiles.map(move |(&quantile, &ranks)| interpolate(moments, quantile, method, ranks)))
}

#[inline(always)]
pub(super) fn interpolate(
    moments: &Moments,
    quantile: f64,
    method: QuantileMethod,
    neighbours: [u64; 2],
) -> f64 {
    match moments.count() {
        0 => f64::NAN,
        count => QuantilePosition::new(count, quantile).resolve(method, moments.scalar, neighbours),
    }
}

/// The statistics of the values that are not NaN, by the rules of [`Moments`]. With no such value,
/// the sum is 0 and the others are NaN.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Values that are not NaN.
    pub count: u64,
    /// Values that are NaN.
    pub missing: u64,
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    /// The sum. [`Moments::integer_sum`] has that of integers exactly.
    pub sum: f64,
    /// The arithmetic mean.
    pub mean: f64,
    /// The variance; the population's, unless `ddof` is set.
    pub variance: f64,
    /// The standard deviation, likewise.
    pub std: f64,
    /// The lower quartile.
    pub q1: f64,
    /// The median.
    pub median: f64,
    /// The upper quartile.
    pub q3: f64,
    /// The [`DescribeOptions`]' quantiles, in their order.
    pub quantiles: Vec<f64>,
}

impl Summary {
    /// From the [`figures`] of the quartiles and then any other quantiles.
    #[inline(always)]
    pub(super) fn from_figures([count, missing]: [u64; 2], mut figures: impl Iterator<Item = f64>) -> Self {
        let [min, max, sum, mean, variance, std, q1, median, q3] =
            std::array::from_fn(|_| figures.next().unwrap_or(f64::NAN));
        Self {
            count,
            missing,
            min,
            max,
            sum,
            mean,
            variance,
            std,
            q1,
            median,
            q3,
            quantiles: figures.collect(),
        }
    }
}
