//! How two tensors of any types differ: by ULP, or by a relative and an absolute tolerance.

use super::{Comparison, RIGHT, Tolerance};
use crate::{Checked, ElementType, Error, Queue, RawValue, RawView, Result, ScalarType};

/// When a pair counts as close: within some ULP, which a [`Tolerance`] converts to, or [`within`](Self::within)
/// NumPy's two tolerances.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Closeness {
    /// The greatest distance that is still close. If there is one, `rtol` and `atol` play no part.
    pub ulps: Option<u64>,
    /// The tolerance relative to the right value.
    pub rtol: f64,
    /// The absolute tolerance.
    pub atol: f64,
    /// Whether a NaN is close to any other NaN.
    pub equal_nan: bool,
}

impl Closeness {
    /// Close if |left − right| ≤ `atol` + `rtol`·|right|. An infinity is close only to itself.
    pub const fn within(rtol: f64, atol: f64) -> Self {
        Self { ulps: None, rtol, atol, equal_nan: false }
    }

    /// Sets whether two NaNs are close.
    #[must_use]
    pub const fn equal_nan(self, equal_nan: bool) -> Self {
        Self { equal_nan, ..self }
    }
}

impl From<Tolerance> for Closeness {
    fn from(Tolerance { ulps, equal_nan }: Tolerance) -> Self {
        Self { ulps: Some(ulps), rtol: 0.0, atol: 0.0, equal_nan }
    }
}

/// Two elements, and where they are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PairAt {
    /// The place in row-major order.
    pub index: u64,
    /// The same place, as one index for each axis.
    pub at: Vec<usize>,
    /// Of the left input's type.
    pub left: RawValue,
    /// Of the right input's type.
    pub right: RawValue,
}

impl PairAt {
    /// For a backend, which leaves `at` to the engine.
    pub fn new(index: u64, left: RawValue, right: RawValue) -> Self {
        Self { index, at: Vec::new(), left, right }
    }
}

/// How two tensors differ. Every device gives the same answer, and of pairs that tie it names the first.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Differences {
    /// The counts, and the distances in the [steps](Self::steps) of the coarser type.
    pub summary: Comparison,
    /// The mismatches that have a NaN.
    pub nan_mismatches: u64,
    /// The mismatches that have an infinity, and no NaN.
    pub infinity_mismatches: u64,
    /// The greatest |left − right| over the finite pairs, in their [precision](Self::precision).
    pub max_abs: f64,
    /// The greatest |left − right| / |right| over the finite pairs. It is infinite if only the right value is 0.
    pub max_rel: f64,
    /// The pair with the greatest absolute error, if that is not 0.
    pub worst_abs: Option<PairAt>,
    /// The pair with the greatest relative error, if that is not 0.
    pub worst_rel: Option<PairAt>,
    /// The pair at the greatest distance, if that is not 0.
    pub worst_ulps: Option<PairAt>,
    /// The first [`LISTED`](Self::LISTED) mismatches.
    pub first_mismatches: Vec<PairAt>,
}

impl Differences {
    /// The most mismatches that are listed.
    pub const LISTED: usize = 5;

    /// The type in whose steps ULP count: the float with the fewest digits, to which the other side is rounded.
    /// `None` if neither is a float, and a step is 1.
    pub fn steps(left: ElementType, right: ElementType) -> Option<ScalarType> {
        use ScalarType::*;
        [BF16, F16, F32, F64].into_iter().find(|&float| float == left.scalar() || float == right.scalar())
    }

    /// The type that errors and tolerances are rounded to: `f32` if one side is a float and `f32` holds every
    /// value of both, and otherwise `f64`.
    pub fn precision(left: ElementType, right: ElementType) -> ScalarType {
        let fits = |side: ElementType| side.size() < 4 || side.scalar() == ScalarType::F32;
        let are_real = left.components() == 1 && right.components() == 1;
        match Self::steps(left, right) {
            Some(_) if are_real && fits(left) && fits(right) => ScalarType::F32,
            _ => ScalarType::F64,
        }
    }

    /// Gives each pair its place in an array of this shape.
    pub(crate) fn located(mut self, shape: &[usize]) -> Self {
        let worst = [&mut self.worst_abs, &mut self.worst_rel, &mut self.worst_ulps];
        for pair in worst.into_iter().flatten().chain(&mut self.first_mismatches) {
            let mut rest = pair.index as usize;
            pair.at = shape.to_vec();
            for len in pair.at.iter_mut().rev() {
                (rest, *len) = (rest / (*len).max(1), rest % (*len).max(1));
            }
        }
        self
    }
}

/// One call of [`FloatEq::differences`](super::FloatEq::differences).
#[derive(Clone, Debug)]
pub struct DifferencesRequest {
    /// Real or complex numbers of any type.
    pub left: RawView,
    /// As many, of any type.
    pub right: RawView,
    /// When a pair is close.
    pub closeness: Closeness,
}

impl DifferencesRequest {
    /// A request to compare `left` with `right`.
    pub fn new(left: RawView, right: RawView, closeness: Closeness) -> Self {
        Self { left, right, closeness }
    }

    /// Checks the request for the device of `queue`, and rounds its tolerances to the nearest finite numbers of
    /// the pair's [precision](Differences::precision).
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments, and
    /// [`Error::InvalidArgument`] for a tolerance that is negative or not finite.
    pub fn check(mut self, queue: &dyn Queue) -> Result<Checked<Self>> {
        let Self { left, right, closeness } = &mut self;
        for (what, side) in [("the left input", &*left), (RIGHT, &*right)] {
            side.expect(what, queue.owner(), side.element(), left.len())?;
            side.expect_type(what, |element| element.components() == 1 || element.has_floats())?;
            queue.info().require(side.element())?;
        }
        let is_single = Differences::precision(left.element(), right.element()) == ScalarType::F32;
        for (name, tolerance) in [("rtol", &mut closeness.rtol), ("atol", &mut closeness.atol)] {
            if !(0.0..=f64::MAX).contains(tolerance) {
                let reason = format!("{name} must be finite and not negative, and is {tolerance}");
                return Err(Error::InvalidArgument(reason));
            }
            *tolerance = if is_single { (*tolerance as f32).min(f32::MAX).into() } else { *tolerance }.abs();
        }
        Ok(Checked(self))
    }
}
