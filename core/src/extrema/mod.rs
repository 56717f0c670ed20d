//! Minimum and maximum, with their indices.

mod rows;
mod search;

pub use rows::{RowExtremaRequest, RowOutput, Rows};
pub use search::{NanPolicy, Search, Strategy};

use crate::{Checked, Element, Order, Queue, RawView, Result};

/// An extreme element.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extremum<T> {
    /// Its position in the view searched. Among equals it is the first.
    pub index: u64,
    /// The element at that position, bit for bit.
    pub value: T,
}

impl<T> Extremum<T> {
    /// The element `value`, found at `index`.
    pub fn new(index: u64, value: T) -> Self {
        Self { index, value }
    }
}

/// Both extrema of one view.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MinMax<T> {
    /// The least element.
    pub min: Extremum<T>,
    /// The greatest element.
    pub max: Extremum<T>,
}

impl<T> MinMax<T> {
    /// The two together.
    pub fn new(min: Extremum<T>, max: Extremum<T>) -> Self {
        Self { min, max }
    }
}

/// The bytes of one element of any type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RawValue([u8; 16]);

impl RawValue {
    /// Holds `value`. An unsigned integer of the same size may stand in for it.
    pub fn new<T: Element>(value: T) -> Self {
        Self::from_bytes(bytemuck::bytes_of(&value))
    }

    /// Holds the element with these bytes, of which there are at most 16.
    pub fn from_bytes(element: &[u8]) -> Self {
        Self(std::array::from_fn(|index| element.get(index).copied().unwrap_or(0)))
    }

    /// The value, read as a `T`.
    pub fn get<T: Element>(self) -> T {
        bytemuck::pod_read_unaligned(&self.0[..size_of::<T>()])
    }
}

/// One call of [`Extrema::min_max`].
#[derive(Clone, Debug)]
pub struct ExtremaRequest {
    /// Any elements.
    pub input: RawView,
    /// How they compare.
    pub order: Order,
    /// What a NaN does.
    pub nan: NanPolicy,
    /// How to divide the work.
    pub strategy: Strategy,
}

impl ExtremaRequest {
    /// A request to search `input`, or an error if the search's key does not suit its elements.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) or [`Error::TooLarge`](crate::Error::TooLarge) for
    /// a key that does not suit the elements or has too many terms.
    pub fn new(input: RawView, search: impl Into<Search>) -> Result<Self> {
        let search = search.into();
        Ok(Self {
            order: Order::new(&search, input.element())?,
            input,
            nan: search.nan,
            strategy: search.strategy,
        })
    }

    /// Checks the request for the device of `queue`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        self.input.expect_owner(queue.owner())?;
        self.input.expect_type("the input", |element| element == self.order.element())?;
        self.order.require(queue.info())?;
        Ok(Checked(self))
    }
}

/// Extrema of a backend's buffers. The first index wins a tie, and −0 ties with +0.
pub trait Extrema {
    /// Finds both extrema in one pass, which costs no more than finding one.
    /// With nothing to compare it is `None`.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory) for scratch, and the failure of the compiler or the
    /// driver.
    fn min_max(&self, request: &Checked<ExtremaRequest>) -> Result<Option<MinMax<RawValue>>>;

    /// Queues the search of each row, as [`Engine::min_of_rows`](crate::Engine::min_of_rows) describes it.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory) for scratch, and the failure of the compiler or the
    /// driver.
    fn min_max_of_rows(&self, request: &Checked<RowExtremaRequest>) -> Result<()>;
}
