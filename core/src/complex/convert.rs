//! Complex numbers from reals, integers, the other precision and num-complex.

use crate::{Complex, Real};

impl<T: Real> From<T> for Complex<T> {
    fn from(re: T) -> Self {
        Self::new(re, T::zeroed())
    }
}

macro_rules! from_numbers {
    ($real:ty: $($number:ty),*) => {$(
        /// The nearest real number.
        impl From<$number> for Complex<$real> {
            #[inline]
            fn from(re: $number) -> Self {
                Self::new(re as $real, 0.0)
            }
        }
    )*};
}

from_numbers!(f32: i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize);
from_numbers!(f64: i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize, f32);

impl From<Complex<f32>> for Complex<f64> {
    #[inline]
    fn from(z: Complex<f32>) -> Self {
        z.convert()
    }
}

impl<T: Real> From<num_complex::Complex<T>> for Complex<T> {
    fn from(z: num_complex::Complex<T>) -> Self {
        Self::new(z.re, z.im)
    }
}

impl<T: Real> From<Complex<T>> for num_complex::Complex<T> {
    fn from(z: Complex<T>) -> Self {
        Self::new(z.re, z.im)
    }
}
