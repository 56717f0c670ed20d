//! Comparing two arrays.

use crate::float_eq::RIGHT;
use crate::{
    Array, Arrays, Closeness, CompareRequest, Comparison, Differences, DifferencesRequest, DistanceRequest,
    Element, Engine, Float, Input, MaskRequest, Output, Result, Tolerance,
};

impl Engine {
    /// Writes 1 to `mask` where the two are equal within `tolerance`, and 0 elsewhere.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    #[doc(alias = "float_equal")]
    pub fn equal_mask<T: Float>(
        &self,
        left: &impl Input<T>,
        right: &impl Input<T>,
        tolerance: Tolerance,
        mask: &mut impl Output<u8>,
    ) -> Result<()> {
        self.arrays().equal_mask(left.array(), right.array(), tolerance, mask.array())
    }

    /// Writes how many ULP apart each pair is. A pair with a NaN gets `u64::MAX`, which no two
    /// numbers are apart.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn ulp_distances<T: Float>(
        &self,
        left: &impl Input<T>,
        right: &impl Input<T>,
        distances: &mut impl Output<u64>,
    ) -> Result<()> {
        self.arrays().ulp_distances(left.array(), right.array(), distances.array())
    }

    /// Summarises how the two differ.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn compare<T: Float>(
        &self,
        left: &impl Input<T>,
        right: &impl Input<T>,
        tolerance: Tolerance,
    ) -> Result<Comparison> {
        self.arrays().compare(left.array(), right.array(), tolerance)
    }

    /// Finds, in one pass, all that [`compare`](Self::compare) does, the worst absolute and relative errors, and
    /// the first mismatches with their values. The two may be of different types; `right` is the reference.
    ///
    /// ```
    /// # use wavelane_core::*;
    /// # fn example(gpu: &Engine) -> Result<()> {
    /// let obtained = gpu.upload(&[1.0, 2.5, 3.0].map(bf16::from_f32))?;
    /// let expected = gpu.upload(&[1.001f32, 2.0, 3.0])?;
    /// let found = gpu.differences(&obtained, &expected, Closeness::within(1e-2, 1e-5))?;
    /// assert_eq!((found.summary.mismatches, found.max_abs, found.max_rel), (1, 0.5, 0.25));
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors), and [`Error::InvalidArgument`](crate::Error::InvalidArgument)
    /// for a tolerance that is negative or not finite.
    #[doc(alias("allclose", "isclose", "assert_close"))]
    pub fn differences<T: Element, U: Element>(
        &self,
        left: &impl Input<T>,
        right: &impl Input<U>,
        closeness: impl Into<Closeness>,
    ) -> Result<Differences> {
        self.arrays().differences(left.array(), right.array(), closeness)
    }
}

impl Arrays<'_> {
    /// [`Engine::equal_mask`], on arrays of one shape.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn equal_mask(self, left: &Array, right: &Array, tolerance: Tolerance, mask: &Array) -> Result<()> {
        span!("equal_mask", self.0, left);
        self.call(|call| {
            let pairs =
                CompareRequest::new(call.input(left)?, call.input_like(RIGHT, right, left)?, tolerance);
            let request = MaskRequest::new(pairs, call.output_like("the mask", mask, left)?);
            self.0.backend().float_eq().mask(&request.check(self.0.queue())?)
        })
    }

    /// [`Engine::ulp_distances`], on arrays of one shape.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn ulp_distances(self, left: &Array, right: &Array, distances: &Array) -> Result<()> {
        span!("ulp_distances", self.0, left);
        self.call(|call| {
            let (a, b) = (call.input(left)?, call.input_like(RIGHT, right, left)?);
            let request = DistanceRequest::new(a, b, call.output_like("the distances", distances, left)?);
            self.0.backend().float_eq().distances(&request.check(self.0.queue())?)
        })
    }

    /// [`Engine::compare`], on arrays of one shape.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn compare(self, left: &Array, right: &Array, tolerance: Tolerance) -> Result<Comparison> {
        span!("compare", self.0, left);
        self.call(|call| {
            let pairs =
                CompareRequest::new(call.input(left)?, call.input_like(RIGHT, right, left)?, tolerance);
            self.0.backend().float_eq().compare(&pairs.check(self.0.queue())?)
        })
    }

    /// [`Engine::differences`], on arrays of one shape.
    ///
    /// # Errors
    ///
    /// Those of [`Engine::differences`].
    pub fn differences(
        self,
        left: &Array,
        right: &Array,
        closeness: impl Into<Closeness>,
    ) -> Result<Differences> {
        span!("differences", self.0, left);
        self.call(|call| {
            let (a, b) = (call.input(left)?, call.input_like(RIGHT, right, left)?);
            let request = DifferencesRequest::new(a, b, closeness.into()).check(self.0.queue())?;
            Ok(self.0.backend().float_eq().differences(&request)?.located(left.shape()))
        })
    }
}
