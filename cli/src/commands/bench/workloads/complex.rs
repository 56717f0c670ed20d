//! Complex products and quotients, judged by the documented formulas.

use bytemuck::Zeroable;
use wavelane::{Buffer, Complex, Engine, Result, ScalarType};

use crate::commands::bench::case::Case;
use crate::commands::bench::inputs::{self, Precision, array};
use crate::commands::bench::job::{Verdict, job, worst_of};

/// What is allowed to a device that does not claim to round f32 quotients correctly.
const INEXACT_DIVISION_ULPS: u64 = 3;

type Run<T> = fn(&Engine, &Buffer<Complex<T>>, &Buffer<Complex<T>>, &mut Buffer<Complex<T>>) -> Result<()>;

pub fn product<T: Precision>(size: usize) -> Case {
    case::<T>("complex/mul", size, |engine, a, b, out| engine.complex().mul(a, b, out), times, 0)
}

pub fn quotient<T: Precision>(size: usize) -> Case {
    case::<T>(
        "complex/div",
        size,
        |engine, a, b, out| engine.complex().div(a, b, out),
        over,
        INEXACT_DIVISION_ULPS,
    )
}

fn times<T: Precision>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    Complex::new(a.re * b.re - a.im * b.im, a.im * b.re + a.re * b.im)
}

fn over<T: Precision>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    let norm = b.re * b.re + b.im * b.im;
    Complex::new((a.re * b.re + a.im * b.im) / norm, (a.im * b.re - a.re * b.im) / norm)
}

fn case<T: Precision>(
    subject: &str,
    size: usize,
    run: Run<T>,
    formula: fn(Complex<T>, Complex<T>) -> Complex<T>,
    ulps_if_inexact: u64,
) -> Case {
    let case = Case::new::<Complex<T>>(subject, size, 3, move |engine| {
        let is_exact = T::TYPE.scalar() == ScalarType::F64 || engine.info().capabilities.f32_exact_division;
        let ulps = if is_exact { 0 } else { ulps_if_inexact };
        job(
            engine,
            [0, size].map(|first| array(size, |index| inputs::complex::<T>(first + index))),
            [array(size, |_| Complex::<T>::zeroed())],
            move |engine, [a, b], [out]| run(engine, a, b, out),
            move |[a, b], [out], ()| worst_of(size, |at| judge(at, out[at], formula(a[at], b[at]), ulps)),
        )
    });
    case.moving(3 * size_of::<Complex<T>>())
}

fn judge<T: Precision>(index: usize, obtained: Complex<T>, expected: Complex<T>, ulps: u64) -> Verdict {
    let steps = |a: T, b: T| a.bits().abs_diff(b.bits());
    let length = |re: T, im: T| f64::hypot(re.into(), im.into());
    match steps(obtained.re, expected.re).max(steps(obtained.im, expected.im)) {
        0 => Ok(0.0),
        apart if apart <= ulps => {
            Ok(length(obtained.re - expected.re, obtained.im - expected.im)
                / length(expected.re, expected.im))
        }
        _ => Err(format!("element {index} is {obtained}, not {expected}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_step_more_than_is_allowed_is_wrong() {
        let expected = times(Complex::new(1f32, 2.0), Complex::new(3.0, 4.0));
        let is_right = |steps: u64, ulps: u64| {
            judge(0, Complex::new(-5.0, f32::with_bits(10f32.bits() + steps)), expected, ulps).is_ok()
        };
        assert_eq!(
            [is_right(0, 0), is_right(1, 0), is_right(3, 3), is_right(4, 3)],
            [true, false, true, false]
        );
    }
}
