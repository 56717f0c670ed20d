//! Sorting and top-k along an axis.

use crate::backend::line_ops_of;
use crate::error::at_most;
use crate::{
    Array, Checked, ElementType, Engine, Error, LineOps, Result, ScalarType, SortOrder, SortRowsRequest,
    TopKRequest,
};

/// Values in order along an axis, and where along it each came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sorted {
    /// Of the input's type, with the input's bits.
    pub values: Array,
    /// Of the same shape.
    pub indices: Array,
}

/// An array with one of its axes moved to the end, so that its lines are rows.
struct AsRows {
    rows: Array,
    axis: usize,
    len: usize,
}

impl AsRows {
    fn new(engine: &Engine, array: &Array, axis: usize) -> Result<Self> {
        array.span().expect_numbers("the keys", engine.queue())?;
        let (len, others) = (array.len_of(axis)?, (0..array.shape().len()).filter(|&other| other != axis));
        Ok(Self { rows: array.permute(&Vec::from_iter(others.chain([axis])))?, axis, len })
    }

    /// Room for rows of `len` results, seen with the axis back in its place.
    fn output(&self, engine: &Engine, element: ElementType, len: usize) -> Result<Array> {
        let last = self.rows.shape().len() - 1;
        let output = engine.arrays().unwritten(element, &[&self.rows.shape()[..last], &[len]].concat())?;
        output.permute(&Vec::from_iter((0..self.axis).chain([last]).chain(self.axis..last)))
    }

    fn indices(&self, engine: &Engine, index: ScalarType) -> Result<Array> {
        match index {
            ScalarType::U32 => at_most("a line's length for u32 indices", self.len as u128, 1 << 32)?,
            ScalarType::U64 | ScalarType::I64 => {}
            _ => return Err(Error::WrongType { what: "the indices", actual: ElementType::Scalar(index) }),
        }
        self.output(engine, ElementType::Scalar(index), self.len)
    }

    fn sort(&self, engine: &Engine, order: SortOrder, outputs: [Option<&Array>; 2]) -> Result<()> {
        span!("sort_along", engine, &self.rows);
        let (line_ops, [sorted, indices]) =
            (engine.line_ops()?, outputs.map(|own| own.map(Array::span).cloned()));
        if self.rows.is_empty() {
            return Ok(());
        }
        let keys = engine.arrays().contiguous(&self.rows)?.span().clone();
        line_ops.sort_rows(&Checked(SortRowsRequest { keys, len: self.len, order, sorted, indices }))
    }
}

impl Engine {
    pub(super) fn line_ops(&self) -> Result<&dyn LineOps> {
        line_ops_of(self.backend())
    }

    /// Each line of `array` along `axis`, in order. The sort is stable, and orders as [`SortOrder`] says.
    ///
    /// In the result, each line is contiguous in memory. So it is row-major only if `axis` is the last.
    ///
    /// ```
    /// # use wavelane_core::{Engine, Result, SortOrder};
    /// # fn columns(gpu: &Engine) -> Result<()> {
    /// let matrix = gpu.upload(&[5u8, 1, 2, 6, 3, 4])?.shaped([3, 2])?;
    /// let sorted = gpu.sort_along(&matrix, 0, SortOrder::Ascending)?;
    /// assert_eq!(gpu.arrays().download::<u8>(&sorted)?, [2, 1, 3, 4, 5, 6]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if there is no such axis, and those of [every operation](crate::Arrays#errors).
    pub fn sort_along(&self, array: &Array, axis: usize, order: SortOrder) -> Result<Array> {
        let lines = AsRows::new(self, array, axis)?;
        let sorted = lines.output(self, array.element(), lines.len)?;
        lines.sort(self, order, [Some(&sorted), None]).map(|()| sorted)
    }

    /// The indices along `axis` that would sort each line, of the type `index`: `u32`, `u64` or `i64`.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] for lines longer than the indices can number, and those of [`sort_along`](Self::sort_along).
    pub fn argsort_along(
        &self,
        array: &Array,
        axis: usize,
        order: SortOrder,
        index: ScalarType,
    ) -> Result<Array> {
        let lines = AsRows::new(self, array, axis)?;
        let indices = lines.indices(self, index)?;
        lines.sort(self, order, [None, Some(&indices)]).map(|()| indices)
    }

    /// [`sort_along`](Self::sort_along) and [`argsort_along`](Self::argsort_along), in one sort.
    ///
    /// # Errors
    ///
    /// As for those.
    pub fn sort_with_indices(
        &self,
        array: &Array,
        axis: usize,
        order: SortOrder,
        index: ScalarType,
    ) -> Result<Sorted> {
        let lines = AsRows::new(self, array, axis)?;
        let (indices, values) =
            (lines.indices(self, index)?, lines.output(self, array.element(), lines.len)?);
        lines.sort(self, order, [Some(&values), Some(&indices)]).map(|()| Sorted { values, indices })
    }

    /// The first `k` of each line as [`sort_with_indices`](Self::sort_with_indices) would give them, with `u64`
    /// indices: the largest if `order` is descending. Ties go to the first index, and a NaN is taken only where
    /// a line has fewer than `k` numbers.
    ///
    /// ```
    /// # use wavelane_core::{Engine, Result, SortOrder};
    /// # fn likeliest(gpu: &Engine) -> Result<()> {
    /// let scores = gpu.upload(&[0.1f32, 0.7, f32::NAN, 0.7, 0.9])?.shaped([1, 5])?;
    /// let top = gpu.top_k(&scores, 1, 2, SortOrder::Descending)?;
    /// assert_eq!(gpu.arrays().download::<f32>(&top.values)?, [0.9, 0.7]);
    /// assert_eq!(gpu.arrays().download::<u64>(&top.indices)?, [4, 1]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if `k` is past a line's length or that is past 2³², and those of
    /// [`sort_along`](Self::sort_along).
    pub fn top_k(&self, array: &Array, axis: usize, k: usize, order: SortOrder) -> Result<Sorted> {
        let (lines, line_ops) = (AsRows::new(self, array, axis)?, self.line_ops()?);
        at_most("top_k's k, for lines of this length,", k as u128, lines.len as u128)?;
        at_most("a line's length in top_k", lines.len as u128, 1 << 32)?;
        span!("top_k", self, array);
        let values = lines.output(self, array.element(), k)?;
        let indices = lines.output(self, ElementType::Scalar(ScalarType::U64), k)?;
        if !values.is_empty() {
            let keys = self.arrays().contiguous(&lines.rows)?.span().clone();
            let (values, indices) = (values.span().clone(), indices.span().clone());
            line_ops.top_k(&Checked(TopKRequest { keys, len: lines.len, k, order, values, indices }))?;
        }
        Ok(Sorted { values, indices })
    }
}
