//! Statistics, each checked against plain moments and a sort on the host.

use std::cell::LazyCell;

use rayon::prelude::*;
use wavelane::{Bins, DescribeOptions, Moments, QuantileMethod, Real, Scalar, Summary};
use wavelane_benches::{group_ids, random, tabulate, uniform};

use crate::suite::Suite;

const GROUP_COUNTS: [usize; 2] = [5, 10_000];
const BINS: usize = 256;
const DECILES: [f64; 9] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

/// What is known of some values.
struct Known {
    moments: Moments,
    sorted: Vec<f64>,
}

impl Known {
    fn of<T: Scalar + Into<f64>>(values: &[T]) -> Self {
        let mut sorted = tabulate(values.len(), |index| values[index].into());
        sorted.par_sort_unstable_by(f64::total_cmp);
        Self { moments: Moments::of(values), sorted }
    }

    /// The values on either side of a quantile.
    fn bounds(&self, quantile: f64) -> [f64; 2] {
        let place = (self.sorted.len() - 1) as f64 * quantile;
        [place.floor(), place.ceil()].map(|index| self.sorted[index as usize])
    }

    fn lower_deciles(&self) -> [f64; 9] {
        DECILES.map(|decile| self.bounds(decile)[0])
    }

    fn has_moments(&self, count: u64, [min, max, mean, std]: [f64; 4]) -> bool {
        // A device without f64 is held to 1e-6, and the others to the bit by the conformance suite.
        let Self { moments, sorted } = self;
        let is_close = |found: f64, right: f64| (found - right).abs() <= 1e-6 * min.abs().max(max.abs());
        count == sorted.len() as u64
            && (count == 0
                || [min, max] == [sorted[0], sorted[sorted.len() - 1]]
                    && is_close(mean, moments.mean())
                    && is_close(std, moments.std(0)))
    }

    fn has(&self, found: &Moments) -> bool {
        self.has_moments(found.count(), [found.min(), found.max(), found.mean(), found.std(0)])
    }

    fn is_described_by(&self, found: &Summary) -> bool {
        let is_between = |(quantile, found): (f64, f64)| {
            let [lower, higher] = self.bounds(quantile);
            (lower..=higher).contains(&found)
        };
        let quartiles = [(0.25, found.q1), (0.5, found.median), (0.75, found.q3)];
        self.has_moments(found.count, [found.min, found.max, found.mean, found.std])
            && (found.count == 0 || quartiles.into_iter().all(is_between))
    }
}

pub fn run<T: Real>(suite: &mut Suite<'_>) {
    let (engine, len) = (suite.engine, suite.len);
    let (values, bytes) = (LazyCell::new(|| uniform::<T>(len)), len * size_of::<T>());
    let (known, upload) = (LazyCell::new(|| Known::of(&values)), || Ok(engine.upload(&values)?));
    let deciles = DescribeOptions::default().quantiles(DECILES).method(QuantileMethod::Lower);

    (suite.bench::<T, _>("statistics/moments", upload).moving(bytes))
        .run(|input| engine.moments(input), |_, found| Ok(known.has(&found)));
    (suite.bench::<T, _>("statistics/describe", upload).moving(bytes))
        .run(|input| engine.describe(input), |_, found| Ok(known.is_described_by(&found)));
    suite.bench::<T, _>("statistics/describe_with", upload).moving(bytes).run(
        |input| engine.describe_with(input, &deciles),
        |_, found| Ok(known.is_described_by(&found) && found.quantiles == known.lower_deciles()),
    );
    suite.bench::<T, _>("statistics/quantiles", upload).moving(bytes).run(
        |input| engine.quantiles(input, &DECILES, QuantileMethod::Lower),
        |_, found| Ok(found == known.lower_deciles()),
    );
    suite.bench::<T, _>("statistics/quantile_bounds", upload).moving(bytes).run(
        |input| engine.quantile_bounds(input, &[0.5]),
        |_, found| Ok(found.is_some_and(|found| found[0].map(Into::<f64>::into) == known.bounds(0.5))),
    );
    let binned = || Ok((engine.upload(&values)?, Bins::uniform(BINS, -2.0, 2.0)?));
    suite.bench::<T, _>("statistics/histogram", binned).moving(bytes).run(
        |(input, bins)| engine.histogram(input, bins),
        |_, found| {
            let below = |edge: f64| known.sorted.partition_point(|&value| value < edge) as u64;
            let counts = found.edges.windows(2).map(|edges| below(edges[1]) - below(edges[0]));
            Ok(found.counts.len() == BINS && counts.eq(found.counts.iter().copied()))
        },
    );
    suite.bench::<T, _>("statistics/describe_host", || Ok(())).moving(bytes).on_host_clock().run(
        |()| engine.describe_host(&values, &DescribeOptions::default()),
        |(), found| Ok(known.is_described_by(&found)),
    );
    GROUP_COUNTS.into_iter().for_each(|groups| by_group::<T>(suite, &|| &values[..], groups));
}

fn by_group<'a, T: Real>(suite: &mut Suite<'_>, values: &dyn Fn() -> &'a [T], groups: usize) {
    let (engine, len, options) = (suite.engine, suite.len, DescribeOptions::default());
    let (ids, bytes) = (LazyCell::new(|| group_ids(len, groups)), len * (size_of::<T>() + size_of::<u32>()));
    let known = LazyCell::new(|| {
        let mut members = vec![Vec::new(); groups];
        ids.iter().zip(values()).for_each(|(&id, &value)| members[id as usize].push(value));
        tabulate(groups, |group| Known::of(&members[group]))
    });
    let upload = || Ok((engine.upload(values())?, engine.upload(&ids)?));
    let describes = |found: Vec<Summary>| {
        Ok(found.len() == groups
            && known.iter().zip(&found).all(|(known, found)| known.is_described_by(found)))
    };
    let name = |operation| format!("statistics/{operation}/{groups}");

    suite.bench::<T, _>(&name("moments_of_groups"), upload).moving(bytes).run(
        |(input, ids)| engine.moments_of_groups(input, ids, groups),
        |_, found| {
            Ok(found.len() == groups && known.iter().zip(&found).all(|(known, found)| known.has(found)))
        },
    );
    (suite.bench::<T, _>(&name("describe_groups"), upload).moving(bytes)).run(
        |(input, ids)| engine.describe_groups(input, ids, groups, &options),
        |_, found| describes(found),
    );
    (suite.bench::<T, _>(&name("describe_host_groups"), || Ok(())).moving(bytes).on_host_clock()).run(
        |()| engine.describe_host_groups(values(), &ids, groups, &options),
        |(), found| describes(found),
    );
}

pub fn of_integers(suite: &mut Suite<'_>) {
    let (engine, len) = (suite.engine, suite.len);
    let prepare = || {
        let values = tabulate(len, |index| random(index as u64) as i16);
        Ok((engine.upload(&values)?, Known::of(&values)))
    };
    let bytes = len * size_of::<i16>();
    (suite.bench::<i16, _>("statistics/moments", prepare).moving(bytes))
        .run(|(input, _)| engine.moments(input), |(_, known), found| Ok(known.has(&found)));
    (suite.bench::<i16, _>("statistics/describe", prepare).moving(bytes))
        .run(|(input, _)| engine.describe(input), |(_, known), found| Ok(known.is_described_by(&found)));
}
