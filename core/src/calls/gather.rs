//! Gathering by indices along an axis.

use crate::{Array, Checked, CopyRequest, Engine, Error, GatherAxis, GatherRequest, Result, ScalarType};

/// The shape of the result, in which the two arrays' other axes broadcast against each other.
fn gathered_shape(array: &Array, axis: usize, indices: &Array) -> Result<Vec<usize>> {
    let common = |(own, lens): (usize, (&usize, &usize))| match (*lens.0, *lens.1) {
        (ours, theirs) if own == axis || ours == 1 || ours == theirs => Some(theirs),
        (ours, theirs) => (theirs == 1).then_some(ours),
    };
    let shape: Option<Vec<_>> = array.shape().iter().zip(indices.shape()).enumerate().map(common).collect();
    shape.filter(|_| array.shape().len() == indices.shape().len()).ok_or_else(|| {
        Error::InvalidArgument(format!(
            "indices of shape {:?} cannot gather along axis {axis} of {:?}: they need as many axes, and the \
             others must broadcast",
            indices.shape(),
            array.shape()
        ))
    })
}

/// The axes of `indices` from the innermost, with those that continue each other joined.
fn joined_axes(array: &Array, axis: usize, indices: &Array) -> Vec<GatherAxis> {
    let describe = |own: usize| GatherAxis {
        len: indices.shape()[own],
        input: if own == axis { 0 } else { array.strides()[own] },
        indices: indices.strides()[own],
    };
    let mut axes = Vec::from_iter((0..array.shape().len()).rev().map(describe).filter(|own| own.len > 1));
    axes.dedup_by(|outer, inner| {
        let continued = [inner.input, inner.indices].map(|stride| stride.checked_mul(inner.len as isize));
        (continued == [Some(outer.input), Some(outer.indices)]).then(|| inner.len *= outer.len).is_some()
    });
    axes.resize(axes.len().max(1), GatherAxis { len: 1, input: 0, indices: 0 });
    axes
}

impl Engine {
    /// The elements of `array` at `indices` along `axis`, as a row-major array: NumPy's `take_along_axis`.
    ///
    /// The two have as many axes, and the others broadcast against each other, so indices with one long axis do
    /// as NumPy's `take`. They are integers of any type, and a negative one counts from the end.
    /// The call waits, to learn whether every index was in range, and so cannot be recorded in a graph.
    ///
    /// ```
    /// # use wavelane_core::{Engine, Result};
    /// # fn rows(gpu: &Engine) -> Result<()> {
    /// let table = gpu.upload(&[10u8, 11, 20, 21, 30, 31])?.shaped([3, 2])?;
    /// let rows = gpu.gather(&table, 0, &gpu.upload(&[-1i32, 0])?.shaped([2, 1])?)?;
    /// assert_eq!(gpu.arrays().download::<u8>(&rows)?, [30, 31, 10, 11]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if there is no such axis, if the shapes do not broadcast, or naming an index that is
    /// out of range; and those of [every operation](crate::Arrays#errors).
    #[doc(alias = "take_along_axis", alias = "take")]
    pub fn gather(&self, array: &Array, axis: usize, indices: &Array) -> Result<Array> {
        array.span().expect_owner(self.queue().owner())?;
        indices.span().expect_owner(self.queue().owner())?;
        indices.span().expect_type("the indices", |element| {
            element.components() == 1 && !element.scalar().is_float() && element.scalar() != ScalarType::Bool
        })?;
        let (len, line_ops) = (array.len_of(axis)?, self.line_ops()?);
        let mut shape = gathered_shape(array, axis, indices)?;
        span!("gather", self, array);
        let (mut indices, gathered) =
            (indices.broadcast(&shape)?, self.arrays().unwritten(array.element(), &shape)?);
        if gathered.is_empty() {
            return Ok(gathered);
        } else if len == 0 {
            return Err(Error::InvalidArgument(format!(
                "no index is in range for axis {axis}, which is empty"
            )));
        }
        shape[axis] = len;
        let mut array = array.broadcast(&shape)?;
        if joined_axes(&array, axis, &indices).len() > CopyRequest::MAX_AXES {
            (array, indices) = (self.arrays().contiguous(&array)?, self.arrays().contiguous(&indices)?);
        }
        let request = GatherRequest {
            input: array.span().clone(),
            indices: indices.span().clone(),
            firsts: [array.first(), indices.first()],
            len,
            stride: array.strides()[axis],
            axes: joined_axes(&array, axis, &indices),
            output: gathered.span().clone(),
        };
        line_ops.gather(&Checked(request))?.map_or(Ok(gathered), |index| {
            Err(Error::InvalidArgument(format!(
                "the index {index} is out of range for axis {axis}, of length {len}"
            )))
        })
    }
}
