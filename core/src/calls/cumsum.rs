//! The cumulative sum along an axis.

use std::cmp::Reverse;

use crate::{Array, Checked, CumsumRequest, ElementType, Engine, Result};

impl Engine {
    /// The running sums of each line of `array` along `axis`, of its [`cumsum_type`](crate::ScalarType::cumsum_type).
    /// Complex numbers and pairs are summed by component.
    ///
    /// Integers wrap at 64 bits. Floats are added in an order that the indices alone fix, so that their bits are the
    /// same on every device and for every layout. For the result at index `i`, the elements before it are split into
    /// blocks by the binary digits of `i`: 13 gives blocks of 8, 4 and 1. Each block is summed pairwise, the blocks are
    /// added from first to last, and then the element itself. Halves are added as `f32`, and each result rounded once.
    ///
    /// The result's axes lie in memory in the same order as the input's.
    ///
    /// ```
    /// # use wavelane_core::{Engine, Result};
    /// # fn so_far(gpu: &Engine) -> Result<()> {
    /// let rain = gpu.upload(&[1u8, 200, 2, 200, 3, 0])?.shaped([3, 2])?;
    /// let so_far = gpu.cumsum(&rain, 0)?;
    /// assert_eq!(gpu.arrays().download::<u64>(&so_far)?, [1, 200, 3, 400, 6, 400]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) if there is no such axis, and those of
    /// [every operation](crate::Arrays#errors).
    #[doc(alias = "scan", alias = "prefix_sum")]
    pub fn cumsum(&self, array: &Array, axis: usize) -> Result<Array> {
        array.span().components().expect_numbers("the input", self.queue())?;
        let (len, line_ops) = (array.len_of(axis)?, self.line_ops()?);
        span!("cumsum", self, array);
        let element = match array.element() {
            ElementType::Scalar(scalar) => ElementType::Scalar(scalar.cumsum_type()),
            ElementType::Vector2(scalar) => ElementType::Vector2(scalar.cumsum_type()),
            complex => complex,
        };
        // A transposed array is then used where it lies. A repeated axis has no place in memory, and goes first.
        let mut outermost_first = Vec::from_iter(0..array.shape().len());
        outermost_first.sort_by_key(|&own| Reverse(array.strides()[own].unsigned_abs().wrapping_sub(1)));
        let mut places = vec![0; outermost_first.len()];
        outermost_first.iter().enumerate().for_each(|(place, &own)| places[own] = place);

        let input = array.permute(&outermost_first)?;
        let sums = self.arrays().unwritten(element, input.shape())?;
        if !sums.is_empty() {
            let inner = input.shape()[places[axis] + 1..].iter().product::<usize>() * element.components();
            let (input, output) =
                (self.arrays().contiguous(&input)?.span().components(), sums.span().components());
            line_ops.cumsum(&Checked(CumsumRequest { input, len, inner, output }))?;
        }
        sums.permute(&places)
    }
}
