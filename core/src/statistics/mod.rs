//! Statistics of a column of readings, whole or by group, with the same bits on every device.

mod arrays;
mod encoding;
mod finish;
mod float_sums;
mod histogram;
mod host;
mod moments;
mod quantile;
mod request;
mod resident;
mod summary;

pub(crate) use finish::describe;
pub use float_sums::FloatSums;
pub use histogram::{Bins, Histogram};
pub use moments::Moments;
pub use quantile::{QuantileMethod, QuantilePosition};
pub(crate) use request::check_wanted;
pub use request::{
    CountRequest, DescribeRequest, Grouping, HostStatisticsRequest, RawSummaries, Statistics,
    StatisticsRequest,
};
pub use resident::Summaries;
pub use summary::{DescribeOptions, Summary};

use crate::{Engine, Input, RawValue, Result, Scalar};

impl Engine {
    /// Count, extrema, sum, mean, deviation and quartiles. NaN counts as missing.
    ///
    /// The mean is within 1e-13 of exact, relative to the mean magnitude, and the deviation within
    /// 1e-10 relative. The quartiles are exact order statistics, interpolated linearly.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors).
    pub fn describe<T: Scalar>(&self, input: &impl Input<T>) -> Result<Summary> {
        self.describe_with(input, &DescribeOptions::default())
    }

    /// [`describe`](Self::describe), with more quantiles, another method or a sample's deviation.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) for a quantile outside 0 to 1,
    /// [`Error::TooLarge`](crate::Error::TooLarge) for too many, and those of
    /// [every operation](crate::Arrays#errors).
    pub fn describe_with<T: Scalar>(
        &self,
        input: &impl Input<T>,
        options: &DescribeOptions,
    ) -> Result<Summary> {
        self.arrays().describe(input.array(), options)
    }

    /// A summary for each of `groups` groups. `ids` has each value's group, from 0.
    ///
    /// Each summary has the bits that [`describe_with`](Self::describe_with) gives for that group's
    /// values alone. There can be 2²⁴ groups.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) if an id is no group's, and those of
    /// [`summaries`](Self::summaries) and [`describe_groups_into`](Self::describe_groups_into).
    pub fn describe_groups<T: Scalar>(
        &self,
        input: &impl Input<T>,
        ids: &impl Input<u32>,
        groups: usize,
        options: &DescribeOptions,
    ) -> Result<Vec<Summary>> {
        self.arrays().describe_groups(input.array(), ids.array(), groups, options)
    }

    /// All but the quantiles, in one read of the data.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors).
    pub fn moments<T: Scalar>(&self, input: &impl Input<T>) -> Result<Moments> {
        self.arrays().moments(input.array())
    }

    /// The [`moments`](Self::moments) of each group, as [`describe_groups`](Self::describe_groups) divides them.
    ///
    /// # Errors
    ///
    /// As for [`describe_groups`](Self::describe_groups).
    pub fn moments_of_groups<T: Scalar>(
        &self,
        input: &impl Input<T>,
        ids: &impl Input<u32>,
        groups: usize,
    ) -> Result<Vec<Moments>> {
        self.arrays().moments_of_groups(input.array(), ids.array(), groups)
    }

    /// These quantiles, each from 0 to 1, of the values that are not NaN. With no values, NaN.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) for a quantile outside 0 to 1,
    /// [`Error::TooLarge`](crate::Error::TooLarge) for too many, and those of
    /// [every operation](crate::Arrays#errors).
    pub fn quantiles<T: Scalar>(
        &self,
        input: &impl Input<T>,
        quantiles: &[f64],
        method: QuantileMethod,
    ) -> Result<Vec<f64>> {
        self.arrays().quantiles(input.array(), quantiles, method)
    }

    /// The lower and the higher value at each quantile, in the input's own type, which keeps
    /// integers above 2⁵³ whole. `None` if there are no values.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) for a quantile outside 0 to 1,
    /// [`Error::TooLarge`](crate::Error::TooLarge) for too many, and those of
    /// [every operation](crate::Arrays#errors).
    pub fn quantile_bounds<T: Scalar>(
        &self,
        input: &impl Input<T>,
        quantiles: &[f64],
    ) -> Result<Option<Vec<[T; 2]>>> {
        let bounds = self.arrays().quantile_bounds(input.array(), quantiles)?;
        Ok(bounds.map(|bounds| bounds.into_iter().map(|pair| pair.map(RawValue::get)).collect()))
    }
}
