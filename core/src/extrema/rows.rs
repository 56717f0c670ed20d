//! The extrema of each row of a batch, left on the device.

use std::ops::Range;

use crate::array_ops::whole_rows;
use crate::{Checked, Element, Error, ExtremaRequest, Queue, RawView, Result};

/// How a view divides into rows, and which columns are searched. A length converts into one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rows {
    /// Elements in a row.
    pub len: usize,
    /// The columns searched, of which there must be one or more.
    pub columns: Range<usize>,
}

impl Rows {
    /// The index that a row gets when all its searched elements are NaN and skipped.
    pub const NO_INDEX: u64 = u64::MAX;

    /// Rows of `len` elements, searched whole.
    pub fn new(len: usize) -> Self {
        Self { len, columns: 0..len }
    }

    /// Searches these columns alone, such as a spectrum's positive frequencies. Indices still
    /// count from the start of the row.
    #[must_use]
    pub fn columns(self, columns: Range<usize>) -> Self {
        Self { columns, ..self }
    }
}

impl From<usize> for Rows {
    fn from(len: usize) -> Self {
        Self::new(len)
    }
}

/// Where one extremum of each row goes.
#[derive(Clone, Debug)]
pub struct RowOutput {
    /// An element of the input's type for each row.
    pub values: RawView,
    /// A `u64` for each row.
    pub indices: RawView,
}

impl RowOutput {
    /// The two together.
    pub fn new(values: RawView, indices: RawView) -> Self {
        Self { values, indices }
    }
}

/// One call of [`Extrema::min_max_of_rows`](crate::Extrema::min_max_of_rows).
#[derive(Clone, Debug)]
pub struct RowExtremaRequest {
    /// All the rows, and how to search them.
    pub search: ExtremaRequest,
    /// How they divide.
    pub rows: Rows,
    /// Where the minima go, if they are wanted.
    pub min: Option<RowOutput>,
    /// Where the maxima go, if they are wanted.
    pub max: Option<RowOutput>,
}

impl RowExtremaRequest {
    /// A request with these fields.
    pub fn new(search: ExtremaRequest, rows: Rows, min: Option<RowOutput>, max: Option<RowOutput>) -> Self {
        Self { search, rows, min, max }
    }

    /// Checks the request for the device of `queue`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments; also [`Error::OutOfRange`] for
    /// columns past the row, [`Error::InvalidArgument`] for no columns or a part of a row.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        let Checked(search) = self.search.check(queue)?;
        let Rows { len, columns: Range { start, end } } = self.rows;
        if end > len {
            return Err(Error::OutOfRange { start, end, len });
        }
        if start >= end {
            return Err(Error::InvalidArgument(format!(
                "the columns {start}..{end} leave a row nothing to search"
            )));
        }
        let count = whole_rows(search.input.len(), len)?;
        let mut taken = vec![&search.input];
        for RowOutput { values, indices } in self.min.iter().chain(&self.max) {
            for (what, output, element) in [
                ("the rows' values", values, search.input.element()),
                ("the rows' indices", indices, u64::TYPE),
            ] {
                output.expect(what, queue.owner(), element, count)?;
                output.expect_apart(what, taken.iter().copied())?;
                taken.push(output);
            }
        }
        Ok(Checked(Self { search, ..self }))
    }
}
