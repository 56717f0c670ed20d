//! The extrema of each row of a batch, left on the device.

use std::ops::Range;

use crate::array_ops::whole_rows;
use crate::{
    Array, Arrays, Checked, Element, Engine, Error, ExtremaRequest, Input, Output, Queue, RawView, Result,
    Search,
};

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

impl Engine {
    /// Writes each row's least element and its column, with no wait, so that more work can follow.
    ///
    /// A row with nothing to compare gets [`Rows::NO_INDEX`] and its first searched element.
    pub fn min_of_rows<T: Element>(
        &self,
        input: &impl Input<T>,
        rows: impl Into<Rows>,
        search: impl Into<Search>,
        values: &mut impl Output<T>,
        indices: &mut impl Output<u64>,
    ) -> Result<()> {
        self.arrays().min_max_of_rows(
            input.array(),
            rows,
            search,
            Some((values.array(), indices.array())),
            None,
        )
    }

    /// Writes each row's greatest element and its column, as [`min_of_rows`](Self::min_of_rows) does the least.
    pub fn max_of_rows<T: Element>(
        &self,
        input: &impl Input<T>,
        rows: impl Into<Rows>,
        search: impl Into<Search>,
        values: &mut impl Output<T>,
        indices: &mut impl Output<u64>,
    ) -> Result<()> {
        self.arrays().min_max_of_rows(
            input.array(),
            rows,
            search,
            None,
            Some((values.array(), indices.array())),
        )
    }

    /// [`min_of_rows`](Self::min_of_rows) and [`max_of_rows`](Self::max_of_rows) in one pass.
    /// `min` and `max` are each the values and the indices.
    pub fn min_max_of_rows<T: Element>(
        &self,
        input: &impl Input<T>,
        rows: impl Into<Rows>,
        search: impl Into<Search>,
        min: (&mut impl Output<T>, &mut impl Output<u64>),
        max: (&mut impl Output<T>, &mut impl Output<u64>),
    ) -> Result<()> {
        let (min, max) = ((min.0.array(), min.1.array()), (max.0.array(), max.1.array()));
        self.arrays().min_max_of_rows(input.array(), rows, search, Some(min), Some(max))
    }
}

impl Arrays<'_> {
    /// [`Engine::min_max_of_rows`], for whichever of `min` and `max` is wanted.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn min_max_of_rows(
        self,
        input: &Array,
        rows: impl Into<Rows>,
        search: impl Into<Search>,
        min: Option<(&Array, &Array)>,
        max: Option<(&Array, &Array)>,
    ) -> Result<()> {
        span!("min_max_of_rows", self.0, input);
        self.call(|call| {
            let search = ExtremaRequest::new(call.input(input)?, search)?;
            let [min, max] = [min, max].map(|wanted| {
                wanted
                    .map(|(values, indices)| {
                        Ok::<_, Error>(RowOutput::new(call.output(values)?, call.output(indices)?))
                    })
                    .transpose()
            });
            let request = RowExtremaRequest::new(search, rows.into(), min?, max?);
            self.0.backend().extrema().min_max_of_rows(&request.check(self.0.queue())?)
        })
    }
}
