//! Eight or four complex numbers with AVX2, as a vector of real parts and one of imaginary parts. Their products need no
//! shuffles.

use std::ops::{Add, Mul, Sub};

use bytemuck::{cast, cast_slice, cast_slice_mut};
use pulp::x86::V3;
use rustfft::num_complex::Complex;

use super::avx::Avx;
use super::complex::Pack;
use super::vectors::{from_lanes, load, store};
use crate::float::Float;

/// The methods that make one take `self` only as proof of its instructions.
#[derive(Clone, Copy)]
pub(crate) struct Split<T>(Avx<T>, Avx<T>);

/// `a·b + c` or `c − a·b`, lane by lane and rounded once.
#[inline(always)]
fn fused<T: Float>(a: Avx<T>, b: Avx<T>, c: Avx<T>, subtracts: bool) -> Avx<T> {
    let fma = a.0.fma;
    a.with(match (T::WIDTH, subtracts) {
        (32, false) => fma._mm256_fmadd_ps(a.1, b.1, c.1),
        (32, true) => fma._mm256_fnmadd_ps(a.1, b.1, c.1),
        (_, false) => cast(fma._mm256_fmadd_pd(cast(a.1), cast(b.1), cast(c.1))),
        (_, true) => cast(fma._mm256_fnmadd_pd(cast(a.1), cast(b.1), cast(c.1))),
    })
}

impl<T: Float> Split<T> {
    pub const LEN: usize = 32 / size_of::<T>();

    #[inline(always)]
    pub fn new(simd: V3) -> Self {
        Self(Avx::new(simd), Avx::new(simd))
    }

    #[inline(always)]
    pub fn splat(self, value: Complex<T>) -> Self {
        Self(self.0.with(from_lanes(|_| value.re)), self.0.with(from_lanes(|_| value.im)))
    }

    /// From memory that [`store`](Self::store) has written.
    #[inline(always)]
    pub fn load(self, from: &[Complex<T>]) -> Self {
        let parts: &[T] = cast_slice(from);
        Self(self.0.with(load(parts)), self.0.with(load(&parts[Self::LEN..])))
    }

    #[inline(always)]
    pub fn store(self, to: &mut [Complex<T>]) {
        let parts: &mut [T] = cast_slice_mut(to);
        store(parts, self.0.1);
        store(&mut parts[Self::LEN..], self.1.1);
    }

    /// From ordinary complex numbers. The lanes do not have them in order, as a shuffle keeps to each half of a vector.
    #[inline(always)]
    pub fn unzip(self, from: &[Complex<T>]) -> Self {
        let (Self(a, b), avx) = (self.load(from), self.0.0.avx);
        match T::WIDTH {
            32 => Self(
                a.with(avx._mm256_shuffle_ps::<0b1000_1000>(a.1, b.1)),
                a.with(avx._mm256_shuffle_ps::<0b1101_1101>(a.1, b.1)),
            ),
            _ => Self(a, b).alternated(),
        }
    }

    /// The same, as if each number's index had its bits reversed.
    #[inline(always)]
    pub fn unzip_reversed(self, from: &[Complex<T>]) -> Self {
        let (Self(a, b), avx) = (self.load(from), self.0.0.avx);
        let [low, high] = match T::WIDTH {
            32 => [avx._mm256_unpacklo_ps(a.1, b.1), avx._mm256_unpackhi_ps(a.1, b.1)],
            _ => [avx._mm256_permute2f128_ps::<0x20>(a.1, b.1), avx._mm256_permute2f128_ps::<0x31>(a.1, b.1)],
        };
        Self(
            a.with(cast(avx._mm256_unpacklo_pd(cast(low), cast(high)))),
            a.with(cast(avx._mm256_unpackhi_pd(cast(low), cast(high)))),
        )
    }

    #[inline(always)]
    pub fn zip(self, to: &mut [Complex<T>]) {
        self.alternated().store(to);
    }

    #[inline(always)]
    fn alternated(self) -> Self {
        let (Self(a, b), avx) = (self, self.0.0.avx);
        match T::WIDTH {
            32 => Self(a.with(avx._mm256_unpacklo_ps(a.1, b.1)), a.with(avx._mm256_unpackhi_ps(a.1, b.1))),
            _ => Self(
                a.with(cast(avx._mm256_unpacklo_pd(cast(a.1), cast(b.1)))),
                a.with(cast(avx._mm256_unpackhi_pd(cast(a.1), cast(b.1)))),
            ),
        }
    }

    /// Butterflies between numbers that were `reach` apart before they were unzipped: their sum, and then their difference.
    /// `signs` has 1 for each sum and −1 for each difference.
    #[inline(always)]
    pub fn butterflies(self, reach: usize, signs: Self) -> Self {
        let [re, im] = [self.0, self.1];
        Self(
            fused(re, signs.0, Self::partners(re, reach), false),
            fused(im, signs.0, Self::partners(im, reach), false),
        )
    }

    #[inline(always)]
    fn partners(own: Avx<T>, reach: usize) -> Avx<T> {
        let avx = own.0.avx;
        own.with(match reach * size_of::<T>() {
            4 => avx._mm256_permute_ps::<0b1011_0001>(own.1),
            8 => avx._mm256_permute2f128_ps::<1>(own.1, own.1),
            _ => avx._mm256_permute_ps::<0b0100_1110>(own.1),
        })
    }

    /// The products with the conjugates of `other`.
    #[inline(always)]
    pub fn over(self, other: Self) -> Self {
        Self(
            fused(self.1, other.1, self.0.times(other.0), false),
            fused(self.0, other.1, self.1.times(other.0), true),
        )
    }

    #[inline(always)]
    pub fn scaled(self, factor: T) -> Self {
        Self(self.0.scaled(factor), self.1.scaled(factor))
    }

    /// `self − i·other`, and `self + i·other`.
    #[inline(always)]
    pub fn turned_by(self, other: Self) -> [Self; 2] {
        [Self(self.0 + other.1, self.1 - other.0), Self(self.0 - other.1, self.1 + other.0)]
    }
}

impl<T: Float> Add for Split<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<T: Float> Sub for Split<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl<T: Float> Mul for Split<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(
            fused(self.1, other.1, self.0.times(other.0), true),
            fused(self.0, other.1, self.1.times(other.0), false),
        )
    }
}
