//! Holds statistics to their bounds, and to the bits that every device must give.

use wavelane_core::{DescribeOptions, Moments, ScalarType, Summary, with_scalar};

use crate::bits::Bits;
use crate::context::Context;
use crate::exact::Statistics;
use crate::failure::{Verdict, ensure, expect_bits, expect_eq};
use crate::number::typed;
use crate::report::Scope;

pub(super) struct Answers {
    pub summary: Summary,
    pub moments: Moments,
    /// The two values beside each of the options' quantiles, if they were asked for.
    pub bounds: Option<Option<Vec<[u64; 2]>>>,
}

pub(super) fn all(
    context: &Context,
    ty: ScalarType,
    values: &[u64],
    options: &DescribeOptions,
    answers: &Answers,
) -> Verdict {
    let Answers { summary, moments, bounds } = answers;
    let exact = Statistics::of_bits(ty, values.to_vec());
    exact.moments().judge(moments, options.ddof)?;
    exact.judge(summary, options)?;
    if let Some(bounds) = bounds {
        let ranks = |pair: [u64; 2]| pair.map(|bits| ty.rank(bits));
        let expected = exact.sorted.as_ref().map(|sorted| {
            let beside = |&q: &f64| ranks(sorted.neighbours(q).0.map(|position| sorted.values[position]));
            options.quantiles.iter().map(beside).collect::<Vec<_>>()
        });
        let obtained = bounds.as_ref().map(|pairs| pairs.iter().copied().map(ranks).collect());
        expect_eq(&format!("the ranks of the values beside {:?}", options.quantiles), obtained, expected)?;
    }

    let fixed = with_scalar!(ty, T => Moments::of::<T>(&typed(values)));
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
