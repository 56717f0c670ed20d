//! Every operation of the API on one device, under names that do not depend on the device.
//! `docs/performance.md` says how to compare two devices with them.

mod elementwise;
mod extrema;
mod fft;
mod float_eq;
mod memory;
mod sort;
mod statistics;
mod suite;

use std::env;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use criterion::Criterion;
use wavelane::Real;

use crate::suite::Suite;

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
    let suite = &mut Suite { criterion: &mut criterion, engine: &engine, len };
    memory::run(suite);
    of_floats::<f32>(suite);
    if engine.info().capabilities.fp64 {
        of_floats::<f64>(suite);
    }
    extrema::of_other_types(suite);
    statistics::of_integers(suite);
    sort::of_integers(suite);
    criterion.final_summary();
    Ok(())
}

fn of_floats<T: Real>(suite: &mut Suite<'_>) {
    elementwise::run::<T>(suite);
    fft::run::<T>(suite);
    extrema::run::<T>(suite);
    float_eq::run::<T>(suite);
    statistics::run::<T>(suite);
    sort::run::<T>(suite);
}
