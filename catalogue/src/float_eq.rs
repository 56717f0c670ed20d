//! Equality within 4 ULP.

use std::cell::OnceCell;

use wavelane_conformance::exact;
use wavelane_core::{Buffer, Element, Engine, Real, Result, Tolerance};

use crate::benchmark::Benchmark;
use crate::check::{same, same_elements};
use crate::data::Data;
use crate::job::Rig;

const TOLERANCE: Tolerance = Tolerance::ulps(4);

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
