//! Filling, conversion between element types, and multiplication broadcast over rows.

use num_complex::Complex64;
use proptest::prelude::*;
use wavelane_core::ElementType::{self, Complex, Scalar, Vector2};
use wavelane_core::ScalarType::{self, BF16, F16, F32, F64};
use wavelane_core::{ComplexOp, FillRequest, RawValue};

use super::Test;
use crate::Level;
use crate::array::Array;
use crate::bits::{Bits, FLOATS, NARROW, SCALARS};
use crate::context::Context;
use crate::failure::{Verdict, difference, ensure};
use crate::generate::{Recipe, length, offset};
use crate::oracle::complex::Formulas;
use crate::oracle::expr::conversion as converted;

pub(super) fn tests() -> Vec<Test> {
    let mut tests = Vec::from_iter(
        SCALARS
            .into_iter()
            .chain(NARROW)
            .map(|ty| Test::on(ty, "array/convert", move |context| convert(context, ty))),
    );
    for ty in [ScalarType::U8, ScalarType::I16, ScalarType::I64, F32, F64, F16, BF16] {
        tests.push(Test::on(ty, "array/fill", move |context| fill(context, ty)));
    }
    for ty in FLOATS {
        let kinds = [
            ("real", Scalar(ty), Scalar(ty)),
            ("window", Complex(ty), Scalar(ty)),
            ("filter", Complex(ty), Complex(ty)),
        ];
        tests.extend(kinds.map(|(name, element, factor)| {
            Test::on(ty, &format!("array/multiply_rows/{name}"), move |context| {
                multiply_rows(context, element, factor)
            })
        }));
    }
    tests
}

fn fill(context: &Context, ty: ScalarType) -> Verdict {
    let (backend, poison) = (context.engine.backend(), 0x5a5a_5a5a_5a5a_5a5a & ty.all_ones());
    let check = |element: ElementType, first: [u64; 2], step: Option<u64>, expected: Vec<u64>| {
        let bytes =
            first.map(|part| part.to_le_bytes()[..ty.size()].to_vec())[..element.components()].concat();
        let target = Array::new(context.engine, element, &vec![poison; expected.len()], expected.len() % 4)?;
        let request = FillRequest::new(target.view(), RawValue::from_bytes(&bytes), step.map(RawValue::new));
        backend.array_ops().fill(&request.check(backend.queue())?)?;
        for (index, (obtained, expected)) in target.read()?.into_iter().zip(expected).enumerate() {
            ensure!(
                obtained == expected,
                "scalar {index} of {element}: {}",
                difference(ty, obtained, expected)
            );
        }
        Ok(())
    };
    let (first, step) = if ty.is_float() {
        (ty.encode(-7.3), ty.encode(0.1))
    } else {
        (ty.all_ones() - 6, ty.all_ones() / 5)
    };
    let counted = |index: u64| match ty {
        F32 => (-7.3 + index as f32 * 0.1).to_bits().into(),
        F64 => (-7.3 + index as f64 * 0.1).to_bits(),
        _ if ty.is_half() => {
            ty.encode((ty.decode(first) as f32 + index as f32 * ty.decode(step) as f32).into())
        }
        _ => first.wrapping_add(index.wrapping_mul(step)) & ty.all_ones(),
    };
    // As floats these are a signalling NaN and −0, which any arithmetic would change.
    let fragile = [ty.ends()[1].wrapping_add(1) & ty.all_ones(), ty.all_ones() / 2 + 1];
    for len in [0, 1, 255, 2049] {
        check(Scalar(ty), [first, 0], Some(step), (0..len as u64).map(counted).collect())?;
        check(Scalar(ty), fragile, None, vec![fragile[0]; len])?;
        check(Vector2(ty), fragile, None, fragile.repeat(len))?;
    }
    Ok(())
}

/// Values on each side of every integer type's limits, and integers that round twice on their
/// way to a float through a wider one.
fn limits(from: ScalarType) -> Vec<u64> {
    let powers =
        [7, 8, 15, 16, 31, 32, 63, 64].into_iter().flat_map(|power| [2f64.powi(power), -2f64.powi(power)]);
    let around = |power| {
        [from.all_ones(), 0, 1]
            .map(|step| converted(F64, from, f64::to_bits(power)).wrapping_add(step) & from.all_ones())
    };
    let halfway = [
        (1 << 60) + (1 << 36) + 1,
        (1 << 60) + (3 << 36) - 1,
        (1 << 60) + (1 << 52) + 1,
        (1 << 30) + (1 << 22) + 1,
    ]
    .map(|bits| bits & from.all_ones());
    powers.flat_map(around).chain(halfway).chain(from.encode_all([-0.9, 0.9, 127.5, -128.5, 255.5])).collect()
}

/// Each half, the point halfway to the next, and the numbers on both sides of that.
fn around_every_half(from: ScalarType, half: ScalarType) -> impl Iterator<Item = u64> {
    (0..1 << 16).filter(move |&bits| half.decode(bits).is_finite()).flat_map(move |bits| {
        let (own, next) = (half.decode(bits), half.decode(bits + 1));
        let gap = if next.is_finite() { next - own } else { own - half.decode(bits - 1) };
        let halfway = from.encode(own + gap / 2.0);
        [from.encode(own), halfway - 1, halfway, halfway + 1]
    })
}

fn convert(context: &Context, from: ScalarType) -> Verdict {
    let (engine, device) = (context.engine, &context.engine.info().capabilities);
    let check = |input: ElementType, output: ElementType, scalars: &[u64], offsets: [usize; 2]| {
        let (to, len) = (output.scalar(), scalars.len() / input.components());
        let source = Array::new(engine, input, scalars, offsets[0])?;
        // All ones would pass for a saturated result or a NaN.
        let target = Array::new(
            engine,
            output,
            &vec![0x5a5a_5a5a_5a5a_5a5a & to.all_ones(); len * output.components()],
            offsets[1],
        )?;
        engine.arrays().convert(&source.view().into(), &target.view().into())?;
        let widening = output.components() / input.components();
        for (index, obtained) in target.read()?.into_iter().enumerate() {
            let bits = if index % widening == 0 { scalars[index / widening] } else { 0 };
            let expected = converted(from, to, bits);
            let is_subnormal =
                |ty: ScalarType, bits| ty != F64 && ty.decode(bits).abs() < f32::MIN_POSITIVE.into();
            let flushed = !device.f32_subnormals
                && to.is_float()
                && to.decode(obtained) == 0.0
                && from.is_float()
                && (is_subnormal(from, bits) || is_subnormal(to, expected));
            ensure!(
                obtained == expected || to.is_nan(obtained) && to.is_nan(expected) || flushed,
                "scalar {index}, {} from {input} to {output}: {}",
                from.show(bits),
                difference(to, obtained, expected)
            );
        }
        source.expect_unchanged()
    };
    let all = [&SCALARS[..], &NARROW].concat();
    let mut targets = Vec::from_iter(all.iter().copied().filter(|&to| to != F64 || device.fp64));
    // On a device each pair is a kernel to compile, so a quick run takes two at random, and the halves' own.
    if engine.backend().device().is_some() && context.options.level == Level::Quick {
        context.rng().shuffle(&mut targets);
        let mut drawn = 0..2;
        targets.retain(|&to| {
            (from.is_real() && to.is_half()) || (from.is_half() && to == F32) || drawn.next().is_some()
        });
    }
    for &to in &targets {
        let mut values = [limits(from), crate::generate::special_values(from)].concat();
        if from.is_half() {
            values.extend(0..1 << 16);
        } else if from.is_real() && to.is_half() {
            values.extend(around_every_half(from, to));
        }
        // A low cap on lengths marks a slow device.
        let values = Vec::from_iter(
            values.iter().copied().step_by(if context.fewer(4) < 4 && values.len() >> 16 > 0 {
                61
            } else {
                1
            }),
        );
        check(Scalar(from), Scalar(to), &values, [0; 2])?;
    }
    // A case names its type by its place among all, so that it means the same on any device.
    let places = Vec::from_iter((0..all.len()).filter(|&place| targets.contains(&all[place])));
    let cases =
        (length(context.capped(20_000)), Recipe::any(from), prop::sample::select(places), 0..4u8, offset());
    context.property(32, cases, |(len, recipe, to, shape, output_offset)| {
        let to = all.get(to).copied().filter(|&to| to != F64 || device.fp64).unwrap_or(F32);
        let pair =
            |ty: ScalarType| if ty.is_float() && ty != BF16 && shape > 1 { Complex(ty) } else { Vector2(ty) };
        let (input, output) = match shape {
            3 if to.is_float() && to != BF16 => (Scalar(from), Complex(to)),
            1 | 2 => (pair(from), pair(to)),
            _ => (Scalar(from), Scalar(to)),
        };
        check(input, output, &recipe.make(from, len * input.components()), [recipe.offset, output_offset])
    })
}

fn multiply_rows(context: &Context, element: ElementType, factor: ElementType) -> Verdict {
    let (engine, ty, most) = (context.engine, element.scalar(), context.capped(30_000));
    let (parts, may_flush) = (element.components(), ty == F32 && !engine.info().capabilities.f32_subnormals);
    let evaluate = if ty == F32 { Formulas::<f32>::evaluate } else { Formulas::<f64>::evaluate };
    let number =
        |parts: &[u64]| Complex64::new(ty.decode(parts[0]), parts.get(1).map_or(0.0, |&im| ty.decode(im)));
    let cases =
        ([length(most), length(most.min(3000))], [Recipe::any(ty), Recipe::any(ty)], any::<bool>(), offset());
    context.property(32, cases, |([row_len, rows], [recipe, factor_recipe], in_place, output_offset)| {
        let len = row_len * rows.min(most / row_len.max(1));
        let (scalars, factors) =
            (recipe.make(ty, len * parts), factor_recipe.make(ty, row_len * factor.components()));
        let (input, row) = (
            Array::new(engine, element, &scalars, recipe.offset)?,
            Array::new(engine, factor, &factors, factor_recipe.offset)?,
        );
        let separate =
            (!in_place).then(|| Array::poisoned(engine, element, len, output_offset)).transpose()?;
        let output = separate.as_ref().unwrap_or(&input);
        engine.arrays().multiply_rows(&input.view().into(), &row.view().into(), &output.view().into())?;

        let operands = scalars.chunks(parts).zip(factors.chunks(factor.components()).cycle());
        for (index, ((a, b), result)) in operands.zip(output.read()?.chunks(parts)).enumerate() {
            let (op, a, b) =
                (if b.len() == 2 { ComplexOp::Mul } else { ComplexOp::Scale }, number(a), number(b));
            let (product, met_subnormal) =
                evaluate(op, [a, b, 0.0.into()], b.re).expect("the oracle multiplies");
            for (&obtained, expected) in result.iter().zip([product.re, product.im]) {
                ensure!(
                    obtained == ty.encode(expected)
                        || ty.is_nan(obtained) && expected.is_nan()
                        || may_flush && met_subnormal,
                    "row {}, column {} of {row_len}, ({a:e}) × ({b:e}): {}",
                    index / row_len,
                    index % row_len,
                    difference(ty, obtained, ty.encode(expected))
                );
            }
        }
        row.expect_unchanged()?;
        if in_place { Ok(()) } else { input.expect_unchanged() }
    })
}
