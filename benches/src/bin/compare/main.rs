//! Races Wavelane against other libraries, checks every result that it times, and saves the figures.
//! `scripts/compare-peers` builds the peers and calls this.

mod cases;
mod cpu_fft;
mod cpu_reductions;
mod device;
mod fft;
mod field;
mod input;
mod part;
mod peer;
mod planning;
mod race;
mod reductions;
mod results;
mod sheet;
mod statistics;
mod transfers;
mod transform;

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::RangedU64ValueParser;
use clap::{Parser, ValueEnum};
use wavelane::DftShape;

use crate::field::Field;
use crate::part::Part;
use crate::results::Results;

/// Races Wavelane against other libraries. It prints each row's times in ms, and in brackets Wavelane's
/// speed as a multiple of the first peer's.
#[derive(Parser)]
struct Arguments {
    /// What to compare [default: all that this machine can run]
    parts: Vec<Part>,
    /// The results file. Only the parts that are run change in it
    #[arg(long, value_name = "FILE", default_value = "performance.json")]
    results: PathBuf,
    /// hip or opencl, for its first GPU; hip/64 caps a group's local memory at 64 KiB [default: each with a GPU]
    #[arg(long, value_delimiter = ',')]
    devices: Vec<String>,
    /// The lengths of the fft, cpu-fft and planning parts
    #[arg(long, value_delimiter = ',', default_values_t = cases::STANDARD_LENGTHS,
        value_parser = RangedU64ValueParser::<usize>::new().range(1..=DftShape::MAX_LENGTH as u64))]
    lengths: Vec<usize>,
    /// Chooses the random lengths
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Only the rows whose names contain this; repeat it for more. The part's other rows are kept
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Timed runs, of which the median counts [default: 30 on a GPU, 9 on the CPU]
    #[arg(long)]
    runs: Option<NonZero<usize>>,
    /// Divides the size of the data, for a small device or a trial
    #[arg(long, value_name = "FACTOR", default_value = "1")]
    shrink: NonZero<usize>,
    /// A program built from peers/vendor.cu. Of several, the first that finds a card is used
    #[arg(long, value_name = "PROGRAM")]
    vendor: Vec<PathBuf>,
    /// The program built from peers/vkfft.cpp
    #[arg(long, value_name = "PROGRAM")]
    vkfft: Option<PathBuf>,
    /// The program built from peers/boost.cpp
    #[arg(long, value_name = "PROGRAM")]
    boost: Option<PathBuf>,
    /// The program built from peers/fftw.cpp
    #[arg(long, value_name = "PROGRAM")]
    fftw: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    // A file that cannot be read or written should stop the run before it has cost anything.
    Results::update(&arguments.results, |_| ())?;
    let mut parts = Part::value_variants().to_vec();
    parts.retain(|part| arguments.parts.is_empty() || arguments.parts.contains(part));
    let field = Field::assemble(&arguments, &parts)?;
    if field.devices.is_empty() && arguments.parts.is_empty() {
        eprintln!("There is no GPU, so only the CPU's parts are run.");
        parts.retain(|part| part.is_on_cpu());
    }

    let (mut rows, mut failures) = (0, 0);
    for part in parts {
        if field.devices.is_empty() && !part.is_on_cpu() {
            eprintln!("There is no GPU for {}. --devices opencl takes any OpenCL device.", part.name());
            failures += 1;
            continue;
        }
        let measured = part.run(&field, &arguments)?;
        rows += measured.rows.len();
        failures += measured.rows.iter().filter(|row| row.has_failed()).count();
        Results::update(&arguments.results, |results| {
            if arguments.filter.is_empty() {
                results.replace(part.name(), measured);
            } else if let Err(error) = results.amend(part.name(), measured) {
                eprintln!("{error}");
            }
        })?;
    }
    println!("\nThe results are in {}.", arguments.results.display());
    ensure!(failures == 0, "{failures} of the rows or parts failed");
    ensure!(rows > 0, "no row's name contains the filter's text");
    Ok(())
}
