//! Minimum and maximum, with their indices.

use proptest::sample::select;
use wavelane_core::{Extremum, NanPolicy, Scalar};

use super::Test;
use crate::context::Context;
use crate::failure::{Verdict, expect_eq};
use crate::generate::{Recipe, boundary_lengths, length, preview};
use crate::guarded::Guarded;
use crate::number::{ends, from_f64, to_bits};
use crate::oracle;

pub(super) fn tests() -> Vec<Test> {
    let mut tests = Vec::new();
    for add in [add::<f32>, add::<f64>, add::<i32>, add::<u32>, add::<i64>, add::<u64>] {
        add(&mut tests, true);
    }
    for add in [add::<i8>, add::<u8>, add::<i16>, add::<u16>] {
        add(&mut tests, false);
    }
    tests.extend([
        Test::of::<i32>("extrema/boost_compute", boost_compute).needs_len(5000),
        Test::of::<f32>("extrema/nan_and_zeros", nan_and_zeros::<f32>),
        Test::of::<f64>("extrema/nan_and_zeros", nan_and_zeros::<f64>),
        Test::of::<f32>("extrema/ties_across_groups", ties_across_groups).needs_len(100_000),
    ]);
    tests
}

fn add<T: Scalar>(tests: &mut Vec<Test>, counts_high: bool) {
    tests.push(Test::of::<T>("extrema/random", random::<T>));
    tests.push(Test::of::<T>("extrema/starting_values", starting_values::<T>));
    if counts_high {
        tests.push(Test::of::<T>("extrema/partial_groups", partial_groups::<T>));
    }
}

/// Requires the extrema of `values` at the `expected` indices, with the bits found there.
fn expect_at<T: Scalar>(
    context: &Context,
    values: &[T],
    offset: usize,
    nan: NanPolicy,
    expected: Option<[usize; 2]>,
) -> Verdict {
    // A read outside the view meets a value that wins.
    let input = Guarded::between(context.engine, values, offset, ends())?;
    let found = context.engine.min_max_by(&input.view()?, nan)?;
    let shown =
        |found: Extremum<T>| (found.index, format!("{:?} ({:#x})", found.value, to_bits(found.value)));
    expect_eq(
        &format!("(index, value) of the minimum and maximum of {}, {nan:?} NaN", preview(values)),
        found.map(|both| [both.min, both.max].map(shown)),
        expected.map(|both| both.map(|index| shown(Extremum::new(index as u64, values[index])))),
    )?;
    input.expect_unchanged()
}

fn random<T: Scalar>(context: &Context) -> Verdict {
    let cases = (
        length(context.capped(300_000)),
        Recipe::<T>::any(),
        select(&[NanPolicy::Skip, NanPolicy::Wins][..]),
    );
    context.property(64, cases, |(len, recipe, nan)| {
        let values = recipe.make(len);
        expect_at(context, &values, recipe.offset, nan, oracle::extrema::min_max(&values, nan))
    })
}

/// Arrays of nothing but the values that a reduction might start from.
fn starting_values<T: Scalar>(context: &Context) -> Verdict {
    expect_at::<T>(context, &[], 0, NanPolicy::Skip, None)?;
    expect_eq("the minimum of an empty buffer", context.engine.min(&context.engine.zeros::<T>(0)?)?, None)?;
    for value in ends::<T>().into_iter().chain([T::zeroed()]) {
        for len in [1, 10, context.capped(3000)] {
            expect_at(context, &vec![value; len], 0, NanPolicy::Skip, Some([0, 0]))?;
        }
    }
    Ok(())
}

fn partial_groups<T: Scalar>(context: &Context) -> Verdict {
    for len in boundary_lengths(context.capped(140_000)) {
        let mut values: Vec<T> = (8..len + 8).map(|value| from_f64(value as f64)).collect();
        expect_at(context, &values, 0, NanPolicy::Skip, Some([0, len - 1]))?;
        values.reverse();
        expect_at(context, &values, 1, NanPolicy::Skip, Some([len - 1, 0]))?;
    }
    Ok(())
}

/// The cases of Boost.Compute's extrema tests that need no key.
fn boost_compute(context: &Context) -> Verdict {
    let engine = context.engine;
    let mut plateau = vec![0i32; 4096];
    plateau.iter_mut().zip(1..=512).for_each(|(element, value)| *element = value);
    plateau[3584..].fill(513);
    let plateau = engine.upload(&plateau)?;
    let ramp = engine.upload(&(0..5000).collect::<Vec<i32>>())?;
    let signed = engine.upload(&(-2500..2500).collect::<Vec<i32>>())?;
    for (view, min, max) in [
        (plateau.slice(..)?, (512, 0), (3584, 513)),
        (ramp.slice(..)?, (0, 0), (4999, 4999)),
        (ramp.slice(1000..4000)?, (0, 1000), (2999, 3999)),
        (signed.slice(..)?, (0, -2500), (4999, 2499)),
    ] {
        let (min, max) = (Extremum::new(min.0, min.1), Extremum::new(max.0, max.1));
        expect_eq("the minimum", engine.min(&view)?, Some(min))?;
        expect_eq("the maximum", engine.max(&view)?, Some(max))?;
        expect_eq("both", engine.min_max(&view)?.map(|both| (both.min, both.max)), Some((min, max)))?;
    }
    Ok(())
}

fn nan_and_zeros<T: Scalar>(context: &Context) -> Verdict {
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
        expect_at(context, &values.into_iter().map(from_f64).collect::<Vec<T>>(), 0, nan, expected)?;
    }
    Ok(())
}

fn ties_across_groups(context: &Context) -> Verdict {
    let mut values = vec![1f32; 100_000];
    [700, 4097, 99_999].into_iter().for_each(|index| values[index] = 0.0);
    expect_at(context, &values, 0, NanPolicy::Skip, Some([700, 0]))
}
