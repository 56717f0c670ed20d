//! Equality of floats within some ULP.

use crate::float_eq::RIGHT;
use crate::{
    Array, Arrays, CompareRequest, Comparison, DistanceRequest, Engine, Float, Input, MaskRequest, Output,
    Result, Tolerance,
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
}
