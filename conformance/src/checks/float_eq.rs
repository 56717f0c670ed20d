//! Equality within some ULP: as a mask, as distances and as a summary.

use proptest::prelude::*;
use wavelane_core::ElementType::{self, Complex, Scalar};
use wavelane_core::ScalarType::{self, BF16, F16, F32, U8, U64};
use wavelane_core::{CompareRequest, Comparison, DistanceRequest, MaskRequest, Tolerance};

use super::Test;
use crate::array::Array;
use crate::bits::{Bits, FLOATS, preview};
use crate::context::Context;
use crate::failure::{Verdict, ensure, expect_eq};
use crate::generate::{Recipe, length, offset};
use crate::oracle::ulp::{self, Pair};

pub(super) fn tests() -> Vec<Test> {
    let of = |ty| {
        [
            Test::on(ty, "float_eq/near", move |context| near(context, Scalar(ty))),
            Test::on(ty, "float_eq/unrelated", move |context| unrelated(context, Scalar(ty))),
            Test::on(ty, "float_eq/four_steps", move |context| four_steps(context, ty)),
            Test::on(ty, "float_eq/distances", move |context| distances(context, ty)),
            Test::on(ty, "float_eq/complex_near", move |context| near(context, Complex(ty)))
                .essential(ty == F32),
            Test::on(ty, "float_eq/complex_unrelated", move |context| unrelated(context, Complex(ty)))
                .essential(ty == F32),
        ]
    };
    let of_halves = [("near", Scalar(BF16)), ("unrelated", Scalar(F16)), ("complex_near", Complex(F16))].map(
        |(name, element)| {
            let body = if name == "unrelated" { unrelated } else { near };
            Test::on(element.scalar(), &format!("float_eq/{name}"), move |context| body(context, element))
                .essential(name == "near")
        },
    );
    FLOATS.into_iter().flat_map(of).chain(of_halves).collect()
}

/// Holds all three forms to the oracle, and returns the mask and the summary.
fn check(
    context: &Context,
    element: ElementType,
    [left, right]: [&[u64]; 2],
    offsets: [usize; 3],
    tolerance: Tolerance,
) -> Verdict<(Vec<u64>, Comparison)> {
    let (engine, ty, parts) = (context.engine, element.scalar(), element.components());
    let (backend, queue) = (engine.backend().float_eq(), engine.backend().queue());
    let pairs: Vec<Pair> =
        left.chunks(parts).zip(right.chunks(parts)).map(|(a, b)| ulp::pair(ty, a, b, tolerance)).collect();
    let expect_each = |what: &str, obtained: &[u64], expected: fn(&Pair) -> u64| {
        for (index, (&obtained, pair)) in obtained.iter().zip(&pairs).enumerate() {
            let shown = |side: &[u64]| preview(ty, &side[index * parts..][..parts]);
            ensure!(
                obtained == expected(pair),
                "{what} {index} of {}, for {} and {} at ULP distance {:?} with {tolerance:?}: expected {}, obtained {obtained}",
                pairs.len(),
                shown(left),
                shown(right),
                pair.distance,
                expected(pair)
            );
        }
        Ok(())
    };
    let (a, b) =
        (Array::new(engine, element, left, offsets[0])?, Array::new(engine, element, right, offsets[1])?);
    let request = CompareRequest::new(a.view(), b.view(), tolerance);

    let mask = Array::poisoned(engine, Scalar(U8), pairs.len(), offsets[2])?;
    backend.mask(&MaskRequest::new(request.clone(), mask.view()).check(queue)?)?;
    let mask = mask.read()?;
    expect_each("mask", &mask, |pair| pair.equal.into())?;

    // All ones would pass for the distance of a NaN.
    let distances = Array::of(engine, U64, &vec![u64::MAX - 1; pairs.len()], offsets[2])?;
    backend.distances(&DistanceRequest::new(a.view(), b.view(), distances.view()).check(queue)?)?;
    expect_each("distance", &distances.read()?, |pair| pair.distance.unwrap_or(u64::MAX))?;

    let summary = backend.compare(&request.check(queue)?)?;
    let what = format!("the summary of {} and {} with {tolerance:?}", preview(ty, left), preview(ty, right));
    expect_eq(&what, &summary, &ulp::summary(pairs.iter().copied()))?;
    a.expect_unchanged()?;
    b.expect_unchanged()?;
    Ok((mask, summary))
}

/// The limit, and whether NaNs are equal. Limits beside 2³² show one that is cut to 32 bits.
fn tolerance() -> BoxedStrategy<(u64, bool)> {
    let ulps = prop_oneof![4 => 0..8u64, 2 => (1u64 << 32) - 2..(1 << 32) + 2, 1 => any::<u64>(), 1 => Just(u64::MAX)];
    (ulps, any::<bool>()).boxed()
}

/// The same array, with one scalar in `rarity` moved by a few steps.
fn near(context: &Context, element: ElementType) -> Verdict {
    let (ty, rarity) = (element.scalar(), prop_oneof![Just(1u32), 1..5000u32]);
    let cases = (length(context.capped(200_000)), Recipe::any(ty), rarity, [offset(), offset()], tolerance());
    context.property(32, cases, |(len, recipe, rarity, [second, third], (ulps, equal_nan))| {
        let (left, mut rng) = (recipe.make(ty, len * element.components()), context.rng());
        let nudge = |&bits: &u64| {
            if rng.u32(..rarity) == 0 {
                bits.wrapping_add_signed(rng.i64(-8..=8)) & ty.all_ones()
            } else {
                bits
            }
        };
        let right: Vec<u64> = left.iter().map(nudge).collect();
        check(
            context,
            element,
            [&left, &right],
            [recipe.offset, second, third],
            Tolerance::ulps(ulps).equal_nan(equal_nan),
        )
        .map(drop)
    })
}

fn unrelated(context: &Context, element: ElementType) -> Verdict {
    let ty = element.scalar();
    let cases = (length(context.capped(20_000)), [Recipe::any(ty), Recipe::any(ty)], offset(), tolerance());
    context.property(48, cases, |(len, recipes, third, (ulps, equal_nan))| {
        let [left, right] = recipes.each_ref().map(|recipe| recipe.make(ty, len * element.components()));
        let offsets = [recipes[0].offset, recipes[1].offset, third];
        check(context, element, [&left, &right], offsets, Tolerance::ulps(ulps).equal_nan(equal_nan))
            .map(drop)
    })
}

/// The value `steps` above `value`, or below it, found by the standard library's own stepping.
fn step(ty: ScalarType, value: f64, steps: i32) -> f64 {
    let one = |x: f64, _| match (ty == F32, steps > 0) {
        (true, true) => (x as f32).next_up().into(),
        (true, false) => (x as f32).next_down().into(),
        (false, true) => x.next_up(),
        (false, false) => x.next_down(),
    };
    (0..steps.abs()).fold(value, one)
}

/// cuSpatial's cases: four steps apart is equal, and five is not.
fn four_steps(context: &Context, ty: ScalarType) -> Verdict {
    let smallest_normal = if ty == F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    let bases =
        [0.0, -0.0, ty.decode(1), smallest_normal, 0.1, -0.1, 1234.0, -5678.0, step(ty, f64::INFINITY, -6)];
    for (steps, equal) in [(4, 1), (-4, 1), (5, 0), (-5, 0)] {
        let (moved, bases) = (ty.encode_all(bases.map(|base| step(ty, base, steps))), ty.encode_all(bases));
        for pair in [[&bases[..], &moved], [&moved, &bases]] {
            let (mask, _) = check(context, Scalar(ty), pair, [0; 3], Tolerance::default())?;
            expect_eq(&format!("the mask at {steps} steps"), mask, vec![equal; bases.len()])?;
        }
    }
    Ok(())
}

fn distances(context: &Context, ty: ScalarType) -> Verdict {
    let check = |pair: [&[f64]; 2], tolerance| {
        let [left, right] = pair.map(|side| ty.encode_all(side.iter().copied()));
        check(context, Scalar(ty), [&left, &right], [0; 3], tolerance)
    };
    let (tiny, largest) = (ty.decode(1), step(ty, f64::INFINITY, -1));
    for (a, b, steps) in
        [(2.0, -2.0, ty.sign_bit()), (tiny, -tiny, 2), (0.0, -0.0, 0), (largest, f64::INFINITY, 1)]
    {
        expect_eq(
            &format!("the distance from {a:e} to {b:e}"),
            check([&[a], &[b]], Tolerance::default())?.1.max_ulps,
            steps,
        )?;
    }
    for (equal_nan, expected) in [(false, vec![0, 0]), (true, vec![1, 0])] {
        let (mask, _) = check(
            [&[f64::NAN; 2], &[-f64::NAN, f64::INFINITY]],
            Tolerance::ulps(u64::MAX).equal_nan(equal_nan),
        )?;
        expect_eq("the mask of NaN against NaN and infinity", mask, expected)?;
    }
    expect_eq("the summary of no pairs", check([&[], &[]], Tolerance::default())?.1, Comparison::default())
}
