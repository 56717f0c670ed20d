//! The rules of expressions, by example.

use wavelane_core::{Array, Bool, Complex, Element, Error, Expr, bf16, f16};

use crate::context::Context;
use crate::failure::{Verdict, ensure_refused, expect_eq};

pub(super) fn rules(context: &Context) -> Verdict {
    let (engine, arrays) = (context.engine, context.engine.arrays());

    // In bf16, 256 + 1 would round back to 256 each time.
    let large = engine.upload(&[bf16::from_f32(256.0)])?;
    let sum = engine.evaluate(large.expr() + 1 + 1)?;
    expect_eq("a half that is rounded once", arrays.download(&sum)?, vec![bf16::from_f32(258.0)])?;
    let tenths = engine.upload(&[0.1, 0.2].map(f16::from_f32))?;
    let found = engine.evaluate(tenths.expr().equal_to(0.1))?;
    expect_eq(
        "halves that equal a constant",
        arrays.download(&found)?,
        [true, false].map(Bool::from).to_vec(),
    )?;
    let z = engine.upload(&[Complex::new(f16::from_f32(300.0), f16::from_f32(-400.0))])?;
    let turned = engine.evaluate(z.expr().square() * Complex::new(0f32, 1.0 / 1024.0))?;
    let expected = Complex::new(f16::from_f32(234.375), f16::from_f32(-68.359_375));
    expect_eq("a complex f16 whose square no f16 holds", arrays.download(&turned)?, vec![expected])?;

    let matrix = engine.upload(&[1f32, 2.0, 3.0, 4.0, 5.0, 6.0])?.shaped([2, 3])?;
    let scaled =
        engine.evaluate(Expr::parse("m * (2 * 5) + f32(index)", &[("m", matrix.transpose().expr())])?)?;
    expect_eq("a transposed result", arrays.download(&scaled)?, vec![10f32, 41.0, 22.0, 53.0, 34.0, 65.0])?;
    expect_eq("its strides", scaled.strides(), matrix.transpose().strides())?;
    let (left, right) = (matrix.index(1, 0)?, matrix.index(1, 2)?);
    engine.evaluate_into(left.expr() - &right, &right)?;
    expect_eq(
        "a column from its neighbour",
        arrays.download(&matrix)?,
        vec![1f32, 2.0, -2.0, 4.0, 5.0, -2.0],
    )?;
    Ok(())
}

/// More arrays, axes and constants than a kernel's arguments have room for.
pub(super) fn many_arrays(context: &Context) -> Verdict {
    const AXES: usize = 10;
    let engine = context.engine;
    let bit = |axis: usize| {
        engine.upload(&[0u16, 1])?.shaped(Vec::from_iter((0..=axis).map(|own| if own == 0 { 2 } else { 1 })))
    };
    let bits = (0..AXES).map(bit).collect::<Result<Vec<Array>, _>>()?;
    let number =
        bits.iter().zip(0..).fold(Expr::from(7), |number, (bit, axis)| number + bit.expr() * (1 << axis));
    expect_eq(
        "numbers from their bits",
        engine.arrays().download(&engine.evaluate(number)?)?,
        Vec::from_iter(7..7 + (1u16 << AXES)),
    )
}

pub(super) fn misuse(context: &Context) -> Verdict {
    let engine = context.engine;
    let (bytes, matrix) = (engine.zeros::<u8>(2)?, engine.upload(&[1f32; 9])?.shaped([3, 3])?);
    let z = engine.zeros::<Complex<f32>>(3)?;
    let refused = [
        matrix.expr() + &bytes,
        bytes.expr() + 256,
        bytes.expr().pow(-1),
        matrix.expr() & 1,
        z.expr().less_than(1),
        z.expr().log(),
        z.expr().cast(f32::TYPE),
        bytes.expr() + Expr::index(1),
        matrix.expr() + Expr::value(),
    ];
    for expr in refused {
        ensure_refused!(engine.evaluate(&expr), Error::InvalidArgument(_));
    }
    ensure_refused!(engine.evaluate((0..600).fold(matrix.expr(), |sum, _| sum + 1)), Error::TooLarge { .. });
    let many = (0..61).map(|_| engine.zeros::<u8>(1)).collect::<Result<Vec<_>, _>>()?;
    ensure_refused!(
        engine.evaluate(many.iter().fold(Expr::from(0), |sum, own| sum + own)),
        Error::TooLarge { .. }
    );
    ensure_refused!(engine.evaluate_into(matrix.expr() + matrix.transpose(), &matrix), Error::Overlap { .. });
    ensure_refused!(
        engine.evaluate_into(matrix.expr() - matrix.index(0, 0)?, &matrix),
        Error::Overlap { .. }
    );
    ensure_refused!(engine.evaluate_into(&matrix, &matrix.index(0, 0)?), Error::InvalidArgument(_));
    ensure_refused!(
        engine.evaluate_into(2, &matrix.index(0, 0)?.broadcast(&[3, 3])?),
        Error::InvalidArgument(_)
    );
    expect_eq("an output after refusals", engine.arrays().download(&matrix)?, vec![1f32; 9])
}
