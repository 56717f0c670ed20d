//! Complex numbers as elements of buffers.

use crate::element::sealed;
use crate::{Complex, ComplexPart, Element, ElementType, Float, HostElement};

impl<T: ComplexPart> sealed::Sealed for Complex<T> {}
impl<T: ComplexPart> HostElement for Complex<T> {
    type Element = Self;
}
impl<T: ComplexPart> Element for Complex<T> {
    const TYPE: ElementType = ElementType::Complex(T::TYPE.scalar());
}
impl<T: ComplexPart> Float for Complex<T> {}

impl<T: ComplexPart> sealed::Sealed for num_complex::Complex<T> {}
impl<T: ComplexPart> HostElement for num_complex::Complex<T> {
    type Element = Complex<T>;
}
