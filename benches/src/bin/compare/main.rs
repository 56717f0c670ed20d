//! Races Wavelane against other libraries, checks every result that it times, and saves the figures.
//! `scripts/compare-peers` builds the peers and calls this.

mod arguments;
mod cpu;
mod device;
mod fft;
mod field;
mod gpu;
mod jobs;
mod part;
mod peer;
mod race;
mod results;
mod sheet;
mod skewed;
mod sort;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};

use crate::arguments::{Arguments, Part};
use crate::field::Field;
use crate::results::Results;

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
        let measured = part::run(part, &field, &arguments)?;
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
