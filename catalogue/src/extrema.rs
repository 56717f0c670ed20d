//! Minima and maxima, with their indices.

use std::cell::OnceCell;

use rayon::prelude::*;
use wavelane_conformance::exact;
use wavelane_core::{Buffer, Element, Engine, Extremum, Key, MinMax, Real, Result, Search};

use crate::benchmark::Benchmark;
use crate::check::{same, same_elements};
use crate::data::Data;
use crate::job::Rig;

const ROW_LEN: usize = 1024;

/// Whether the minimum is wanted, and the maximum.
pub type Wanted = [bool; 2];
/// The minimum and the maximum, where each was asked for.
type Ends<E> = [Option<Extremum<E>>; 2];

const MIN: Wanted = [true, false];
const MAX: Wanted = [false, true];
/// The minimum and the maximum.
pub const BOTH: Wanted = [true, true];

/// Each way of searching `values`.
pub fn all<T: Real>(values: &Data<T>) -> Vec<Benchmark> {
    let (key, comparison) = (Key::value().abs(), Key::left().abs().less_than(Key::right().abs()));
    vec![
        whole("min", values, MIN, |x| x, |engine, values| Ok([engine.min(values)?, None])),
        whole("max", values, MAX, |x| x, |engine, values| Ok([None, engine.max(values)?])),
        min_max(values),
        by("min_by", values, MIN, key.clone().into(), abs),
        by("max_by", values, MAX, key.clone().into(), abs),
        by("min_max_by", values, BOTH, key.into(), abs),
        by("min_max_by_comparison", values, BOTH, comparison.into(), abs),
        of_rows("min_of_rows", values, MIN, ROW_LEN),
        of_rows("max_of_rows", values, MAX, ROW_LEN),
        of_rows("min_max_of_rows", values, BOTH, ROW_LEN),
    ]
}

/// The host's `Key::abs`.
pub fn abs<T: Real>(value: T) -> T {
    T::nearest(f64::abs(value.into()))
}

/// Both ends, in the elements' own order.
pub fn min_max<E: Element>(values: &Data<E>) -> Benchmark {
    whole("min_max", values, BOTH, |x| x, |engine, values| engine.min_max(values).map(ends))
}

/// By `search`, which orders the values as `key` does on the host.
pub fn by<T: Real>(
    name: &str,
    values: &Data<T>,
    wanted: Wanted,
    search: Search,
    key: fn(T) -> T,
) -> Benchmark {
    whole(name, values, wanted, key, move |engine, values| match wanted {
        MIN => Ok([engine.min_by(values, search.clone())?, None]),
        MAX => Ok([None, engine.max_by(values, search.clone())?]),
        _ => engine.min_max_by(values, search.clone()).map(ends),
    })
}

fn ends<E: Copy>(found: Option<MinMax<E>>) -> Ends<E> {
    [found.map(|both| both.min), found.map(|both| both.max)]
}

fn whole<E: Element>(
    name: &str,
    values: &Data<E>,
    wanted: Wanted,
    key: fn(E) -> E,
    call: impl Fn(&Engine, &Buffer<E>) -> Result<Ends<E>> + Clone + 'static,
) -> Benchmark {
    let known = OnceCell::new();
    Benchmark::reading(format!("extrema/{name}"), values, call, move |data, found| {
        let (values, indices) = (data.values(), known.get_or_init(|| exact::extrema(data.values(), key)));
        let at = |end: usize| indices.map(|both| Extremum::new(both[end] as u64, values[both[end]]));
        same("the result", *found, [0, 1].map(|end| at(end).filter(|_| wanted[end])))
    })
}

/// Of each row, with the results left on the device. No row is all NaN.
pub fn of_rows<T: Real>(name: &str, values: &Data<T>, wanted: Wanted, row_len: usize) -> Benchmark {
    let (data, rows, known) = (values.clone(), values.count() / row_len, OnceCell::new());
    let set_up = move |rig: &mut Rig| {
        let (input, mut low, mut low_at) = (rig.input(&data)?, rig.output::<T>(rows)?, rig.output(rows)?);
        let (mut high, mut high_at) = (rig.output::<T>(rows)?, rig.output(rows)?);
        Ok(move |engine: &Engine| {
            let (search, min, max) = (Search::default(), (&mut low, &mut low_at), (&mut high, &mut high_at));
            match wanted {
                MIN => engine.min_of_rows(&input, row_len, search, min.0, min.1),
                MAX => engine.max_of_rows(&input, row_len, search, max.0, max.1),
                _ => engine.min_max_of_rows(&input, row_len, search, min, max),
            }
        })
    };
    let judge = move |rig: &Rig, (): &()| {
        let values = rig.given::<T>(0);
        let search = || values.par_chunks(row_len).filter_map(|row| exact::extrema(row, |x| x)).collect();
        let columns: &Vec<[usize; 2]> = known.get_or_init(search);
        (0..2).filter(|&end| wanted[end]).try_fold(0.0, |_, end| {
            let found =
                values.chunks(row_len).zip(columns).map(|(row, both)| (row[both[end]], both[end] as u64));
            let (found, columns): (Vec<T>, Vec<u64>) = found.unzip();
            same_elements(rig.result(2 * end), &found).and(same_elements(rig.result(2 * end + 1), &columns))
        })
    };
    Benchmark::new::<T, _, _>(format!("extrema/{name}"), values.count(), set_up, judge).moving(size_of::<T>())
}
