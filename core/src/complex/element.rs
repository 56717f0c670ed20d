//! Complex numbers as elements of buffers.

use crate::element::sealed;
use crate::{Complex, Element, ElementType, Float, HostElement, Real};

impl<T: Real> sealed::Sealed for Complex<T> {}
impl<T: Real> HostElement for Complex<T> {
    type Element = Self;
}
impl<T: Real> Element for Complex<T> {
    const TYPE: ElementType = ElementType::Complex(T::TYPE.scalar());
}
impl<T: Real> Float for Complex<T> {}

impl<T: Real> sealed::Sealed for num_complex::Complex<T> {}
impl<T: Real> HostElement for num_complex::Complex<T> {
    type Element = Complex<T>;
}
