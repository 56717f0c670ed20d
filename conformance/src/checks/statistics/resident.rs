//! Summaries that stay on the device. The other tests hold their bits to those that the host finishes.

use wavelane_core::{DescribeOptions, Error, Summary};

use super::judge::expect_same;
use crate::context::Context;
use crate::failure::{Verdict, ensure_refused, expect_eq};

const GROUPS: u32 = 4;

pub(super) fn views_and_strays(context: &Context) -> Verdict {
    let (engine, mut rng) = (context.engine, context.rng());
    let options = DescribeOptions::default().quantiles([0.9, 0.1]).ddof(1);
    let mut resident = engine.summaries(GROUPS as usize, options.clone())?;
    // Each round must overwrite all of the one before. The last leaves every group empty.
    for (len, choices) in [(900, &[0, 1, 2, 3][..]), (700, &[0, 3, 3, GROUPS, 256, u32::MAX]), (5, &[GROUPS])]
    {
        let ids = Vec::from_iter((0..len).map(|_| choices[rng.usize(..choices.len())]));
        let values = Vec::from_iter((0..len).map(|_| if rng.u8(..9) == 0 { f32::NAN } else { rng.f32() }));
        engine.describe_groups_into(&engine.upload(&values)?, &engine.upload(&ids)?, &mut resident)?;

        let all = engine.download_summaries(&resident)?;
        expect_eq("the number of summaries", all.len(), GROUPS as usize)?;
        for (group, summary) in (0..).zip(&all) {
            let own = Vec::from_iter(
                values.iter().zip(&ids).filter(|(_, id)| **id == group).map(|(value, _)| *value),
            );
            expect_same(summary, &engine.describe_with(&engine.upload(&own)?, &options)?)
                .map_err(|failure| failure.within(format!("group {group} of {len} values")))?;
        }
        let strays = ids.iter().filter(|&&id| id >= GROUPS).count() as u64;
        expect_eq("the values in no group", engine.download(&resident.ungrouped())?, vec![strays])?;

        macro_rules! expect_views {
            ($bits:expr; $($field:ident),*) => {$(
                let viewed = Vec::from_iter(engine.download(&resident.$field())?.into_iter().map($bits));
                let expected = Vec::from_iter(all.iter().map(|summary| summary.$field).map($bits));
                expect_eq(concat!("the view of each ", stringify!($field)), viewed, expected)?;
            )*};
        }
        expect_views!(u64::from; count, missing);
        expect_views!(f64::to_bits; min, max, sum, mean, variance, std, q1, median, q3);
        for position in 0..3 {
            let viewed = resident.quantile(position).map(|view| engine.download(&view)).transpose()?;
            let own = |summary: &Summary| summary.quantiles.get(position).map(|value| value.to_bits());
            let viewed = viewed.map(|values| Vec::from_iter(values.into_iter().map(f64::to_bits)));
            expect_eq("the view of a quantile", viewed, all.iter().map(own).collect())?;
        }
    }
    let (three, two) = (engine.zeros::<f32>(3)?, engine.zeros(2)?);
    ensure_refused!(engine.describe_into(&three, &mut resident), Error::LengthMismatch { .. });
    ensure_refused!(engine.describe_groups_into(&three, &two, &mut resident), Error::LengthMismatch { .. });
    ensure_refused!(engine.summaries(usize::MAX, options), Error::TooLarge { .. });
    ensure_refused!(
        engine.summaries(1, DescribeOptions::default().quantiles([2.0])),
        Error::InvalidArgument(_)
    );
    Ok(())
}
