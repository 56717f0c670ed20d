//! Holds statistics to their bounds, and to the bits that every device must give.

use wavelane_core::{DescribeOptions, Moments, ScalarType, Summary};

use crate::bits::Bits;
use crate::context::Context;
use crate::failure::{Verdict, difference, ensure, expect_bits, expect_eq};
use crate::number::{typed, with_type};
use crate::oracle::statistics::Sorted;
use crate::report::Scope;

/// Relative to the mean magnitude.
const MEAN_ERROR: f64 = 1e-13;
const DEVIATION_ERROR: f64 = 1e-10;
/// A subnormal result may be this far off.
const STEP: f64 = f64::from_bits(1);

pub(super) struct Answers {
    pub summary: Summary,
    pub moments: Moments,
    /// The two values beside each of the options' quantiles, if they were asked for.
    pub bounds: Vec<[u64; 2]>,
}

pub(super) fn all(
    context: &Context,
    ty: ScalarType,
    values: &[u64],
    options: &DescribeOptions,
    answers: &Answers,
) -> Verdict {
    let Answers { summary, moments, bounds } = answers;
    let sorted = Sorted::new(ty, values);
    accuracy(ty, values, sorted.as_ref(), moments, options.ddof)?;
    expect_eq("the number of quantiles", summary.quantiles.len(), options.quantiles.len())?;
    let quartiles = [("Q1", 0.25, summary.q1), ("median", 0.5, summary.median), ("Q3", 0.75, summary.q3)];
    let others =
        options.quantiles.iter().zip(&summary.quantiles).map(|(&q, &obtained)| ("quantile", q, obtained));
    for (what, q, obtained) in quartiles.into_iter().chain(others) {
        let (exact, between) =
            sorted.as_ref().map_or((f64::NAN, 0.0), |sorted| sorted.quantile(q, options.method));
        let rounding = if between > 0.0 { 2.0 * f64::EPSILON * between + STEP } else { 0.0 };
        expect_within(what, obtained, exact, rounding)
            .map_err(|failure| failure.within(format!("{:?} at {q}", options.method)))?;
    }
    for (sorted, (&q, pair)) in sorted.iter().cycle().zip(options.quantiles.iter().zip(bounds)) {
        let expected = sorted.neighbours(q).0.map(|position| ty.rank(sorted.values[position]));
        expect_eq(
            &format!("the ranks of the values beside the quantile {q}"),
            pair.map(|bits| ty.rank(bits)),
            expected,
        )?;
    }

    let fixed = with_type!(ty, T => Moments::of::<T>(&typed(values)));
    let ddof = options.ddof;
    let expected =
        [fixed.min(), fixed.max(), fixed.sum(), fixed.mean(), fixed.variance(ddof), fixed.std(ddof)];
    for ((what, obtained), expected) in fields(summary).into_iter().zip(expected) {
        expect_bits(
            ScalarType::F64,
            format_args!("the {what}, which must have the same bits everywhere"),
            obtained,
            canonical(expected),
        )?;
    }
    expect_eq(
        "the count and the missing",
        (summary.count, summary.missing),
        (fixed.count(), fixed.missing()),
    )?;
    ensure!(
        *moments == fixed && moments.to_bytes() == fixed.to_bytes(),
        "the moments must have the same bits everywhere: expected {fixed:?}, obtained {moments:?}"
    );
    context.note_bits(Scope::Fp64, fields(summary).into_iter().map(|(_, bits)| bits));
    Ok(())
}

/// The bounds that hold however the values were divided and merged.
pub(super) fn accuracy(
    ty: ScalarType,
    values: &[u64],
    sorted: Option<&Sorted>,
    moments: &Moments,
    ddof: u64,
) -> Verdict {
    let count = sorted.map_or(0, |sorted| sorted.values.len());
    expect_eq(
        "the count and the missing",
        (moments.count(), moments.missing()),
        (count as u64, (values.len() - count) as u64),
    )?;
    let (min, max, mean, std) = (moments.min(), moments.max(), moments.mean(), moments.std(ddof));
    let Some(sorted) = sorted else {
        ensure!(
            [min, max, mean, std].iter().all(|x| x.is_nan()) && moments.sum() == 0.0,
            "no values gave {moments:?}"
        );
        return Ok(());
    };
    expect_within("min", min, ty.decode(sorted.values[0]), 0.0)?;
    expect_within("max", max, ty.decode(sorted.values[count - 1]), 0.0)?;
    if !ty.is_float() {
        expect_eq(
            "the integer sum",
            moments.integer_sum(),
            Some(values.iter().map(|&bits| ty.rank(bits)).sum()),
        )?;
    }
    let exact = sorted.moments();
    expect_within("mean", mean, exact.mean, MEAN_ERROR * exact.mean_magnitude + STEP)?;
    ensure!(mean.is_nan() || (min..=max).contains(&mean), "the mean {mean:e} is outside {min:e}..{max:e}");
    let count = count as f64;
    if (exact.mean_magnitude * count).is_finite() {
        expect_within(
            "sum",
            moments.sum(),
            exact.mean * count,
            (MEAN_ERROR * exact.mean_magnitude + STEP) * count,
        )?;
    }
    let widening = if count > ddof as f64 { (count / (count - ddof as f64)).sqrt() } else { f64::NAN };
    let half = exact.std / 2.0 * widening;
    let (exact, step) =
        (exact.std * widening, if exact.std == 0.0 && min == max { 0.0 } else { STEP * widening.ceil() });
    if exact.is_infinite() && std.is_finite() {
        // The widening's own rounding can overflow a deviation that is just finite.
        expect_within("half the deviation", std / 2.0, half, DEVIATION_ERROR * half)?;
    } else {
        expect_within("deviation", std, exact, DEVIATION_ERROR * exact + step)?;
    }
    expect_within(
        "variance",
        moments.variance(ddof),
        exact * exact,
        2.0 * DEVIATION_ERROR * exact * exact + step,
    )
}

fn expect_within(what: &str, obtained: f64, exact: f64, allowed: f64) -> Verdict {
    ensure!(
        obtained == exact
            || obtained.is_nan() && exact.is_nan()
            || allowed.is_finite() && (obtained - exact).abs() <= allowed,
        "{what}: {}, where an error of {allowed:.1e} is allowed",
        difference(ScalarType::F64, obtained.to_bits(), exact.to_bits())
    );
    // Only a sum that underflows has a sign to keep.
    ensure!(obtained != 0.0 || obtained.is_sign_positive() || what == "sum", "{what} is −0");
    Ok(())
}

/// Computed NaNs count as one value.
fn canonical(value: f64) -> u64 {
    if value.is_nan() { f64::NAN } else { value }.to_bits()
}

fn fields(summary: &Summary) -> Vec<(&'static str, u64)> {
    let Summary { min, max, sum, mean, variance, std, q1, median, q3, .. } = *summary;
    let named = [
        ("min", min),
        ("max", max),
        ("sum", sum),
        ("mean", mean),
        ("variance", variance),
        ("deviation", std),
        ("Q1", q1),
        ("median", median),
        ("Q3", q3),
    ];
    let quantiles = summary.quantiles.iter().map(|&value| ("quantile", value));
    named.into_iter().chain(quantiles).map(|(name, value)| (name, canonical(value))).collect()
}

pub(super) fn expect_same(obtained: &Summary, expected: &Summary) -> Verdict {
    let sizes = |summary: &Summary| (summary.count, summary.missing, summary.quantiles.len());
    expect_eq("the count, the missing and the number of quantiles", sizes(obtained), sizes(expected))?;
    let pairs = fields(obtained).into_iter().zip(fields(expected));
    pairs.into_iter().try_for_each(|((what, obtained), (_, expected))| {
        expect_bits(ScalarType::F64, what, obtained, expected)
    })
}
