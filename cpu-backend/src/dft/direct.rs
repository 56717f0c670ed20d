//! The transform by its definition: all N² terms, in f64, with compensated sums.

use std::sync::Arc;

use pulp::{Arch, Simd, WithSimd};
use rustfft::FftDirection;
use rustfft::num_complex::{Complex, Complex64};

use super::roots::{root, rounded};
use crate::float::{CompensatedSum, Float};
use crate::workers::Workers;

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

    /// The sums of the products with `other` and with its conjugate. Each lane adds at most 16
    /// terms, and the lanes add pairwise.
    #[inline(always)]
    fn dots<S: Simd>(&self, simd: S, other: &Self, rows: usize) -> [Complex64; 2] {
        let ([a, b], [c, d]) = (&self.0, &other.0);
        let [ac, bd, ad, bc] =
            [dot(simd, a, c, rows), dot(simd, b, d, rows), dot(simd, a, d, rows), dot(simd, b, c, rows)];
        [Complex64::new(ac - bd, ad + bc), Complex64::new(ac + bd, bc - ad)]
    }
}

/// The order of the additions is the same at any vector width.
#[inline(always)]
fn dot<S: Simd>(simd: S, x: &[f64; BLOCK], y: &[f64; BLOCK], rows: usize) -> f64 {
    let mut sums = [0.0; LANES];
    for (x, y) in x.as_chunks::<LANES>().0.iter().zip(y.as_chunks::<LANES>().0).take(rows) {
        let vectors = S::as_simd_f64s(x).0.iter().zip(S::as_simd_f64s(y).0);
        for (sum, (&x, &y)) in S::as_mut_simd_f64s(&mut sums).0.iter_mut().zip(vectors) {
            *sum = simd.add_f64s(*sum, simd.mul_f64s(x, y));
        }
    }
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}

impl Direct {
    pub fn new(len: usize, direction: FftDirection, workers: Arc<Workers>) -> Self {
        Self { roots: (0..len as u64).map(|k| root(k, len as u64, direction)).collect(), workers }
    }

    pub fn in_place<T: Float>(&self, line: &mut [Complex<T>]) {
        let wide = |z: &Complex<T>| Complex64::new(z.re.into(), z.im.into());
        let blocks: Vec<Block> = line.chunks(BLOCK).map(|block| Block::new(block.iter().map(wide))).collect();
        let (len, pairs) = (line.len(), line.len() / 2 + 1);
        let piece = pairs.div_ceil(self.workers.pieces(len.saturating_mul(len) / 8));
        let pieces = self.workers.map((0..pairs).step_by(piece), |first| {
            let pair = |k| Arch::new().dispatch(Bins { roots: &self.roots, blocks: &blocks, k });
            (first..pairs.min(first + piece)).map(pair).collect::<Vec<_>>()
        });
        for (k, pair) in pieces.into_iter().flatten().enumerate() {
            [line[k], line[(len - k) % len]] = pair.map(rounded);
        }
    }
}

/// Bins `k` and `−k`, whose roots are conjugates and so share their real products.
struct Bins<'a> {
    roots: &'a [Complex64],
    blocks: &'a [Block],
    k: usize,
}

impl WithSimd for Bins<'_> {
    type Output = [Complex64; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { roots, blocks, k } = self;
        let len = roots.len();
        // Powers advance by adding, so no index product can overflow.
        let powers = |step: usize| {
            let next = move |&index: &usize| {
                Some(if index + step < len { index + step } else { index + step - len })
            };
            std::iter::successors(Some(0), next).map(|index| roots[index])
        };
        let within = Block::new(powers(k).take(len.min(BLOCK)));
        let mut sums = [CompensatedSum::default(); 4];
        for (block, common) in blocks.iter().zip(powers(k * BLOCK % len)) {
            let [plain, conjugate] = block.dots(simd, &within, len.div_ceil(LANES));
            let (ahead, behind) = (plain * common, conjugate * common.conj());
            for (sum, term) in sums.iter_mut().zip([ahead.re, ahead.im, behind.re, behind.im]) {
                sum.add(term);
            }
        }
        [0, 2].map(|re| Complex64::new(sums[re].total(), sums[re + 1].total()))
    }
}
