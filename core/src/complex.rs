//! Complex numbers with HIP's layout and arithmetic.

use crate::Real;

/// A complex number, laid out as `hipFloatComplex` or `hipDoubleComplex`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Complex<T: Real> {
    alignment: [T::PairAlignment; 0],
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

impl<T: Real> Complex<T> {
    /// `re + im·i`.
    pub const fn new(re: T, im: T) -> Self {
        Self { alignment: [], re, im }
    }
}

// SAFETY: all zeros is 0 + 0i.
unsafe impl<T: Real> bytemuck::Zeroable for Complex<T> {}
// SAFETY: two floats fill the alignment exactly, so there is no padding and any bits are valid.
unsafe impl<T: Real> bytemuck::Pod for Complex<T> {}
