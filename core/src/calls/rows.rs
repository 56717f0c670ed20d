//! Each row's least and greatest element.

use crate::{
    Array, Arrays, Element, Engine, Error, ExtremaRequest, Input, Output, Result, RowExtremaRequest,
    RowOutput, Rows, Search,
};

impl Engine {
    /// Writes each row's least element and its column, with no wait, so that more work can follow.
    ///
    /// A row with nothing to compare gets [`Rows::NO_INDEX`] and its first searched element.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] for columns past the row, [`Error::InvalidArgument`] for no columns or a part of a
    /// row, and those of [`min_by`](Self::min_by).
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
    ///
    /// # Errors
    ///
    /// As for [`min_of_rows`](Self::min_of_rows).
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
    ///
    /// # Errors
    ///
    /// As for [`min_of_rows`](Self::min_of_rows).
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
