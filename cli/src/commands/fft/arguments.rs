//! The options of `wavelane fft`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::destination;
use crate::profile::Profiling;
use crate::signal::Sampling;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wavelane fft recording.wav --real -o spectrum.npy --plot spectrum.svg
  wavelane fft image.npy --axes 0,1 --norm ortho -o spectrum.npy
  wavelane fft image.npy --kind dct2 --axes 0,1 --length 512,512 -o cosines.npy
  wavelane fft tides.csv --column level --real -o spectrum.npy")]
pub struct Arguments {
    /// A .npy array, a WAV file, whose channels are a batch, or a text table; - is standard input
    pub file: PathBuf,
    /// The .npy file to write; - is standard output
    #[arg(short, long, value_name = "OUT.npy")]
    pub output: PathBuf,
    /// A cosine or a sine transform, as SciPy computes it, instead of Fourier's
    #[arg(long, value_enum, conflicts_with_all = ["real", "direct", "plot"])]
    pub kind: Option<Kind>,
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
    /// The signal's length along the last of the axes, or along each; the input is cut or padded with zeros to suit it
    ///
    /// The default is the input's length, or for a real inverse 2 × (bins − 1).
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub length: Vec<usize>,
    /// Evaluate all N² terms instead of a fast transform
    #[arg(long)]
    pub direct: bool,
    /// Draw the spectrum of a forward transform along one axis
    #[arg(long, value_name = "FILE.svg", value_parser = destination::svg_path, conflicts_with = "inverse")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub profiling: Profiling,
    #[command(flatten)]
    pub sampling: Sampling,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Kind {
    Dct1,
    Dct2,
    Dct3,
    Dct4,
    Dst1,
    Dst2,
    Dst3,
    Dst4,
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
