//! A [`Pack`] of four or two complex numbers with AVX2.

use std::arch::x86_64::__m256;
use std::marker::PhantomData;
use std::ops::{Add, Mul, Sub};

use bytemuck::{Zeroable, cast};
use pulp::x86::V3;
use rustfft::num_complex::Complex;

use super::complex::Pack;
use super::vectors::{from_lanes, load, store};
use crate::float::Float;

#[derive(Clone, Copy)]
pub(crate) struct Avx<T>(pub(super) V3, pub(super) __m256, PhantomData<T>);

/// An instruction in the precision of `T`.
macro_rules! apply {
    ($single:ident | $double:ident, $first:expr $(, $other:expr)*) => {{
        let first: Avx<T> = $first;
        first.with(match T::WIDTH {
            32 => first.0.avx.$single(first.1 $(, $other.1)*),
            _ => cast(first.0.avx.$double(cast(first.1) $(, cast($other.1))*)),
        })
    }};
}

impl<T: Float> Avx<T> {
    #[inline(always)]
    pub fn new(simd: V3) -> Self {
        Self(simd, __m256::zeroed(), PhantomData)
    }

    #[inline(always)]
    pub(super) fn with(self, vector: __m256) -> Self {
        Self(self.0, vector, PhantomData)
    }

    /// Lane by lane.
    #[inline(always)]
    pub(super) fn times(self, other: Self) -> Self {
        apply!(_mm256_mul_ps | _mm256_mul_pd, self, other)
    }

    /// Each number's parts in the order that the constants give, for `f32` and for `f64`.
    #[inline(always)]
    fn parts<const SINGLE: i32, const DOUBLE: i32>(self) -> Self {
        self.with(match T::WIDTH {
            32 => self.0.avx._mm256_permute_ps::<SINGLE>(self.1),
            _ => cast(self.0.avx._mm256_permute_pd::<DOUBLE>(cast(self.1))),
        })
    }
}

impl<T: Float> Add for Avx<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        apply!(_mm256_add_ps | _mm256_add_pd, self, other)
    }
}

impl<T: Float> Sub for Avx<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        apply!(_mm256_sub_ps | _mm256_sub_pd, self, other)
    }
}

impl<T: Float> Mul for Avx<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let (re, im) = (other.parts::<0b1010_0000, 0b0000>(), other.parts::<0b1111_0101, 0b1111>());
        let by_re = self.times(re);
        let by_im = self.parts::<0b1011_0001, 0b0101>().times(im);
        apply!(_mm256_addsub_ps | _mm256_addsub_pd, by_re, by_im)
    }
}

impl<T: Float> Pack<T> for Avx<T> {
    const LEN: usize = 16 / size_of::<T>();

    #[inline(always)]
    fn load(self, from: &[Complex<T>]) -> Self {
        self.with(load(from))
    }

    #[inline(always)]
    fn splat(self, value: Complex<T>) -> Self {
        self.with(from_lanes(|_| value))
    }

    #[inline(always)]
    fn store(self, to: &mut [Complex<T>]) {
        store(to, self.1);
    }

    #[inline(always)]
    fn scaled(self, factor: T) -> Self {
        self.times(self.with(from_lanes(|_| factor)))
    }

    #[inline(always)]
    fn conjugated(self) -> Self {
        let zero = T::nearest(0.0);
        self.with(self.0.avx._mm256_xor_ps(self.1, self.splat(Complex::new(zero, -zero)).1))
    }

    #[inline(always)]
    fn mirrored(self) -> Self {
        let words = cast(self.1);
        let reversed = match T::WIDTH {
            32 => self.0.avx2._mm256_permute4x64_pd::<0b00_01_10_11>(words),
            _ => self.0.avx2._mm256_permute4x64_pd::<0b01_00_11_10>(words),
        };
        self.with(cast(reversed)).conjugated()
    }
}

/// The transpose of four rows of four 8-byte elements.
#[inline(always)]
pub(crate) fn transposed(simd: V3, [a, b, c, d]: [[u64; 4]; 4]) -> [[u64; 4]; 4] {
    let avx = simd.avx;
    let (even_top, odd_top) =
        (avx._mm256_unpacklo_pd(cast(a), cast(b)), avx._mm256_unpackhi_pd(cast(a), cast(b)));
    let (even_bottom, odd_bottom) =
        (avx._mm256_unpacklo_pd(cast(c), cast(d)), avx._mm256_unpackhi_pd(cast(c), cast(d)));
    cast([
        avx._mm256_permute2f128_pd::<0x20>(even_top, even_bottom),
        avx._mm256_permute2f128_pd::<0x20>(odd_top, odd_bottom),
        avx._mm256_permute2f128_pd::<0x31>(even_top, even_bottom),
        avx._mm256_permute2f128_pd::<0x31>(odd_top, odd_bottom),
    ])
}
