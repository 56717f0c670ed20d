//! Statistics: their accuracy against the oracle, and their bits against the fixed tree's.

mod groups;
mod histogram;
mod judge;
mod known;
mod parts;

use proptest::prelude::*;
use proptest::sample::select;
use serde::{Deserialize, Serialize};
use wavelane_core::ScalarType::{self, F32, F64, I16, I32, U64};
use wavelane_core::{DescribeOptions, QuantileMethod, Scalar, Summary};

use super::Test;
use crate::bits::{Bits, FLOATS, SCALARS, preview};
use crate::context::Context;
use crate::failure::Verdict;
use crate::generate::{Pattern, Recipe, length, offset, signed_unit};
use crate::guarded::Guarded;
use crate::number::{to_bits, typed, with_type};

/// Enough values for a backend to sample them before it selects.
const MILLIONS: usize = 5_000_003;

pub(super) fn tests() -> Vec<Test> {
    let test = |ty, name: &str, body: fn(&Context, ScalarType) -> Verdict| {
        Test::on(ty, &format!("statistics/{name}"), move |context| body(context, ty))
    };
    let mut tests = Vec::new();
    for ty in SCALARS {
        let essential = [F32, F64, I16, U64].contains(&ty);
        tests.extend([
            test(ty, "random", random).essential(essential),
            test(ty, "merged", parts::merged).essential(essential),
            test(ty, "histogram", histogram::random).essential([F32, U64].contains(&ty)),
            test(ty, "groups", groups::random).essential([F32, I16].contains(&ty)),
        ]);
        if ty.is_float() {
            tests.extend([
                test(ty, "cancellation", cancellation),
                test(ty, "range", range),
                test(ty, "known", known::floats).needs_len(1023),
            ]);
        } else {
            tests.push(test(ty, "known", known::integers).essential(essential));
        }
    }
    tests.extend(
        [F32, F64, I16, U64]
            .map(|ty| test(ty, "streamed", parts::streamed).needs_len(parts::STREAMED).essential(ty == F32)),
    );
    tests.push(test(F32, "groups/many", groups::many).needs_len(70_000));
    tests.push(Test::new("statistics/misuse", known::misuse));
    tests.extend([F32, F64, I32].map(|ty| test(ty, "5_million", millions).large::<f64>(2, MILLIONS)));
    tests.extend(
        FLOATS.map(|ty| test(ty, "groups/million", groups::million).large::<f64>(6, groups::MILLIONS)),
    );
    tests
}

/// What a case asks for besides the quartiles.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Asked {
    quantiles: Vec<f64>,
    method: usize,
    ddof: u64,
}

impl Asked {
    const METHODS: [QuantileMethod; 5] = [
        QuantileMethod::Linear,
        QuantileMethod::Lower,
        QuantileMethod::Higher,
        QuantileMethod::Nearest,
        QuantileMethod::Midpoint,
    ];

    fn any() -> BoxedStrategy<Self> {
        let quantile = || prop_oneof![select(&[0.0, 1.0, 0.5, 0.1, 0.999, 1e-9][..]), 0.0..=1.0].boxed();
        let quantiles = prop_oneof![2 => Just(Vec::new()), 5 => prop::collection::vec(quantile(), 0..6), 1 => prop::collection::vec(quantile(), 0..120)];
        (quantiles, 0..Self::METHODS.len(), 0..3u64)
            .prop_map(|(quantiles, method, ddof)| Self { quantiles, method, ddof })
            .boxed()
    }

    fn options(&self) -> DescribeOptions {
        DescribeOptions::default()
            .quantiles(self.quantiles.iter().copied())
            .method(Self::METHODS[self.method])
            .ddof(self.ddof)
    }
}

/// Holds everything that a device says of `values` to the oracle, and returns the summary.
fn check(
    context: &Context,
    ty: ScalarType,
    values: &[u64],
    offset: usize,
    options: &DescribeOptions,
) -> Verdict<Summary> {
    fn ask<T: Scalar>(
        context: &Context,
        values: &[u64],
        offset: usize,
        options: &DescribeOptions,
    ) -> Verdict<judge::Answers> {
        let (engine, input) = (context.engine, Guarded::<T>::new(context.engine, &typed(values), offset)?);
        let (summary, moments) =
            (engine.describe_with(&input.view()?, options)?, engine.moments(&input.view()?)?);
        // The other calls reach the backend in the same way, so few quantiles are asked for twice.
        let bounds = (1..4)
            .contains(&options.quantiles.len())
            .then(|| Verdict::Ok(engine.quantile_bounds(&input.view()?, &options.quantiles)?))
            .transpose()?
            .map(|found| found.map(|pairs| pairs.into_iter().map(|pair| pair.map(to_bits)).collect()));
        input.expect_unchanged()?;
        Ok(judge::Answers { summary, moments, bounds })
    }
    let answers = with_type!(ty, T => ask::<T>(context, values, offset, options))?;
    judge::all(context, ty, values, options, &answers)
        .map_err(|failure| failure.within(preview(ty, values)))?;
    Ok(answers.summary)
}

fn check_floats(
    context: &Context,
    ty: ScalarType,
    values: impl IntoIterator<Item = f64>,
    offset: usize,
) -> Verdict<Summary> {
    check(context, ty, &ty.encode_all(values), offset, &DescribeOptions::default())
}

fn random(context: &Context, ty: ScalarType) -> Verdict {
    let cases = (
        length(context.longest(if ty.is_float() { 140_000 } else { 70_000 })),
        Recipe::any(ty),
        Asked::any(),
    );
    context.property(context.fewer(if ty.is_float() { 64 } else { 24 }), cases, |(len, recipe, asked)| {
        check(context, ty, &recipe.make(ty, len), recipe.offset, &asked.options()).map(drop)
    })
}

/// A little noise on a large level, alone or after an outlier.
fn cancellation(context: &Context, ty: ScalarType) -> Verdict {
    let (level, noise) = if ty == F32 { (1e6, 1.0) } else { (1e9, 1e-3) };
    let mut rng = context.rng();
    for len in [2, 1000, 140_003].map(|len| context.capped(len)) {
        let mut values: Vec<f64> = (0..len).map(|_| level + noise * signed_unit(&mut rng)).collect();
        for first in [values[0], level + 1e4 * noise, 0.0, -1e6 * level] {
            values[0] = first;
            check_floats(context, ty, values.iter().copied(), 0)?;
        }
        check_floats(
            context,
            ty,
            (0..len).map(|index| [level, -level][index % 2] + noise * signed_unit(&mut rng)),
            0,
        )?;
    }
    Ok(())
}

/// Values whose sums or squares overflow or underflow.
fn range(context: &Context, ty: ScalarType) -> Verdict {
    let (top, bottom) =
        (ty.decode(ty.ends()[1] - 1), if ty == F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE });
    let scales = vec![top, top.sqrt() * 4.0, bottom.sqrt() / 4.0, bottom, 1000.0 * ty.decode(1)];
    let spans = vec![(-1.0, 1.0), (0.5, 1.0), (-1.0, -0.999), (1.0, 1.0)];
    let cases = (length(context.capped(20_000)), select(scales), select(spans), offset(), any::<bool>());
    context.property(context.fewer(32), cases, |(len, scale, (low, high), offset, leading_zero)| {
        let mut rng = context.rng();
        let draw =
            |index| if leading_zero && index == 0 { 0.0 } else { scale * (low + (high - low) * rng.f64()) };
        check_floats(context, ty, (0..len).map(draw), offset).map(drop)
    })
}

fn millions(context: &Context, ty: ScalarType) -> Verdict {
    let (mut rng, options) =
        (context.rng(), DescribeOptions::default().quantiles([0.999, 0.0, 0.01, 1.0, 0.5]));
    for pattern in
        [Pattern::Uniform, Pattern::Ascending, Pattern::Readings, Pattern::TwoValues, Pattern::MixedScales]
    {
        check(context, ty, &pattern.fill(ty, MILLIONS, &mut rng), 1, &options)
            .map_err(|failure| failure.within(format!("{pattern:?}")))?;
    }
    let mostly_nan = (0..MILLIONS).map(|_| if rng.u8(..50) == 0 { 1000.0 * rng.f64() } else { f64::NAN });
    check(context, ty, &ty.encode_all(mostly_nan), 0, &options).map(drop)
}
