//! Holds complex arithmetic to the bits of the documented formulas.

use num_complex::Complex64;
use rayon::prelude::*;
use wavelane_core::{Capabilities, ComplexOp, Real};

use crate::bits::Bits;
use crate::failure::{Failure, Verdict, ensure, expect_eq};
use crate::number::{is_nan, is_single, to_bits};
use crate::oracle::complex::Formulas;

/// What OpenCL allows a division or square root that is not correctly rounded.
pub(crate) const INEXACT_ULPS: u64 = 3;

/// Judges what `device` made of `inputs`. Arrays are given as their scalars, and `factor` is that of
/// [`ComplexOp::Scale`].
///
/// # Errors
///
/// Names the first element that is wrong.
pub fn judge_complex<T: Real, U: Real>(
    device: &Capabilities,
    op: ComplexOp,
    inputs: &[&[T]],
    factor: f64,
    output: &[U],
) -> Verdict<f64> {
    const PIECE: usize = 1 << 14;
    let precision = T::TYPE.scalar();
    let [taken, given] = [op.input_type(precision), op.output_type(precision)].map(|ty| ty.components());
    let len = output.len() / given;
    let lens: Vec<usize> = inputs.iter().map(|input| input.len()).collect();
    expect_eq("the lengths of the inputs", lens, vec![len * taken; op.arity()])?;
    let piece = |first: usize| {
        (first..len.min(first + PIECE)).try_fold(0.0, |worst, index| {
            let operand = |input: usize| Some(number(&inputs.get(input)?[index * taken..][..taken]));
            let operands = [0, 1, 2].map(|input| operand(input).unwrap_or_default());
            let error =
                judge_formula::<T, U>(device, op, operands, factor, &output[index * given..][..given]);
            Ok(error.map_err(|failure| failure.within(format!("element {index}")))?.unwrap_or(0.0).max(worst))
        })
    };
    let pieces: Vec<Verdict<f64>> = (0..len).into_par_iter().step_by(PIECE).map(piece).collect();
    pieces.into_iter().try_fold(0.0, |worst, error| Ok(error?.max(worst)))
}

pub(crate) fn number<T: Real>(parts: &[T]) -> Complex64 {
    Complex64::new(parts[0].into(), parts.get(1).map_or(0.0, |&im| im.into()))
}

pub(crate) fn distance<T: Real>(a: T, b: T) -> Option<u64> {
    T::TYPE.scalar().steps(to_bits(a), to_bits(b))
}

/// Whether the device says that it may round this operation otherwise than the host does.
pub(crate) fn is_inexact<T: Real>(device: &Capabilities, op: ComplexOp) -> bool {
    use ComplexOp::{Abs, AbsScaled, Div, DivScaled};
    is_single::<T>() && !device.f32_exact_division && matches!(op, Div | DivScaled | Abs | AbsScaled)
}

/// One result's relative distance from the formula's; `None` where the device may flush a subnormal.
pub(crate) fn judge_formula<T: Real, U: Real>(
    device: &Capabilities,
    op: ComplexOp,
    operands: [Complex64; 3],
    factor: f64,
    result: &[U],
) -> Verdict<Option<f64>> {
    let single = is_single::<T>() || is_single::<U>();
    let evaluate = if single { Formulas::<f32>::evaluate } else { Formulas::<f64>::evaluate };
    let (formula, met_subnormal) = evaluate(op, operands, if op == ComplexOp::Scale { factor } else { 1.0 })
        .ok_or_else(|| Failure::Wrong("the oracle does not know this operation".into()))?;
    if met_subnormal && single && !device.f32_subnormals {
        return Ok(None);
    }
    let (expected, mut error) = (&[U::nearest(formula.re), U::nearest(formula.im)][..result.len()], 0.0);
    for (&obtained, &wanted) in result.iter().zip(expected) {
        if to_bits(obtained) == to_bits(wanted) || is_nan(obtained) && is_nan(wanted) {
            continue;
        }
        let steps = distance(obtained, wanted);
        ensure!(
            is_inexact::<T>(device, op) && steps.is_some_and(|steps| steps <= INEXACT_ULPS),
            "expected {expected:?}, obtained {result:?}: bits {:#x} and {:#x}, ULP distance {steps:?}",
            to_bits(wanted),
            to_bits(obtained)
        );
        error = (number(result) - formula).norm() / formula.norm();
    }
    Ok(Some(error))
}
