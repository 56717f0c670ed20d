//! Statistics: their accuracy against the oracle, and their bits against the fixed tree's.

mod ask;
mod groups;
mod histogram;
mod judge;
mod known;
mod parts;
mod resident;

use proptest::prelude::*;
use proptest::sample::select;
use wavelane_core::DescribeOptions;
use wavelane_core::ScalarType::{self, BF16, F16, F32, F64, I8, I16, I32, U64};

use self::ask::{Asked, check, check_floats};
use super::Test;
use crate::bits::{Bits, FLOATS, HALVES, NARROW, SCALARS};
use crate::context::Context;
use crate::failure::Verdict;
use crate::generate::{Pattern, Recipe, length, offset, signed_unit};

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
    for ty in NARROW {
        tests.extend([
            test(ty, "random", random).essential(ty == F16),
            test(ty, "merged", parts::merged).essential(ty == F16),
            test(ty, "histogram", histogram::random).essential(ty == BF16),
            test(ty, "groups", groups::random).essential(false),
        ]);
    }
    tests.extend(HALVES.map(|ty| test(ty, "as_f32", as_f32).essential(ty == F16)));
    tests.extend(
        [F32, F64, I16, U64]
            .map(|ty| test(ty, "streamed", parts::streamed).needs_len(parts::STREAMED).essential(ty == F32)),
    );
    tests.push(test(F32, "groups/many", groups::many).needs_len(70_000));
    tests.push(Test::new("statistics/resident", resident::views_and_strays));
    tests.push(Test::new("statistics/misuse", known::misuse));
    tests.extend(
        [F32, F64, I16, I32, U64, F16, BF16]
            .map(|ty| test(ty, "5_million", millions).large::<f64>(2, MILLIONS)),
    );
    tests.extend(
        [I8, ScalarType::Bool].map(|ty| test(ty, "each_value", each_value).needs_len(MANY_OF_EACH << 8)),
    );
    tests.push(test(I16, "each_value", each_value).large::<u64>(3, MANY_OF_EACH << 16));
    tests.extend(
        FLOATS.map(|ty| test(ty, "groups/million", groups::million).large::<f64>(6, groups::MILLIONS)),
    );
    tests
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

/// Halves have the statistics, to the bit, of the same values as `f32`.
fn as_f32(context: &Context, ty: ScalarType) -> Verdict {
    let cases = (length(context.longest(140_000)), Recipe::any(ty), Asked::any());
    context.property(context.fewer(12), cases, |(len, recipe, asked)| {
        let (halves, options) = (recipe.make(ty, len), asked.options());
        let singles = F32.encode_all(halves.iter().map(|&bits| ty.decode(bits)));
        judge::expect_same(
            &check(context, ty, &halves, 0, &options)?,
            &check(context, F32, &singles, 0, &options)?,
        )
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

/// Enough of each of a narrow type's values for a backend to count them outright.
const MANY_OF_EACH: usize = 513;

fn each_value(context: &Context, ty: ScalarType) -> Verdict {
    let (mut rng, options) =
        (context.rng(), DescribeOptions::default().quantiles([0.999, 0.0, 0.01, 1.0, 0.5]));
    [Pattern::AnyBits, Pattern::TwoValues].into_iter().try_for_each(|pattern| {
        check(context, ty, &pattern.fill(ty, MANY_OF_EACH << (8 * ty.size()), &mut rng), 1, &options)
            .map(drop)
            .map_err(|failure| failure.within(format!("{pattern:?}")))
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
