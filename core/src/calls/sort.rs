//! Sorting.

use crate::{Array, Arrays, Element, Engine, Input, Output, Result, Scalar, SortOrder, SortRequest};

impl Engine {
    /// Sorts `keys` in place.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn sort<T: Scalar>(&self, keys: &mut impl Output<T>, order: SortOrder) -> Result<()> {
        self.arrays().sort(keys.array(), keys.array(), order)
    }

    /// Writes `keys` to `sorted` in order.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn sort_into<T: Scalar>(
        &self,
        keys: &impl Input<T>,
        sorted: &mut impl Output<T>,
        order: SortOrder,
    ) -> Result<()> {
        self.arrays().sort(keys.array(), sorted.array(), order)
    }

    /// Sorts `keys` in place, and moves each of `values` with its key.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    #[doc(alias = "sort_by_key")]
    pub fn sort_pairs<T: Scalar, V: Element>(
        &self,
        keys: &mut impl Output<T>,
        values: &mut impl Output<V>,
        order: SortOrder,
    ) -> Result<()> {
        self.arrays().sort_pairs(keys.array(), values.array(), order)
    }

    /// Writes the indices that would sort `keys`, as `u32` or `u64`.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`](crate::Error::TooLarge) for more keys than the indices can number, and those of
    /// [every operation](Arrays#errors).
    pub fn argsort<T: Scalar, I: Scalar>(
        &self,
        keys: &impl Input<T>,
        indices: &mut impl Output<I>,
        order: SortOrder,
    ) -> Result<()> {
        self.arrays().argsort(keys.array(), indices.array(), order)
    }
}

impl Arrays<'_> {
    /// Writes all the `keys` to `sorted` in order, as one list. It has as many elements, and may be `keys`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn sort(self, keys: &Array, sorted: &Array, order: SortOrder) -> Result<()> {
        self.call(|call| self.run_sort(SortRequest::new(call.input(keys)?, call.output(sorted)?, order)))
    }

    /// [`Engine::sort_pairs`], on arrays of one shape.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn sort_pairs(self, keys: &Array, values: &Array, order: SortOrder) -> Result<()> {
        values.expect_shape("the values", keys)?;
        self.call(|call| {
            let (keys, values) = (call.update(keys)?, call.update(values)?);
            self.run_sort(SortRequest::new(keys.clone(), keys, order).carrying(values.clone(), values))
        })
    }

    /// [`Engine::argsort`]. `indices` has as many elements as `keys`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn argsort(self, keys: &Array, indices: &Array, order: SortOrder) -> Result<()> {
        self.call(|call| self.run_sort(SortRequest::indices(call.input(keys)?, call.output(indices)?, order)))
    }

    fn run_sort(self, request: SortRequest) -> Result<()> {
        span!("sort", self.0, &request.keys);
        self.0.backend().sort().sort(&request.check(self.0.queue())?)
    }
}
