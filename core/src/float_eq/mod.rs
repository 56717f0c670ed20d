//! Equality of floats within some units in the last place (ULP).

mod differences;

use std::ops::RangeInclusive;

pub use self::differences::{Closeness, Differences, DifferencesRequest, PairAt};
use crate::{Checked, ElementType, Error, Queue, RawView, Result, ScalarType};

pub(crate) const RIGHT: &str = "the right input";

/// When two floats count as equal. The default is within 4 ULP, with NaN equal to nothing.
///
/// The distance is the number of steps from one value to the other: ±0 are 0 apart, steps run
/// through zero, and infinity is one step past the largest finite value.
///
/// Two complex numbers are equal if both parts are. Their distance is the greater of the parts'
/// distances, and the pair has a NaN if any of its four parts is one.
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
    /// The pairs with no NaN, counted by distance: 0, 1, 2, 3 to 4, 5 to 8, 9 to 16 and so on.
    /// It ends with the last bin that is not empty.
    pub histogram: Vec<u64>,
}

impl Comparison {
    /// The most bins that a histogram can have.
    pub const BINS: usize = 66;

    /// The bin of the histogram that counts `distance`.
    #[inline]
    pub fn bin_of(distance: u64) -> usize {
        distance.checked_sub(1).map_or(0, |less| 65 - less.leading_zeros() as usize)
    }

    /// The distances that `bin` counts.
    pub fn distances_in(bin: usize) -> RangeInclusive<u64> {
        let last_in = |bin: usize| u64::try_from((1u128 << bin.min(65)) / 2).unwrap_or(u64::MAX);
        bin.checked_sub(1).map_or(0, |previous| last_in(previous).saturating_add(1))..=last_in(bin)
    }
}

/// One call of [`FloatEq::compare`].
#[derive(Clone, Debug)]
pub struct CompareRequest {
    /// Real or complex floats.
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
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        let Self { left, right, .. } = &self;
        left.expect_owner(queue.owner())?;
        left.expect_type("the left input", ElementType::has_floats)?;
        right.expect(RIGHT, queue.owner(), left.element(), left.len())?;
        queue.info().require(left.element())?;
        Ok(Checked(self))
    }

    fn check_with(
        &self,
        queue: &dyn Queue,
        what: &'static str,
        output: &RawView,
        scalar: ScalarType,
    ) -> Result<()> {
        self.clone().check(queue)?;
        output.expect(what, queue.owner(), ElementType::Scalar(scalar), self.left.len())?;
        output.expect_apart(what, [&self.left, &self.right])
    }
}

/// One call of [`FloatEq::mask`].
#[derive(Clone, Debug)]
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
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        self.pairs.check_with(queue, "the mask", &self.mask, ScalarType::U8)?;
        Ok(Checked(self))
    }
}

/// One call of [`FloatEq::distances`].
#[derive(Clone, Debug)]
pub struct DistanceRequest {
    /// What to compare. The tolerance plays no part.
    pub pairs: CompareRequest,
    /// One `u64` for each pair.
    pub distances: RawView,
}

impl DistanceRequest {
    /// A request to write how far each of `left` is from `right` to `distances`.
    pub fn new(left: RawView, right: RawView, distances: RawView) -> Self {
        Self { pairs: CompareRequest::new(left, right, Tolerance::default()), distances }
    }

    /// Checks the request for the device of `queue`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        self.pairs.check_with(queue, "the distances", &self.distances, ScalarType::U64)?;
        Ok(Checked(self))
    }
}

/// Float equality on a backend's buffers.
pub trait FloatEq {
    /// Queues the writing of 1 for each equal pair and 0 for each other.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] for scratch, and the failure of the compiler or the
    /// driver.
    fn mask(&self, request: &Checked<MaskRequest>) -> Result<()>;

    /// Queues the writing of each pair's distance, or `u64::MAX` where it has a NaN.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] for scratch, and the failure of the compiler or the
    /// driver.
    fn distances(&self, request: &Checked<DistanceRequest>) -> Result<()>;

    /// Summarises the differences in one pass.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] for scratch, and the failure of the compiler or the
    /// driver.
    fn compare(&self, request: &Checked<CompareRequest>) -> Result<Comparison>;

    /// Finds all of [`Differences`] in one pass, but for the places along each axis.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] by default, and otherwise those of [`compare`](Self::compare).
    fn differences(&self, request: &Checked<DifferencesRequest>) -> Result<Differences> {
        let _ = request;
        Err(Error::Unsupported {
            device: "this backend".into(),
            feature: "absolute and relative errors".into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_end_on_powers_of_two_and_cover_every_distance() {
        assert_eq!([0, 1, 2, 3, 4].map(Comparison::distances_in), [0..=0, 1..=1, 2..=2, 3..=4, 5..=8]);
        for bin in 0..Comparison::BINS {
            let (first, last) = Comparison::distances_in(bin).into_inner();
            assert_eq!([first, last].map(Comparison::bin_of), [bin; 2]);
        }
        assert_eq!(Comparison::bin_of(u64::MAX), Comparison::BINS - 1);
    }
}
