//! What a backend is asked for reductions along axes. Only an engine makes these checked.

use crate::{Backend, Checked, Fused, NanPolicy, Operand, QuantileMethod, RawView, Result, RowOutput};

/// Plain numbers in lines of one length. There is a line at the least, and none is empty.
#[derive(Clone, Debug)]
pub struct Lines {
    /// One line after another.
    pub values: Fused,
    /// How many of the axes, from the innermost, run along a line. There is one at the least, and one other.
    pub inner: usize,
}

impl Lines {
    /// The values in a line.
    pub fn line_len(&self) -> usize {
        self.values.lengths[..self.inner].iter().product()
    }

    /// The number of lines.
    pub fn count(&self) -> usize {
        self.values.lengths[self.inner..].iter().product()
    }

    /// Whether neighbouring lines lie closer in memory than a line's values do, as a matrix's columns do.
    pub fn are_columns(&self) -> bool {
        Operand::largest(&self.values.operands).is_some_and(|Operand { strides, .. }| {
            self.count() > 1 && (1..strides[0].unsigned_abs()).contains(&strides[self.inner].unsigned_abs())
        })
    }
}

/// What the [`Moments`](crate::Moments) method of its name gives: the first two as `u64`, and the others as `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the methods say what each is")]
pub enum Figure {
    Count,
    Missing,
    Min,
    Max,
    Sum,
    Mean,
    Variance,
    Std,
}

impl Figure {
    /// Every figure, in the order of their numbers.
    pub const ALL: [Self; 8] =
        [Self::Count, Self::Missing, Self::Min, Self::Max, Self::Sum, Self::Mean, Self::Variance, Self::Std];
}

/// One call of [`AxisReductions::line_moments`].
#[derive(Clone, Debug)]
pub struct LineMomentsRequest {
    /// What to sum.
    pub lines: Lines,
    /// The variance divides by the count less this.
    pub ddof: u64,
    /// Where each [`Figure`] goes that is wanted, with an element for each line.
    pub figures: [Option<RawView>; 8],
}

/// One call of [`AxisReductions::line_extrema`].
#[derive(Clone, Debug)]
pub struct LineExtremaRequest {
    /// What to search, by value.
    pub lines: Lines,
    /// What a NaN does.
    pub nan: NanPolicy,
    /// Where the minima and the maxima go, as for [`Engine::min_of_rows`](crate::Engine::min_of_rows).
    pub ends: [RowOutput; 2],
}

/// One call of [`AxisReductions::line_counts`].
#[derive(Clone, Debug)]
pub struct LineCountRequest {
    /// What to count.
    pub lines: Lines,
    /// As in a [`CountRequest`](crate::CountRequest).
    pub thresholds: Vec<u64>,
    /// A row of `u64` zeros for each line, longer than the thresholds.
    pub counts: RawView,
}

/// One call of [`AxisReductions::row_quantiles`].
#[derive(Clone, Debug)]
pub struct RowQuantilesRequest {
    /// From 1 to [`MAX_ROWS`](Self::MAX_ROWS) rows of plain numbers.
    pub input: RawView,
    /// The values in a row, which is not empty.
    pub row_len: usize,
    /// One or more, each from 0 to 1.
    pub quantiles: Vec<f64>,
    /// How they are interpolated.
    pub method: QuantileMethod,
    /// For each row and within it each quantile, an `f64`. There are at most 2²⁷.
    pub output: RawView,
}

impl RowQuantilesRequest {
    /// The most rows in one request.
    pub const MAX_ROWS: usize = 1 << 24;
}

/// Reductions of many lines at once. Each line gets the bits that the whole-array call gives for it alone.
///
/// Every method only queues work. Each fails with [`Error::OutOfMemory`](crate::Error::OutOfMemory) for scratch, or
/// with the failure of the compiler or the driver.
#[allow(clippy::missing_errors_doc, reason = "the trait's page has them")]
pub trait AxisReductions {
    /// Finishes each line's [`Moments`](crate::Moments).
    fn line_moments(&self, request: &Checked<LineMomentsRequest>) -> Result<()>;

    /// Finds each line's extrema, and their positions in it.
    fn line_extrema(&self, request: &Checked<LineExtremaRequest>) -> Result<()>;

    /// Starts each line's row with what [`Statistics::count_ranks`](crate::Statistics::count_ranks) gives for it.
    fn line_counts(&self, request: &Checked<LineCountRequest>) -> Result<()>;

    /// Finds each row's quantiles, as [`Engine::quantiles`](crate::Engine::quantiles) does.
    fn row_quantiles(&self, request: &Checked<RowQuantilesRequest>) -> Result<()>;
}

pub(crate) fn reductions_of(backend: &dyn Backend) -> Result<&dyn AxisReductions> {
    backend.axis_reductions().ok_or_else(|| backend.queue().info().unsupported("reductions along axes"))
}
