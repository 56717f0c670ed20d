//! Statistics with known answers, and the inputs on which other programs went wrong.

use wavelane_core::{Bins, DescribeOptions, Error, QuantileMethod, ScalarType, Summary};

use super::ask::{check, check_floats};
use crate::bits::Bits;
use crate::context::Context;
use crate::failure::{Verdict, ensure, ensure_refused, expect_eq};

fn quartiles(summary: Summary) -> [f64; 3] {
    [summary.q1, summary.median, summary.q3]
}

pub(super) fn floats(context: &Context, ty: ScalarType) -> Verdict {
    const INFINITY: f64 = f64::INFINITY;
    let describe = |values: &[f64]| check_floats(context, ty, values.iter().copied(), 0);
    expect_eq("the count of nothing", describe(&[])?.count, 0)?;
    expect_eq("the missing among NaNs", describe(&[f64::NAN; 3])?.missing, 3)?;
    expect_eq("the quartiles of 1 to 4", quartiles(describe(&[4.0, 1.0, 3.0, 2.0])?), [1.75, 2.5, 3.25])?;
    expect_eq(
        "the quartiles beside infinity",
        quartiles(describe(&[1.0, 2.0, 3.0, INFINITY, INFINITY])?),
        [2.0, 3.0, INFINITY],
    )?;
    expect_eq("the median of ±3e38", describe(&[-3e38, 3e38])?.median, 0.0)?;
    expect_eq("the mean with −∞", describe(&[5.0, -INFINITY])?.mean, -INFINITY)?;
    ensure!(describe(&[INFINITY, 0.0, -INFINITY])?.mean.is_nan(), "the mean of both infinities is not NaN");
    expect_eq("the bits of the least of −0s", describe(&[-0.0; 5])?.min.to_bits(), 0)?;

    let power = ty.round(45u64.pow(10) as f64);
    let constant = describe(&[power; 7])?;
    expect_eq("the mean and deviation of seven of 45¹⁰", (constant.mean, constant.std), (power, 0.0))?;
    let padded = describe(&(1..=1021).map(f64::from).chain([f64::NAN, -f64::NAN]).collect::<Vec<_>>())?;
    expect_eq("the count and median of 1 to 1,021 and two NaNs", (padded.count, padded.median), (1021, 511.0))
}

pub(super) fn integers(context: &Context, ty: ScalarType) -> Verdict {
    let describe = |values: &[u64]| check(context, ty, values, 0, &DescribeOptions::default());
    expect_eq("the count of nothing", describe(&[])?.count, 0)?;
    // A mean that is cut to a whole number first gives √½ here.
    let halves = describe(&[1, 2, 2, 1])?;
    expect_eq(
        "the mean, deviation and median of 1, 2, 2, 1",
        [halves.mean, halves.std, halves.median],
        [1.5, 0.5, 1.5],
    )?;
    if ty.is_signed() && ty.size() > 1 {
        expect_eq(
            "the median of 32,767 and −1",
            describe(&ty.encode_all([32_767.0, -1.0]))?.median,
            16_383.0,
        )?;
    }
    // These sums overflow the type and, if there is room for enough 16-bit values, 32 bits.
    let (len, [least, greatest]) = (context.capped(140_001), ty.ends());
    for end in [least, greatest] {
        let constant = describe(&vec![end; len])?;
        expect_eq(
            "the mean and deviation of a type's limit",
            (constant.mean, constant.std),
            (ty.decode(end), 0.0),
        )?;
    }
    expect_eq("the deviation of the two greatest values", describe(&[greatest, greatest - 1])?.std, 0.5)?;
    describe(&[least, greatest]).map(drop)
}

pub(super) fn misuse(context: &Context) -> Verdict {
    let (engine, options) = (context.engine, DescribeOptions::default());
    let (values, none) = (engine.upload(&[1f32, 2.0, 3.0])?, engine.zeros::<f32>(0)?);
    for id in [2, 1 << 16, u32::MAX] {
        ensure_refused!(
            engine.describe_groups(&values, &engine.upload(&[0, id, 1])?, 2, &options),
            Error::InvalidArgument(_)
        );
    }
    ensure_refused!(
        engine.describe_groups(&values, &engine.zeros(3)?, 0, &options),
        Error::InvalidArgument(_)
    );
    ensure_refused!(
        engine.describe_groups(&values, &engine.zeros(2)?, 1, &options),
        Error::LengthMismatch { .. }
    );
    ensure_refused!(engine.quantiles(&values, &[1.5], QuantileMethod::Linear), Error::InvalidArgument(_));
    expect_eq(
        "quantiles after the refusals",
        engine.quantiles(&values, &[1.0, 0.25], QuantileMethod::Linear)?,
        vec![3.0, 1.5],
    )?;

    expect_eq("the count of an empty buffer", engine.describe(&none)?.count, 0)?;
    expect_eq("its histogram", engine.histogram(&none, &Bins::uniform(2, 0.0, 1.0)?)?.counts, vec![0, 0])?;
    [0, 3].into_iter().try_for_each(|groups| {
        let counts = engine
            .describe_groups(&none, &engine.zeros(0)?, groups, &options)?
            .into_iter()
            .map(|group| group.count);
        expect_eq("the counts of its groups", counts.collect(), vec![0; groups])
    })
}
