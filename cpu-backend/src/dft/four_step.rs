//! A long line as a matrix: its columns are transformed, twiddled and turned, and then the new columns are transformed.
//!
//! Each step takes a tile of neighbouring columns at a time, which stays in the cache, and tiles go to all cores. Which
//! core has a tile changes no bit.

use std::ops::Range;
use std::sync::Arc;

use rustfft::num_complex::{Complex, Complex64};
use rustfft::num_traits::Zero;
use rustfft::{Fft, FftDirection};

use super::planner::{LONG, Planner};
use super::probe::is_accurate;
use super::roots::{root, rounded};
use crate::columns::{Rows, gather, scatter};
use crate::float::Float;
use crate::simd::complex::in_packs;
use crate::workers::Workers;

/// Of each row in a tile: whole cache lines, and a run that the processor's own prefetching helps with.
const RUN_BYTES: usize = 256;
/// Twiddles along a column are the product of one in this many and one of the first this many.
const FINE: usize = 64;

pub(super) struct FourStep<T> {
    /// The first has the length of the input's columns, and the second their number.
    steps: [Arc<dyn Fft<T>>; 2],
    roots: Roots,
    workers: Arc<Workers>,
}

/// Every root of one order, each as the product of two from short tables.
struct Roots {
    fine: Vec<Complex64>,
    coarse: Vec<Complex64>,
}

impl Roots {
    const FINE: usize = 1 << 11;

    fn new(order: usize, direction: FftDirection) -> Self {
        let at = |exponent: usize| root(exponent as u64, order as u64, direction);
        // Less one, a small angle's root has digits to spare, so the product is as good as a rounded root.
        let less_one = |exponent: usize| {
            Complex64::new(
                -2.0 * root(exponent as u64, 2 * order as u64, direction).im.powi(2),
                at(exponent).im,
            )
        };
        Self {
            fine: (0..Self::FINE).map(less_one).collect(),
            coarse: (0..order).step_by(Self::FINE).map(at).collect(),
        }
    }

    /// `exponent` is below the order.
    #[inline(always)]
    fn at<T: Float>(&self, exponent: usize) -> Complex<T> {
        let coarse = self.coarse[exponent / Self::FINE];
        rounded(coarse + coarse * self.fine[exponent % Self::FINE])
    }
}

impl<T: Float> FourStep<T> {
    /// `None` for a length that is short, or has no two factors that RustFFT transforms accurately.
    pub fn new(
        len: usize,
        direction: FftDirection,
        planner: &mut Planner<T>,
        workers: &Arc<Workers>,
    ) -> Option<Self> {
        let shorter =
            (2..=len.isqrt()).rev().find(|&factor| len >= planner.long && len.is_multiple_of(factor))?;
        let steps = (len / shorter < LONG)
            .then(|| [shorter, len / shorter].map(|own| planner.rustfft.plan_fft(own, direction)))?;
        let is_usable = steps.iter().all(|step| is_accurate(&**step));
        is_usable.then(|| Self { steps, roots: Roots::new(len, direction), workers: workers.clone() })
    }

    fn len(&self) -> usize {
        self.steps[0].len() * self.steps[1].len()
    }

    /// Columns in a tile of this step. A few long ones would not all fit the cache.
    fn width(&self, step: usize) -> usize {
        (RUN_BYTES / size_of::<Complex<T>>()).min(self.steps[1 - step].len().div_ceil(8))
    }

    /// From each column of the second step's tile to the next: one that is not a power of two spreads them over the cache.
    fn pitch(&self) -> usize {
        self.steps[1].len() + 8
    }

    /// For one thread.
    fn tile_len(&self) -> usize {
        let working = self.steps.iter().map(|step| step.get_inplace_scratch_len()).max().unwrap_or(0);
        (self.width(0) * (self.steps[0].len() + 8)).max(self.width(1) * self.pitch()) + working
    }

    pub fn scratch_len(&self) -> usize {
        self.len() + self.workers.threads() * self.tile_len()
    }

    /// Transforms one line, in place if there is no `input`.
    pub fn apply(&self, input: Option<&[Complex<T>]>, output: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        let (turned, tiles) = scratch[..self.scratch_len()].split_at_mut(self.len());
        match input {
            Some(input) => {
                self.first_step(input, output, tiles);
                self.second_step(None, output, tiles);
            }
            None => {
                self.first_step(output, turned, tiles);
                self.second_step(Some(turned), output, tiles);
            }
        }
    }

    /// Columns for each thread, in whole tiles.
    fn share(&self, step: usize) -> usize {
        self.steps[1 - step].len().div_ceil(self.workers.threads()).next_multiple_of(self.width(step))
    }

    /// Each column of `input` becomes a row of `turned`.
    fn first_step(&self, input: &[Complex<T>], turned: &mut [Complex<T>], tiles: &mut [Complex<T>]) {
        let ([height, columns], width, share) =
            (self.steps.each_ref().map(|step| step.len()), self.width(0), self.share(0));
        let shares = turned.chunks_mut(share * height).zip(tiles.chunks_mut(self.tile_len())).enumerate();
        self.workers.map(shares, |(number, (turned, tile))| {
            let (tile, scratch) = tile.split_at_mut(width * (height + 8));
            for (first, rows) in (number * share..).step_by(width).zip(turned.chunks_mut(width * height)) {
                gather(
                    |row| &input[row * columns + first..][..rows.len() / height],
                    [height, rows.len() / height],
                    tile,
                    height + 8,
                );
                for (column, (bins, row)) in
                    (first..).zip(tile.chunks_mut(height + 8).zip(rows.chunks_mut(height)))
                {
                    self.steps[0].process_with_scratch(&mut bins[..height], scratch);
                    self.twiddle(column, bins, row);
                }
            }
        });
    }

    fn twiddle(&self, column: usize, bins: &[Complex<T>], row: &mut [Complex<T>]) {
        let mut fine = [Complex::<T>::zero(); FINE];
        fine.iter_mut().take(row.len()).enumerate().for_each(|(bin, own)| *own = self.roots.at(bin * column));
        for (run, (to, from)) in row.chunks_mut(FINE).zip(bins.chunks(FINE)).enumerate() {
            let coarse = self.roots.at(run * FINE * column);
            in_packs!(T, to.len(), |pack, at| {
                (pack.load(&from[at..]) * (pack.splat(coarse) * pack.load(&fine[at..]))).store(&mut to[at..]);
            });
        }
    }

    /// Transforms the columns of `turned` into those of `output`, or else those of `output` in place.
    fn second_step(
        &self,
        turned: Option<&[Complex<T>]>,
        output: &mut [Complex<T>],
        tiles: &mut [Complex<T>],
    ) {
        let ([columns, height], width, share, pitch) =
            (self.steps.each_ref().map(|step| step.len()), self.width(1), self.share(1), self.pitch());
        let mut shares = Vec::from_iter((0..columns.div_ceil(share)).map(|_| Vec::with_capacity(height)));
        for row in output.chunks_mut(columns) {
            shares.iter_mut().zip(row.chunks_mut(share)).for_each(|(rows, part)| rows.push(part));
        }
        self.workers.map(
            shares.into_iter().zip(tiles.chunks_mut(self.tile_len())).enumerate(),
            |(number, (mut rows, tile))| {
                let ((tile, scratch), own) = (tile.split_at_mut(width * pitch), rows[0].len());
                for first in (0..own).step_by(width) {
                    let run = width.min(own - first);
                    match turned {
                        Some(turned) => gather(
                            |row| &turned[row * columns + number * share + first..][..run],
                            [height, run],
                            tile,
                            pitch,
                        ),
                        None => gather(|row| &rows[row][first..first + run], [height, run], tile, pitch),
                    }
                    tile.chunks_mut(pitch)
                        .take(run)
                        .for_each(|bins| self.steps[1].process_with_scratch(&mut bins[..height], scratch));
                    scatter(tile, pitch, [height, run], Columns(&mut rows, first..first + run));
                }
            },
        );
    }
}

/// The same columns of each row.
struct Columns<'a, 'b, E>(&'a mut [&'b mut [E]], Range<usize>);

impl<E> Rows<E> for Columns<'_, '_, E> {
    #[inline(always)]
    fn run(&mut self, row: usize) -> &mut [E] {
        &mut self.0[row][self.1.clone()]
    }
}
