//! The vector and threaded paths against plain code, at the lengths where they change.

use bytemuck::{bytes_of, cast_slice, pod_read_unaligned};
use wavelane_core::{
    Activity, Bins, Complex, Engine, Key, Moments, NanPolicy, QuantileMethod, RawValue, Rows, Scalar,
    SortOrder, Tolerance,
};
use wavelane_cpu_backend::{CpuBackend, CpuLimits};

const LENGTHS: [usize; 9] = [0, 1, 255, 256, 600, 1024, 9000, 65_536, 270_001];

fn engine() -> Engine {
    Engine::new(CpuBackend::with_limits(CpuLimits::default().threads(3)).unwrap())
}

fn noise(index: usize) -> u64 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(27)
}

fn from_bits<T: Scalar>(bits: u64) -> T {
    pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}

fn rank<T: Scalar>(value: T) -> Option<u64> {
    let scalar = T::TYPE.scalar();
    Some(scalar.rank_of(RawValue::new(value).get())).filter(|&rank| rank <= scalar.last_rank())
}

/// Any bits at all, a few such values repeated, and whatever `more` gives.
fn inputs<T: Scalar>(more: &[fn(usize) -> T]) -> Vec<Vec<T>> {
    let common: [fn(usize) -> T; 2] = [|i| from_bits(noise(i)), |i| from_bits(noise(noise(i) as usize % 5))];
    common.iter().chain(more).flat_map(|value| LENGTHS.map(|len| (0..len).map(value).collect())).collect()
}

macro_rules! floats {
    ($float:ty) => {
        inputs::<$float>(&[
            |i| (noise(i) % 500) as $float / 10.0 - 20.0,
            |i| [-<$float>::NAN, noise(i) as $float, <$float>::NAN][noise(i) as usize % 3],
            |i| [0.0, -0.0, 1.0][noise(i) as usize % 2 + usize::from(i == 9001)],
            |i| if i == 7 { <$float>::MAX } else { 1.0 + noise(i) as $float * 1e-25 },
            |i| if i == 300 { <$float>::INFINITY } else { from_bits(noise(i) >> 44) },
        ])
    };
}

macro_rules! for_each_type {
    ($check:ident) => {{
        let cpu = engine();
        floats!(f32).iter().for_each(|values| $check(&cpu, values));
        floats!(f64).iter().for_each(|values| $check(&cpu, values));
        inputs::<i8>(&[|_| i8::MAX]).iter().for_each(|values| $check(&cpu, values));
        inputs::<u16>(&[|_| u16::MAX]).iter().for_each(|values| $check(&cpu, values));
        inputs::<i32>(&[|_| i32::MAX]).iter().for_each(|values| $check(&cpu, values));
        inputs::<u64>(&[|i| u64::MAX - noise(i) % 3]).iter().for_each(|values| $check(&cpu, values));
    }};
}

#[test]
fn moments_and_quantiles_have_the_plain_bits() {
    fn check<T: Scalar>(cpu: &Engine, values: &[T]) {
        let buffer = cpu.upload(values).unwrap();
        assert_eq!(
            cpu.moments(&buffer).unwrap().to_bytes(),
            Moments::of(values).to_bytes(),
            "{}",
            values.len()
        );
        let mut sorted: Vec<u64> = values.iter().copied().filter_map(rank).collect();
        sorted.sort_unstable();
        for parts in [4, 100, 2000] {
            let quantiles: Vec<f64> =
                (0..=parts).rev().map(|part| f64::from(part) / f64::from(parts)).collect();
            let found = cpu.quantile_bounds(&buffer, &quantiles).unwrap();
            assert_eq!(found.as_ref().map(Vec::len), (!sorted.is_empty()).then_some(quantiles.len()));
            for (quantile, bounds) in quantiles.iter().zip(found.into_iter().flatten()) {
                let point = (sorted.len() - 1) as f64 * quantile;
                assert_eq!(
                    bounds.map(rank),
                    [point.floor(), point.ceil()].map(|at| Some(sorted[at as usize]))
                );
            }
        }
    }
    for_each_type!(check);
}

#[test]
fn a_group_has_the_summary_of_its_values_alone() {
    let (cpu, options) = (engine(), Default::default());
    let values: Vec<f32> =
        (0..400_000).map(|i| if i % 11 == 0 { f32::NAN } else { noise(i) as f32 }).collect();
    let ids: Vec<u32> = (0..values.len()).map(|i| (3000 / (1 + noise(i + 9) % 4000)) as u32 / 2).collect();
    let (buffer, id_buffer) = (cpu.upload(&values).unwrap(), cpu.upload(&ids).unwrap());
    let mut members = vec![Vec::new(); 1502];
    ids.iter().zip(&values).for_each(|(&id, &value)| members[id as usize].push(value));
    let alone: Vec<_> = members.iter().map(|values| cpu.describe_host(values, &options).unwrap()).collect();
    let together = cpu.describe_groups(&buffer, &id_buffer, 1502, &options).unwrap();
    assert_eq!(format!("{together:?}"), format!("{alone:?}"));
    let refusal = cpu.describe_groups(&buffer, &id_buffer, 1500, &options).unwrap_err();
    assert!(refusal.to_string().contains("group 1500"), "{refusal}");

    let on_host = cpu.describe_host_groups(&values, &ids, 1502, &options).unwrap();
    assert_eq!(format!("{on_host:?}"), format!("{alone:?}"));
    assert_eq!(cpu.describe_host_groups(&values, &ids, 1500, &options).unwrap_err(), refusal);
}

#[test]
fn a_histogram_counts_each_value_once() {
    let cpu = engine();
    for values in floats!(f64) {
        let edges = [-20.0, -0.1, 0.0, 0.0, 1.0, 1e19];
        let found = cpu.histogram(&cpu.upload(&values).unwrap(), &Bins::from_edges(edges).unwrap()).unwrap();
        let count = |test: &dyn Fn(f64) -> bool| values.iter().filter(|&&value| test(value)).count() as u64;
        let counts: Vec<u64> =
            edges.windows(2).map(|bin| count(&|value| bin[0] <= value && value < bin[1])).collect();
        assert_eq!(
            (found.counts, found.below, found.missing),
            (counts, count(&|x| x < -20.0), count(&f64::is_nan))
        );
    }
}

#[test]
fn extrema_are_the_first_by_value_by_key_and_in_rows() {
    fn plain<T: Scalar>(values: &[T]) -> Option<[u64; 2]> {
        let ranks = || values.iter().zip(0..).filter_map(|(&value, index)| Some((rank(value)?, index)));
        Some([ranks().min()?.1, ranks().min_by_key(|&(rank, _)| !rank)?.1])
    }
    fn check<T: Scalar>(cpu: &Engine, values: &[T]) {
        let buffer = cpu.upload(values).unwrap();
        let indices =
            |found: Option<wavelane_core::MinMax<T>>| found.map(|both| [both.min.index, both.max.index]);
        assert_eq!(indices(cpu.min_max(&buffer).unwrap()), plain(values));
        assert_eq!(indices(cpu.min_max_by(&buffer, Key::value().then(Key::value())).unwrap()), plain(values));
        let nan = values.iter().position(|&value| rank(value).is_none()).map(|index| [index as u64; 2]);
        assert_eq!(indices(cpu.min_max_by(&buffer, NanPolicy::Wins).unwrap()), nan.or(plain(values)));
        for len in [3, 70_000] {
            let rows = values.len() / len;
            let (mut found, mut columns) = (cpu.zeros::<T>(rows).unwrap(), cpu.zeros(rows).unwrap());
            let (view, shape) = (buffer.slice(..rows * len).unwrap(), Rows::new(len).columns(1..len));
            cpu.max_of_rows(&view, shape, NanPolicy::Skip, &mut found, &mut columns).unwrap();
            let results = cpu.download(&found).unwrap().into_iter().zip(cpu.download(&columns).unwrap());
            for (row, (value, column)) in values.chunks(len).zip(results) {
                let expected = plain(&row[1..]).map(|[_, max]| max + 1);
                assert_eq!(column, expected.unwrap_or(Rows::NO_INDEX));
                assert_eq!(bytes_of(&value), bytes_of(&row[expected.unwrap_or(1) as usize]));
            }
        }
    }
    for_each_type!(check);
}

#[test]
fn sorts_are_stable_with_nan_last() {
    fn check<T: Scalar>(cpu: &Engine, values: &[T]) {
        let order = if values.len().is_multiple_of(2) { SortOrder::Ascending } else { SortOrder::Descending };
        let mut expected: Vec<u32> = (0..values.len() as u32).collect();
        expected.sort_by_cached_key(|&index| {
            let value = values[index as usize];
            let key = rank(value)
                .map(|rank| 2 * i128::from(rank) - i128::from(bytes_of(&value)[size_of::<T>() - 1] >> 7));
            key.map_or(i128::MAX, |key| if order == SortOrder::Ascending { key } else { -key })
        });
        let sorted: Vec<T> = expected.iter().map(|&index| values[index as usize]).collect();
        let carried = |index: u32| [u64::from(index), noise(index as usize)];
        let (mut keys, mut paired) = (cpu.upload(values).unwrap(), cpu.upload(values).unwrap());
        let mut indices = cpu.zeros::<u32>(values.len()).unwrap();
        let mut payload = cpu.upload(&(0..values.len() as u32).map(carried).collect::<Vec<_>>()).unwrap();
        cpu.argsort(&keys, &mut indices, order).unwrap();
        cpu.sort(&mut keys, order).unwrap();
        cpu.sort_pairs(&mut paired, &mut payload, order).unwrap();
        assert!(cpu.download(&indices).unwrap() == expected);
        assert!(cpu.download(&payload).unwrap().into_iter().eq(expected.into_iter().map(carried)));
        for keys in [keys, paired] {
            assert!(cast_slice::<T, u8>(&cpu.download(&keys).unwrap()) == cast_slice::<T, u8>(&sorted));
        }
    }
    for_each_type!(check);

    let cpu = engine();
    for len in [1 << 19, (1 << 19) + 1] {
        let of = |value: fn(usize) -> f64| Vec::from_iter((0..len).map(value));
        check(&cpu, &of(|i| i as f64));
        check(&cpu, &of(|i| -(i as f64)));
        check(&cpu, &of(|i| if i == 1 << 16 { 0.0 } else { i as f64 }));
        check(&cpu, &of(|i| if noise(i).is_multiple_of(8) { noise(i) as f64 } else { 0.0 }));
        // Beside an outlier, these differ only in the bits that the first sort of indices leaves out.
        check(&cpu, &of(|i| if i % 999 == 0 { f64::NAN } else { f64::from_bits(noise(i) % 3000) }));
        // Frequent keys at both ends of the order and next to each other, with others between them.
        check(
            &cpu,
            &of(|i| {
                [f64::NEG_INFINITY, -0.0, 0.0, 5.0, f64::NAN, -f64::NAN, from_bits(noise(i + 1))]
                    [noise(i) as usize % 7]
            }),
        );
        let ends = |i| [i64::MIN, -1, 0, i64::MAX, noise(i + 1) as i64 >> (i % 64)][noise(i) as usize % 5];
        check(&cpu, &Vec::from_iter((0..len).map(ends)));
        check(&cpu, &Vec::from_iter((0..len).map(|i| (ends(i) >> 32) as u32)));
        check(&cpu, &Vec::from_iter((0..len / 8).map(|i| (ends(i) >> 48) as i16)));
    }
}

#[test]
fn a_comparison_sums_up_its_distances() {
    let cpu = engine();
    let left: Vec<Complex<f32>> = (0..140_001).map(|i| bytemuck::cast(noise(i))).collect();
    let nudged = |(i, value): (usize, &Complex<f32>)| {
        bytemuck::cast::<_, u64>(*value) ^ noise(i + 1) >> (20 + i / 3000 % 44)
    };
    let right: Vec<Complex<f32>> = left.iter().enumerate().map(nudged).map(bytemuck::cast).collect();
    let distance = |(a, b): (&Complex<f32>, &Complex<f32>)| {
        Some(rank(a.re)?.abs_diff(rank(b.re)?).max(rank(a.im)?.abs_diff(rank(b.im)?)))
    };
    let expected: Vec<Option<u64>> = left.iter().zip(&right).map(distance).collect();
    let (left, right, mut distances) =
        (cpu.upload(&left).unwrap(), cpu.upload(&right).unwrap(), cpu.zeros(left.len()).unwrap());
    cpu.ulp_distances(&left, &right, &mut distances).unwrap();
    assert!(
        cpu.download(&distances)
            .unwrap()
            .into_iter()
            .eq(expected.iter().map(|distance| distance.unwrap_or(u64::MAX)))
    );

    let found = cpu.compare(&left, &right, Tolerance::ulps(100)).unwrap();
    let count = |test: &dyn Fn(Option<u64>) -> bool| {
        expected.iter().filter(|&&distance| test(distance)).count() as u64
    };
    let bins = (0..=33).map(wavelane_core::Comparison::distances_in);
    let mut histogram: Vec<u64> =
        bins.map(|bin| count(&|distance| distance.is_some_and(|steps| bin.contains(&steps)))).collect();
    while histogram.pop_if(|count| *count == 0).is_some() {}
    assert_eq!((found.histogram, found.nans), (histogram, count(&|distance| distance.is_none())));
    assert_eq!(found.mismatches, count(&|distance| distance.is_none_or(|steps| steps > 100)));
    assert_eq!(expected[found.max_ulps_index.unwrap() as usize], expected.iter().copied().max().unwrap());
}

#[test]
fn conversions_saturate_and_factors_repeat_across_pieces() {
    let cpu = engine();
    let (mut narrow, mut complex) = (cpu.zeros::<i8>(3).unwrap(), cpu.zeros::<Complex<f32>>(70_007).unwrap());
    cpu.convert(&cpu.upload(&[-1.9, f64::NAN, 1e9]).unwrap(), &mut narrow).unwrap();
    assert_eq!(cpu.download(&narrow).unwrap(), [-1, 0, 127]);
    cpu.convert(&cpu.upload(&[u64::MAX, 5, 128]).unwrap(), &mut narrow).unwrap();
    assert_eq!(cpu.download(&narrow).unwrap(), [127, 5, 127]);

    let (numbers, factors): (Vec<u64>, _) =
        ((0..70_007).map(noise).collect(), [1f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    cpu.convert(&cpu.upload(&numbers).unwrap(), &mut complex).unwrap();
    let spans = cpu.profile(|| cpu.multiply_rows_assign(&mut complex, &cpu.upload(&factors)?)).unwrap();
    let expected = numbers
        .iter()
        .zip(factors.iter().cycle())
        .map(|(&number, factor)| Complex::new(number as f32 * factor, 0.0));
    assert!(cpu.download(&complex).unwrap().into_iter().eq(expected));
    assert!(spans.iter().map(|span| span.activity).eq([Activity::Transfer, Activity::Kernel]));
}

#[test]
fn short_rows_have_the_quantiles_of_each_alone() {
    fn check<T: Scalar>(engine: &Engine, value: fn(usize) -> T) {
        let (rows, quantiles, method) = (37, [0.0, 0.25, 0.5, 0.9, 1.0], QuantileMethod::Linear);
        for len in (1..=35).chain([63, 64, 65, 256, 365, 2048]) {
            let values = Vec::from_iter((0..rows * len).map(value));
            let matrix = engine.upload(&values).unwrap().shaped([rows, len]).unwrap();
            let found = engine.quantiles_along(&matrix, 1, &quantiles, method).unwrap();
            let found: Vec<f64> = engine.arrays().download(&found.transpose()).unwrap();
            let alone =
                |row: &[T]| engine.quantiles(&engine.upload(row).unwrap(), &quantiles, method).unwrap();
            let expected = Vec::from_iter(values.chunks(len).flat_map(alone));
            assert_eq!(format!("{found:?}"), format!("{expected:?}"), "rows of {len} {}", T::TYPE);
        }
    }
    fn with_gaps(index: usize) -> f64 {
        let special = [f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 5e-324];
        special.get(noise(index) as usize % 16).copied().unwrap_or(noise(!index >> 1) as i64 as f64)
    }
    let engine = engine();
    check(&engine, with_gaps);
    check(&engine, |index| with_gaps(index) as f32);
    check(&engine, |index| noise(index) as i32);
    check(&engine, |index| noise(index) as u8);
}
