//! The dominant frequency of each of 1,000 signals, and statistics of those peaks, all on the device.
//!
//! `cargo run --release -p wavelane --example dominant_frequencies -- [DEVICE]`

use std::f32::consts::TAU;

use wavelane::{DftShape, Key, Rows};

const SIGNALS: usize = 1000;
const SAMPLES: usize = 1024;

/// The frequency of a signal's tone, in cycles a record.
fn tone_of(signal: usize) -> usize {
    20 + signal % 101
}

fn main() -> wavelane::Result<()> {
    let gpu = wavelane::open(&std::env::args().nth(1).unwrap_or("auto".into()))?;
    let wave =
        |cycles: usize, sample: usize| (TAU * (cycles * sample % SAMPLES) as f32 / SAMPLES as f32).cos();
    // 16-bit samples, with an offset and a weaker second tone.
    let sample = |at: usize| 3000.0 + 9000.0 * wave(tone_of(at / SAMPLES), at) + 4000.0 * wave(300, at);
    let recorded: Vec<i16> = (0..SIGNALS * SAMPLES).map(|at| sample(at) as i16).collect();
    let hann: Vec<f32> = (0..SAMPLES).map(|sample| 0.5 - 0.5 * wave(1, sample)).collect();

    let plan = gpu.plan_real_dft::<f32>(DftShape::new([SAMPLES]).batch(SIGNALS))?;
    let (mut signals, mut spectra) = (gpu.zeros(plan.signal_len())?, gpu.zeros(plan.spectrum_len())?);
    gpu.convert(&gpu.upload(&recorded)?, &mut signals)?;
    gpu.multiply_rows_assign(&mut signals, &gpu.upload(&hann)?)?;
    plan.forward(&signals, &mut spectra)?;

    // The window spreads the offset over the first two bins.
    let bins = plan.spectrum_len() / SIGNALS;
    let (mut peaks, mut frequencies) = (gpu.zeros(SIGNALS)?, gpu.zeros(SIGNALS)?);
    gpu.max_of_rows(
        &spectra,
        Rows::new(bins).columns(2..bins),
        Key::value().length(),
        &mut peaks,
        &mut frequencies,
    )?;

    // This is the first call that waits.
    let summary = gpu.describe(&frequencies)?;
    println!(
        "{} peaks from {} to {} cycles, median {}",
        summary.count, summary.min, summary.max, summary.median
    );
    assert!(gpu.download(&frequencies)?.into_iter().eq((0..SIGNALS).map(|signal| tone_of(signal) as u64)));
    Ok(())
}
