//! The seven statistics.

use proptest::prelude::*;
use wavelane_core::{Real, Summary};

use super::Test;
use crate::context::Context;
use crate::failure::{Verdict, ensure, expect_eq};
use crate::generate::{Recipe, length, offset, preview, signed_unit};
use crate::guarded::Guarded;
use crate::number::{is_single, largest, smallest_normal, smallest_subnormal};
use crate::oracle::statistics::Sorted;

pub(super) fn tests() -> Vec<Test> {
    fn of<T: Real>() -> [Test; 4] {
        [
            Test::of::<T>("statistics/random", random::<T>),
            Test::of::<T>("statistics/cancellation", cancellation::<T>),
            Test::of::<T>("statistics/range", range::<T>),
            Test::of::<T>("statistics/known", known::<T>).needs_len(1023),
        ]
    }
    of::<f32>().into_iter().chain(of::<f64>()).collect()
}

/// Holds the summary of `values` to the oracle, and returns it.
fn check<T: Real>(context: &Context, values: &[T], offset: usize) -> Verdict<Summary> {
    let input = Guarded::new(context.engine, values, offset)?;
    let summary = context.engine.describe(&input.view()?)?;
    input.expect_unchanged()?;
    judge(context, values, &summary).map_err(|failure| failure.within(preview(values)))?;
    Ok(summary)
}

fn judge<T: Real>(context: &Context, values: &[T], summary: &Summary) -> Verdict {
    let Summary { count, missing, min, max, mean, std, q1, median, q3, .. } = *summary;
    let sorted = Sorted::new(values.iter().map(|&value| value.into()));
    let present = sorted.as_ref().map_or(0, Sorted::count);
    expect_eq(
        "the count and the missing",
        (count, missing),
        (present as u64, (values.len() - present) as u64),
    )?;
    let Some(sorted) = sorted else {
        ensure!(
            [min, max, mean, std, q1, median, q3].iter().all(|x| x.is_nan()),
            "no values gave {summary:?}"
        );
        return Ok(());
    };
    for (what, obtained, q) in
        [("min", min, 0.0), ("Q1", q1, 0.25), ("median", median, 0.5), ("Q3", q3, 0.75), ("max", max, 1.0)]
    {
        let (exact, between) = sorted.quantile(q);
        let rounding =
            if between > 0.0 { 2.0 * f64::EPSILON * between + smallest_subnormal::<f64>() } else { 0.0 };
        expect_within(what, obtained, exact, rounding)?;
        ensure!(obtained != 0.0 || obtained.is_sign_positive(), "{what} is −0");
    }

    let device = &context.engine.info().capabilities;
    let (mean_error, std_error) = if device.fp64 { (1e-13, 1e-10) } else { (1e-6, 1e-6) };
    let step = match () {
        () if is_single::<T>() && !device.f32_subnormals => smallest_normal::<f32>(),
        () if !device.fp64 => smallest_subnormal::<f32>(),
        () => smallest_subnormal::<f64>(),
    };
    let exact = sorted.moments();
    expect_within("mean", mean, exact.mean, mean_error * exact.mean_magnitude + step)?;
    expect_within("deviation", std, exact.std, if min == max { 0.0 } else { std_error * exact.std + step })?;
    ensure!(mean.is_nan() || (min..=max).contains(&mean), "the mean {mean:e} is outside {min:e}..{max:e}");
    Ok(())
}

fn expect_within(what: &str, obtained: f64, exact: f64, allowed: f64) -> Verdict {
    ensure!(
        obtained == exact || obtained.is_nan() && exact.is_nan() || (obtained - exact).abs() <= allowed,
        "{what}: expected {exact:e} within {allowed:.1e}, obtained {obtained:e}"
    );
    Ok(())
}

fn random<T: Real>(context: &Context) -> Verdict {
    context.property(96, (length(context.capped(150_000)), Recipe::<T>::any()), |(len, recipe)| {
        check(context, &recipe.make(len), recipe.offset).map(drop)
    })
}

/// A little noise on a large level, alone or after an outlier.
fn cancellation<T: Real>(context: &Context) -> Verdict {
    let (level, noise) = if is_single::<T>() { (1e6, 1.0) } else { (1e9, 1e-3) };
    let mut rng = context.rng();
    for len in [2, 1000, 200_003].map(|len| context.capped(len)) {
        let mut values: Vec<T> =
            (0..len).map(|_| T::nearest(level + noise * signed_unit(&mut rng))).collect();
        check(context, &values, 0)?;
        for outlier in [level + 1e4 * noise, 0.0, -1e6 * level] {
            values[0] = T::nearest(outlier);
            check(context, &values, 0)?;
        }
        let opposed = |index: usize| T::nearest([level, -level][index % 2] + noise * signed_unit(&mut rng));
        check(context, &(0..len).map(opposed).collect::<Vec<T>>(), 0)?;
    }
    Ok(())
}

/// Values whose sums or squares overflow or underflow.
fn range<T: Real>(context: &Context) -> Verdict {
    let (top, bottom) = (largest::<T>(), smallest_normal::<T>());
    let scales = vec![top, top.sqrt() * 4.0, bottom.sqrt() / 4.0, bottom, 1000.0 * smallest_subnormal::<T>()];
    let spans = vec![(-1.0, 1.0), (0.5, 1.0), (-1.0, -0.999), (1.0, 1.0)];
    let cases =
        (length(context.capped(20_000)), prop::sample::select(scales), prop::sample::select(spans), offset());
    context.property(48, (cases, any::<bool>()), |((len, scale, (low, high), offset), leading_zero)| {
        let mut rng = context.rng();
        let draw =
            |index| if leading_zero && index == 0 { 0.0 } else { scale * (low + (high - low) * rng.f64()) };
        check(context, &(0..len).map(draw).map(T::nearest).collect::<Vec<T>>(), offset).map(drop)
    })
}

fn known<T: Real>(context: &Context) -> Verdict {
    const INFINITY: f64 = f64::INFINITY;
    let describe =
        |values: &[f64]| check(context, &values.iter().copied().map(T::nearest).collect::<Vec<T>>(), 0);
    let quartiles = |summary: Summary| [summary.q1, summary.median, summary.q3];
    expect_eq("the count of nothing", describe(&[])?.count, 0)?;
    expect_eq(
        "the count of an empty buffer",
        context.engine.describe(&context.engine.zeros::<T>(0)?)?.count,
        0,
    )?;
    expect_eq("the missing among NaNs", describe(&[f64::NAN; 3])?.missing, 3)?;

    let even = describe(&[4.0, 1.0, 3.0, 2.0])?;
    expect_eq("the quartiles of 1 to 4", quartiles(even), [1.75, 2.5, 3.25])?;
    expect_eq(
        "the quartiles beside infinity",
        quartiles(describe(&[1.0, 2.0, 3.0, INFINITY, INFINITY])?),
        [2.0, 3.0, INFINITY],
    )?;
    expect_eq("the median of ±3e38", describe(&[-3e38, 3e38])?.median, 0.0)?;
    expect_eq("the median of 32,767 and −1", describe(&[32_767.0, -1.0])?.median, 16_383.0)?;
    expect_eq("the mean with −∞", describe(&[5.0, -INFINITY])?.mean, -INFINITY)?;
    ensure!(describe(&[INFINITY, 0.0, -INFINITY])?.mean.is_nan(), "the mean of both infinities is not NaN");
    expect_eq("the bits of the least of −0s", describe(&[-0.0; 5])?.min.to_bits(), 0)?;

    let power: f64 = T::nearest(45u64.pow(10) as f64).into();
    let constant = describe(&[power; 7])?;
    expect_eq("the mean and deviation of seven of 45¹⁰", (constant.mean, constant.std), (power, 0.0))?;
    let padded = describe(&(1..=1021).map(f64::from).chain([f64::NAN, -f64::NAN]).collect::<Vec<_>>())?;
    expect_eq("the count and median of 1 to 1,021 and two NaNs", (padded.count, padded.median), (1021, 511.0))
}
