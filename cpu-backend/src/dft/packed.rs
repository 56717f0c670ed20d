//! A long real line of even length as a complex one of half that length, with the untangling on every core too.

use std::sync::Arc;

use rustfft::num_complex::Complex;
use rustfft::{FftDirection, FftPlanner};

use super::four_step::Roots;
use super::method::Method;
use crate::float::Float;
use crate::simd::vectorized;
use crate::workers::{GRAIN, Workers};

/// Twiddles are the product of one in this many and one of the first this many.
const FINE: usize = 64;

pub(super) struct Packed<T> {
    pub method: Method<T>,
    pub is_forward: bool,
    half: usize,
    roots: Roots,
    workers: Arc<Workers>,
}

impl<T: Float> Packed<T> {
    pub fn new(
        len: usize,
        direction: FftDirection,
        planner: &mut FftPlanner<T>,
        workers: &Arc<Workers>,
    ) -> Self {
        let (method, is_forward) =
            (Method::fast(len / 2, direction, planner, workers), direction == FftDirection::Forward);
        Self {
            method,
            is_forward,
            half: len / 2,
            roots: Roots::new(len, direction),
            workers: workers.clone(),
        }
    }

    /// The signal is in pairs. With no `input` it is in place, and `output` has room for all the bins.
    pub fn apply(
        &self,
        input: Option<&[Complex<T>]>,
        output: &mut [Complex<T>],
        scale: T,
        scratch: &mut [Complex<T>],
    ) {
        let half = self.half;
        if self.is_forward {
            self.method.apply(half, input, &mut output[..half], scratch);
            let first = output[0];
            self.exchange(None, &mut output[..half], scale / T::nearest(2.0));
            (output[0], output[half]) =
                (Complex::from((first.re + first.im) * scale), Complex::from((first.re - first.im) * scale));
        } else {
            let [first, last] =
                [0, half].map(|bin| input.map_or_else(|| output[bin].re, |input| input[bin].re));
            self.exchange(input, &mut output[..half], scale);
            output[0] = Complex::new(first + last, first - last) * scale;
            self.method.apply(half, None, &mut output[..half], scratch);
        }
    }

    /// Untangles each bin but the first with its mirror image, or tangles them. With no `input` it is in place.
    fn exchange(&self, input: Option<&[Complex<T>]>, bins: &mut [Complex<T>], scale: T) {
        let (half, pairs, sign) =
            (self.half, (self.half - 1) / 2, if self.is_forward { -scale } else { scale });
        if half.is_multiple_of(2) {
            bins[half / 2] = input.unwrap_or(bins)[half / 2].conj() * (scale + scale);
        }
        let (lower, rest) = bins[1..].split_at_mut(pairs);
        let upper = &mut rest[half - 1 - 2 * pairs..];
        let fine: [Complex<T>; FINE] =
            std::array::from_fn(|bin| self.roots.at::<T>(bin) * Complex::new(T::zero(), sign));
        self.workers.map(
            lower.chunks_mut(GRAIN).zip(upper.rchunks_mut(GRAIN)).enumerate(),
            |(piece, (lower, upper))| {
                vectorized(
                    #[inline(always)]
                    || {
                        for (run, (lower, upper)) in
                            lower.chunks_mut(FINE).zip(upper.rchunks_mut(FINE)).enumerate()
                        {
                            let first = 1 + piece * GRAIN + run * FINE;
                            if let Some(input) = input {
                                lower.copy_from_slice(&input[first..][..lower.len()]);
                                upper
                                    .copy_from_slice(&input[half + 1 - first - upper.len()..][..upper.len()]);
                            }
                            let coarse: Complex<T> = self.roots.at(first);
                            for ((low, high), fine) in lower.iter_mut().zip(upper.iter_mut().rev()).zip(&fine)
                            {
                                let (even, odd) =
                                    ((*low + high.conj()) * scale, (*low - high.conj()) * (coarse * fine));
                                (*low, *high) = (even + odd, (even - odd).conj());
                            }
                        }
                    },
                );
            },
        );
    }
}
