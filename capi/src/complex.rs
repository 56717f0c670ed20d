//! Complex arithmetic, element by element.

use wavelane::{ComplexOp, Result};

use crate::buffer::wl_buffer;
use crate::status::{chosen, given, guard, invalid, wl_status};

/// An operation on complex numbers, by the formula of HIP's function of that name.
pub type wl_complex_op = u32;
/// wl_complex_op, from here to WL_FROM_PARTS.
pub const WL_ADD: wl_complex_op = 0;
pub const WL_SUB: wl_complex_op = 1;
pub const WL_MUL: wl_complex_op = 2;
pub const WL_DIV: wl_complex_op = 3;
/// Division with no overflow or underflow on the way.
pub const WL_DIV_SCALED: wl_complex_op = 4;
/// a * b + c.
pub const WL_MUL_ADD: wl_complex_op = 5;
pub const WL_NEG: wl_complex_op = 6;
pub const WL_CONJ: wl_complex_op = 7;
/// This and the next four give real numbers.
pub const WL_RE: wl_complex_op = 8;
pub const WL_IM: wl_complex_op = 9;
pub const WL_ABS_SQR: wl_complex_op = 10;
pub const WL_ABS: wl_complex_op = 11;
pub const WL_ABS_SCALED: wl_complex_op = 12;
/// a + b * i, of real a and b.
pub const WL_FROM_PARTS: wl_complex_op = 13;

fn apply(
    op: ComplexOp,
    inputs: [Option<&wl_buffer>; 3],
    factor: f64,
    output: Option<&wl_buffer>,
) -> Result<()> {
    let output = given(output, "output")?;
    if inputs[op.arity()..].iter().any(Option::is_some) {
        return Err(invalid(format!("{op:?} takes {} inputs, and the others must be NULL", op.arity())));
    }
    let inputs = inputs
        .into_iter()
        .zip(["a", "b", "c"])
        .take(op.arity())
        .map(|(input, name)| Ok(&given(input, name)?.array));
    output.arrays().complex(op, &inputs.collect::<Result<Vec<_>>>()?, &output.array, factor)
}

/// Queues the operation. Inputs that it does not take are NULL, and the output may be one of the others.
#[unsafe(no_mangle)]
pub extern "C" fn wl_complex(
    op: wl_complex_op,
    a: Option<&wl_buffer>,
    b: Option<&wl_buffer>,
    c: Option<&wl_buffer>,
    output: Option<&wl_buffer>,
) -> wl_status {
    use ComplexOp::*;
    let all = [Add, Sub, Mul, Div, DivScaled, MulAdd, Neg, Conj, Re, Im, NormSqr, Abs, AbsScaled, FromParts];
    guard(|| apply(chosen(&all, op, "wl_complex_op")?, [a, b, c], 1.0, output))
}

/// Queues a * factor. The output may be `a`.
#[unsafe(no_mangle)]
pub extern "C" fn wl_complex_scale(
    a: Option<&wl_buffer>,
    factor: f64,
    output: Option<&wl_buffer>,
) -> wl_status {
    guard(|| apply(ComplexOp::Scale, [a, None, None], factor, output))
}
