//! What reductions along axes give: arrays in the shape of the axes that are left.

use crate::Array;

/// Each line's [`Moments`](crate::Moments). The counts are `u64`, and the others `f64`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MomentArrays {
    /// Values that are not NaN.
    pub count: Array,
    /// Values that are NaN.
    pub missing: Array,
    /// The least values.
    pub min: Array,
    /// The greatest values.
    pub max: Array,
    /// The sums.
    pub sum: Array,
    /// The arithmetic means.
    pub mean: Array,
    /// The variances.
    pub variance: Array,
    /// The standard deviations.
    pub std: Array,
}

/// Each line's [`Summary`](crate::Summary). The fields of its [`moments`](Self::moments) can be named directly.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SummaryArrays {
    /// All but the quantiles.
    pub moments: MomentArrays,
    /// The lower quartiles, as `f64`.
    pub q1: Array,
    /// The medians.
    pub median: Array,
    /// The upper quartiles.
    pub q3: Array,
    /// An array for each of the options' quantiles.
    pub quantiles: Vec<Array>,
}

impl std::ops::Deref for SummaryArrays {
    type Target = MomentArrays;

    fn deref(&self) -> &MomentArrays {
        &self.moments
    }
}

/// Each line's extrema, bit for bit and in the input's type, and their positions in the line as `u64`.
///
/// A line with nothing to compare gets its first element and [`Rows::NO_INDEX`](crate::Rows::NO_INDEX).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExtremaArrays {
    /// The least elements.
    pub min: Array,
    /// Where each first occurs.
    pub min_index: Array,
    /// The greatest elements.
    pub max: Array,
    /// Where each first occurs.
    pub max_index: Array,
}

/// Each line's [`Histogram`](crate::Histogram), as `u64`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HistogramArrays {
    /// Values in each bin, along one more axis, which is the last.
    pub counts: Array,
    /// Values below the first edge.
    pub below: Array,
    /// Values above the last edge.
    pub above: Array,
    /// Values that are NaN.
    pub missing: Array,
}
