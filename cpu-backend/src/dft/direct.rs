//! The transform by its definition: all N² terms, in f64, with compensated sums.

use std::sync::Arc;

use rustfft::FftDirection;
use rustfft::num_complex::{Complex, Complex64};

use super::roots::root;
use crate::float::{CompensatedSum, Float};
use crate::workers::{Workers, vectorized};

const LANES: usize = 8;
/// Terms whose roots differ from those of the next block by one common factor.
const BLOCK: usize = 16 * LANES;

pub(super) struct Direct {
    roots: Vec<Complex64>,
    workers: Arc<Workers>,
}

/// The real and the imaginary parts of one block, apart so that they load as vectors.
#[derive(Clone, Copy)]
struct Block([[f64; BLOCK]; 2]);

impl Block {
    /// Zeros fill what `values` does not.
    fn new(values: impl Iterator<Item = Complex64>) -> Self {
        let mut parts = [[0.0; BLOCK]; 2];
        values.enumerate().for_each(|(index, z)| (parts[0][index], parts[1][index]) = (z.re, z.im));
        Self(parts)
    }

    /// The sum of the products. Each lane adds at most 16 terms, and the lanes add pairwise.
    #[inline(always)]
    fn dot(&self, other: &Self, rows: usize) -> Complex64 {
        let ([a, b], [c, d]) = (&self.0, &other.0);
        let (mut re, mut im) = ([0.0; LANES], [0.0; LANES]);
        for row in 0..rows.min(BLOCK / LANES) {
            for lane in 0..LANES {
                let j = row * LANES + lane;
                re[lane] += a[j] * c[j] - b[j] * d[j];
                im[lane] += a[j] * d[j] + b[j] * c[j];
            }
        }
        let total = |x: [f64; LANES]| ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
        Complex64::new(total(re), total(im))
    }
}

impl Direct {
    pub fn new(len: usize, direction: FftDirection, workers: Arc<Workers>) -> Self {
        Self { roots: (0..len as u64).map(|k| root(k, len as u64, direction)).collect(), workers }
    }

    pub fn in_place<T: Float>(&self, line: &mut [Complex<T>]) {
        let wide = |z: &Complex<T>| Complex64::new(z.re.into(), z.im.into());
        let blocks: Vec<Block> = line.chunks(BLOCK).map(|block| Block::new(block.iter().map(wide))).collect();
        let piece = line.len().div_ceil(self.workers.pieces(line.len().saturating_pow(2) / 4));
        self.workers.map(line.chunks_mut(piece).enumerate(), |(index, bins)| {
            for (k, bin) in (index * piece..).zip(bins) {
                let sum = vectorized(
                    #[inline(always)]
                    || self.bin(&blocks, k),
                );
                *bin = Complex::new(T::nearest(sum.re), T::nearest(sum.im));
            }
        });
    }

    #[inline(always)]
    fn bin(&self, blocks: &[Block], k: usize) -> Complex64 {
        let len = self.roots.len();
        // Powers advance by adding, so no index product can overflow.
        let powers = |step: usize| {
            let next = move |&index: &usize| {
                Some(if index + step < len { index + step } else { index + step - len })
            };
            std::iter::successors(Some(0), next).map(|index| self.roots[index])
        };
        let within = Block::new(powers(k).take(len.min(BLOCK)));
        let mut sum = [CompensatedSum::default(); 2];
        for (block, common) in blocks.iter().zip(powers(k * BLOCK % len)) {
            let term = block.dot(&within, len.div_ceil(LANES)) * common;
            sum[0].add(term.re);
            sum[1].add(term.im);
        }
        Complex64::new(sum[0].total(), sum[1].total())
    }
}
