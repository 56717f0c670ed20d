//! Complex operations twice over: the specified formulas step by step, and their true values.

use std::cell::Cell;
use std::marker::PhantomData;

use num_complex::Complex64;
use qd::Quad;
use wavelane_core::{ComplexOp, Real};

use super::{Wide, exponent, times_power_of_two, widen};
use crate::number::{epsilon, is_single, largest, smallest_normal, smallest_subnormal};

/// Evaluates formulas with every step rounded to `T`.
///
/// An f32 step is done in f64 and rounded again, which gives the correctly rounded result.
pub(crate) struct Formulas<T> {
    met_subnormal: Cell<bool>,
    precision: PhantomData<T>,
}

impl<T: Real> Formulas<T> {
    /// The result, and whether a number below the normal range took part in it.
    pub fn evaluate(op: ComplexOp, operands: [Complex64; 3], factor: f64) -> Option<(Complex64, bool)> {
        let this = Self { met_subnormal: Cell::new(false), precision: PhantomData };
        let [a, b, c] = operands.map(|z| this.pair(z.re, z.im));
        let r = |value| this.round(value);
        let result = match op {
            ComplexOp::Add => this.pair(a.re + b.re, a.im + b.im),
            ComplexOp::Sub => this.pair(a.re - b.re, a.im - b.im),
            ComplexOp::Mul => this.pair(r(a.re * b.re) - r(a.im * b.im), r(a.im * b.re) + r(a.re * b.im)),
            ComplexOp::Div => this.div(a, b),
            ComplexOp::DivScaled => {
                let (ea, eb) = (Self::scale_of(a), Self::scale_of(b));
                let quotient = this.div(this.shift(a, -ea), this.shift(b, -eb));
                let third = (ea - eb) / 3;
                [third, third, ea - eb - 2 * third].into_iter().fold(quotient, |z, by| this.shift(z, by))
            }
            ComplexOp::MulAdd => this
                .pair(r(r(a.re * b.re) + c.re) - r(a.im * b.im), r(a.re * b.im) + r(r(b.re * a.im) + c.im)),
            ComplexOp::Neg => Complex64::new(-a.re, -a.im),
            ComplexOp::Conj => Complex64::new(a.re, -a.im),
            ComplexOp::Scale => this.pair(a.re * r(factor), a.im * r(factor)),
            ComplexOp::Re | ComplexOp::FromReal => a.re.into(),
            ComplexOp::Im => a.im.into(),
            ComplexOp::NormSqr => this.norm_sqr(a).into(),
            ComplexOp::Abs => r(this.norm_sqr(a).sqrt()).into(),
            ComplexOp::AbsScaled if a.re.is_infinite() || a.im.is_infinite() => f64::INFINITY.into(),
            ComplexOp::AbsScaled => {
                let scale = Self::scale_of(a);
                this.shift(r(this.norm_sqr(this.shift(a, -scale)).sqrt()).into(), scale)
            }
            ComplexOp::FromParts => Complex64::new(a.re, b.re),
            // The caller picks f32 for `T`, whichever way the conversion goes.
            ComplexOp::Convert => a,
            _ => return None,
        };
        Some((result, this.met_subnormal.get()))
    }

    fn round(&self, value: f64) -> f64 {
        if value != 0.0 && value.abs() < smallest_normal::<T>() {
            self.met_subnormal.set(true);
        }
        T::nearest(value).into()
    }

    fn pair(&self, re: f64, im: f64) -> Complex64 {
        Complex64::new(self.round(re), self.round(im))
    }

    fn norm_sqr(&self, z: Complex64) -> f64 {
        self.round(self.round(z.re * z.re) + self.round(z.im * z.im))
    }

    fn div(&self, a: Complex64, b: Complex64) -> Complex64 {
        let (r, norm) = (|value| self.round(value), self.norm_sqr(b));
        self.pair(r(r(a.re * b.re) + r(a.im * b.im)) / norm, r(r(a.im * b.re) - r(a.re * b.im)) / norm)
    }

    fn shift(&self, z: Complex64, by: i32) -> Complex64 {
        let power = times_power_of_two(1.0, by);
        self.pair(z.re * power, z.im * power)
    }

    /// The larger part's exponent, kept where its power and that power's reciprocal are normal.
    fn scale_of(z: Complex64) -> i32 {
        let limit = if is_single::<T>() { 126 } else { 1022 };
        let field = |part: f64| (part.to_bits() << 1 >> 53) as i32;
        (field(z.re).max(field(z.im)) - 1023).clamp(-limit, limit)
    }
}

/// The distance of `obtained` from the true result, in ε relative to the size of the terms.
///
/// It is `None` where the operation promises no accuracy: for operands that are not finite, for
/// a result out of range, and for a plain formula far enough from 1 to overflow or underflow.
pub(crate) fn error_in_epsilons<T: Real>(
    op: ComplexOp,
    operands: [Complex64; 3],
    obtained: Complex64,
) -> Option<f64> {
    let size = |z: Complex64| z.re.abs().max(z.im.abs());
    let scaled = matches!(op, ComplexOp::DivScaled | ComplexOp::AbsScaled);
    let ordinary = |z: Complex64| size(z) == 0.0 || (1e-9..1e9).contains(&size(z));
    if !operands.iter().all(|&z| z.is_finite() && (scaled || ordinary(z))) {
        return None;
    }
    let shifted =
        |z: Complex64, by| widen(Complex64::new(times_power_of_two(z.re, by), times_power_of_two(z.im, by)));
    let exponents = operands.map(|z| if scaled { exponent(size(z)) } else { 0 });
    let [a, b, c] = [0, 1, 2].map(|i| shifted(operands[i], -exponents[i]));
    let magnitude = |z: Wide| z.re.0.hypot(z.im.0);
    let exact = match op {
        ComplexOp::Mul => a * b,
        ComplexOp::MulAdd => a * b + c,
        ComplexOp::Div | ComplexOp::DivScaled if size(operands[1]) > 0.0 => a / b,
        ComplexOp::NormSqr => Wide::new(a.norm_sqr(), Quad::ZERO),
        ComplexOp::Abs | ComplexOp::AbsScaled => Wide::new(a.norm_sqr().sqrt(), Quad::ZERO),
        _ => return None,
    };
    let terms = if op == ComplexOp::MulAdd { magnitude(a * b) + magnitude(c) } else { magnitude(exact) };
    let scale = exponents[0] - exponents[1];
    if times_power_of_two(terms, scale) > 0.999 * largest::<T>() {
        return None;
    }
    // Below the normal range a step is a fixed size.
    let unit = (terms * epsilon::<T>()).max(times_power_of_two(smallest_subnormal::<T>(), -scale));
    let error = magnitude(shifted(obtained, -scale) - exact);
    Some(if error == 0.0 { 0.0 } else { error / unit })
}
