//! The data that is timed. Each value depends only on its index, so every run and every machine sees the same.

use rayon::prelude::*;
use wavelane::{Complex, Real};

/// A real type, with its bits.
pub trait Precision: Real {
    const EPSILON: f64;

    fn bits(self) -> u64;
    fn with_bits(bits: u64) -> Self;
}

impl Precision for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;

    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }
}

impl Precision for f64 {
    const EPSILON: f64 = f64::EPSILON;

    fn bits(self) -> u64 {
        self.to_bits()
    }

    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }
}

/// The `index`th number of the SplitMix64 sequence. No two indices give the same.
#[inline]
pub fn scrambled(index: u64) -> u64 {
    let mixed = index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// Uniform in [−1, 1].
#[inline]
pub fn real<T: Real>(index: usize) -> T {
    T::nearest(scrambled(index as u64) as i64 as f64 / i64::MAX as f64)
}

#[inline]
pub fn complex<T: Real>(index: usize) -> Complex<T> {
    Complex::new(real(2 * index), real(2 * index + 1))
}

pub fn array<E: Send>(len: usize, element: impl Fn(usize) -> E + Send + Sync) -> Vec<E> {
    (0..len).into_par_iter().with_min_len(1 << 14).map(element).collect()
}
