//! Every benchmark of the catalogue on one device, under names that do not depend on the device.
//! `docs/performance.md` says how to compare two devices with them.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use wavelane::Engine;
use wavelane_catalogue::{Benchmark, Job};

const TIMED_LEN: usize = 1 << 26;
const LEAST_LEN: usize = 1 << 12;

fn main() -> Result<()> {
    // Without `--bench`, as under `cargo test`, criterion runs each once and times nothing.
    let is_timed = env::args().any(|argument| argument == "--bench");
    let (device, len) = if is_timed { ("auto", TIMED_LEN) } else { ("cpu", LEAST_LEN) };
    let len = env::var("WAVELANE_BENCH_LEN").map_or(Ok(len), |len| len.parse());
    let len = len.context("WAVELANE_BENCH_LEN is not a number")?;
    ensure!(
        len >= LEAST_LEN && len.is_power_of_two(),
        "WAVELANE_BENCH_LEN must be a power of 2 from {LEAST_LEN} up"
    );
    let engine = wavelane::open(&env::var("WAVELANE_DEVICE").unwrap_or(device.into()))?;
    eprintln!("Device: {} ({})", engine.info().name, engine.info().id);

    let mut criterion = Criterion::default()
        .sample_size(20)
        .nresamples(10_000)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800))
        .configure_from_args();
    for benchmark in wavelane_catalogue::all(len) {
        if engine.info().require(benchmark.element).is_ok() {
            measure(&mut criterion, &engine, &benchmark, len);
        }
    }
    criterion.final_summary();
    Ok(())
}

/// Verifies a first run before anything is timed, and the last timed run after. Nothing is prepared
/// for a benchmark that a filter leaves out.
fn measure(criterion: &mut Criterion, engine: &Engine, benchmark: &Benchmark, len: usize) {
    let (family, operation) = benchmark.name.split_once('/').expect("a name starts with its family");
    let time = |job: &mut Job| {
        engine.synchronize().and_then(|()| job.time(benchmark.clock)).expect("the call failed")
    };
    let verify = |job: &mut Job| job.verify().expect("the result is wrong");
    let start = || {
        let mut job = benchmark.load(engine).expect("it could not be prepared");
        time(&mut job);
        verify(&mut job);
        job.spoil().map(|()| job).expect("its outputs could not be written")
    };
    let throughput = match benchmark.bytes {
        Some(bytes) => Throughput::BytesDecimal(bytes as u64),
        None => Throughput::Elements(benchmark.count as u64),
    };
    // The length ends the name, so that only like sizes are compared.
    let (id, mut job) = (BenchmarkId::new(format!("{operation}/{}", benchmark.element), len), None);
    let mut group = criterion.benchmark_group(family);
    group.sampling_mode(SamplingMode::Flat).throughput(throughput).bench_function(id, |bencher| {
        let job = job.get_or_insert_with(start);
        bencher.iter_custom(|runs| (0..runs).map(|_| time(job)).sum());
    });
    job.as_mut().map(verify);
}
