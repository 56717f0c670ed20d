//! Stable sorting of numbers, alone or with a payload.

use crate::error::at_most;
use crate::{Checked, Element, ElementType, Queue, RawView, Result, ScalarType};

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
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments; also
    /// [`Error::TooLarge`](crate::Error::TooLarge) for more keys than the indices can number.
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
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory) for scratch, and the failure of the compiler or the
    /// driver.
    fn sort(&self, request: &Checked<SortRequest>) -> Result<()>;
}
