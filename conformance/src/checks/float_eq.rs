//! Equality within some ULP, as a mask and as a summary.

use proptest::prelude::*;
use wavelane_core::{Comparison, Real, Tolerance};

use super::Test;
use crate::context::Context;
use crate::failure::{Verdict, ensure, expect_eq};
use crate::generate::{Recipe, length, offset, preview};
use crate::guarded::Guarded;
use crate::number::{from_bits, largest, sign_bit, smallest_normal, smallest_subnormal, step, to_bits};
use crate::oracle::ulp;

pub(super) fn tests() -> Vec<Test> {
    fn of<T: Real>() -> [Test; 4] {
        [
            Test::of::<T>("float_eq/near", near::<T>),
            Test::of::<T>("float_eq/unrelated", unrelated::<T>),
            Test::of::<T>("float_eq/four_steps", four_steps::<T>),
            Test::of::<T>("float_eq/distances", distances::<T>),
        ]
    }
    of::<f32>().into_iter().chain(of::<f64>()).collect()
}

/// Holds the mask and the summary to the oracle, and returns them.
fn check<T: Real>(
    context: &Context,
    [left, right]: [&[T]; 2],
    offsets: [usize; 3],
    tolerance: Tolerance,
) -> Verdict<(Vec<u8>, Comparison)> {
    let engine = context.engine;
    let (a, b) = (Guarded::new(engine, left, offsets[0])?, Guarded::new(engine, right, offsets[1])?);
    let mut mask = Guarded::poisoned(engine, left.len(), offsets[2])?;
    engine.equal_mask(&a.view()?, &b.view()?, tolerance, &mut mask.view_mut()?)?;
    let mask = mask.read()?;
    for (index, (&obtained, (&a, &b))) in mask.iter().zip(left.iter().zip(right)).enumerate() {
        let expected = u8::from(ulp::equal(a, b, tolerance));
        ensure!(
            obtained == expected,
            "mask {index} of {}, for {a:?} and {b:?} at distance {:?} with {tolerance:?}: expected {expected}, obtained {obtained}",
            left.len(),
            ulp::distance(a, b)
        );
    }
    let summary = engine.compare(&a.view()?, &b.view()?, tolerance)?;
    let what = format!("the summary of {} and {} with {tolerance:?}", preview(left), preview(right));
    expect_eq(&what, &summary, &ulp::compare(left, right, tolerance))?;
    a.expect_unchanged()?;
    b.expect_unchanged()?;
    Ok((mask, summary))
}

fn tolerance() -> impl Strategy<Value = Tolerance> {
    // Limits beside 2³² show one that is cut to 32 bits.
    let ulps = prop_oneof![4 => 0..8u64, 1 => (1u64 << 32) - 2..(1 << 32) + 2, 1 => any::<u64>(), 1 => Just(u64::MAX)];
    (ulps, any::<bool>()).prop_map(|(ulps, equal_nan)| Tolerance::ulps(ulps).equal_nan(equal_nan))
}

/// The same array, with one element in `rarity` moved by a few steps.
fn near<T: Real>(context: &Context) -> Verdict {
    let rarity = prop_oneof![Just(1usize), 1..5000usize];
    let cases =
        (length(context.capped(200_000)), Recipe::<T>::any(), rarity, [offset(), offset()], tolerance());
    context.property(48, cases, |(len, recipe, rarity, [second, third], tolerance)| {
        let (left, mut rng) = (recipe.make(len), context.rng());
        let nudge = |&value: &T| match rng.usize(..rarity) {
            0 => from_bits(to_bits(value).wrapping_add_signed(rng.i64(-8..=8))),
            _ => value,
        };
        let right: Vec<T> = left.iter().map(nudge).collect();
        check(context, [&left, &right], [recipe.offset, second, third], tolerance).map(drop)
    })
}

fn unrelated<T: Real>(context: &Context) -> Verdict {
    let cases =
        (length(context.capped(20_000)), Recipe::<T>::any(), Recipe::<T>::any(), offset(), tolerance());
    context.property(48, cases, |(len, left, right, third, tolerance)| {
        check(context, [&left.make(len), &right.make(len)], [left.offset, right.offset, third], tolerance)
            .map(drop)
    })
}

/// cuSpatial's cases: four steps apart is equal, and five is not.
fn four_steps<T: Real>(context: &Context) -> Verdict {
    let near_largest = step(T::nearest(largest::<T>()), -5).into();
    let bases = [
        0.0,
        -0.0,
        smallest_subnormal::<T>(),
        smallest_normal::<T>(),
        0.1,
        -0.1,
        1234.0,
        -5678.0,
        near_largest,
    ];
    let bases = bases.map(T::nearest);
    for (steps, equal) in [(4, 1), (-4, 1), (5, 0), (-5, 0)] {
        let moved = bases.map(|base| step(base, steps));
        for pair in [[&bases[..], &moved], [&moved, &bases]] {
            let (mask, _) = check(context, pair, [0; 3], Tolerance::default())?;
            expect_eq(&format!("the mask at {steps} steps"), mask, vec![equal; bases.len()])?;
        }
    }
    Ok(())
}

fn distances<T: Real>(context: &Context) -> Verdict {
    let tiny = smallest_subnormal::<T>();
    for (a, b, steps) in
        [(2.0, -2.0, sign_bit::<T>()), (tiny, -tiny, 2), (0.0, -0.0, 0), (largest::<T>(), f64::INFINITY, 1)]
    {
        let (_, summary) =
            check(context, [&[T::nearest(a)], &[T::nearest(b)]], [0; 3], Tolerance::default())?;
        expect_eq(&format!("the distance from {a:e} to {b:e}"), summary.max_ulps, steps)?;
    }
    let [left, right] = [[f64::NAN, f64::NAN], [-f64::NAN, f64::INFINITY]].map(|pair| pair.map(T::nearest));
    for (equal_nan, expected) in [(false, vec![0, 0]), (true, vec![1, 0])] {
        let (mask, _) =
            check(context, [&left, &right], [0; 3], Tolerance::ulps(u64::MAX).equal_nan(equal_nan))?;
        expect_eq("the mask of NaN against NaN and infinity", mask, expected)?;
    }
    let (_, nothing) = check::<T>(context, [&[], &[]], [0; 3], Tolerance::default())?;
    expect_eq("the summary of no pairs", nothing, Comparison::default())
}
