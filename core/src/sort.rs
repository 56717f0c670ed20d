//! Stable sorting of numbers, alone or with a payload.

use crate::error::at_most;
use crate::{
    Array, Arrays, Checked, Element, ElementType, Engine, Input, Output, Queue, RawView, Result, Scalar,
    ScalarType,
};

/// The direction of a sort. Either way, equal keys keep their order, and the NaNs come last with
/// their order and their bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SortOrder {
    /// The least first, and −0 before +0.
    #[default]
    Ascending,
    /// The greatest first, and +0 before −0.
    Descending,
}

/// What moves with the keys.
#[derive(Clone, Debug)]
pub struct Payload {
    /// An element of any type for each key; or `None` for each key's index.
    pub input: Option<RawView>,
    /// The input's type, and perhaps the very same view. For indices, `u32` or `u64`.
    pub output: RawView,
}

/// One call of [`Sort::sort`].
#[derive(Clone, Debug)]
pub struct SortRequest {
    /// Integers or floats.
    pub keys: RawView,
    /// Where the sorted keys go, if they are wanted. It may be the very same view.
    pub sorted: Option<RawView>,
    /// What moves with them.
    pub payload: Option<Payload>,
    /// The direction.
    pub order: SortOrder,
}

impl SortRequest {
    /// A request to write `keys` to `sorted` in order.
    pub fn new(keys: RawView, sorted: RawView, order: SortOrder) -> Self {
        Self { keys, sorted: Some(sorted), payload: None, order }
    }

    /// A request to write the indices of `keys` in order.
    pub fn indices(keys: RawView, indices: RawView, order: SortOrder) -> Self {
        Self { keys, sorted: None, payload: Some(Payload { input: None, output: indices }), order }
    }

    /// Also writes `values` to `moved`, in their keys' order.
    #[must_use]
    pub fn carrying(self, values: RawView, moved: RawView) -> Self {
        Self { payload: Some(Payload { input: Some(values), output: moved }), ..self }
    }

    /// Checks the request for the device of `queue`.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        let (keys, owner) = (&self.keys, queue.owner());
        keys.expect_numbers("the keys", queue)?;
        if let Some(sorted) = &self.sorted {
            sorted.expect("the sorted keys", owner, keys.element(), keys.len())?;
            sorted.expect_same_or_apart("the sorted keys", keys)?;
        }
        if let Some(Payload { input, output }) = &self.payload {
            let what = if input.is_some() { "the sorted values" } else { "the indices" };
            output.expect(what, owner, output.element(), keys.len())?;
            output.expect_apart(what, self.sorted.iter().chain([keys]))?;
            match (input, output.element()) {
                (Some(input), element) => {
                    input.expect("the values", owner, element, keys.len())?;
                    output.expect_same_or_apart(what, input)?;
                    self.sorted
                        .iter()
                        .try_for_each(|sorted| sorted.expect_apart("the sorted keys", [input]))?;
                }
                (None, ElementType::Scalar(ScalarType::U32)) => {
                    at_most("the number of keys for u32 indices", keys.len() as u128, 1 << 32)?;
                }
                (None, _) => output.expect_type(what, |element| element == u64::TYPE)?,
            }
        }
        Ok(Checked(self))
    }
}

/// Sorting of a backend's buffers.
pub trait Sort {
    /// Queues the sort. If memory is short, it fails before any output is written.
    fn sort(&self, request: &Checked<SortRequest>) -> Result<()>;
}

impl Engine {
    /// Sorts `keys` in place.
    pub fn sort<T: Scalar>(&self, keys: &mut impl Output<T>, order: SortOrder) -> Result<()> {
        self.arrays().sort(keys.array(), keys.array(), order)
    }

    /// Writes `keys` to `sorted` in order.
    pub fn sort_into<T: Scalar>(
        &self,
        keys: &impl Input<T>,
        sorted: &mut impl Output<T>,
        order: SortOrder,
    ) -> Result<()> {
        self.arrays().sort(keys.array(), sorted.array(), order)
    }

    /// Sorts `keys` in place, and moves each of `values` with its key.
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
