//! The CPU backend's reductions beside the rate at which this machine reads memory.
//!
//! The read rate is that of the fastest of several plain loops over the same number of bytes, on
//! huge pages as the backend's buffers are. Each timed call takes turns with it.

use std::hint::black_box;
use std::num::NonZero;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use memmap2::MmapMut;
use rayon::prelude::*;
use wavelane::{Engine, Moments, Real, Scalar, Tolerance};
use wavelane_cpu_backend::CpuBackend;

/// Times the CPU backend's extrema, moments and ULP summary beside a plain read of memory.
#[derive(Parser)]
struct Arguments {
    /// Data that each call reads
    #[arg(long, default_value = "1024")]
    mebibytes: NonZero<usize>,
    /// Timed runs of each side, of which the median counts
    #[arg(long, default_value = "9")]
    runs: NonZero<usize>,
    /// Only the rows whose names contain this
    #[arg(default_value = "")]
    filter: String,
}

struct Race {
    arguments: Arguments,
    engine: Engine,
    memory: MmapMut,
    /// How many places of a piece the fastest loop reads at once.
    streams: usize,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut memory = MmapMut::map_anon(arguments.mebibytes.get() << 20)?;
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    memory.fill(1);
    let time = |streams| median((0..5).map(|_| timed(|| read(&memory, streams)).1).collect());
    let streams = [1, 2, 4, 8].into_iter().min_by_key(|&streams| time(streams)).unwrap_or(1);
    let race = Race { arguments, engine: Engine::new(CpuBackend::new()?), memory, streams };

    println!(
        "{}, threads: {}, streams of the plain read: {streams}",
        race.engine.info().name,
        rayon::current_num_threads()
    );
    println!("{:<40} {:>9} {:>9} {:>6}", "work", "GB/s", "read GB/s", "share");
    race.floats::<f32>()?;
    race.floats::<f64>()?;
    race.reductions("u8, uniform", |index| noise(index) as u8)?;
    race.reductions("i16, uniform", |index| noise(index) as i16)?;
    race.reductions("i32, uniform", |index| noise(index) as i32)?;
    race.reductions("i64, uniform", |index| noise(index) as i64)
}

fn noise(index: usize) -> u64 {
    let mixed = (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(27)
}

fn uniform(index: usize) -> f64 {
    noise(index) as f64 / u64::MAX as f64
}

fn timed<R>(work: impl FnOnce() -> R) -> (R, Duration) {
    let (start, result) = (Instant::now(), black_box(work()));
    (result, start.elapsed())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

/// Loads one word of each cache line, which brings in the whole line with the least work.
fn read(memory: &[u8], streams: usize) -> u64 {
    let piece = |piece: &[u64]| {
        let part = piece.len() / streams;
        let line = |at: usize| (0..streams).fold(0, |all, stream| all ^ piece[stream * part + at]);
        (0..part).step_by(8).fold(0, |all, at| all ^ line(at))
    };
    bytemuck::cast_slice(memory).par_chunks(1 << 17).map(piece).reduce(|| 0, |a, b| a ^ b)
}

impl Race {
    fn wants(&self, name: &str) -> bool {
        name.contains(&self.arguments.filter)
    }

    fn values<T: Scalar>(&self, parts: usize, value: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        (0..self.memory.len() / parts / size_of::<T>()).into_par_iter().map(value).collect()
    }

    /// Prints a row, and returns the last result.
    fn row<R>(&self, name: &str, work: impl Fn() -> wavelane::Result<R>) -> Result<R> {
        let (mut ours, mut plain, mut result) = (Vec::new(), Vec::new(), work()?);
        for _ in 0..self.arguments.runs.get() {
            plain.push(timed(|| read(&self.memory, self.streams)).1);
            let (outcome, time) = timed(&work);
            ours.push(time);
            result = outcome?;
        }
        let [ours, plain] =
            [ours, plain].map(|times| self.memory.len() as f64 / median(times).as_secs_f64() / 1e9);
        println!("{name:<40} {ours:>9.1} {plain:>9.1} {:>5.0}%", 100.0 * ours / plain);
        Ok(result)
    }

    fn floats<T: Real>(&self) -> Result<()> {
        let name = T::TYPE.scalar().name();
        let weather = |index| (noise(index) % 401) as f64 / 10.0 - 10.0;
        let inputs: [(&str, &(dyn Fn(usize) -> f64 + Sync)); 5] = [
            ("uniform", &uniform),
            ("sorted", &|index| index as f64),
            ("constant", &|_| 1.5),
            ("401 values", &weather),
            ("1% NaN", &|index| if noise(index + 1).is_multiple_of(100) { f64::NAN } else { weather(index) }),
        ];
        for (input, value) in inputs {
            self.reductions(&format!("{name}, {input}"), |index| T::nearest(value(index)))?;
        }
        let epsilon = if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
        for (input, error) in [("equal", 0.0), ("a few ULP apart", 4.0 * epsilon), ("unrelated", 1.0)] {
            let name = format!("ULP summary, {name}, {input}");
            if self.wants(&name) {
                let left = self.values(2, |index| T::nearest(uniform(index)));
                let right =
                    self.values(2, |index| T::nearest(uniform(index) * (1.0 + error * uniform(!index))));
                let differing = left.iter().zip(&right).filter(|(a, b)| a != b).count() as u64;
                let (left, right) = (self.engine.upload(&left)?, self.engine.upload(&right)?);
                let found = self.row(&name, || self.engine.compare(&left, &right, Tolerance::default()))?;
                ensure!(found.count - found.histogram[0] == differing, "{name} is wrong");
            }
        }
        Ok(())
    }

    fn reductions<T: Scalar>(&self, input: &str, value: impl Fn(usize) -> T + Sync + Send) -> Result<()> {
        let names = ["extrema", "moments"].map(|work| format!("{work}, {input}"));
        if !names.iter().any(|name| self.wants(name)) {
            return Ok(());
        }
        let values = self.values(1, value);
        let blocks: Vec<Moments> = values.par_chunks(Moments::BLOCK).map(Moments::of).collect();
        let (expected, buffer) = (Moments::merge_tree(&blocks)?, self.engine.upload(&values)?);
        if self.wants(&names[0]) {
            let found = self.row(&names[0], || self.engine.min_max(&buffer))?;
            let ends = found.map(|both| {
                Moments::of(&[both.min.index, both.max.index].map(|index| values[index as usize]))
            });
            ensure!(ends.and_then(|ends| ends.ranks()) == expected.ranks(), "{} is wrong", names[0]);
        }
        if self.wants(&names[1]) {
            ensure!(
                self.row(&names[1], || self.engine.moments(&buffer))? == expected,
                "{} is wrong",
                names[1]
            );
        }
        Ok(())
    }
}
