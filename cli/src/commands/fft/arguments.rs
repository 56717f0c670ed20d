//! The options of `wavelane fft`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::destination;
use crate::input::Reading;
use crate::profile::Profiling;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wavelane fft recording.wav --real -o spectrum.npy --plot spectrum.svg
  wavelane fft image.npy --axes 0,1 --norm ortho -o spectrum.npy
  wavelane fft tides.csv --column level --real -o spectrum.npy")]
pub struct Arguments {
    /// A .npy array, a WAV file, whose channels are a batch, or a text table; - is standard input
    pub file: PathBuf,
    /// The .npy file to write; - is standard output
    #[arg(short, long, value_name = "OUT.npy")]
    pub output: PathBuf,
    /// The inverse transform
    #[arg(long)]
    pub inverse: bool,
    /// The signal is real, and the spectrum has N/2 + 1 bins along the last of the axes
    #[arg(long)]
    pub real: bool,
    /// The axes to transform, from 0 or negative from the end; the others are a batch
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, default_value = "-1")]
    pub axes: Vec<i64>,
    /// Which direction is divided by N
    #[arg(long, value_enum, default_value_t)]
    pub norm: Norm,
    /// The length N of a real inverse's signal; the bins are cut or padded with zeros to suit it [default: 2 × (bins − 1)]
    #[arg(long, value_name = "N", requires_all = ["real", "inverse"])]
    pub length: Option<usize>,
    /// Evaluate all N² terms instead of a fast transform
    #[arg(long)]
    pub direct: bool,
    /// Pass over a table's empty rows, since no sample is missing there
    #[arg(long)]
    pub skip_empty_rows: bool,
    /// Draw the spectrum of a forward transform along one axis
    #[arg(long, value_name = "FILE.svg", value_parser = destination::svg_path, conflicts_with = "inverse")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub profiling: Profiling,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Norm {
    /// The inverse
    #[default]
    Backward,
    /// Both, by √N
    Ortho,
    /// The forward transform
    Forward,
    /// Neither
    None,
}
