//! Statistics taken in parts: merged by the caller, or streamed from the host.

use proptest::prelude::*;
use wavelane_core::{DescribeOptions, Engine, Moments, Scalar, ScalarType, StatisticsRequest, Summary};

use super::ask::{Asked, check};
use super::groups::Spread;
use super::judge;
use crate::array::Array;
use crate::bits::preview;
use crate::context::Context;
use crate::exact;
use crate::failure::{Verdict, ensure, expect_eq};
use crate::generate::{Recipe, length};
use crate::number::typed;

/// Three of the smallest chunks and part of a fourth.
pub(super) const STREAMED: usize = 3 * Moments::BLOCK + 1001;

/// Chunks of any sizes, each sent through bytes, stay within the bounds of the whole.
pub(super) fn merged(context: &Context, ty: ScalarType) -> Verdict {
    let backend = context.engine.backend();
    let cases = (
        length(context.capped(20_000)),
        Recipe::any(ty),
        prop::collection::vec(any::<u16>(), 0..8),
        any::<bool>(),
    );
    context.property(12, cases, |(len, recipe, cuts, backwards)| {
        let values = recipe.make(ty, len);
        let input = Array::of(context.engine, ty, &values, recipe.offset)?;
        let mut cuts: Vec<usize> =
            cuts.into_iter().map(|cut| usize::from(cut) % (len + 1)).chain([0, len]).collect();
        cuts.sort_unstable();
        let mut whole = Moments::empty(ty);
        for ends in cuts.windows(2) {
            let request = StatisticsRequest::new(input.view().slice(ends[0]..ends[1])?, None, Vec::new());
            let part = backend.statistics().summarize(&request.check(backend.queue())?)?.moments[0];
            let received = Moments::from_bytes(&part.to_bytes());
            ensure!(received.as_ref() == Ok(&part), "{part:?} came back from its bytes as {received:?}");
            whole = if backwards { part.merge(&whole) } else { whole.merge(&part) }?;
        }
        exact::Moments::of_bits(ty, &values)
            .judge(&whole, 0)
            .map(drop)
            .map_err(|failure| failure.within(format!("{}, cut at {cuts:?}", preview(ty, &values))))
    })
}

/// With the least memory that it will take, a stream gives the bits of data that fits.
pub(super) fn streamed(context: &Context, ty: ScalarType) -> Verdict {
    const GROUPS: usize = 9;
    /// The whole's summary, and then each group's.
    fn ask<T: Scalar>(
        engine: &Engine,
        values: &[u64],
        ids: &[u32],
        options: &DescribeOptions,
    ) -> Verdict<Vec<Summary>> {
        let values = typed::<T>(values);
        Ok([
            vec![engine.describe_host(&values, options)?],
            engine.describe_host_groups(&values, ids, GROUPS, options)?,
        ]
        .concat())
    }
    let ask = match ty {
        ScalarType::F32 => ask::<f32>,
        ScalarType::F64 => ask::<f64>,
        ScalarType::I16 => ask::<i16>,
        _ => ask::<u64>,
    };
    context.property(
        1,
        (2 * Moments::BLOCK + 1..=STREAMED, Recipe::any(ty), Asked::any()),
        |(len, recipe, asked)| {
            let (values, options) = (recipe.make(ty, len), asked.options());
            let ids = Spread::Uneven.ids(len, GROUPS, &mut context.rng());
            let streamed = ask(context.engine, &values, &ids, &options.clone().max_device_bytes(1))?;
            expect_eq("the number of summaries", streamed.len(), 1 + GROUPS)?;
            let members = |group: u32| {
                values
                    .iter()
                    .zip(&ids)
                    .filter(|&(_, &id)| id == group)
                    .map(|(&value, _)| value)
                    .collect::<Vec<_>>()
            };
            for (index, (values, summary)) in
                [values.clone()].into_iter().chain((0..GROUPS as u32).map(members)).zip(&streamed).enumerate()
            {
                let place = index.checked_sub(1).map_or("the whole".into(), |group| format!("group {group}"));
                judge::expect_same(summary, &check(context, ty, &values, 0, &options)?).map_err(
                    |failure| {
                        failure.within(format!("{place}, {}, streamed against at once", preview(ty, &values)))
                    },
                )?;
            }
            Ok(())
        },
    )
}
