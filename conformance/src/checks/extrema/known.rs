//! Extrema with known answers, each found by every strategy.

use wavelane_core::ElementType::{Scalar, Vector2};
use wavelane_core::ScalarType::{self, F32, I32, U32};
use wavelane_core::{Error, Extremum, Key, NanPolicy, Rows, Search, Strategy};

use super::question::Question;
use super::subjects::Subject;
use crate::bits::{Bits, FLOATS};
use crate::checks::Test;
use crate::context::Context;
use crate::failure::{Verdict, ensure_refused, expect_eq};
use crate::generate::boundary_lengths;

pub(super) fn of_type(ty: ScalarType) -> Vec<Test> {
    let mut tests =
        vec![Test::on(ty, "extrema/starting_values", move |context| starting_values(context, ty))];
    tests.extend(
        (ty.size() >= 4)
            .then(|| Test::on(ty, "extrema/partial_groups", move |context| partial_groups(context, ty))),
    );
    tests
}

pub(super) fn tests() -> Vec<Test> {
    let mut tests = vec![
        Test::on(I32, "extrema/boost_compute", boost_compute).needs_len(5000),
        Test::new("extrema/boost_compute/keys", boost_compute_keys),
        Test::on(F32, "extrema/ties_across_groups", ties_across_groups).needs_len(100_000),
    ];
    tests.extend(
        FLOATS.map(|ty| Test::on(ty, "extrema/nan_and_zeros", move |context| nan_and_zeros(context, ty))),
    );
    tests
}

fn expect_at(
    context: &Context,
    subject: &Subject,
    scalars: &[u64],
    nan: NanPolicy,
    expected: Option<[usize; 2]>,
) -> Verdict {
    Question { subject, scalars, offset: scalars.len() % 2, constant: 0.0, nan }.expect(
        context,
        Strategy::ALL,
        expected,
    )
}

/// Arrays of nothing but the values that a reduction might start from.
fn starting_values(context: &Context, ty: ScalarType) -> Verdict {
    expect_at(context, &Subject::plain(ty), &[], NanPolicy::Skip, None)?;
    for value in ty.ends().into_iter().chain([0]) {
        for len in [1, 10, context.capped(3000)] {
            expect_at(context, &Subject::plain(ty), &vec![value; len], NanPolicy::Skip, Some([0, 0]))?;
        }
    }
    Ok(())
}

fn partial_groups(context: &Context, ty: ScalarType) -> Verdict {
    for len in boundary_lengths(context.capped(70_000)) {
        let mut values = ty.encode_all((8..len + 8).map(|value| value as f64));
        expect_at(context, &Subject::plain(ty), &values, NanPolicy::Skip, Some([0, len - 1]))?;
        values.reverse();
        expect_at(context, &Subject::plain(ty), &values, NanPolicy::Skip, Some([len - 1, 0]))?;
    }
    Ok(())
}

/// The cases of Boost.Compute's extrema tests that need no key, through the typed interface.
fn boost_compute(context: &Context) -> Verdict {
    let engine = context.engine;
    let mut plateau = vec![0i32; 4096];
    plateau.iter_mut().zip(1..=512).for_each(|(element, value)| *element = value);
    plateau[3584..].fill(513);
    let plateau = engine.upload(&plateau)?;
    let ramp = engine.upload(&(0..5000).collect::<Vec<i32>>())?;
    let signed = engine.upload(&(-2500..2500).collect::<Vec<i32>>())?;
    expect_eq("the minimum of an empty buffer", engine.min(&engine.zeros::<i32>(0)?)?, None)?;
    for (view, min, max) in [
        (plateau.slice(..)?, (512, 0), (3584, 513)),
        (ramp.slice(..)?, (0, 0), (4999, 4999)),
        (ramp.slice(1000..4000)?, (0, 1000), (2999, 3999)),
        (ramp.slice(7..8)?, (0, 7), (0, 7)),
        (signed.slice(..)?, (0, -2500), (4999, 2499)),
    ] {
        let (min, max) = (Extremum::new(min.0, min.1), Extremum::new(max.0, max.1));
        for &strategy in Strategy::ALL {
            expect_eq(&format!("the minimum by {strategy:?}"), engine.min_by(&view, strategy)?, Some(min))?;
            expect_eq(&format!("the maximum by {strategy:?}"), engine.max_by(&view, strategy)?, Some(max))?;
            let both = engine.min_max_by(&view, strategy)?.map(|both| (both.min, both.max));
            expect_eq(&format!("both by {strategy:?}"), both, Some((min, max)))?;
        }
    }
    Ok(())
}

fn boost_compute_keys(context: &Context) -> Verdict {
    let pairs = [1, 10, 2, -100, 3, 30, 4, 20, 5, 5, 6, -80, 7, 21, 8, -5].map(f64::from);
    let vectors = [-1.5, 3.2, 10.0, 0.0, -4.2, 2.0, 0.0, 0.5, 1.9, 1.9];
    for (key, element, scalars, expected) in [
        ("key/y", Vector2(I32), I32.encode_all(pairs), [1, 2]),
        ("key/length", Vector2(F32), F32.encode_all(vectors), [3, 1]),
        ("key/count_ones", Scalar(U32), (0..10).collect(), [0, 7]),
    ] {
        expect_at(context, &Subject::named(key, element), &scalars, NanPolicy::Skip, Some(expected))
            .map_err(|failure| failure.within(key))?;
    }
    Ok(())
}

fn nan_and_zeros(context: &Context, ty: ScalarType) -> Verdict {
    const NAN: f64 = f64::NAN;
    let long = context.capped(5000);
    let late = |last: f64| [vec![NAN; long], vec![last]].concat();
    for (values, nan, expected) in [
        (vec![0.0, -0.0], NanPolicy::Skip, Some([0, 0])),
        (vec![-0.0, 0.0], NanPolicy::Skip, Some([0, 0])),
        (vec![NAN, 2.0, -NAN, 1.0], NanPolicy::Skip, Some([3, 1])),
        (vec![2.0, -NAN, NAN, 1.0], NanPolicy::Wins, Some([1, 1])),
        (late(NAN), NanPolicy::Skip, None),
        (late(NAN), NanPolicy::Wins, Some([0, 0])),
        (late(f64::INFINITY), NanPolicy::Skip, Some([long, long])),
        (late(f64::NEG_INFINITY), NanPolicy::Skip, Some([long, long])),
    ] {
        expect_at(context, &Subject::plain(ty), &ty.encode_all(values), nan, expected)?;
    }
    Ok(())
}

fn ties_across_groups(context: &Context) -> Verdict {
    let mut values = vec![F32.encode(1.0); 100_000];
    [700, 4097, 99_999].into_iter().for_each(|index| values[index] = 0);
    expect_at(context, &Subject::plain(F32), &values, NanPolicy::Skip, Some([700, 0]))
}

pub(super) fn misuse(context: &Context) -> Verdict {
    let engine = context.engine;
    let (input, mut values, mut indices) = (engine.zeros::<f32>(6)?, engine.zeros(2)?, engine.zeros(2)?);
    ensure_refused!(engine.min_by(&input, Key::value().count_ones()), Error::InvalidArgument(_));
    let mut by_rows =
        |rows: Rows| engine.min_of_rows(&input, rows, Search::default(), &mut values, &mut indices);
    ensure_refused!(by_rows(Rows::new(4)), Error::InvalidArgument(_));
    ensure_refused!(by_rows(Rows::new(2)), Error::LengthMismatch { .. });
    ensure_refused!(by_rows(Rows::new(3).columns(1..4)), Error::OutOfRange { .. });
    Ok(engine.min_of_rows(
        &engine.zeros::<f32>(0)?,
        3,
        Search::default(),
        &mut engine.zeros(0)?,
        &mut engine.zeros(0)?,
    )?)
}
