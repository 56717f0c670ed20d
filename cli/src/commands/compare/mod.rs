//! `wavelane compare`.

mod archives;
mod files;
mod pair;

use std::path::PathBuf;

use wavelane::{Closeness, Differences, ElementType, Tolerance};

use crate::Common;
use crate::destination::{self, Kind};
use crate::failure::Outcome;
use crate::input::{self, Reading, Source};
use crate::profile::{Profiling, Stages};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wavelane compare expected.npy obtained.npy
  wavelane compare ported.safetensors reference.safetensors --rtol 1.6e-2 --atol 1e-5
  wavelane compare old.csv new.csv --column flux --ulps 0 --equal-nan --plot distances.svg

The exit status is 1 if any pair differs, or an archive's array is missing or of another shape.")]
pub struct Arguments {
    /// A .npy array, a .npz or safetensors archive, a WAV file or a text table; - is standard input
    a: PathBuf,
    /// Another, of the same shape and any type. A table takes the precision of an array beside it
    b: PathBuf,
    /// The greatest distance that is still equal, in units in the last place [default: 4, or 0 for integers]
    #[arg(long, value_name = "N", conflicts_with_all = ["rtol", "atol"])]
    ulps: Option<u64>,
    /// In place of --ulps: a pair is close if |a - b| <= ATOL + RTOL * |b|. One that is not given is 0
    #[arg(long, value_parser = tolerance, allow_hyphen_values = true)]
    rtol: Option<f64>,
    /// The absolute tolerance that goes with --rtol
    #[arg(long, value_parser = tolerance, allow_hyphen_values = true)]
    atol: Option<f64>,
    /// Count two NaNs as equal
    #[arg(long)]
    equal_nan: bool,
    /// Draw the distances
    #[arg(long, value_name = "FILE.svg", value_parser = destination::svg_path)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    profiling: Profiling,
    #[command(flatten)]
    reading: Reading,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let tolerance = text.trim().parse().ok().filter(|tolerance| (0.0..=f64::MAX).contains(tolerance));
    tolerance.ok_or("a tolerance is a finite number that is not negative, such as 1e-5")
}

impl Arguments {
    fn closeness(&self, [a, b]: [ElementType; 2]) -> Closeness {
        let usual = if Differences::steps(a, b).is_some() { Tolerance::default().ulps } else { 0 };
        let closeness = match (self.rtol, self.atol) {
            (None, None) => Tolerance::ulps(self.ulps.unwrap_or(usual)).into(),
            (rtol, atol) => Closeness::within(rtol.unwrap_or(0.0), atol.unwrap_or(0.0)),
        };
        closeness.equal_nan(self.equal_nan)
    }
}

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let stages = Stages::start(&common.devices, &arguments.profiling)?;
    destination::expect_writable(&[(arguments.plot.as_ref(), Kind::Svg)], [&arguments.a, &arguments.b])?;
    input::expect_one_standard_input(&[&arguments.a, &arguments.b])?;
    let sources = [Source::open(&arguments.a)?, Source::open(&arguments.b)?];
    if sources.iter().all(Source::is_archive) && arguments.reading.column.is_empty() {
        archives::run(common, arguments, sources, stages)
    } else {
        files::run(common, arguments, sources, stages)
    }
}
