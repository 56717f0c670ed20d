//! Reductions along axes.

use super::division::Division;
use crate::statistics::check_wanted;
use crate::*;

/// The most quantiles in one request, over all its rows.
const MOST_RESULTS: usize = 1 << 27;

macro_rules! figures {
    ($($(#[$doc:meta])* $name:ident($($ddof:ident)?): $figure:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// # Errors
        ///
        /// As for [`moments_along`](Self::moments_along).
        pub fn $name(&self, input: impl Into<Expr>, axes: impl Into<Axes> $(, $ddof: u64)?) -> Result<Array> {
            let division = Division::of_numbers(self, input.into(), axes.into())?;
            self.figures(&division, 0 $(+ $ddof)?, [Figure::$figure]).map(|[only]| only)
        }
    )*};
}

impl Engine {
    /// Queues each line's count, extrema, sum, mean, variance and deviation, in one read, with the bits that
    /// [`moments`](Self::moments) gives for that line alone. An expression is computed as it is read.
    ///
    /// The variance divides by the count less `ddof`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for an axis that the input lacks or that is named twice, [`Error::WrongType`] for
    /// complex numbers or vectors, and those of [`evaluate`](Self::evaluate).
    pub fn moments_along(
        &self,
        input: impl Into<Expr>,
        axes: impl Into<Axes>,
        ddof: u64,
    ) -> Result<MomentArrays> {
        self.moment_arrays(&Division::of_numbers(self, input.into(), axes.into())?, ddof)
    }

    figures! {
        /// Queues the counting of each line's values that are not NaN, as `u64`.
        count_along(): Count;
        /// Queues each line's sum, as an `f64`. NaN is skipped.
        sum_along(): Sum;
        /// Queues each line's mean, as an `f64`. NaN is skipped.
        mean_along(): Mean;
        /// Queues each line's variance, as an `f64`. It divides by the count less `ddof`.
        variance_along(ddof): Variance;
        /// Queues each line's standard deviation, likewise.
        std_along(ddof): Std;
    }

    /// Waits for the sum of all the values that are not NaN, which are computed as they are read.
    ///
    /// # Errors
    ///
    /// As for [`moments_along`](Self::moments_along).
    pub fn sum(&self, input: impl Into<Expr>) -> Result<f64> {
        Ok(self.arrays().download(&self.sum_along(input, ..)?)?[0])
    }

    /// Queues what [`describe`](Self::describe) gives for each line alone.
    ///
    /// ```
    /// # use wavelane_core::{Engine, Result};
    /// # fn example(gpu: &Engine, tenths: &[i16]) -> Result<()> {
    /// let cube = gpu.upload(tenths)?.shaped([365, 180, 360])?;
    /// let by_cell = gpu.describe_along(cube.expr() * 0.1, [0])?; // nothing waits
    /// assert_eq!(by_cell.mean.shape(), [180, 360]);
    /// let medians: Vec<f64> = gpu.arrays().download(&by_cell.median)?;
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`moments_along`](Self::moments_along).
    pub fn describe_along(&self, input: impl Into<Expr>, axes: impl Into<Axes>) -> Result<SummaryArrays> {
        self.describe_along_with(input, axes, &DescribeOptions::default())
    }

    /// [`describe_along`](Self::describe_along), with more quantiles, another method or a sample's deviation.
    ///
    /// # Errors
    ///
    /// As for [`quantiles_along`](Self::quantiles_along).
    pub fn describe_along_with(
        &self,
        input: impl Into<Expr>,
        axes: impl Into<Axes>,
        options: &DescribeOptions,
    ) -> Result<SummaryArrays> {
        let division = Division::of_numbers(self, input.into(), axes.into())?;
        let all = self.quantile_array(&division, &options.all_quantiles(), options.method)?;
        let quantile = |position: usize| all.index(0, position);
        Ok(SummaryArrays {
            moments: self.moment_arrays(&division, options.ddof)?,
            q1: quantile(0)?,
            median: quantile(1)?,
            q3: quantile(2)?,
            quantiles: (3..all.shape()[0]).map(quantile).collect::<Result<_>>()?,
        })
    }

    /// Queues each line's exact [`quantiles`](Self::quantiles), as `f64`. As in NumPy, the result's first axis runs
    /// over the quantiles.
    ///
    /// # Errors
    ///
    /// Those of [`quantiles`](Self::quantiles) and of [`moments_along`](Self::moments_along).
    pub fn quantiles_along(
        &self,
        input: impl Into<Expr>,
        axes: impl Into<Axes>,
        quantiles: &[f64],
        method: QuantileMethod,
    ) -> Result<Array> {
        self.quantile_array(&Division::of_numbers(self, input.into(), axes.into())?, quantiles, method)
    }

    /// Queues the search of each line, by the rules of [`min_max_by`](Self::min_max_by).
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if the lines are empty, and those of [`min_by`](Self::min_by) and of
    /// [`moments_along`](Self::moments_along).
    pub fn min_max_along(
        &self,
        input: impl Into<Expr>,
        axes: impl Into<Axes>,
        search: impl Into<Search>,
    ) -> Result<ExtremaArrays> {
        self.extrema_arrays(&Division::new(self, input.into(), axes.into())?, search.into())
    }

    /// Queues whether any of each line's values is true or not zero, as a [`Bool`]. Of an empty line, none is.
    ///
    /// # Errors
    ///
    /// As for [`moments_along`](Self::moments_along).
    pub fn any_along(&self, input: impl Into<Expr>, axes: impl Into<Axes>) -> Result<Array> {
        self.truths(input.into(), axes.into(), false)
    }

    /// Queues whether all of each line's values are true or not zero, as a [`Bool`]. Of an empty line, all are.
    ///
    /// # Errors
    ///
    /// As for [`moments_along`](Self::moments_along).
    pub fn all_along(&self, input: impl Into<Expr>, axes: impl Into<Axes>) -> Result<Array> {
        self.truths(input.into(), axes.into(), true)
    }

    /// Queues each line's [`histogram`](Self::histogram).
    ///
    /// # Errors
    ///
    /// As for [`moments_along`](Self::moments_along).
    pub fn histogram_along(
        &self,
        input: impl Into<Expr>,
        axes: impl Into<Axes>,
        bins: &Bins,
    ) -> Result<HistogramArrays> {
        let (division, edges) = (Division::of_numbers(self, input.into(), axes.into())?, bins.edges().len());
        span!("histogram_along", self, division.bound.element, division.line_len());
        let table = division.result(u64::TYPE, Some(edges + 2))?;
        self.fill_result(&table, RawValue::default())?;
        if let Some(lines) = division.lines() {
            let (thresholds, counts) = (bins.thresholds(lines.values.element.scalar()), table.span().clone());
            division.backend()?.line_counts(&Checked(LineCountRequest { lines, thresholds, counts }))?;
        }
        let last = table.shape().len() - 1;
        let [below, above, missing] = [0, edges, edges + 1].map(|column| table.index(last, column));
        Ok(HistogramArrays {
            counts: table.slice(last, 1..edges)?,
            below: below?,
            above: above?,
            missing: missing?,
        })
    }

    fn fill_result(&self, result: &Array, value: RawValue) -> Result<()> {
        self.arrays().fill(&result.span().clone().into(), value, None)
    }

    fn moment_arrays(&self, division: &Division, ddof: u64) -> Result<MomentArrays> {
        let [count, missing, min, max, sum, mean, variance, std] =
            self.figures(division, ddof, Figure::ALL)?;
        Ok(MomentArrays { count, missing, min, max, sum, mean, variance, std })
    }

    fn figures<const N: usize>(
        &self,
        division: &Division,
        ddof: u64,
        wanted: [Figure; N],
    ) -> Result<[Array; N]> {
        span!("moments_along", self, division.bound.element, division.line_len());
        let (lines, mut figures, mut results) = (division.lines(), <[_; 8]>::default(), Vec::new());
        for figure in wanted {
            let is_count = matches!(figure, Figure::Count | Figure::Missing);
            let result = division.result(if is_count { u64::TYPE } else { f64::TYPE }, None)?;
            if lines.is_none() {
                self.fill_result(
                    &result,
                    RawValue::new(if is_count || figure == Figure::Sum { 0.0 } else { f64::NAN }),
                )?;
            }
            figures[figure as usize] = Some(result.span().clone());
            results.push(result);
        }
        if let Some(lines) = lines {
            division.backend()?.line_moments(&Checked(LineMomentsRequest { lines, ddof, figures }))?;
        }
        Ok(std::array::from_fn(|place| results[place].clone()))
    }

    fn quantile_array(
        &self,
        division: &Division,
        quantiles: &[f64],
        method: QuantileMethod,
    ) -> Result<Array> {
        span!("quantiles_along", self, division.bound.element, division.line_len());
        check_wanted(1, quantiles)?;
        let (row_len, width) = (division.line_len(), quantiles.len());
        let table = division.result(f64::TYPE, Some(width))?;
        if row_len == 0 {
            self.fill_result(&table, RawValue::new(f64::NAN))?;
        } else if let Some(fitting) = MOST_RESULTS.checked_div(width) {
            division.each_batch(RowQuantilesRequest::MAX_ROWS.min(fitting), |input, rows| {
                let (output, quantiles) =
                    (table.span().slice(rows.start * width..rows.end * width)?, quantiles.into());
                division.backend()?.row_quantiles(&Checked(RowQuantilesRequest {
                    input,
                    row_len,
                    quantiles,
                    method,
                    output,
                }))
            })?;
        }
        let last = table.shape().len() - 1;
        table.permute(&Vec::from_iter([last].into_iter().chain(0..last)))
    }

    fn extrema_arrays(&self, division: &Division, search: Search) -> Result<ExtremaArrays> {
        let (element, len) = (division.bound.element, division.line_len());
        span!("min_max_along", self, element, len);
        let is_natural = Order::new(&search, element)?.is_natural();
        if len == 0 {
            return Err(Error::InvalidArgument("an axis of length 0 leaves a line nothing to search".into()));
        }
        let [min, min_index, max, max_index] =
            [element, u64::TYPE, element, u64::TYPE].map(|own| division.result(own, None));
        let found = ExtremaArrays { min: min?, min_index: min_index?, max: max?, max_index: max_index? };
        let ends = |rows: std::ops::Range<usize>| {
            let part = |array: &Array| array.span().slice(rows.clone());
            let min = RowOutput::new(part(&found.min)?, part(&found.min_index)?);
            Ok::<_, Error>([min, RowOutput::new(part(&found.max)?, part(&found.max_index)?)])
        };
        match division.lines() {
            Some(lines) if is_natural => {
                let request = LineExtremaRequest { ends: ends(0..lines.count())?, lines, nan: search.nan };
                division.backend()?.line_extrema(&Checked(request))
            }
            _ => division.each_batch(usize::MAX, |input, rows| {
                let ([min, max], search) =
                    (ends(rows)?.map(Some), ExtremaRequest::new(input, search.clone())?);
                let request = RowExtremaRequest::new(search, Rows::new(len), min, max);
                self.backend().extrema().min_max_of_rows(&request.check(self.queue())?)
            }),
        }
        .map(|()| found)
    }

    /// Whether `all` are true, or else whether any is.
    fn truths(&self, input: Expr, axes: Axes, all: bool) -> Result<Array> {
        // The comparison makes every true byte 1.
        let division = Division::new(self, input.cast(Bool::TYPE).not_equal_to(false), axes)?;
        if division.line_len() == 0 {
            let result = division.result(Bool::TYPE, None)?;
            return self.fill_result(&result, RawValue::new(u8::from(all))).map(|()| result);
        }
        self.extrema_arrays(&division, Search::default()).map(|found| if all { found.min } else { found.max })
    }
}
