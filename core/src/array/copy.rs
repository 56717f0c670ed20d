//! The strided copy, through which every other operation takes a layout that it has no kernel for.

use super::{Array, Arrays, CopyRequest, is_injective};
use crate::{Error, Queue, Result};

impl Array {
    /// Requires that each element can be written on its own, on the device of `queue`.
    pub(crate) fn expect_writable(&self, queue: &dyn Queue) -> Result<()> {
        self.span.expect_owner(queue.owner())?;
        if !self.is_empty() && !is_injective(self.axes()) {
            return Err(self.refusal(format_args!("be written to, since its elements may share memory")));
        }
        Ok(())
    }
}

impl Arrays<'_> {
    /// Queues a copy of each element's bits, between any two layouts of one shape.
    ///
    /// ```
    /// # use wavelane_core::{Engine, Result};
    /// # fn transposed(gpu: &Engine) -> Result<()> {
    /// let matrix = gpu.upload(&[1u8, 2, 3, 4, 5, 6])?.shaped([2, 3])?;
    /// let turned = gpu.arrays().zeros(matrix.element(), &[3, 2])?;
    /// gpu.arrays().copy(&matrix.transpose(), &turned)?;
    /// assert_eq!(gpu.arrays().download::<u8>(&turned)?, [1, 4, 2, 5, 3, 6]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn copy(self, from: &Array, to: &Array) -> Result<()> {
        let queue = self.0.queue();
        from.span.expect_owner(queue.owner())?;
        to.span.expect_type("the destination", |element| element == from.element())?;
        to.expect_shape("the destination", from)?;
        to.expect_writable(queue)?;
        if to.may_overlap(from) {
            return Err(Error::Overlap { what: "the destination" });
        }
        span!("copy", self.0, from.element(), from.len());
        let (input, output) = (&from.span, &to.span);
        if from.is_empty() || (from.is_contiguous() && to.is_contiguous()) {
            let bytes = input.byte_range();
            let start = output.byte_range().start;
            return queue.copy(input.allocation(), bytes.start, output.allocation(), start, bytes.len());
        } else if input.overlaps(output) {
            // They interleave, and a backend takes only spans that are apart.
            return self.copy(&self.duplicate(from)?, to);
        } else if let Some(request) = CopyRequest::of(from, to) {
            return self.0.backend().array_ops().copy_strided(&request);
        }
        let longer = (0..from.shape.len()).filter(|&axis| from.shape[axis] > 1);
        let axis = longer.min_by_key(|&axis| from.shape[axis]).unwrap_or(0);
        (0..from.shape[axis])
            .try_for_each(|index| self.copy(&from.index(axis, index)?, &to.index(axis, index)?))
    }

    /// The array itself if it is contiguous, and otherwise a copy that is.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn contiguous(self, array: &Array) -> Result<Array> {
        if array.is_contiguous() { Ok(array.clone()) } else { self.duplicate(array) }
    }

    pub(crate) fn duplicate(self, array: &Array) -> Result<Array> {
        let duplicate = self.unwritten(array.element(), &array.shape)?;
        self.copy(array, &duplicate).map(|()| duplicate)
    }
}
