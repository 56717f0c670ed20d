//! Minima and maxima, each checked against a plain search.

use wavelane::{Buffer, Element, Extremum, Key, MinMax, Real, Search};
use wavelane_benches::{draw, draw_complex, random, tabulate};

use crate::suite::Suite;

const ROW_LEN: usize = 1024;

pub fn run<T: Real>(suite: &mut Suite<'_>) {
    let (engine, plain, size) = (suite.engine, |value: T| value, |value: T| Into::<f64>::into(value).abs());
    let (least, greatest) = (|found: Option<_>| [found, None], |found: Option<_>| [None, found]);
    let (key, comparison) = (Key::value().abs(), Key::left().abs().less_than(Key::right().abs()));
    whole(suite, "extrema/min", draw, plain, &|values| engine.min(values).map(least));
    whole(suite, "extrema/max", draw, plain, &|values| engine.max(values).map(greatest));
    whole(suite, "extrema/min_max", draw, plain, &|values| engine.min_max(values).map(both));
    whole(suite, "extrema/min_by", draw, size, &|values| engine.min_by(values, key.clone()).map(least));
    whole(suite, "extrema/max_by", draw, size, &|values| engine.max_by(values, key.clone()).map(greatest));
    for (name, search) in
        [("extrema/min_max_by", Search::from(key)), ("extrema/min_max_by_comparison", comparison.into())]
    {
        whole(suite, name, draw, size, &|values| engine.min_max_by(values, search.clone()).map(both));
    }
    rows::<T>(suite, "extrema/min_of_rows", [true, false]);
    rows::<T>(suite, "extrema/max_of_rows", [false, true]);
    rows::<T>(suite, "extrema/min_max_of_rows", [true, true]);
}

pub fn of_other_types(suite: &mut Suite<'_>) {
    let (engine, name) = (suite.engine, "extrema/min_max");
    whole(suite, name, |index| random(index as u64) as u8, |n| n, &|values| engine.min_max(values).map(both));
    whole(suite, name, |index| random(index as u64) as i64, |n| n, &|values| {
        engine.min_max(values).map(both)
    });
    whole(suite, name, draw_complex::<f32>, |z| (z.re, z.im), &|values| engine.min_max(values).map(both));
}

/// The minimum and the maximum, where each was asked for.
type Ends<E> = [Option<Extremum<E>>; 2];

fn both<E: Copy>(found: Option<MinMax<E>>) -> Ends<E> {
    [found.map(|both| both.min), found.map(|both| both.max)]
}

/// The first index of the least key, and of the greatest.
fn search<K: PartialOrd>(len: usize, key: impl Fn(usize) -> K) -> [usize; 2] {
    let (mut least, mut greatest) = ((0, key(0)), (0, key(0)));
    for index in 1..len {
        match key(index) {
            key if key < least.1 => least = (index, key),
            key if key > greatest.1 => greatest = (index, key),
            _ => {}
        }
    }
    [least.0, greatest.0]
}

fn whole<E: Element, K: PartialOrd>(
    suite: &mut Suite<'_>,
    name: &str,
    value: fn(usize) -> E,
    key: fn(E) -> K,
    work: &dyn Fn(&Buffer<E>) -> wavelane::Result<Ends<E>>,
) {
    let (engine, len) = (suite.engine, suite.len);
    let prepare = || Ok((engine.upload(&tabulate(len, value))?, search(len, |index| key(value(index)))));
    suite.bench::<E, _>(name, prepare).moving(len * size_of::<E>()).run(
        |(values, _)| work(values),
        |&(_, indices), found| {
            let is_right = |(found, index): (Option<Extremum<E>>, usize)| {
                found.is_none_or(|found| found == Extremum::new(index as u64, value(index)))
            };
            Ok(found != [None, None] && found.into_iter().zip(indices).all(is_right))
        },
    );
}

fn rows<T: Real>(suite: &mut Suite<'_>, name: &str, wanted: [bool; 2]) {
    let (engine, len, rows) = (suite.engine, suite.len, suite.len / ROW_LEN);
    let outputs = || anyhow::Ok((engine.zeros::<T>(rows)?, engine.zeros::<u64>(rows)?));
    let prepare = || Ok((engine.upload(&tabulate(len, draw::<T>))?, [outputs()?, outputs()?]));
    suite.bench::<T, _>(name, prepare).moving(len * size_of::<T>()).run(
        |(input, [(low, low_at), (high, high_at)])| match wanted {
            [true, false] => engine.min_of_rows(input, ROW_LEN, Search::default(), low, low_at),
            [false, true] => engine.max_of_rows(input, ROW_LEN, Search::default(), high, high_at),
            _ => engine.min_max_of_rows(input, ROW_LEN, Search::default(), (low, low_at), (high, high_at)),
        },
        |(_, outputs), ()| {
            let value = |row: usize, column: usize| draw::<T>(row * ROW_LEN + column);
            let columns = tabulate(rows, |row| search(ROW_LEN, |column| value(row, column)));
            let mut is_right = true;
            for end in (0..2).filter(|&end| wanted[end]) {
                is_right &=
                    engine.download(&outputs[end].0)? == tabulate(rows, |row| value(row, columns[row][end]));
                is_right &=
                    engine.download(&outputs[end].1)? == tabulate(rows, |row| columns[row][end] as u64);
            }
            Ok(is_right)
        },
    );
}
