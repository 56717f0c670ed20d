//! What is timed, and what a winner must pass.

use wavelane::{Detrend, DftStorage, Real};
use wavelane_catalogue::fft::{Batch, Transform};
use wavelane_catalogue::signal::{Signal, Work};
use wavelane_catalogue::{Benchmark, Data, Matrix, data, expr, extrema, float_eq, memory, sort, statistics};

/// Each family's conformance tests. They have the awkward lengths, types and values that the workloads lack.
pub(crate) const TESTS: &[(&str, &str)] = &[
    ("arrays", "array/convert/f32,array/fill/f32,array/strided/f32,expression/known"),
    ("extrema", "extrema/tree/f32,extrema/rows/f32,extrema/tree/f64"),
    ("float_eq", "float_eq/near,differences/bf16/bf16"),
    ("sort", "sort/keys/f32,sort/keys/i16,sort/indices_u32/f32"),
    ("lines", "lines/sort/f32,lines/top_k/f32,lines/cumsum/f32,lines/cumsum/f64"),
    ("statistics", "statistics/random/f32,statistics/random/f64,statistics/histogram/f32,along/known"),
    ("fft", "dft/power_of_two,dft/smooth/60/,dft/prime/127/"),
    ("signal", "signal/convolution/short_real/f32,signal/frames/spectrogram/f32"),
];

fn transforms<T: Real>(lengths: &[usize], points: usize, storage: DftStorage) -> Benchmark {
    let batch = (points / lengths.iter().product::<usize>()).max(1);
    Batch::<T>::new(Transform { storage, ..Transform::new(lengths, batch) }).benchmark()
}

fn picked(benchmarks: Vec<Benchmark>, name: &str) -> Benchmark {
    benchmarks.into_iter().find(|benchmark| benchmark.name == name).expect("the catalogue has it")
}

/// Every workload, on about `len` f32 numbers: a power of two from 2¹⁶. None makes its data until it runs.
pub(crate) fn all(len: usize) -> Vec<Benchmark> {
    // Sorting is slow enough, above all for the oracle, to be timed on less.
    let (values, fewer) = (data::uniform::<f32>(len), data::uniform::<f32>(len / 4));
    let wide_keys = Data::of(len / 8, |index| data::random(index as u64));
    let along = |values: &Data<f32>, columns: usize, axis| Matrix {
        values: values.clone(),
        shape: [values.count() / columns, columns],
        axis,
    };
    let complex = |lengths: &[usize], points| transforms::<f32>(lengths, points, DftStorage::Interleaved);
    let signal = |work| Signal::<f32>::new(work, len / 2).benchmark();
    let (points, side) = (len / 4, 1 << ((len / 4).ilog2() / 2));
    let workloads = [
        ("arrays/transpose", memory::transpose(&values, side)),
        ("arrays/expression/arithmetic", expr::arithmetic([&values, &values], |value| value, |value| value)),
        ("arrays/expression/fused_sum", expr::squared_error([&values, &data::nudged(&values)])),
        ("extrema/whole", extrema::min_max(&values)),
        ("extrema/rows", picked(extrema::all(&values), "extrema/min_max_of_rows")),
        ("float_eq/ulps", float_eq::summary(&[values.clone(), data::nudged(&values)])),
        ("float_eq/bf16", float_eq::tensors(len).swap_remove(0)),
        ("sort/f32", sort::sort_into(&fewer, &fewer.sorted())),
        ("sort/u64", sort::sort_into(&wide_keys, &wide_keys.sorted())),
        ("sort/argsort", picked(sort::all(&fewer), "sort/argsort")),
        ("lines/sort/1024", along(&fewer, 1024, 1).sort_with_indices()),
        ("lines/top_k/64", along(&fewer, 64, 1).top_k(5)),
        ("lines/top_k/128", along(&fewer, 128, 1).top_k(5)),
        ("lines/top_k/1024", along(&fewer, 1024, 1).top_k(5)),
        ("lines/cumsum/whole", along(&values, len, 1).cumsum()),
        ("statistics/whole/moments", statistics::moments(&values)),
        ("statistics/whole/describe", statistics::describe(&values)),
        ("statistics/whole/histogram", picked(statistics::all(&values), "statistics/histogram")),
        // On less, a setting can win that loses on a gigabyte.
        ("statistics/along/moments/rows", along(&values, 1024, 1).moments()),
        ("statistics/along/moments/columns", along(&values, len / 8192, 0).moments()),
        ("statistics/along/quartiles", along(&fewer, len / 2048, 0).quartiles()),
        ("fft/lines/64", complex(&[64], points)),
        ("fft/lines/1000", complex(&[1000], points)),
        ("fft/lines/1009", complex(&[1009], points)),
        ("fft/lines/4096", complex(&[4096], points)),
        ("fft/lines/real_1024", transforms::<f32>(&[1024], 2 * points, DftStorage::Real)),
        ("fft/lines/f64_1024", transforms::<f64>(&[1024], points / 2, DftStorage::Interleaved)),
        ("fft/long/20000", complex(&[20_000], points)),
        ("fft/long/32768", complex(&[32_768], points)),
        ("fft/long/images", complex(&[side.min(4096), 64], points)),
        ("fft/single/32768", complex(&[32_768], 0)),
        ("fft/single/image", complex(&[64, 64], 0)),
        ("signal/fir/5", signal(Work::Fir(5))),
        ("signal/fir/12", signal(Work::Fir(12))),
        ("signal/fir/24", signal(Work::Fir(24))),
        ("signal/tiles/circular", signal(Work::Circular(1024))),
        ("signal/tiles/spectrogram", signal(Work::Spectrogram(1024, Detrend::Constant))),
    ];
    let named = |(name, mut benchmark): (&str, Benchmark)| {
        benchmark.name = name.into();
        benchmark
    };
    workloads.map(named).into()
}

#[cfg(test)]
mod tests {
    use wavelane_conformance::{Options, plan};

    use super::*;

    #[test]
    fn each_family_s_tests_exist() {
        let device = &wavelane::find("cpu").unwrap()[0];
        let terms = TESTS.iter().flat_map(|(_, filter)| filter.split(','));
        let unknown =
            Vec::from_iter(terms.filter(|&term| plan(device, &Options::default().filter(term)).is_empty()));
        assert_eq!(unknown, [""; 0]);
        assert!(
            all(1 << 16).iter().all(|work| TESTS.iter().any(|(family, _)| work.name.starts_with(family)))
        );
    }

    #[test]
    fn every_workload_is_judged_right_on_the_cpu() {
        let cpu = wavelane::open("cpu").unwrap();
        for workload in all(1 << 16) {
            let mut job = workload.load(&cpu).unwrap();
            job.run().unwrap();
            assert_eq!(job.verify().err(), None, "{}", workload.name);
        }
    }
}
