//! From the arrays of a call to the contiguous views that a request takes.

use super::Array;
use crate::{Engine, Error, RawView, Result};

/// Every operation, on [`Array`]s. The typed methods of [`Engine`] and the C API are faces of these.
///
/// An operation takes an array's elements in row-major order, and an index that it returns counts in that
/// order. A contiguous array is used where it lies, and any other goes through one strided copy.
///
/// # Errors
///
/// Every operation can fail in these ways, and does so before it writes anything unless the driver fails.
///
/// | error | cause |
/// |---|---|
/// | [`Error::WrongType`] | An element type that the operation does not take |
/// | [`Error::LengthMismatch`], [`Error::InvalidArgument`] | Arrays that must be alike differ in length or shape, or an output is broadcast |
/// | [`Error::Overlap`] | An output shares memory with another argument, and is not an input that it may replace |
/// | [`Error::ForeignResource`] | An array of another engine |
/// | [`Error::Unsupported`] | `f64` on a device without it |
/// | [`Error::OutOfMemory`] | No room for scratch, or for a strided copy |
/// | [`Error::Compile`], [`Error::Driver`], [`Error::DeviceLost`] | The driver failed |
#[derive(Clone, Copy, Debug)]
pub struct Arrays<'a>(pub(crate) &'a Engine);

impl Engine {
    /// The operations on arrays whose type and shape are known at run time: `gpu.arrays().copy(&from, &to)`.
    pub fn arrays(&self) -> Arrays<'_> {
        Arrays(self)
    }
}

impl Array {
    /// Requires the shape of `other`.
    pub(crate) fn expect_shape(&self, what: &'static str, other: &Self) -> Result<()> {
        if self.len() != other.len() {
            return Err(Error::LengthMismatch { what, expected: other.len(), actual: self.len() });
        } else if self.shape != other.shape {
            return Err(self.refusal(format_args!("be {what}, which must have the shape {:?}", other.shape)));
        }
        Ok(())
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.span.is_same(&other.span)
            && self.element() == other.element()
            && self.shape == other.shape
            && self.strides == other.strides
    }
}

/// The arguments of one call. Inputs are given before outputs.
pub(crate) struct Call<'a> {
    arrays: Arrays<'a>,
    /// Each that is not contiguous, with the copy that stands in for it.
    staged: Vec<(&'a Array, Array)>,
    /// The arguments so far, and whether each is written.
    given: Vec<(&'a Array, bool)>,
}

impl<'a> Arrays<'a> {
    /// Runs `work`, and then copies what it wrote to the outputs that are not contiguous.
    pub(crate) fn call<R>(self, work: impl FnOnce(&mut Call<'a>) -> Result<R>) -> Result<R> {
        let mut call = Call { arrays: self, staged: Vec::new(), given: Vec::new() };
        let result = work(&mut call)?;
        let is_written =
            |array: &Array| call.given.iter().any(|&(given, written)| written && given.is_same(array));
        let mut outputs = call.staged.iter().filter(|(array, _)| is_written(array));
        outputs.try_for_each(|(array, copy)| self.copy(copy, array)).map(|()| result)
    }
}

impl<'a> Call<'a> {
    pub(crate) fn input(&mut self, array: &'a Array) -> Result<RawView> {
        self.given.push((array, false));
        self.view(array, true)
    }

    /// An input that must have the shape of `other`.
    pub(crate) fn input_like(
        &mut self,
        what: &'static str,
        array: &'a Array,
        other: &Array,
    ) -> Result<RawView> {
        array.expect_shape(what, other).and_then(|()| self.input(array))
    }

    pub(crate) fn output(&mut self, array: &'a Array) -> Result<RawView> {
        // A request's own check sees the overlaps of contiguous arrays, but not through a copy.
        let is_hidden =
            |other: &Array| !(array.is_contiguous() && other.is_contiguous() || array.is_same(other));
        if self.given.iter().any(|(other, _)| is_hidden(other) && array.may_overlap(other)) {
            return Err(Error::Overlap { what: "the output" });
        } else if !array.is_contiguous() {
            array.expect_writable(self.arrays.0.queue())?;
        }
        self.given.push((array, true));
        self.view(array, false)
    }

    /// An output that must have the shape of `other`.
    pub(crate) fn output_like(
        &mut self,
        what: &'static str,
        array: &'a Array,
        other: &Array,
    ) -> Result<RawView> {
        array.expect_shape(what, other).and_then(|()| self.output(array))
    }

    /// An output that is read first, or only written in part.
    pub(crate) fn update(&mut self, array: &'a Array) -> Result<RawView> {
        self.input(array).and_then(|_| self.output(array))
    }

    fn view(&mut self, array: &'a Array, is_read: bool) -> Result<RawView> {
        if array.is_contiguous() {
            return Ok(array.span.clone());
        } else if let Some((_, copy)) = self.staged.iter().find(|(other, _)| array.is_same(other)) {
            return Ok(copy.span.clone());
        }
        let copy = match is_read {
            true => self.arrays.duplicate(array)?,
            false => self.arrays.zeros(array.element(), &array.shape)?,
        };
        self.staged.push((array, copy.clone()));
        Ok(copy.span)
    }
}
