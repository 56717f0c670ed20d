//! Statistics, of all values and by group.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rayon::prelude::*;
use wavelane_conformance::exact::{Judgement, Statistics};
use wavelane_core::{Bins, Buffer, DescribeOptions, Engine, QuantileMethod, Real, Result, Scalar, Summary};

use crate::benchmark::Benchmark;
use crate::check::{same, same_elements, worst_of};
use crate::data::{Data, group_ids};
use crate::job::Rig;

const GROUP_COUNTS: [usize; 2] = [5, 10_000];
const BINS: usize = 256;
const DECILES: [f64; 9] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

/// Each statistic of `values`, which lie from −2 to 2.
pub fn all<T: Real>(values: &Data<T>) -> Vec<Benchmark> {
    let deciles = || DescribeOptions::default().quantiles(DECILES).method(QuantileMethod::Lower);
    let edges = || Vec::from_iter((0..=BINS).map(|edge| 4.0 * edge as f64 / BINS as f64 - 2.0));
    let (options, bins) = (deciles(), Bins::from_edges(edges()));
    let mut all = vec![
        moments(values),
        describe(values),
        Benchmark::reading(
            "statistics/describe_with",
            values,
            move |engine, input| engine.describe_with(input, &options),
            move |data, found| data.statistics().judge(found, &deciles()),
        ),
        Benchmark::reading(
            "statistics/quantiles",
            values,
            |engine, input| engine.quantiles(input, &DECILES, QuantileMethod::Lower),
            |data, found| data.statistics().judge_quantiles(&DECILES, QuantileMethod::Lower, found),
        ),
        Benchmark::reading(
            "statistics/quantile_bounds",
            values,
            |engine, input| engine.quantile_bounds(input, &[0.5]),
            |data, found| same("the pair", found, &data.statistics().neighbours(0.5).map(|pair| vec![pair])),
        ),
        Benchmark::reading(
            "statistics/histogram",
            values,
            move |engine, input| engine.histogram(input, bins.as_ref().map_err(Clone::clone)?),
            move |data, found| {
                let counts = [&[found.below], &found.counts[..], &[found.above]].concat();
                same_elements(&counts, &data.statistics().histogram(&edges()))
            },
        ),
        Benchmark::from_host(
            "statistics/describe_host",
            values,
            |engine, values| engine.describe_host(values, &Default::default()),
            |_, data, found| data.statistics().judge(found, &Default::default()),
        ),
    ];
    for count in GROUP_COUNTS {
        let groups = Groups::new(values, &group_ids(values.count(), count), count);
        all.extend([groups.moments(), groups.describe(), groups.describe_into(), groups.describe_host()]);
    }
    all
}

/// The extrema, the mean and the deviation.
pub fn moments<T: Scalar>(values: &Data<T>) -> Benchmark {
    let call = |engine: &Engine, input: &Buffer<T>| engine.moments(input);
    Benchmark::reading("statistics/moments", values, call, |data, found| data.moments().judge(found, 0))
}

/// Those, and the quartiles.
pub fn describe<T: Scalar>(values: &Data<T>) -> Benchmark {
    let call = |engine: &Engine, input: &Buffer<T>| engine.describe(input);
    Benchmark::reading("statistics/describe", values, call, |data, found| {
        data.statistics().judge(found, &Default::default())
    })
}

/// Values, and the group of each.
#[derive(Clone)]
pub struct Groups<T> {
    values: Data<T>,
    ids: Data<u32>,
    count: usize,
    exact: Rc<OnceCell<Vec<Statistics>>>,
}

impl<T: Scalar> Groups<T> {
    /// `count` groups. There is an id for each value.
    pub fn new(values: &Data<T>, ids: &Data<u32>, count: usize) -> Self {
        Self { values: values.clone(), ids: ids.clone(), count, exact: Rc::default() }
    }

    /// The seven statistics of each group.
    pub fn describe(&self) -> Benchmark {
        let call = |engine: &Engine, values: &Buffer<T>, ids: &Buffer<u32>, count| {
            engine.describe_groups(values, ids, count, &Default::default())
        };
        self.on_device("describe_groups", call, |groups, found| groups.judge_summaries(found))
    }

    /// The same, with the results left on the device.
    pub fn describe_into(&self) -> Benchmark {
        let (Self { values, ids, count, .. }, groups) = (self.clone(), self.clone());
        let set_up = move |rig: &mut Rig| {
            let (values, ids) = (rig.input(&values)?, rig.input(&ids)?);
            let summaries = Rc::new(RefCell::new(rig.engine.summaries(count, Default::default())?));
            Ok(move |engine: &Engine| {
                engine
                    .describe_groups_into(&values, &ids, &mut summaries.borrow_mut())
                    .map(|()| summaries.clone())
            })
        };
        let name = format!("statistics/describe_groups_into/{count}");
        Benchmark::new::<T, _, _>(name, self.values.count(), set_up, move |rig, summaries| {
            groups.judge_summaries(&rig.engine.download_summaries(&summaries.borrow())?)
        })
        .moving(size_of::<T>() + size_of::<u32>())
    }

    fn moments(&self) -> Benchmark {
        let call = |engine: &Engine, values: &Buffer<T>, ids: &Buffer<u32>, count| {
            engine.moments_of_groups(values, ids, count)
        };
        self.on_device("moments_of_groups", call, |groups, found| {
            groups.judge(found, |exact, found| exact.moments().judge(found, 0))
        })
    }

    fn describe_host(&self) -> Benchmark {
        let (groups, ids, count) = (self.clone(), self.ids.clone(), self.count);
        Benchmark::from_host(
            format!("statistics/describe_host_groups/{count}"),
            &self.values,
            move |engine, values| {
                engine.describe_host_groups(values, ids.values(), count, &Default::default())
            },
            move |_, _, found| groups.judge_summaries(found),
        )
        .moving(size_of::<T>() + size_of::<u32>())
    }

    fn on_device<R: 'static>(
        &self,
        name: &str,
        call: impl Fn(&Engine, &Buffer<T>, &Buffer<u32>, usize) -> Result<R> + Copy + 'static,
        judge: fn(&Self, &R) -> Judgement,
    ) -> Benchmark {
        let (Self { values, ids, count, .. }, groups) = (self.clone(), self.clone());
        let set_up = move |rig: &mut Rig| {
            let (values, ids) = (rig.input(&values)?, rig.input(&ids)?);
            Ok(move |engine: &Engine| call(engine, &values, &ids, count))
        };
        let name = format!("statistics/{name}/{count}");
        Benchmark::new::<T, _, _>(name, self.values.count(), set_up, move |_, found| judge(&groups, found))
            .moving(size_of::<T>() + size_of::<u32>())
    }

    fn judge_summaries(&self, found: &[Summary]) -> Judgement {
        self.judge(found, |exact, found| exact.judge(found, &Default::default()))
    }

    fn judge<R: Sync>(&self, found: &[R], judge: fn(&Statistics, &R) -> Judgement) -> Judgement {
        let exact = self.exact.get_or_init(|| {
            let mut members = vec![Vec::new(); self.count];
            self.ids
                .values()
                .iter()
                .zip(self.values.values())
                .for_each(|(&id, &value)| members[id as usize].push(value));
            members.into_par_iter().map(|values| Statistics::of(&values)).collect()
        });
        same("the number of groups", found.len(), self.count)?;
        worst_of("group", self.count, |group| judge(&exact[group], &found[group]))
    }
}
