//! Statistics by group.

use fastrand::Rng;
use proptest::prelude::*;
use proptest::sample::select;
use serde::{Deserialize, Serialize};
use wavelane_core::{DescribeOptions, Moments, Scalar, ScalarType, Summary, with_scalar};

use super::ask::Asked;
use super::judge;
use crate::bits::preview;
use crate::context::Context;
use crate::failure::{Verdict, expect_eq};
use crate::generate::{Pattern, Recipe, length, offset};
use crate::guarded::Guarded;
use crate::number::typed;

pub(super) const MILLIONS: usize = 4_000_037;

/// How values fall into groups.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Spread {
    /// The last group has everything.
    One,
    /// In runs, as in a file sorted by station.
    Runs,
    Even,
    /// Half in one group, and the others' sizes falling steeply to none.
    Uneven,
}

impl Spread {
    pub fn ids(self, len: usize, groups: usize, rng: &mut Rng) -> Vec<u32> {
        let id = |index: usize| match self {
            Self::One => groups - 1,
            Self::Runs => (index as u64 * groups as u64 / len as u64) as usize,
            Self::Even => rng.u32(..groups as u32) as usize,
            Self::Uneven if rng.bool() => groups / 2,
            Self::Uneven => (rng.u32(..groups as u32) >> rng.u32(..=groups.ilog2())) as usize,
        };
        (0..len).map(id).map(|id| id as u32).collect()
    }
}

/// Each group must have the accuracy and the very bits that its values have alone.
fn check(
    context: &Context,
    ty: ScalarType,
    values: &[u64],
    ids: &[u32],
    groups: usize,
    offsets: [usize; 2],
    options: &DescribeOptions,
) -> Verdict {
    fn ask<T: Scalar>(
        context: &Context,
        values: &[u64],
        ids: &Guarded<u32>,
        groups: usize,
        offset: usize,
        options: &DescribeOptions,
    ) -> Verdict<(Vec<Summary>, Vec<Moments>)> {
        let (engine, input) = (context.engine, Guarded::<T>::new(context.engine, &typed(values), offset)?);
        let summaries = engine.describe_groups(&input.view()?, &ids.view()?, groups, options)?;
        let moments = engine.moments_of_groups(&input.view()?, &ids.view()?, groups)?;
        input.expect_unchanged().map(|()| (summaries, moments))
    }
    let guarded_ids = Guarded::new(context.engine, ids, offsets[1])?;
    let (summaries, moments) =
        with_scalar!(ty, T => ask::<T>(context, values, &guarded_ids, groups, offsets[0], options))?;
    guarded_ids.expect_unchanged()?;
    expect_eq("the numbers of summaries and of moments", [summaries.len(), moments.len()], [groups; 2])?;
    let mut members = vec![Vec::new(); groups];
    values.iter().zip(ids).for_each(|(&value, &id)| members[id as usize].push(value));
    for (group, ((summary, moments), values)) in summaries.into_iter().zip(moments).zip(&members).enumerate()
    {
        judge::all(context, ty, values, options, &judge::Answers { summary, moments, bounds: None })
            .map_err(|failure| {
                failure.within(format!("group {group} of {groups}, {}", preview(ty, values)))
            })?;
    }
    Ok(())
}

pub(super) fn random(context: &Context, ty: ScalarType) -> Verdict {
    // An emulator takes as long over a group as over hundreds of values.
    let most = context.capped(600 * 256).div_ceil(256);
    let groups = prop_oneof![select([1, 5, 256, 257].map(|groups| most.min(groups)).to_vec()), 1..=most];
    let spread = select(&[Spread::One, Spread::Runs, Spread::Even, Spread::Uneven][..]);
    let cases = (length(context.longest(70_000)), Recipe::any(ty), groups, spread, offset(), Asked::any());
    context.property(
        context.fewer(if ty.is_float() { 24 } else { 12 }),
        cases,
        |(len, recipe, groups, spread, ids_offset, asked)| {
            let ids = spread.ids(len, groups, &mut context.rng());
            check(
                context,
                ty,
                &recipe.make(ty, len),
                &ids,
                groups,
                [recipe.offset, ids_offset],
                &asked.options(),
            )
        },
    )
}

fn readings(context: &Context, ty: ScalarType, len: usize, shapes: [(usize, Spread); 2]) -> Verdict {
    let mut rng = context.rng();
    shapes.into_iter().try_for_each(|(groups, spread)| {
        let (values, ids) = (Pattern::Readings.fill(ty, len, &mut rng), spread.ids(len, groups, &mut rng));
        check(context, ty, &values, &ids, groups, [0; 2], &DescribeOptions::default())
    })
}

/// The second has ids of more than 16 bits.
pub(super) fn many(context: &Context, ty: ScalarType) -> Verdict {
    readings(context, ty, context.longest(70_000), [(10_000, Spread::Even), (70_000, Spread::Uneven)])
}

/// One group of each has more than 2²⁰ values.
pub(super) fn million(context: &Context, ty: ScalarType) -> Verdict {
    readings(context, ty, MILLIONS, [(1_000_000, Spread::Uneven), (5, Spread::Uneven)])
}
