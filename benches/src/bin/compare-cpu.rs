//! The CPU backend's FFT beside RustFFT, alternating in one run, on one thread and on all.
//!
//! Both sides transform the same batch forward and out of place, with plans and scratch made
//! beforehand. On all threads, RustFFT gets an equal share of the batch on each.

use std::num::NonZero;
use std::time::{Duration, Instant};

use clap::Parser;
use rayon::prelude::*;
use rustfft::num_complex::Complex;
use rustfft::{FftNum, FftPlanner};
use wavelane::{DftShape, Engine, Real};
use wavelane_benches::STANDARD_LENGTHS;
use wavelane_cpu_backend::{CpuBackend, CpuLimits};

/// Times the CPU backend's FFT beside RustFFT.
#[derive(Parser)]
struct Arguments {
    /// Transform lengths [default: the 19 of the GPU comparison]
    lengths: Vec<NonZero<usize>>,
    /// Data in each batch, or one transform if that is more
    #[arg(long, default_value_t = 64)]
    mebibytes: usize,
    /// Timed runs of each side, of which the median counts
    #[arg(long, default_value = "15")]
    runs: NonZero<usize>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Arguments::parse();
    let asked: Vec<usize> = arguments.lengths.iter().map(|len| len.get()).collect();
    let lengths = if asked.is_empty() { &STANDARD_LENGTHS[..] } else { &asked };
    let mut thread_counts = vec![1, rayon::current_num_threads()];
    thread_counts.dedup();
    for threads in thread_counts {
        let engine = Engine::new(CpuBackend::with_limits(CpuLimits::default().threads(threads))?);
        println!("{}, threads: {threads}", engine.info().name);
        println!("{:>9} {:>4} {:>10} {:>10} {:>7}  method", "N", "type", "ours ms", "RustFFT ms", "speed");
        let mut ratios = Vec::new();
        for &len in lengths {
            for compare in [compare::<f32>, compare::<f64>] {
                ratios.extend(compare(&engine, threads, len, &arguments)?);
            }
        }
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
        println!("where ours runs RustFFT: geometric mean {mean:.2}, least {least:.2}\n");
    }
    Ok(())
}

/// Prints one row. Returns our speed relative to RustFFT's, unless we took another route.
fn compare<T: Real + FftNum>(
    engine: &Engine,
    threads: usize,
    len: usize,
    arguments: &Arguments,
) -> wavelane::Result<Option<f64>> {
    let batch = (arguments.mebibytes.saturating_mul(1 << 20) / size_of::<Complex<T>>() / len).max(1);
    let plan = engine.plan_dft::<T>(DftShape::new([len]).batch(batch))?;
    let mut spectrum = engine.zeros(len * batch)?;
    let sample = |index: usize| T::nearest((index as f64 * 0.618_033_988_75).fract() - 0.5);
    let input: Vec<Complex<T>> =
        (0..len * batch).map(|index| Complex::new(sample(index), sample(index * 7))).collect();
    let signal = engine.upload(&input)?;

    let fft = FftPlanner::<T>::new().plan_fft_forward(len);
    let (share, mut output) = (batch.div_ceil(threads) * len, input.clone());
    let mut scratch = vec![vec![input[0]; fft.get_immutable_scratch_len()]; threads.min(batch)];
    let mut rustfft = || match &mut scratch[..] {
        [scratch] => fft.process_immutable_with_scratch(&input, &mut output, scratch),
        scratch => (input.par_chunks(share).zip(output.par_chunks_mut(share)).zip(scratch)).for_each(
            |((input, output), scratch)| fft.process_immutable_with_scratch(input, output, scratch),
        ),
    };

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..=arguments.runs.get() {
        ours.push(engine.time(|| plan.forward(&signal, &mut spectrum))?);
        let start = Instant::now();
        rustfft();
        theirs.push(start.elapsed());
    }
    let [ours, theirs] = [ours, theirs].map(warm_median_ms);
    let (method, ratio) = (plan.summary().passes[0].method, theirs / ours);
    println!("{len:>9} {:>4} {ours:>10.2} {theirs:>10.2} {ratio:>6.2}×  {method}", T::TYPE.scalar().name());
    Ok((method == "RustFFT").then_some(ratio))
}

fn warm_median_ms(mut times: Vec<Duration>) -> f64 {
    times.remove(0);
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1e3
}
