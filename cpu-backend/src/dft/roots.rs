//! Roots of unity, accurate to f64.

use rustfft::FftDirection;
use rustfft::num_complex::{Complex, Complex64};

use crate::float::Float;

/// `exp(∓2πi·k/n)`. The angle is reduced in integers to within π/4, where its rounding is small.
pub(crate) fn root(k: u64, n: u64, direction: FftDirection) -> Complex64 {
    let k = k % n;
    let quarters = (8 * k + n) / (2 * n);
    let rest = (4 * k) as f64 - (quarters * n) as f64;
    let (sin, cos) = (std::f64::consts::FRAC_PI_2 * (rest / n as f64)).sin_cos();
    let (re, im) = [(cos, sin), (-sin, cos), (-cos, -sin), (sin, -cos)][quarters as usize % 4];
    Complex64::new(re, if direction == FftDirection::Forward { -im } else { im })
}

#[inline(always)]
pub(crate) fn rounded<T: Float>(wide: Complex64) -> Complex<T> {
    Complex::new(T::nearest(wide.re), T::nearest(wide.im))
}
