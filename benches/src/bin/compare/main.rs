//! Races Wavelane against the vendors' libraries on one card, and checks every result that it times.
//! `scripts/compare-peers` builds the peers and calls this.

mod cases;
mod fft;
mod field;
mod peer;
mod planning;
mod reductions;
mod statistics;
mod transfers;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use wavelane_benches::STANDARD_LENGTHS;

use crate::cases::Case;
use crate::fft::Section;
use crate::field::Field;
use crate::peer::Peer;

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Float equality, the extrema of a small input, and the direct DFT
    Reductions,
    /// Extrema, statistics and sorting, on four kinds of data
    Statistics,
    /// Uploads and downloads, of pinned and of ordinary memory
    Transfers,
    /// Batches of complex FFTs, with their errors
    Fft,
    /// Real, 2-D, 3-D and single transforms
    Shapes,
    /// Thirty random lengths up to 2^20
    Random,
    /// The time to make a plan
    Planning,
}

/// Prints Wavelane's times in ms, the peers', and Wavelane's speed as a multiple of the first peer's.
#[derive(Parser)]
struct Arguments {
    /// What to compare
    #[arg(default_values = ["reductions", "statistics", "transfers", "fft", "shapes", "random", "planning"])]
    parts: Vec<Part>,
    /// hip or opencl, for its first device; hip/64 caps a group's local memory at 64 KiB
    #[arg(long, value_delimiter = ',', default_value = "hip,opencl")]
    devices: Vec<String>,
    /// The program built from peers/nvidia.cu
    #[arg(long)]
    nvidia: Option<PathBuf>,
    /// The program built from peers/vkfft.cpp
    #[arg(long)]
    vkfft: Option<PathBuf>,
    /// The program built from peers/boost.cpp
    #[arg(long)]
    boost: Option<PathBuf>,
    /// The f32 values in the statistics part; its groups take half as many
    #[arg(long, default_value_t = 1 << 28, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(4..=1 << 30))]
    values: usize,
    /// The lengths of the fft and planning parts
    #[arg(long, value_delimiter = ',', default_values_t = STANDARD_LENGTHS, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=1 << 25))]
    lengths: Vec<usize>,
    /// Chooses the random lengths
    #[arg(long, default_value_t = 1)]
    seed: u32,
}

fn main() -> Result<()> {
    let Arguments { parts, devices, nvidia, vkfft, boost, values, lengths, seed } = Arguments::parse();
    let ours =
        devices.iter().map(|name| Ok((name.clone(), field::open(name, true)?))).collect::<Result<_>>()?;
    let start = |program: Option<PathBuf>| program.as_deref().map(Peer::start).transpose();
    let mut field = Field { ours, nvidia: start(nvidia)?, vkfft: start(vkfft)?, boost: start(boost)? };
    for (name, engine) in &field.ours {
        let info = engine.info();
        let [driver, compiler] =
            [&info.driver, &info.compiler].map(|part| part.version.as_deref().unwrap_or("unknown"));
        println!(
            "- {name}: {} ({}, {}), driver {driver}, compiler {compiler}",
            info.name,
            info.kind.name(),
            info.platform
        );
    }
    field
        .nvidia
        .iter()
        .chain(&field.vkfft)
        .chain(&field.boost)
        .for_each(|peer| println!("- {}", peer.description));

    let batches: Vec<Case> = lengths.into_iter().map(Case::complex).collect();
    for part in parts {
        let mut transforms =
            |title, cases, thorough| fft::run(&mut field, &Section { title, cases, thorough });
        match part {
            Part::Fft => transforms("Batches of FFTs", batches.clone(), true)?,
            Part::Shapes => transforms("Other shapes", Case::shapes(), false)?,
            Part::Random => transforms("Random lengths", Case::random(seed), false)?,
            Part::Reductions => reductions::run(&mut field)?,
            Part::Statistics => statistics::run(&mut field, values)?,
            Part::Transfers => transfers::run(&mut field)?,
            Part::Planning => planning::run(&devices, &batches)?,
        }
    }
    Ok(())
}
