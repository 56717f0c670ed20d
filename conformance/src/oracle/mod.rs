//! The right answers, from the definitions and in about twice the precision of f64.
//!
//! Nothing here calls a backend, a library that a backend uses for the same job, or the
//! arithmetic in `wavelane-core`.

pub(crate) mod complex;
pub(crate) mod cumsum;
pub(crate) mod dft;
pub(crate) mod differences;
pub(crate) mod expr;
pub(crate) mod extrema;
mod fft;
pub(crate) mod math;
pub(crate) mod roots;
pub(crate) mod signal;
pub(crate) mod sort;
pub(crate) mod statistics;
pub(crate) mod ulp;
pub(crate) mod vendor;

use qd::Quad;

/// A complex double-double number.
pub(crate) type Wide = num_complex::Complex<Quad>;

pub(crate) const ZERO: Wide = Wide::new(Quad::ZERO, Quad::ZERO);

pub(crate) fn widen(z: num_complex::Complex64) -> Wide {
    Wide::new(z.re.into(), z.im.into())
}

/// `a + b`. qd's own sum cannot be inlined, and its calls would take half of the time.
#[inline(always)]
fn sum(a: Quad, b: Quad) -> Quad {
    let high = a.0 + b.0;
    let from_b = high - a.0;
    let low = ((a.0 - (high - from_b)) + (b.0 - from_b)) + (a.1 + b.1);
    let total = high + low;
    Quad(total, low - (total - high))
}

/// An exponent `e` for which `magnitude × 2⁻ᵉ` is near 1; 0 for 0.
fn exponent(magnitude: f64) -> i32 {
    if magnitude == 0.0 { 0 } else { magnitude.log2().floor() as i32 }
}

/// `value × 2^exponent`, for an exponent whose power is out of range too.
fn times_power_of_two(value: f64, exponent: i32) -> f64 {
    let third = 2f64.powi(exponent / 3);
    value * 2f64.powi(exponent % 3) * third * third * third
}
