//! The transforms that are compared.

use std::fmt;

use wavelane::DftShape;
use wavelane_benches::random;

/// A batch fills this much, unless it is one transform on its own.
pub const DATA_BYTES: usize = 512 << 20;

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

    pub fn batch(&self, scalar_bytes: usize) -> usize {
        if self.alone {
            1
        } else {
            DATA_BYTES / (self.points() * scalar_bytes * if self.real { 1 } else { 2 })
        }
    }

    pub fn shape(&self, scalar_bytes: usize) -> DftShape {
        DftShape::new(self.lengths.clone()).batch(self.batch(scalar_bytes))
    }

    /// Whether no prime factor is above 7.
    pub fn is_smooth(&self) -> bool {
        let strip = |n: usize, prime: usize| {
            (0..usize::BITS).fold(n, |n, _| if n.is_multiple_of(prime) { n / prime } else { n })
        };
        [2, 3, 5, 7].into_iter().fold(self.points(), strip) == 1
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
