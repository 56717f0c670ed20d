//! Equality of floats within some units in the last place (ULP).

use crate::{Checked, ElementType, Engine, Input, Output, Queue, RawView, Real, Result, ScalarType};

/// When two floats count as equal. The default is within 4 ULP, with NaN equal to nothing.
///
/// The distance is the number of steps from one value to the other: ±0 are 0 apart, steps run
/// through zero, and infinity is one step past the largest finite value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tolerance {
    /// The greatest distance that is still equal.
    pub ulps: u64,
    /// Whether a NaN equals any other NaN.
    pub equal_nan: bool,
}

impl Tolerance {
    /// Equal within `ulps`, inclusive.
    pub const fn ulps(ulps: u64) -> Self {
        Self { ulps, equal_nan: false }
    }

    /// Sets whether two NaNs are equal.
    #[must_use]
    pub const fn equal_nan(self, equal_nan: bool) -> Self {
        Self { equal_nan, ..self }
    }
}

impl Default for Tolerance {
    fn default() -> Self {
        Self::ulps(4)
    }
}

/// How two arrays differ.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// Pairs compared.
    pub count: u64,
    /// Pairs that are not equal.
    pub mismatches: u64,
    /// The index of the first of those.
    pub first_mismatch: Option<u64>,
    /// The greatest distance over the pairs with no NaN; 0 if there are none.
    pub max_ulps: u64,
    /// The first index at that distance; `None` if every pair has a NaN.
    pub max_ulps_index: Option<u64>,
    /// Pairs with a NaN on either side.
    pub nans: u64,
}

/// One call of [`FloatEq::compare`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompareRequest {
    /// `f32` or `f64`.
    pub left: RawView,
    /// The same type and length.
    pub right: RawView,
    /// When a pair is equal.
    pub tolerance: Tolerance,
}

impl CompareRequest {
    /// A request to compare `left` with `right`.
    pub fn new(left: RawView, right: RawView, tolerance: Tolerance) -> Self {
        Self { left, right, tolerance }
    }

    /// Checks the request for the device of `queue`.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        let Self { left, right, .. } = &self;
        left.expect_owner(queue.owner())?;
        left.expect_type(
            "the left input",
            |element| matches!(element, ElementType::Scalar(s) if s.is_float()),
        )?;
        right.expect("the right input", queue.owner(), left.element(), left.len())?;
        queue.info().require(left.element())?;
        Ok(Checked(self))
    }
}

/// One call of [`FloatEq::mask`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MaskRequest {
    /// What to compare.
    pub pairs: CompareRequest,
    /// One `u8` for each pair.
    pub mask: RawView,
}

impl MaskRequest {
    /// A request to write the outcome of each of `pairs` to `mask`.
    pub fn new(pairs: CompareRequest, mask: RawView) -> Self {
        Self { pairs, mask }
    }

    /// Checks the request for the device of `queue`.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        let Checked(pairs) = self.pairs.check(queue)?;
        self.mask.expect("the mask", queue.owner(), ElementType::Scalar(ScalarType::U8), pairs.left.len())?;
        self.mask.expect_apart("the mask", [&pairs.left, &pairs.right])?;
        Ok(Checked(Self { pairs, mask: self.mask }))
    }
}

/// Float equality on a backend's buffers.
pub trait FloatEq {
    /// Queues the writing of 1 for each equal pair and 0 for each other.
    fn mask(&self, request: &Checked<MaskRequest>) -> Result<()>;

    /// Summarises the differences in one pass.
    fn compare(&self, request: &Checked<CompareRequest>) -> Result<Comparison>;
}

impl Engine {
    /// Writes 1 to `mask` where the two are equal within `tolerance`, and 0 elsewhere.
    #[doc(alias = "float_equal")]
    pub fn equal_mask<T: Real>(
        &self,
        left: &impl Input<T>,
        right: &impl Input<T>,
        tolerance: Tolerance,
        mask: &mut impl Output<u8>,
    ) -> Result<()> {
        let pairs = CompareRequest::new(left.raw().clone(), right.raw().clone(), tolerance);
        self.backend().float_eq().mask(&MaskRequest::new(pairs, mask.raw().clone()).check(self.queue())?)
    }

    /// Summarises how the two differ.
    pub fn compare<T: Real>(
        &self,
        left: &impl Input<T>,
        right: &impl Input<T>,
        tolerance: Tolerance,
    ) -> Result<Comparison> {
        let pairs = CompareRequest::new(left.raw().clone(), right.raw().clone(), tolerance);
        self.backend().float_eq().compare(&pairs.check(self.queue())?)
    }
}
