//! Each workload on each device, by the device's own clock. `WAVELANE_DEVICE` narrows the devices.

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main};
use wavelane::{Complex, DeviceKind, DftShape, Engine, Real, Result, Tolerance};
use wavelane_benches::{nudged, uniform};

struct Bench<'a> {
    group: BenchmarkGroup<'a, WallTime>,
    engine: &'a Engine,
}

impl Bench<'_> {
    fn measure<R>(&mut self, name: String, throughput: Throughput, mut work: impl FnMut() -> Result<R>) {
        let engine = self.engine;
        self.group.throughput(throughput).bench_function(name, |bencher| {
            let mut once = || engine.time(|| work().map(drop)).expect("the device failed");
            bencher.iter_custom(|runs| (0..runs).map(|_| once()).sum::<Duration>());
        });
    }

    fn workloads<T: Real>(&mut self, len: usize) -> Result<()> {
        let (engine, precision) = (self.engine, T::TYPE);
        let moving = |arrays: usize| Throughput::Bytes((arrays * len * size_of::<T>()) as u64);
        let values = uniform::<T>(len);
        let (left, right) = (engine.upload(&values)?, engine.upload(&nudged(&values))?);
        let mut mask = engine.zeros(len)?;
        self.measure(format!("min_max/{precision}"), moving(1), || engine.min_max(&left));
        self.measure(format!("describe/{precision}"), moving(1), || engine.describe(&left));
        self.measure(format!("compare/{precision}"), moving(2), || {
            engine.compare(&left, &right, Tolerance::default())
        });
        self.measure(format!("equal_mask/{precision}"), moving(2), || {
            engine.equal_mask(&left, &right, Tolerance::default(), &mut mask)
        });

        let (mut signal, mut output) = (engine.zeros::<Complex<T>>(len / 2)?, engine.zeros(len / 2)?);
        engine.copy(&left, &mut signal.components_mut())?;
        self.measure(format!("complex_mul/{precision}"), moving(2), || {
            engine.complex().mul(&signal, &signal, &mut output)
        });
        let direct_length = len.isqrt() * 2;
        for (name, length, direct) in
            [("fft", 1024, false), ("fft", 1009, false), ("direct_dft", direct_length, true)]
        {
            let shape = if direct {
                DftShape::new([length]).direct()
            } else {
                DftShape::new([length]).batch(len / 2 / length)
            };
            let plan = engine.plan_dft::<T>(shape)?;
            let (signal, mut spectrum) =
                (signal.slice(..plan.signal_len())?, output.slice_mut(..plan.spectrum_len())?);
            let elements = Throughput::Elements(plan.signal_len() as u64);
            self.measure(format!("{name}/{precision}/{length}"), elements, || {
                plan.forward(&signal, &mut spectrum)
            });
        }
        Ok(())
    }
}

fn run(criterion: &mut Criterion) -> Result<()> {
    let devices = match std::env::var("WAVELANE_DEVICE") {
        Ok(selector) => wavelane::find(&selector)?,
        Err(_) => wavelane::devices().devices,
    };
    // `cargo test` runs each benchmark once, to see that it works.
    let timed = std::env::args().any(|argument| argument == "--bench");
    for device in devices {
        let engine = wavelane::open(&device.id)?;
        let len = match device.kind {
            _ if !timed => 1 << 12,
            DeviceKind::Gpu => 1 << 26,
            _ => 1 << 22,
        };
        let mut bench = Bench { group: criterion.benchmark_group(&device.id), engine: &engine };
        bench.workloads::<f32>(len)?;
        if device.capabilities.fp64 {
            bench.workloads::<f64>(len)?;
        }
    }
    Ok(())
}

fn workloads(criterion: &mut Criterion) {
    run(criterion).unwrap_or_else(|error| panic!("{error}"));
}

criterion_group! {
    name = benchmarks;
    config = Criterion::default().sample_size(30).warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
    targets = workloads
}
criterion_main!(benchmarks);
