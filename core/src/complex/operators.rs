//! The arithmetic operators, with the formulas of HIP's complex header.

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::{Complex, Real};

impl<T: Real> Neg for Complex<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.re, -self.im)
    }
}

impl<T: Real> Add for Complex<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

impl<T: Real> Sub for Complex<T> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.re - other.re, self.im - other.im)
    }
}

impl<T: Real> Mul for Complex<T> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self.re * other.re - self.im * other.im, self.im * other.re + self.re * other.im)
    }
}

/// Unscaled, as in HIP: it fails where the divisor's squared magnitude overflows or underflows.
impl<T: Real> Div for Complex<T> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let norm = other.norm_sqr();
        Self::new(
            (self.re * other.re + self.im * other.im) / norm,
            (self.im * other.re - self.re * other.im) / norm,
        )
    }
}

impl<T: Real> Mul<T> for Complex<T> {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        Self::new(self.re * factor, self.im * factor)
    }
}

macro_rules! assigning {
    ($($assign:ident::$method:ident is $operator:ident::$plain:ident),*) => {$(
        impl<T: Real, Other> $assign<Other> for Complex<T>
        where
            Self: $operator<Other, Output = Self>,
        {
            fn $method(&mut self, other: Other) {
                *self = $operator::$plain(*self, other);
            }
        }
    )*};
}

assigning!(
    AddAssign::add_assign is Add::add,
    SubAssign::sub_assign is Sub::sub,
    MulAssign::mul_assign is Mul::mul,
    DivAssign::div_assign is Div::div
);

/// As in C, the product is taken in double precision and then rounded.
impl Mul<f64> for Complex<f32> {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        (self.convert::<f64>() * factor).convert()
    }
}

/// As in C, the factor is first converted to the parts' type.
macro_rules! converted_factors {
    ($real:ty: $($factor:ty),*) => {$(
        impl Mul<$factor> for Complex<$real> {
            type Output = Self;

            #[inline]
            fn mul(self, factor: $factor) -> Self {
                self * (factor as $real)
            }
        }
    )*};
}

converted_factors!(f32: i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize);
converted_factors!(f64: i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize, f32);

macro_rules! factors_on_the_left {
    ($($factor:ty),*) => {$(
        impl<T: Real> Mul<Complex<T>> for $factor
        where
            Complex<T>: Mul<$factor, Output = Complex<T>>,
        {
            type Output = Complex<T>;

            fn mul(self, z: Complex<T>) -> Complex<T> {
                z * self
            }
        }
    )*};
}

factors_on_the_left!(i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize, f32, f64);
