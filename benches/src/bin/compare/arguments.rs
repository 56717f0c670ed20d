//! The options of `compare`.

use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{Parser, ValueEnum};
use wavelane::DftShape;

/// Short and long, smooth and prime.
const STANDARD_LENGTHS: [usize; 19] = [
    17, 64, 127, 256, 1000, 1009, 1024, 2187, 4096, 4099, 5040, 8192, 16_384, 32_768, 65_536, 65_537,
    100_000, 1_048_576, 16_777_216,
];

/// Races Wavelane against other libraries. It prints each row's times in ms, and in brackets Wavelane's
/// speed as a multiple of the first peer's.
#[derive(Parser)]
pub struct Arguments {
    /// What to compare [default: all that this machine can run]
    pub parts: Vec<Part>,
    /// The results file. Only the parts that are run change in it
    #[arg(long, value_name = "FILE", default_value = "performance.json")]
    pub results: PathBuf,
    /// hip or opencl, for its first GPU; hip/64 caps a work-group's local memory at 64 KiB [default: each with a GPU]
    #[arg(long, value_delimiter = ',')]
    pub devices: Vec<String>,
    /// The lengths of the fft, cpu-fft and planning parts
    #[arg(long, value_delimiter = ',', default_values_t = STANDARD_LENGTHS,
        value_parser = RangedU64ValueParser::<usize>::new().range(1..=DftShape::MAX_LENGTH as u64))]
    pub lengths: Vec<usize>,
    /// Chooses the random lengths and shapes, and which kind of data each sort gets
    #[arg(long, default_value_t = 1)]
    pub seed: u32,
    /// Only the rows whose names contain this; repeat it for more. The part's other rows are kept
    #[arg(long, value_name = "TEXT")]
    pub filter: Vec<String>,
    /// Timed runs, of which the median counts [default: 30 on a GPU, 9 on the CPU and for jobs]
    #[arg(long)]
    pub runs: Option<NonZero<usize>>,
    /// Divides the size of the data, for a small device or a trial
    #[arg(long, value_name = "FACTOR", default_value = "1")]
    pub shrink: NonZero<usize>,
    /// A program built from peers/vendor.cu. Of several, the first that finds a card is used
    #[arg(long, value_name = "PROGRAM")]
    pub vendor: Vec<PathBuf>,
    /// The program built from peers/vkfft.cpp
    #[arg(long, value_name = "PROGRAM")]
    pub vkfft: Option<PathBuf>,
    /// The program built from peers/boost.cpp
    #[arg(long, value_name = "PROGRAM")]
    pub boost: Option<PathBuf>,
    /// The program built from peers/fftw.cpp
    #[arg(long, value_name = "PROGRAM")]
    pub fftw: Option<PathBuf>,
    /// The path of peers/python/pytorch_peer.py
    #[arg(long, value_name = "PROGRAM")]
    pub pytorch: Option<PathBuf>,
    /// The path of peers/python/cupy_peer.py
    #[arg(long, value_name = "PROGRAM")]
    pub cupy: Option<PathBuf>,
    /// The path of peers/python/numpy_peer.py
    #[arg(long, value_name = "PROGRAM")]
    pub numpy: Option<PathBuf>,
    /// The path of peers/python/scipy_peer.py
    #[arg(long, value_name = "PROGRAM")]
    pub scipy: Option<PathBuf>,
}

/// In the order in which they run. Planning is first, while the driver has cached nothing.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// The time to make a plan
    Planning,
    /// Extrema and statistics, on several kinds of data
    Statistics,
    /// The seven statistics, over types and kinds of data
    Skewed,
    /// Sorting of keys and of pairs, over sizes, types and kinds of data
    Sort,
    /// Float equality, the extrema of a small input, and the direct DFT
    Reductions,
    /// Uploads, downloads and a copy on the device
    Transfers,
    /// Allocation, and other work that stays on the device and has no peer
    Resident,
    /// Expressions, comparisons and work along an axis, beside PyTorch, CuPy and the copy rate
    Jobs,
    /// Convolution, spectrograms and cosine transforms, beside PyTorch, CuPy, VkFFT and the copy rate
    Signal,
    /// Batches of complex FFTs
    Fft,
    /// Real, inverse, 2-D, 3-D, in-place and single transforms
    Shapes,
    /// Thirty random lengths up to 2^20
    Random,
    /// Forty random shapes: real and complex, of 1 to 3 axes, single and batched, in and out of place
    Mixed,
    /// The CPU backend's FFT, on one thread and on all
    CpuFft,
    /// The CPU backend's extrema, moments and ULP summary, beside a plain read of memory
    CpuReductions,
    /// The CPU backend's expressions and quartiles along an axis, beside numexpr and NumPy
    CpuJobs,
    /// The CPU backend's convolution, spectrograms and cosine transforms, beside SciPy
    CpuSignal,
}

impl Part {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    pub fn is_on_cpu(self) -> bool {
        matches!(self, Self::CpuFft | Self::CpuReductions | Self::CpuJobs | Self::CpuSignal)
    }
}
