//! `wavelane report`.

mod benchmarks;
pub mod checks;
mod page;

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

use wavelane_conformance::Report;

use self::checks::Saved;
use crate::Common;
use crate::commands::bench::record::Benchmark;
use crate::destination::{self, Kind};
use crate::failure::{Failure, Outcome};

/// The exhaustive level leaves about 1 MiB for each device.
const LARGEST_FILE: u64 = 256 << 20;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wavelane report before.json after.json --html changes.html

The exit status is 1 if a later check has a regression, or a later benchmark a wrong result.")]
pub struct Arguments {
    /// Files saved by `check --json`, or by `bench --json`. Each later one is compared with the first
    #[arg(required = true, value_name = "REPORT.json")]
    files: Vec<PathBuf>,
    /// Also save them side by side as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

enum Stored {
    Check(Report),
    Benchmark(Benchmark),
}

impl Stored {
    fn from_json(text: &str) -> Result<Self, String> {
        match Benchmark::from_json(text) {
            Some(benchmark) => benchmark.map(Self::Benchmark),
            None => Report::from_json(text).map(Self::Check).map_err(|error| error.to_string()),
        }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Check(report) => report.devices.iter().all(|device| device.tests.is_empty()),
            Self::Benchmark(benchmark) => benchmark.devices.iter().all(|device| device.results.is_empty()),
        }
    }
}

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let (mut checks, mut benchmarks) = (Vec::new(), Vec::new());
    for (index, path) in arguments.files.iter().enumerate() {
        let label = if arguments.files.len() > 1 { path.display().to_string() } else { String::new() };
        match read(path, Stored::from_json)? {
            first if index == 0 && first.is_empty() => {
                return Err(Failure::file(path, "it has no results to compare with"));
            }
            Stored::Check(report) => checks.push(Saved { label, report }),
            Stored::Benchmark(benchmark) => benchmarks.push((label, benchmark)),
        }
    }
    if let (Some(Saved { label: check, .. }), Some((benchmark, _))) = (checks.first(), benchmarks.first()) {
        return Err(Failure::input(format!(
            "{check} is a check and {benchmark} is a benchmark, so they cannot be compared"
        )));
    }
    destination::expect_writable(&[(arguments.html.as_ref(), Kind::Html)], &arguments.files)?;
    let are_checks = benchmarks.is_empty();
    if let Some(path) = &arguments.html {
        let page = if are_checks { checks::html::render(&checks) } else { benchmarks::html(&benchmarks) };
        destination::write(path, &page?)?;
    }
    let (output, verdict) = match are_checks {
        true => (checks::text::of_runs(&checks), checks::verdict(&checks)),
        false => (benchmarks::output(&benchmarks), benchmarks::verdict(&benchmarks)),
    };
    output.print_unless_among(&arguments.html, common.format).and(verdict)
}

pub fn read<T, E: Display>(path: &Path, parse: fn(&str) -> Result<T, E>) -> Outcome<T> {
    let too_large =
        || Failure::file(path, format!("it is over {} MiB, the most that is read", LARGEST_FILE >> 20));
    let file = std::fs::File::open(path).map_err(|error| Failure::file(path, error))?;
    if file.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
        return Err(too_large());
    }
    let mut text = String::new();
    if file.take(LARGEST_FILE + 1).read_to_string(&mut text).map_err(|error| Failure::file(path, error))?
        as u64
        > LARGEST_FILE
    {
        return Err(too_large());
    }
    parse(&text).map_err(|error| Failure::file(path, error))
}
