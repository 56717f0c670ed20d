//! Typed buffers, and views of them that follow Rust's borrowing rules.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use crate::{Array, Complex, Element, Expr, RawView, Real, Result};

/// An array that lives on a device. [`Engine`](crate::Engine) makes, fills and reads it.
#[derive(Debug)]
pub struct Buffer<T> {
    array: Array,
    element: PhantomData<T>,
}

/// A part of a [`Buffer`], for reading.
#[derive(Clone, Debug)]
pub struct View<'a, T> {
    array: Array,
    borrow: PhantomData<&'a T>,
}

/// A part of a [`Buffer`], for reading and writing.
#[derive(Debug)]
pub struct ViewMut<'a, T> {
    array: Array,
    borrow: PhantomData<&'a mut T>,
}

mod sealed {
    pub trait Sealed {}
}

/// What an operation can read: a [`Buffer`], a [`View`] or a [`ViewMut`].
pub trait Input<T>: sealed::Sealed {
    /// The same elements, with their type known at run time only.
    fn array(&self) -> &Array;

    /// Their memory.
    fn raw(&self) -> &RawView {
        self.array().span()
    }
}

/// What an operation can write: a [`Buffer`] or a [`ViewMut`].
pub trait Output<T>: Input<T> {}

impl<T> Buffer<T> {
    pub(crate) fn new(raw: RawView) -> Self {
        Self { array: raw.into(), element: PhantomData }
    }

    pub(crate) fn allocation_mut(&mut self) -> &mut crate::Allocation {
        self.array.span_mut().allocation_mut()
    }
}

impl<T: Element> Buffer<T> {
    /// A buffer of the same memory as `raw`, if that holds `T`s.
    ///
    /// # Errors
    ///
    /// [`Error::WrongType`](crate::Error::WrongType) if it holds anything else.
    pub fn from_raw(raw: RawView) -> Result<Self> {
        raw.expect_type("the buffer", |element| element == T::TYPE).map(|()| Self::new(raw))
    }

    /// The same memory as a row-major array of this shape.
    ///
    /// # Errors
    ///
    /// [`Error::LengthMismatch`](crate::Error::LengthMismatch) if that has another number of elements.
    pub fn shaped(self, shape: impl AsRef<[usize]>) -> Result<Array> {
        self.array.reshape(shape.as_ref())
    }
}

impl<T> From<Buffer<T>> for Array {
    fn from(buffer: Buffer<T>) -> Self {
        buffer.array
    }
}

macro_rules! readable {
    ($holder:ident $(, $borrow:lifetime)? => $view:lifetime) => {
        impl<$($borrow,)? T> sealed::Sealed for $holder<$($borrow,)? T> {}

        impl<$($borrow,)? T: Element> Input<T> for $holder<$($borrow,)? T> {
            fn array(&self) -> &Array {
                &self.array
            }
        }

        impl<$($borrow,)? T: Element> From<&$holder<$($borrow,)? T>> for Expr {
            fn from(elements: &$holder<$($borrow,)? T>) -> Self {
                elements.expr()
            }
        }

        impl<$($borrow,)? T: Element> $holder<$($borrow,)? T> {
            /// The elements, as the start of an expression.
            pub fn expr(&self) -> Expr {
                self.array.expr()
            }

            /// The number of elements.
            pub fn len(&self) -> usize {
                self.raw().len()
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.raw().is_empty()
            }

            /// A view of `range`.
            ///
            /// # Errors
            ///
            /// [`Error::OutOfRange`](crate::Error::OutOfRange) if the range runs backwards or past the end.
            pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<$view, T>> {
                Ok(View { array: self.raw().slice(range)?.into(), borrow: PhantomData })
            }
        }

        impl<$($borrow,)? T: Real> $holder<$($borrow,)? Complex<T>> {
            /// The real and imaginary parts, alternating, with no copy.
            pub fn components(&self) -> View<$view, T> {
                View { array: self.raw().components().into(), borrow: PhantomData }
            }
        }
    };
}

macro_rules! writable {
    ($holder:ident $(, $borrow:lifetime)?) => {
        impl<T: Element> Output<T> for $holder<$($borrow,)? T> {}

        impl<T: Element> $holder<$($borrow,)? T> {
            /// A writable view of `range`.
            ///
            /// # Errors
            ///
            /// [`Error::OutOfRange`](crate::Error::OutOfRange) if the range runs backwards or past the end.
            pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
                Ok(ViewMut::new(self.raw().slice(range)?))
            }

            /// Writable views of the elements before `middle` and from it on.
            ///
            /// # Errors
            ///
            /// [`Error::OutOfRange`](crate::Error::OutOfRange) if `middle` is past the end.
            pub fn split_at_mut(&mut self, middle: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
                Ok((ViewMut::new(self.raw().slice(..middle)?), ViewMut::new(self.raw().slice(middle..)?)))
            }
        }

        impl<T: Real> $holder<$($borrow,)? Complex<T>> {
            /// The real and imaginary parts, alternating and writable, with no copy.
            pub fn components_mut(&mut self) -> ViewMut<'_, T> {
                ViewMut::new(self.raw().components())
            }
        }
    };
}

impl<T> ViewMut<'_, T> {
    fn new(raw: RawView) -> Self {
        Self { array: raw.into(), borrow: PhantomData }
    }
}

readable!(Buffer => '_);
readable!(View, 'a => 'a);
readable!(ViewMut, 'a => '_);
writable!(Buffer);
writable!(ViewMut, '_);
