//! Minimum and maximum, with their indices.

use crate::{Checked, ElementType, Engine, Input, Queue, RawView, Result, Scalar};

/// What a NaN does to a search for extrema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NanPolicy {
    /// NaN is passed over.
    #[default]
    Skip,
    /// The first NaN is both the minimum and the maximum.
    Wins,
}

/// An extreme element.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extremum<T> {
    /// Its position in the view searched. Among equals it is the first.
    pub index: u64,
    /// The element at that position, bit for bit.
    pub value: T,
}

impl<T> Extremum<T> {
    /// The element `value`, found at `index`.
    pub fn new(index: u64, value: T) -> Self {
        Self { index, value }
    }
}

/// Both extrema of one view.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MinMax<T> {
    /// The least element.
    pub min: Extremum<T>,
    /// The greatest element.
    pub max: Extremum<T>,
}

impl<T> MinMax<T> {
    /// The two together.
    pub fn new(min: Extremum<T>, max: Extremum<T>) -> Self {
        Self { min, max }
    }
}

/// The bytes of one element of any type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RawValue([u8; 16]);

impl RawValue {
    /// Holds `value`. An unsigned integer of the same size may stand in for it.
    pub fn new<T: crate::Element>(value: T) -> Self {
        let mut bytes = [0; 16];
        bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
        Self(bytes)
    }

    /// The value, read as a `T`.
    pub fn get<T: crate::Element>(self) -> T {
        bytemuck::pod_read_unaligned(&self.0[..size_of::<T>()])
    }
}

/// One call of [`Extrema::min_max`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExtremaRequest {
    /// Integers or floats.
    pub input: RawView,
    /// What a NaN does.
    pub nan: NanPolicy,
}

impl ExtremaRequest {
    /// A request that skips NaN.
    pub fn new(input: RawView) -> Self {
        Self { input, nan: NanPolicy::Skip }
    }

    /// Checks the request for the device of `queue`.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        self.input.expect_owner(queue.owner())?;
        self.input.expect_type("the input", |element| matches!(element, ElementType::Scalar(_)))?;
        queue.info().require(self.input.element())?;
        Ok(Checked(self))
    }
}

/// Extrema of a backend's buffers.
pub trait Extrema {
    /// Finds both extrema in one pass, which costs no more than finding one.
    ///
    /// The first index wins a tie, and −0 ties with +0. With nothing to compare it is `None`.
    fn min_max(&self, request: &Checked<ExtremaRequest>) -> Result<Option<MinMax<RawValue>>>;
}

impl Engine {
    /// The least element; the first, if several tie. `None` if `input` is empty or all NaN.
    pub fn min<T: Scalar>(&self, input: &impl Input<T>) -> Result<Option<Extremum<T>>> {
        Ok(self.min_max(input)?.map(|both| both.min))
    }

    /// The greatest element; the first, if several tie. `None` if `input` is empty or all NaN.
    pub fn max<T: Scalar>(&self, input: &impl Input<T>) -> Result<Option<Extremum<T>>> {
        Ok(self.min_max(input)?.map(|both| both.max))
    }

    /// [`min`](Self::min) and [`max`](Self::max) in one pass.
    pub fn min_max<T: Scalar>(&self, input: &impl Input<T>) -> Result<Option<MinMax<T>>> {
        self.min_max_with(input, NanPolicy::Skip)
    }

    /// [`min_max`](Self::min_max), with a choice of what NaN does.
    pub fn min_max_with<T: Scalar>(
        &self,
        input: &impl Input<T>,
        nan: NanPolicy,
    ) -> Result<Option<MinMax<T>>> {
        let request = ExtremaRequest { input: input.raw().clone(), nan }.check(self.queue())?;
        let typed = |found: Extremum<RawValue>| Extremum::new(found.index, found.value.get());
        Ok(self
            .backend()
            .extrema()
            .min_max(&request)?
            .map(|both| MinMax::new(typed(both.min), typed(both.max))))
    }
}
