//! Sizes at which 32-bit sums, indices and offsets fail. The data is made on the device.

use wavelane_core::{
    Buffer, Complex, Element, Engine, Extremum, Real, Rows, Scalar, Search, SortOrder, Strategy, Tolerance,
};

use super::Test;
use crate::bits::Bits;
use crate::context::Context;
use crate::failure::{Verdict, ensure, expect_eq};
use crate::number::from_bits;

pub(super) fn tests() -> Vec<Test> {
    let mut tests = vec![
        Test::of::<f32>("statistics/20_million_ones", twenty_million_ones).large::<f32>(1, 20_000_000),
        Test::of::<f32>("extrema/100_million_ties", hundred_million_ties).large::<f32>(1, 100_000_000),
        Test::of::<f32>("float_eq/100_million", cuspatial_sizes::<f32>).large::<f32>(2, 100_000_000),
        Test::of::<f64>("float_eq/100_million", cuspatial_sizes::<f64>).large::<f64>(2, 100_000_000),
        Test::of::<f32>("complex/over_4_gib", scale_over_4_gib).large::<Complex<f32>>(1, OVER_4_GIB),
    ];
    for power in [31, 32] {
        let Some(len) = 1usize.checked_shl(power).map(|len| len + 5) else { continue };
        let name = |family| format!("{family}/past_2^{power}");
        tests.extend([
            Test::of::<u8>(&name("extrema"), move |context| last_is_greatest::<u8>(context, len))
                .large::<u8>(1, len),
            Test::of::<f32>(&name("extrema"), move |context| last_is_greatest::<f32>(context, len))
                .large::<f32>(1, len),
            Test::of::<f32>(&name("statistics"), move |context| counts_all(context, len))
                .large::<f32>(1, len),
            Test::of::<f32>(&name("float_eq"), move |context| last_pair_differs::<f32>(context, len))
                .large::<f32>(2, len),
            Test::of::<u8>(&name("statistics"), move |context| sums_all(context, len)).large::<u8>(1, len),
            Test::of::<u8>(&name("array"), move |context| converts_all(context, len)).large::<u8>(2, len),
            Test::of::<u8>(&name("sort"), move |context| sorts_all(context, len)).large::<u8>(2, len),
        ]);
    }
    tests
}

/// Complex f32 numbers.
const OVER_4_GIB: usize = (1 << 29) + 5;

pub(super) fn filled<T: Element>(engine: &Engine, value: T, len: usize) -> Verdict<Buffer<T>> {
    let mut buffer = engine.zeros(len)?;
    let mut done = len.min(1 << 16);
    engine.write(&vec![value; done], &mut buffer.slice_mut(..done)?)?;
    while done < len {
        let more = done.min(len - done);
        let (front, mut back) = buffer.split_at_mut(done)?;
        engine.copy(&front.slice(..more)?, &mut back.slice_mut(..more)?)?;
        done += more;
    }
    Ok(buffer)
}

fn zeros_then<T: Element>(engine: &Engine, last: T, len: usize) -> Verdict<Buffer<T>> {
    let mut buffer = engine.zeros(len)?;
    engine.write(&[last], &mut buffer.slice_mut(len - 1..)?)?;
    Ok(buffer)
}

fn twenty_million_ones(context: &Context) -> Verdict {
    let summary = context.engine.describe(&filled(context.engine, 1f32, 20_000_000)?)?;
    expect_eq("count, mean and deviation", (summary.count, summary.mean, summary.std), (20_000_000, 1.0, 0.0))
}

fn hundred_million_ties(context: &Context) -> Verdict {
    let found = context.engine.min_max(&filled(context.engine, 7f32, 100_000_000)?)?;
    expect_eq("the indices", found.map(|both| (both.min.index, both.max.index)), Some((0, 0)))
}

fn last_is_greatest<T: Scalar>(context: &Context, len: usize) -> Verdict {
    let one = from_bits::<T>(T::TYPE.scalar().encode(1.0));
    let (engine, values) = (context.engine, zeros_then(context.engine, one, len)?);
    let expected = (Extremum::new(0, T::zeroed()), Extremum::new(len as u64 - 1, one));
    // One group would take minutes, and is not meant for this.
    for &strategy in Strategy::ALL.iter().filter(|&&strategy| strategy != Strategy::SingleGroup) {
        let found = engine.min_max_by(&values, strategy)?.map(|both| (both.min, both.max));
        expect_eq(&format!("the extrema by {strategy:?}"), found, Some(expected))?;
    }
    let (mut greatest, mut index) = (engine.zeros(1)?, engine.zeros(1)?);
    engine.max_of_rows(
        &values,
        Rows::new(len).columns(1..len),
        Search::default(),
        &mut greatest,
        &mut index,
    )?;
    expect_eq("the maximum's column in one long row", engine.download(&index)?, vec![expected.1.index])
}

fn counts_all(context: &Context, len: usize) -> Verdict {
    let summary = context.engine.describe(&zeros_then(context.engine, 1f32, len)?)?;
    expect_eq("count, Q3 and maximum", (summary.count, summary.q3, summary.max), (len as u64, 0.0, 1.0))?;
    ensure!(
        (summary.mean * len as f64 - 1.0).abs() <= 1e-13,
        "the mean of one 1 among {len} is {:e}",
        summary.mean
    );
    Ok(())
}

fn last_pair_differs<T: Real>(context: &Context, len: usize) -> Verdict {
    let engine = context.engine;
    let values = zeros_then(engine, from_bits::<T>(5), len + 1)?;
    let (left, right) = (values.slice(..len)?, values.slice(1..)?);
    let found = engine.compare(&left, &right, Tolerance::default())?;
    let last = Some(len as u64 - 1);
    expect_eq(
        "count, mismatches, the first, the worst and its index",
        (found.count, found.mismatches, found.first_mismatch, found.max_ulps, found.max_ulps_index),
        (len as u64, 1, last, 5, last),
    )?;
    let mut mask = filled(engine, 0xff, len)?;
    engine.equal_mask(&left, &right, Tolerance::default(), &mut mask)?;
    let extrema = engine.min_max(&mask)?.map(|both| (both.min, both.max));
    expect_eq("the mask's extrema", extrema, Some((Extremum::new(len as u64 - 1, 0), Extremum::new(0, 1))))
}

fn scale_over_4_gib(context: &Context) -> Verdict {
    let engine = context.engine;
    let mut values = zeros_then(engine, Complex::new(1f32, -2.0), OVER_4_GIB)?;
    engine.complex().scale_assign(&mut values, 3.0)?;
    let extrema = engine.min_max(&values.components())?.map(|both| (both.min, both.max));
    let last = 2 * OVER_4_GIB as u64 - 1;
    expect_eq("the parts' extrema", extrema, Some((Extremum::new(last, -6.0), Extremum::new(last - 1, 3.0))))
}

/// The sizes of cuSpatial's benchmark.
fn cuspatial_sizes<T: Real>(context: &Context) -> Verdict {
    (5..=8).try_for_each(|power| last_pair_differs::<T>(context, 10usize.pow(power)))
}

fn sums_all(context: &Context, len: usize) -> Verdict {
    let (engine, values) = (context.engine, filled(context.engine, 255u8, len)?);
    let moments = engine.moments(&values)?;
    expect_eq(
        "the count and the sum",
        (moments.count(), moments.integer_sum()),
        (len as u64, Some(255 * len as i128)),
    )?;
    expect_eq(
        "the histogram",
        engine.histogram(&values, &wavelane_core::Bins::uniform(2, 0.0, 256.0)?)?.counts,
        vec![0, len as u64],
    )
}

fn converts_all(context: &Context, len: usize) -> Verdict {
    let (engine, mut narrow) = (context.engine, filled(context.engine, -1i8, len)?);
    engine.convert(&zeros_then(engine, 200u8, len)?, &mut narrow)?;
    let extrema = engine.min_max(&narrow)?.map(|both| (both.min, both.max));
    expect_eq("the extrema", extrema, Some((Extremum::new(0, 0), Extremum::new(len as u64 - 1, 127))))
}

/// One digit has more keys than 32 bits can count, and the keys at each end must pass them all.
fn sorts_all(context: &Context, len: usize) -> Verdict {
    let (engine, mut keys) = (context.engine, filled(context.engine, 7u8, len)?);
    engine.write(&[200u8, 9], &mut keys.slice_mut(..2)?)?;
    engine.write(&[3u8, 0], &mut keys.slice_mut(len - 2..)?)?;
    engine.sort(&mut keys, SortOrder::Ascending)?;
    let ends = [engine.download(&keys.slice(..2)?)?, engine.download(&keys.slice(len - 2..)?)?].concat();
    expect_eq("the keys at the ends", ends, vec![0, 3, 9, 200])?;
    let between = engine.min_max(&keys.slice(2..len - 2)?)?.map(|both| (both.min.value, both.max.value));
    expect_eq("the least and greatest key between them", between, Some((7, 7)))
}
