//! The seven statistics of a column of readings.

mod quantile;

pub use quantile::QuantilePosition;

use crate::{Checked, ElementType, Engine, Input, Queue, RawView, Real, Result};

/// The statistics of the values that are not NaN. With no such value, each is NaN.
///
/// An infinite value makes the mean that infinity, or NaN if both signs occur, and the deviation
/// NaN. A zero among the extrema and quartiles is always +0.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// The arithmetic mean.
    pub mean: f64,
    /// The population standard deviation.
    pub std: f64,
    /// The lower quartile.
    pub q1: f64,
    /// The median.
    pub median: f64,
    /// The upper quartile.
    pub q3: f64,
}

impl Summary {
    /// The summary of `missing` NaNs and nothing else, which a backend then fills in.
    pub fn empty(missing: u64) -> Self {
        let nan = f64::NAN;
        Self { count: 0, missing, min: nan, max: nan, mean: nan, std: nan, q1: nan, median: nan, q3: nan }
    }
}

/// One call of [`Statistics::describe`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DescribeRequest {
    /// `f32` or `f64`.
    pub input: RawView,
}

impl DescribeRequest {
    /// A request for the statistics of `input`.
    pub fn new(input: RawView) -> Self {
        Self { input }
    }

    /// Checks the request for the device of `queue`.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        self.input.expect_owner(queue.owner())?;
        self.input
            .expect_type("the input", |element| matches!(element, ElementType::Scalar(s) if s.is_float()))?;
        queue.info().require(self.input.element())?;
        Ok(Checked(self))
    }
}

/// Statistics of a backend's buffers.
pub trait Statistics {
    /// Computes the summary and leaves the input as it was.
    ///
    /// The mean is within 1e-13 of exact, relative to the mean magnitude, and the deviation
    /// within 1e-10 relative; both within 1e-6 on a device without fp64. Finite input has a mean
    /// inside its extrema, and constant input a deviation of 0. The quartiles are exact order
    /// statistics, interpolated by [`QuantilePosition`].
    fn describe(&self, request: &Checked<DescribeRequest>) -> Result<Summary>;
}

impl Engine {
    /// Minimum, maximum, mean, deviation and quartiles. NaN counts as missing.
    pub fn describe<T: Real>(&self, input: &impl Input<T>) -> Result<Summary> {
        let request = DescribeRequest::new(input.raw().clone());
        self.backend().statistics().describe(&request.check(self.queue())?)
    }
}
