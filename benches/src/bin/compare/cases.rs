//! The transforms that are compared.

use std::fmt;

use wavelane::{DftShape, Real};
use wavelane_benches::random;

/// Short and long, smooth and prime.
pub const STANDARD_LENGTHS: [usize; 19] = [
    17, 64, 127, 256, 1000, 1009, 1024, 2187, 4096, 4099, 5040, 8192, 16_384, 32_768, 65_536, 65_537,
    100_000, 1_048_576, 16_777_216,
];

/// What a batch fills on a GPU.
pub const GPU_BATCH_BYTES: usize = 512 << 20;

/// Forward and out of place.
#[derive(Clone, Debug)]
pub struct Case {
    pub lengths: Vec<usize>,
    pub real: bool,
    pub alone: bool,
}

impl Case {
    pub fn complex(length: usize) -> Self {
        Self { lengths: vec![length], real: false, alone: false }
    }

    pub fn shapes() -> Vec<Self> {
        let real = [4096, 1 << 20].map(|length| Self { real: true, ..Self::complex(length) });
        let arrays =
            [vec![1024; 2], vec![4096; 2], vec![256; 3]].map(|lengths| Self { lengths, ..Self::complex(1) });
        real.into_iter().chain(arrays).chain([Self { alone: true, ..Self::complex(32_768) }]).collect()
    }

    /// Thirty lengths uniform up to 2²⁰.
    pub fn random(seed: u32) -> Vec<Self> {
        (0..30)
            .map(|draw| Self::complex(1 + random(u64::from(seed) << 8 | draw) as usize % (1 << 20)))
            .collect()
    }

    pub fn points(&self) -> usize {
        self.lengths.iter().product()
    }

    /// The real numbers in one signal.
    pub fn scalars(&self) -> usize {
        self.points() * if self.real { 1 } else { 2 }
    }

    /// As many transforms as fit `bytes`, and at least one.
    pub fn batch<T: Real>(&self, bytes: usize) -> usize {
        if self.alone { 1 } else { (bytes / (self.scalars() * size_of::<T>())).max(1) }
    }

    pub fn shape(&self, batch: usize) -> DftShape {
        DftShape::new(self.lengths.clone()).batch(batch)
    }

    /// The bins in one spectrum.
    pub fn bins(&self) -> usize {
        let last = self.lengths[self.lengths.len() - 1];
        if self.real { self.points() / last * (last / 2 + 1) } else { self.points() }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lengths: Vec<String> = self.lengths.iter().map(usize::to_string).collect();
        let prefix = if self.real {
            "real "
        } else if self.alone {
            "one of "
        } else {
            ""
        };
        write!(f, "{prefix}{}", lengths.join(" × "))
    }
}
