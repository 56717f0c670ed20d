//! Histograms, whole and merged.

use proptest::prelude::*;
use proptest::sample::select;
use wavelane_core::{Bins, Histogram, Scalar, ScalarType, with_scalar};

use crate::bits::{Bits, preview};
use crate::context::Context;
use crate::failure::{Verdict, ensure, expect_eq};
use crate::generate::{Recipe, length};
use crate::guarded::Guarded;
use crate::number::typed;
use crate::oracle::statistics::histogram;

pub(super) fn random(context: &Context, ty: ScalarType) -> Verdict {
    /// Of all the values, and merged from those of their two halves.
    fn ask<T: Scalar>(
        context: &Context,
        values: &[u64],
        offset: usize,
        bins: &Bins,
    ) -> Verdict<[Histogram; 2]> {
        let (engine, input) = (context.engine, Guarded::<T>::new(context.engine, &typed(values), offset)?);
        let (view, middle) = (input.view()?, values.len() / 2);
        let merged = engine
            .histogram(&view.slice(..middle)?, bins)?
            .merge(&engine.histogram(&view.slice(middle..)?, bins)?)?;
        let whole = engine.histogram(&view, bins)?;
        input.expect_unchanged().map(|()| [whole, merged])
    }
    let bins = prop_oneof![4 => 1..70usize, 2 => select(&[255, 256, 4095, 4097][..]), 1 => 1..100_000usize];
    let cases = (length(context.longest(40_000)), Recipe::any(ty), bins, any::<bool>());
    context.property(16, cases, |(len, recipe, count, at_values)| {
        let (values, count, mut rng) = (recipe.make(ty, len), context.capped(count), context.rng());
        // Edges taken from the values are uneven, often repeat, and are met exactly.
        let mut edges: Vec<f64> = (0..=count).filter(|_| at_values && len > 0).map(|_| ty.decode(values[rng.u32(..len as u32) as usize])).collect();
        edges.retain(|edge| edge.is_finite());
        edges.sort_by(f64::total_cmp);
        let bins = if edges.len() < 2 { Bins::uniform(count, -20.0, 40.0)? } else { Bins::from_edges(edges)? };
        let [whole, merged] = with_scalar!(ty, T => ask::<T>(context, &values, recipe.offset, &bins))?;

        let obtained = [&[whole.below], &whole.counts[..], &[whole.above, whole.missing]].concat();
        let expected = histogram(ty, &values, &whole.edges);
        expect_eq("the number of counts", obtained.len(), expected.len())?;
        for (place, (obtained, expected)) in obtained.into_iter().zip(expected).enumerate() {
            let edge = |place: Option<usize>| place.and_then(|place| whole.edges.get(place));
            ensure!(
                obtained == expected,
                "{}: count {place}, from {:?} to {:?}, where 0 is of those below and the last of NaNs: expected {expected}, obtained {obtained}",
                preview(ty, &values), edge(place.checked_sub(1)), edge(Some(place))
            );
        }
        ensure!(merged == whole, "{}: the halves' histograms do not merge into the whole's", preview(ty, &values));
        ensure!(Histogram::from_bytes(&whole.to_bytes())? == whole, "a histogram changed on its way through bytes");
        Ok(())
    })
}
