//! Complex arithmetic: the bits of the specified formulas, and their nearness to the truth.

use num_complex::Complex64;
use proptest::prelude::*;
use wavelane_core::{Array, Capabilities, Complex, ComplexOp, Error, Real, ScalarType};

use super::test::{Test, snake_case};
use crate::context::Context;
use crate::exact::complex::{INEXACT_ULPS, distance, is_inexact, judge_formula, number};
use crate::failure::{Verdict, ensure, ensure_refused, expect_eq};
use crate::generate::{Recipe, length, offset, value};
use crate::guarded::{Guarded, Plane, poison};
use crate::number::is_single;
use crate::oracle::complex::error_in_epsilons;

/// Division's bound: √5 half-ε for the product, and 2 and 1 more for the norm and the quotient.
const MOST_EPSILONS: f64 = 2.7;

pub(super) fn tests() -> Vec<Test> {
    let mut tests =
        vec![Test::of::<f32>("complex/known", known::<f32>), Test::of::<f64>("complex/known", known::<f64>)];
    for &op in ComplexOp::ALL {
        let name = format!("complex/{}", snake_case(op));
        if op == ComplexOp::Convert {
            let widening = Test::of::<f32>(&name, move |context| property::<f32, f64>(context, op));
            tests.push(Test { fp64: true, ..widening });
            tests.push(Test::of::<f64>(&name, move |context| property::<f64, f32>(context, op)));
        } else {
            tests.push(Test::of::<f32>(&name, move |context| property::<f32, f32>(context, op)));
            tests.push(Test::of::<f64>(&name, move |context| property::<f64, f64>(context, op)));
        }
    }
    tests.push(Test::new("complex/misuse", misuse));
    tests
}

/// Checks `op` on inputs of precision `T`, whose results have precision `U`.
fn property<T: Real, U: Real>(context: &Context, op: ComplexOp) -> Verdict {
    let (engine, precision) = (context.engine, T::TYPE.scalar());
    let (input_type, output_type) = (op.input_type(precision), op.output_type(precision));
    let (input_parts, output_parts) = (input_type.components(), output_type.components());
    let in_place = prop::option::weighted(0.3, 0..op.arity())
        .prop_map(move |input| input.filter(|_| input_type == output_type));
    let recipes = prop::collection::vec(Recipe::any(precision), op.arity());
    let cases = (length(context.longest(6000)), recipes, value(ScalarType::F64), in_place, offset());
    context.property(40, cases, |(len, recipes, factor, in_place, output_offset)| {
        let factor = f64::from_bits(factor);
        let data: Vec<Vec<T>> = recipes.iter().map(|recipe| recipe.typed(len * input_parts)).collect();
        let inputs = data
            .iter()
            .zip(&recipes)
            .map(|(data, recipe)| Plane::new(engine, input_parts == 2, data, recipe.offset));
        let inputs = inputs.collect::<Verdict<Vec<_>>>()?;
        let output =
            Plane::<U>::new(engine, output_parts == 2, &vec![poison(); len * output_parts], output_offset)?;
        let views = inputs.iter().map(Plane::raw).collect::<Verdict<Vec<_>>>()?;
        let target = in_place.map_or_else(|| output.raw(), |input| inputs[input].raw())?;
        let arrays = Vec::from_iter(views.into_iter().map(Array::from));
        engine.arrays().complex(op, &Vec::from_iter(&arrays), &target.into(), factor)?;

        let results: Vec<U> = match in_place {
            Some(input) => bytemuck::pod_collect_to_vec(&inputs[input].read()?),
            None => output.read()?,
        };
        for (index, result) in results.chunks(output_parts).enumerate() {
            let operand = |input: usize| {
                data.get(input).map(|data| number(&data[index * input_parts..][..input_parts]))
            };
            let operands = [0, 1, 2].map(|input| operand(input).unwrap_or_default());
            judge::<T, U>(&engine.info().capabilities, op, operands, factor, result).map_err(|failure| {
                let shown: Vec<_> =
                    operands[..op.arity()].iter().map(|z| (T::nearest(z.re), T::nearest(z.im))).collect();
                failure.within(format!("element {index} of {len}, {op:?} of {shown:?}"))
            })?;
        }
        (0..inputs.len())
            .filter(|&input| Some(input) != in_place)
            .try_for_each(|input| inputs[input].expect_unchanged())
    })
}

fn judge<T: Real, U: Real>(
    device: &Capabilities,
    op: ComplexOp,
    operands: [Complex64; 3],
    factor: f64,
    result: &[U],
) -> Verdict {
    if judge_formula::<T, U>(device, op, operands, factor, result)?.is_none() {
        return Ok(());
    }
    if let Some(error) = error_in_epsilons::<T>(op, operands, number(result)) {
        let allowed = MOST_EPSILONS + if is_inexact::<T>(device, op) { INEXACT_ULPS as f64 } else { 0.0 };
        ensure!(error <= allowed, "{result:?} is {error:.2} ε from the true value, and {allowed} is allowed");
    }
    Ok(())
}

/// The functions that HIP's header once had wrong, through the typed interface.
fn known<T: Real>(context: &Context) -> Verdict {
    let (engine, complex) = (context.engine, context.engine.complex());
    let z = |re, im| Complex::new(T::nearest(re), T::nearest(im));
    // In f64 this is lost by any step through f32. In f32 it is plain 1.
    let fine = z(1.0 + 2f64.powi(-40), 0.0);
    let (a, b) = (engine.upload(&[z(1.0, 2.0), fine])?, engine.upload(&[z(3.0, 4.0), z(1.0, 0.0)])?);
    let (mut out, mut magnitude) = (engine.zeros(2)?, engine.zeros(1)?);
    complex.mul(&a, &b, &mut out)?;
    expect_eq("the product", engine.download(&out)?, vec![z(-5.0, 10.0), fine])?;
    complex.conj(&a, &mut out)?;
    expect_eq("the conjugate", engine.download(&out)?, vec![z(1.0, -2.0), fine])?;
    complex.mul_add(&a, &b, &a, &mut out)?;
    expect_eq("the multiply-add", engine.download(&out)?, vec![z(-4.0, 12.0), z(2.0 * fine.re.into(), 0.0)])?;
    complex.abs(&a.slice(1..)?, &mut magnitude)?;
    let magnitude = engine.download(&magnitude)?[0];
    let allowed =
        if is_single::<T>() && !engine.info().capabilities.f32_exact_division { INEXACT_ULPS } else { 0 };
    ensure!(
        distance(magnitude, fine.re).is_some_and(|steps| steps <= allowed),
        "|{fine}| came out as {magnitude}"
    );

    // An output that shares its allocation with the inputs.
    let mut shared = engine.upload(&[z(0.0, 0.0), z(1.0, 2.0), z(3.0, 4.0)])?;
    let (mut front, back) = shared.split_at_mut(1)?;
    complex.mul(&back.slice(..1)?, &back.slice(1..)?, &mut front)?;
    expect_eq(
        "a product within one buffer",
        engine.download(&shared)?,
        vec![z(-5.0, 10.0), z(1.0, 2.0), z(3.0, 4.0)],
    )?;
    Ok(complex.add(&a.slice(..0)?, &b.slice(2..)?, &mut engine.zeros(0)?)?)
}

fn misuse(context: &Context) -> Verdict {
    let engine = context.engine;
    let (two, three) = (engine.zeros::<Complex<f32>>(2)?, engine.zeros(3)?);
    let mut output = Guarded::poisoned(engine, 2, 0)?;
    ensure_refused!(
        engine.complex().add(&two, &three, &mut output.view_mut()?),
        Error::LengthMismatch { .. }
    );
    ensure_refused!(engine.complex().neg(&three, &mut output.view_mut()?), Error::LengthMismatch { .. });
    output.expect_unchanged()
}
