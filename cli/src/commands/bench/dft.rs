//! `wavelane bench dft`: one signal's direct transform in four ways and its FFT, as in OpenJDK HAT's example.

use std::io::{self, Write};
use std::time::Duration;

use wavelane::{Complex, DftShape, DftStorage, OpenOptions};
use wavelane_catalogue::data::random;
use wavelane_catalogue::fft::{Batch, Transform};

use super::case::Case;
use super::record::Benchmark;
use super::runner::Task;
use crate::failure::{Failure, Outcome};
use crate::output::{self, with_digits, write_csv};
use crate::table::Table;

pub const ITERATIONS: usize = 100;
const SEQUENTIAL: &str = "dft/sequential";
const PARALLEL: &str = "dft/parallel";
/// Terms that keep one thread busy for some seconds.
const MANY_TERMS: f64 = 2e10;

/// Of a signal that is uniform in [0, 1), as the example's.
fn case(subject: &str, transform: Transform) -> Case {
    let batch = Batch::of(transform, |scalar| (random(scalar as u64) >> 40) as f32 / (1 << 24) as f32);
    let mut case = Case::new::<Complex<f32>>(subject, 3, batch.benchmark());
    // One signal is too short for memory to limit even its FFT.
    case.benchmark.bytes = None;
    case
}

pub fn expect_possible(size: usize) -> Outcome {
    match DftShape::MAX_DIRECT_LENGTH {
        most if size > most => {
            Err(Failure::input(format!("a direct DFT has at most {most} points, not {size}")))
        }
        _ => Ok(()),
    }
}

/// Says how to avoid a long wait, before it starts.
pub fn warn_if_sequential_is_slow(size: usize, iterations: usize) {
    let terms = (size as f64).powi(2) * iterations as f64;
    if terms > MANY_TERMS {
        output::notice(&format!("one thread has {terms:.1e} terms to add; --skip-sequential leaves it out"));
    }
}

pub fn on_host(size: usize, skip_sequential: bool) -> Outcome<Vec<Task>> {
    let all = OpenOptions::default();
    let variants =
        [(SEQUENTIAL, all.clone().cpu_threads(1)), (PARALLEL, all)].into_iter().skip(skip_sequential.into());
    let task = |(subject, options)| {
        let case = case(subject, Transform::direct(size));
        Ok(Task { engine: wavelane::open_with("cpu", &options)?, case })
    };
    variants.map(task).collect()
}

pub fn on_device(size: usize) -> Vec<Case> {
    vec![
        case("dft/interleaved", Transform::direct(size)),
        case("dft/split", Transform { storage: DftStorage::Split, ..Transform::direct(size) }),
        case("dft/fft", Transform::new(&[size], 1)),
    ]
}

/// How many times as fast as each of the host's variants every variant is, transfers included.
pub fn speed_ups(benchmark: &Benchmark) -> String {
    let timed: Vec<_> = benchmark
        .devices
        .iter()
        .flat_map(|device| device.results.iter().map(move |result| (device.title(), result)))
        .filter_map(|(device, result)| Some((device, &result.name, result.figures.end_to_end_seconds?)))
        .collect();
    let baselines: Vec<_> = [(SEQUENTIAL, "over one thread"), (PARALLEL, "over all threads")]
        .into_iter()
        .filter_map(|(subject, heading)| {
            Some((heading, timed.iter().find(|row| row.1.starts_with(subject))?.2))
        })
        .collect();
    let row = |(device, name, seconds): &(String, &String, f64)| {
        let ratios = baselines.iter().map(|(_, baseline)| with_digits(baseline / seconds, 3));
        [format!("{device} {name}")].into_iter().chain(ratios).collect()
    };
    let header = ["speed-up, end to end"].into_iter().chain(baselines.iter().map(|baseline| baseline.0));
    Table {
        header: header.map(String::from).collect(),
        text_columns: 1,
        rows: timed.iter().map(row).collect(),
    }
    .aligned()
}

/// A column for each variant, and a row of nanoseconds for each iteration.
pub fn write_laps(out: &mut dyn Write, laps: &[(String, Vec<Duration>)]) -> io::Result<()> {
    let iterations = laps.iter().map(|(_, times)| times.len()).min().unwrap_or(0);
    let row = |iteration: usize| {
        laps.iter().map(|(_, times)| (times[iteration].as_nanos() as u64).into()).collect()
    };
    write_csv(out, laps.iter().map(|(title, _)| title.clone()), (0..iterations).map(row))
}
