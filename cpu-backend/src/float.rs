//! What the transforms need of `f32` and `f64` beyond [`Real`].

use wavelane_core::Real;

pub(crate) trait Float: Real + rustfft::FftNum {
    const WIDTH: u32;
    const EPSILON: f64;
}

impl Float for f32 {
    const WIDTH: u32 = 32;
    const EPSILON: f64 = f32::EPSILON as f64;
}

impl Float for f64 {
    const WIDTH: u32 = 64;
    const EPSILON: f64 = f64::EPSILON;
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
