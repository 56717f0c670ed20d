//! Asking a device for statistics, and having its answers judged.

use proptest::prelude::*;
use proptest::sample::select;
use serde::{Deserialize, Serialize};
use wavelane_core::{DescribeOptions, QuantileMethod, Scalar, ScalarType, Summary, with_scalar};

use super::judge;
use crate::bits::{Bits, preview};
use crate::context::Context;
use crate::failure::Verdict;
use crate::guarded::Guarded;
use crate::number::{to_bits, typed};

/// What a case asks for besides the quartiles.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Asked {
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

    pub fn any() -> BoxedStrategy<Self> {
        let quantile = || prop_oneof![select(&[0.0, 1.0, 0.5, 0.1, 0.999, 1e-9][..]), 0.0..=1.0].boxed();
        let quantiles = prop_oneof![2 => Just(Vec::new()), 5 => prop::collection::vec(quantile(), 0..6), 1 => prop::collection::vec(quantile(), 0..120)];
        (quantiles, 0..Self::METHODS.len(), 0..3u64)
            .prop_map(|(quantiles, method, ddof)| Self { quantiles, method, ddof })
            .boxed()
    }

    pub fn options(&self) -> DescribeOptions {
        DescribeOptions::default()
            .quantiles(self.quantiles.iter().copied())
            .method(Self::METHODS[self.method])
            .ddof(self.ddof)
    }
}

/// Holds everything that a device says of `values` to the oracle, and returns the summary.
pub(super) fn check(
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
    ) -> Verdict<(judge::Answers, Summary)> {
        let (engine, input) = (context.engine, Guarded::<T>::new(context.engine, &typed(values), offset)?);
        let (summary, moments) =
            (engine.describe_with(&input.view()?, options)?, engine.moments(&input.view()?)?);
        // The other calls reach the backend in the same way, so few quantiles are asked for twice.
        let bounds = (1..4)
            .contains(&options.quantiles.len())
            .then(|| Verdict::Ok(engine.quantile_bounds(&input.view()?, &options.quantiles)?))
            .transpose()?
            .map(|found| found.map(|pairs| pairs.into_iter().map(|pair| pair.map(to_bits)).collect()));
        let mut resident = engine.summaries(1, options.clone())?;
        engine.describe_into(&input.view()?, &mut resident)?;
        input.expect_unchanged()?;
        Ok((judge::Answers { summary, moments, bounds }, engine.download_summaries(&resident)?.remove(0)))
    }
    let (answers, resident) = with_scalar!(ty, T => ask::<T>(context, values, offset, options))?;
    let same = || judge::expect_same(&resident, &answers.summary);
    judge::all(context, ty, values, options, &answers)
        .and_then(|()| same().map_err(|failure| failure.within("finished on the device")))
        .map_err(|failure| failure.within(preview(ty, values)))?;
    Ok(answers.summary)
}

pub(super) fn check_floats(
    context: &Context,
    ty: ScalarType,
    values: impl IntoIterator<Item = f64>,
    offset: usize,
) -> Verdict<Summary> {
    check(context, ty, &ty.encode_all(values), offset, &DescribeOptions::default())
}
