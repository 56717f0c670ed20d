//! Sorting, checked against the host's stable sort.

use std::cell::LazyCell;

use rayon::prelude::*;
use wavelane::SortOrder::Ascending;
use wavelane::{Real, Scalar};
use wavelane_benches::{draw, random, tabulate};

use crate::suite::Suite;

pub fn run<T: Real>(suite: &mut Suite<'_>) {
    sorts(suite, draw::<T>);
}

pub fn of_integers(suite: &mut Suite<'_>) {
    sorts(suite, |index| random(index as u64) as u16);
}

fn sorts<K: Scalar>(suite: &mut Suite<'_>, key: fn(usize) -> K) {
    let (engine, len) = (suite.engine, suite.len);
    let expected = LazyCell::new(|| {
        let mut pairs = tabulate(len, |index| (key(index), index as u32));
        pairs.par_sort_unstable_by(|a, b| a.partial_cmp(b).expect("no key is NaN"));
        pairs.into_iter().unzip::<K, u32, Vec<K>, Vec<u32>>()
    });
    let is_sorted = |keys: &_| anyhow::Ok(engine.download::<K>(keys)? == expected.0);
    let is_the_order = |indices: &_| anyhow::Ok(engine.download::<u32>(indices)? == expected.1);
    let prepare =
        || Ok((engine.upload(&tabulate(len, key))?, engine.zeros::<K>(len)?, engine.zeros::<u32>(len)?));

    (suite.bench::<K, _>("sort/sort_into", prepare)).run(
        |(keys, sorted, _)| engine.sort_into(keys, sorted, Ascending),
        |(_, sorted, _), ()| is_sorted(sorted),
    );
    (suite.bench::<K, _>("sort/sort", prepare).resetting(|(first, keys, _)| engine.copy(first, keys)))
        .run(|(_, keys, _)| engine.sort(keys, Ascending), |(_, keys, _), ()| is_sorted(keys));
    (suite.bench::<K, _>("sort/argsort", prepare)).run(
        |(keys, _, order)| engine.argsort(keys, order, Ascending),
        |(_, _, order), ()| is_the_order(order),
    );
    let bench = suite.bench::<K, _>("sort/sort_pairs", prepare);
    bench
        .resetting(|(first, keys, values)| engine.copy(first, keys).and_then(|()| engine.iota(values, 0, 1)))
        .run(
            |(_, keys, values)| engine.sort_pairs(keys, values, Ascending),
            |(_, keys, values), ()| Ok(is_sorted(keys)? && is_the_order(values)?),
        );
}
