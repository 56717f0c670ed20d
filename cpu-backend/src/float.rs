//! What this crate needs of `f32` and `f64` beyond [`Real`].

use wavelane_core::Real;

pub(crate) trait Float: Real + rustfft::FftNum {
    const WIDTH: u32;
    const EPSILON: f64;

    /// An integer of `WIDTH` bits that sorts as the value does.
    fn sort_key(self) -> u64;
    fn from_sort_key(key: u64) -> Self;
    /// The steps between two values that are not NaN.
    fn steps_to(self, other: Self) -> u64;
    fn is_missing(self) -> bool;
}

macro_rules! floats {
    ($($float:ty: $bits:ty, $signed:ty;)*) => {$(
        impl Float for $float {
            const WIDTH: u32 = <$bits>::BITS;
            const EPSILON: f64 = <$float>::EPSILON as f64;

            #[inline(always)]
            fn sort_key(self) -> u64 {
                let bits = self.to_bits() as $signed;
                ((bits ^ (bits >> (Self::WIDTH - 1) | <$signed>::MIN)) as $bits).into()
            }

            fn from_sort_key(key: u64) -> Self {
                let key = key as $signed;
                Self::from_bits((key ^ (!key >> (Self::WIDTH - 1) | <$signed>::MIN)) as $bits)
            }

            #[inline(always)]
            fn steps_to(self, other: Self) -> u64 {
                let from_zero = |value: Self| {
                    let steps = value.abs().to_bits() as $signed;
                    if value.is_sign_negative() { -steps } else { steps }
                };
                from_zero(self).abs_diff(from_zero(other)).into()
            }

            #[inline(always)]
            fn is_missing(self) -> bool {
                self.is_nan()
            }
        }
    )*};
}

floats! {
    f32: u32, i32;
    f64: u64, i64;
}

/// A running sum that keeps what each addition rounds away.
#[derive(Clone, Copy, Default)]
pub(crate) struct CompensatedSum {
    sum: f64,
    lost: f64,
}

impl CompensatedSum {
    #[inline(always)]
    pub fn add(&mut self, term: f64) {
        let sum = self.sum + term;
        let added = sum - self.sum;
        self.lost += (self.sum - (sum - added)) + (term - added);
        self.sum = sum;
    }

    #[inline(always)]
    pub fn total(self) -> f64 {
        // An infinite sum leaves NaN as the part lost.
        if self.sum.is_finite() { self.sum + self.lost } else { self.sum }
    }
}
