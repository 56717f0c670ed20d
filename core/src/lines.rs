//! Sorting, selecting, summing and gathering along one axis, as a backend is asked for them.
//!
//! Only the methods of [`Engine`](crate::Engine) make checked requests. In those, no view is empty, and each
//! output is new memory that the backend must write whole.

use crate::{Checked, RawView, Result, ScalarType, SortOrder};

/// One call of [`LineOps::sort_rows`]. It has one output or both.
#[derive(Clone, Debug)]
pub struct SortRowsRequest {
    /// Whole rows of numbers.
    pub keys: RawView,
    /// The length of a row.
    pub len: usize,
    /// The direction.
    pub order: SortOrder,
    /// For each row in order.
    pub sorted: Option<RawView>,
    /// For the place in its row that each of those came from, in 32 or 64 bits.
    pub indices: Option<RawView>,
}

/// One call of [`LineOps::top_k`].
#[derive(Clone, Debug)]
pub struct TopKRequest {
    /// Whole rows of numbers.
    pub keys: RawView,
    /// The length of a row: at most 2³².
    pub len: usize,
    /// From 1 to `len`.
    pub k: usize,
    /// The direction.
    pub order: SortOrder,
    /// For the first `k` of each row in that order.
    pub values: RawView,
    /// For their places in their rows, as `u64`.
    pub indices: RawView,
}

/// One call of [`LineOps::cumsum`], along the middle axis of a row-major array of three.
#[derive(Clone, Debug)]
pub struct CumsumRequest {
    /// Numbers.
    pub input: RawView,
    /// The length of the middle axis.
    pub len: usize,
    /// The length of the last.
    pub inner: usize,
    /// As many numbers, of the input's [`cumsum_type`](ScalarType::cumsum_type).
    pub output: RawView,
}

impl ScalarType {
    /// The type of a cumulative sum, as in NumPy: a float's own, and otherwise `i64`, or `u64` if it is unsigned.
    pub const fn cumsum_type(self) -> Self {
        match self {
            _ if self.is_float() => self,
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Self::U64,
            _ => Self::I64,
        }
    }
}

/// One axis of a gather's output, with the strides along it in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GatherAxis {
    /// Not 0.
    pub len: usize,
    /// In the input. It is 0 along the axis that the indices choose from.
    pub input: isize,
    /// In the indices.
    pub indices: isize,
}

/// One call of [`LineOps::gather`].
#[derive(Clone, Debug)]
pub struct GatherRequest {
    /// Holds every element that an index in range leads to.
    pub input: RawView,
    /// Integers. A negative one counts from the end of the line.
    pub indices: RawView,
    /// The places in those two at which the strides start.
    pub firsts: [usize; 2],
    /// The length of the input's lines.
    pub len: usize,
    /// The stride along them.
    pub stride: isize,
    /// From one to [`CopyRequest::MAX_AXES`](crate::CopyRequest::MAX_AXES), from the innermost.
    pub axes: Vec<GatherAxis>,
    /// Row-major, and of the input's type.
    pub output: RawView,
}

/// The operations along one axis whose results keep that axis.
pub trait LineOps {
    /// Queues a stable sort of each row.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory) for scratch, and the failure of the compiler or the driver.
    fn sort_rows(&self, request: &Checked<SortRowsRequest>) -> Result<()>;

    /// Queues the finding of what that sort would put first.
    ///
    /// # Errors
    ///
    /// As for [`sort_rows`](Self::sort_rows).
    fn top_k(&self, request: &Checked<TopKRequest>) -> Result<()>;

    /// Queues the sums, in the order that [`Engine::cumsum`](crate::Engine::cumsum) gives.
    ///
    /// # Errors
    ///
    /// As for [`sort_rows`](Self::sort_rows).
    fn cumsum(&self, request: &Checked<CumsumRequest>) -> Result<()>;

    /// Gathers, and waits. Returns an index that is out of range if there is any, and reads nothing by it.
    ///
    /// # Errors
    ///
    /// As for [`sort_rows`](Self::sort_rows), and the failure of any queued work.
    fn gather(&self, request: &Checked<GatherRequest>) -> Result<Option<i128>>;
}
