//! Equality within 4 ULP, and closeness within PyTorch's tolerances for bf16.

use std::cell::OnceCell;

use wavelane_conformance::exact;
use wavelane_core::{Buffer, Closeness, Element, Engine, Real, Result, Tolerance, bf16, f16};

use crate::benchmark::Benchmark;
use crate::check::{same, same_elements};
use crate::data::{self, Data};
use crate::job::Rig;

const TOLERANCE: Tolerance = Tolerance::ulps(4);
const CLOSENESS: Closeness = Closeness::within(1.6e-2, 1e-5);

/// The left values, and as many right ones.
pub type Pairs<T> = [Data<T>; 2];

/// The mask, the distances and the summary.
pub fn all<T: Real>(pairs: &Pairs<T>) -> Vec<Benchmark> {
    let distances = |engine: &Engine, [left, right]: &[Buffer<T>; 2], output: &mut Buffer<u64>| {
        engine.ulp_distances(left, right, output)
    };
    vec![mask(pairs), each_pair("ulp_distances", pairs, distances, |distance, _| distance), summary(pairs)]
}

/// Whether each pair is equal.
pub fn mask<T: Real>(pairs: &Pairs<T>) -> Benchmark {
    let call = |engine: &Engine, [left, right]: &[Buffer<T>; 2], mask: &mut Buffer<u8>| {
        engine.equal_mask(left, right, TOLERANCE, mask)
    };
    each_pair("equal_mask", pairs, call, |_, is_equal| is_equal.into())
}

/// What [`mask`] must give.
pub fn right_mask<T: Real>(pairs: &Pairs<T>) -> Vec<u8> {
    exact::distances(pairs.each_ref().map(Data::values), TOLERANCE, |_, is_equal| is_equal.into())
}

fn each_pair<T: Real, O: Element>(
    name: &str,
    pairs: &Pairs<T>,
    call: impl Fn(&Engine, &[Buffer<T>; 2], &mut Buffer<O>) -> Result<()> + Copy + 'static,
    expected: fn(u64, bool) -> O,
) -> Benchmark {
    let (len, [left, right]) = (pairs[0].count(), pairs.clone());
    let set_up = move |rig: &mut Rig| {
        let (inputs, mut output) = ([rig.input(&left)?, rig.input(&right)?], rig.output(len)?);
        Ok(move |engine: &Engine| call(engine, &inputs, &mut output))
    };
    let judge = move |rig: &Rig, (): &()| {
        same_elements(
            rig.result(0),
            &exact::distances::<T, O>([rig.given(0), rig.given(1)], TOLERANCE, expected),
        )
    };
    Benchmark::new::<T, _, _>(format!("float_eq/{name}"), len, set_up, judge)
        .moving(size_of::<[T; 2]>() + size_of::<O>())
}

/// The mismatches, the greatest distance and the histogram.
pub fn summary<T: Real>(pairs: &Pairs<T>) -> Benchmark {
    let ([left, right], known) = (pairs.clone(), OnceCell::new());
    let set_up = move |rig: &mut Rig| {
        let (left, right) = (rig.input(&left)?, rig.input(&right)?);
        Ok(move |engine: &Engine| engine.compare(&left, &right, TOLERANCE))
    };
    Benchmark::new::<T, _, _>("float_eq/compare", pairs[0].count(), set_up, move |rig, found| {
        same(
            "the summary",
            found,
            known.get_or_init(|| exact::comparison::<T>([rig.given(0), rig.given(1)], TOLERANCE)),
        )
    })
    .moving(size_of::<[T; 2]>())
}

/// The differences of halves that are nearly equal and unrelated, and of wider types.
pub fn tensors(len: usize) -> Vec<Benchmark> {
    let near =
        |index| data::draw::<f32>(index) * (1.0 + data::other_random(index) as i64 as f32 / 2f32.powi(69));
    let halves = |value: fn(usize) -> f32| Data::of(len, move |index| bf16::from_f32(value(index)));
    let (left, singles) = (halves(data::draw), data::uniform::<f32>(len));
    let f16s = [data::draw, near].map(|value| Data::of(len, move |index| f16::from_f32(value(index))));
    vec![
        differences("near", &left, &halves(near)),
        differences("unrelated", &left, &halves(|index| data::draw(!index >> 1))),
        differences("against_f32", &left, &singles),
        differences("near", &f16s[0], &f16s[1]),
        differences("near", &singles, &Data::of(len, near)),
    ]
}

/// The mismatches and the worst errors. `kind` says how the two are related.
pub fn differences<T: Element, U: Element>(kind: &str, left: &Data<T>, right: &Data<U>) -> Benchmark {
    let (len, left, right, known) = (left.count(), left.clone(), right.clone(), OnceCell::new());
    let set_up = move |rig: &mut Rig| {
        let (left, right) = (rig.input(&left)?, rig.input(&right)?);
        Ok(move |engine: &Engine| engine.differences(&left, &right, CLOSENESS))
    };
    Benchmark::new::<T, _, _>(format!("differences/{kind}"), len, set_up, move |rig, found| {
        same(
            "the differences",
            found,
            known.get_or_init(|| exact::differences::<T, U>(rig.given(0), rig.given(1), CLOSENESS)),
        )
    })
    .moving(size_of::<T>() + size_of::<U>())
}
