//! A real line of even length, as a complex one of half that length.

use std::sync::Arc;

use rustfft::FftDirection;
use rustfft::num_complex::Complex;

use super::method::Method;
use super::planner::Planner;
use super::roots::{root, rounded};
use crate::float::Float;
use crate::simd::complex::in_packs;
use crate::workers::{GRAIN, Workers};

/// Twiddles are the product of one in this many and one of the first this many.
const FINE: usize = 2048;

pub(super) struct Packed<T> {
    pub method: Method<T>,
    is_forward: bool,
    half: usize,
    fine: Vec<Complex<T>>,
    coarse: Vec<Complex<T>>,
    workers: Arc<Workers>,
}

impl<T: Float> Packed<T> {
    pub fn new(
        len: usize,
        direction: FftDirection,
        planner: &mut Planner<T>,
        workers: &Arc<Workers>,
    ) -> Self {
        let (half, is_forward) = (len / 2, direction == FftDirection::Forward);
        let turn = |bin: usize| rounded(root(bin as u64, len as u64, direction));
        let quarter = Complex::new(T::zero(), if is_forward { -T::one() } else { T::one() });
        Self {
            method: Method::fast(half, direction, planner, workers),
            is_forward,
            half,
            fine: (1..=FINE.min(half / 2)).map(|bin| turn(bin) * quarter).collect(),
            coarse: (0..half / 2).step_by(FINE).map(turn).collect(),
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
        let (half, pairs) = (self.half, (self.half - 1) / 2);
        if half.is_multiple_of(2) {
            bins[half / 2] = input.unwrap_or(bins)[half / 2].conj() * (scale + scale);
        }
        let (lower, rest) = bins[1..].split_at_mut(pairs);
        let upper = &mut rest[half - 1 - 2 * pairs..];
        type Halves<'a, T> = (&'a mut [Complex<T>], &'a mut [Complex<T>]);
        let piece = |(piece, (lower, upper)): (usize, Halves<T>)| {
            for (run, (lower, upper)) in lower.chunks_mut(FINE).zip(upper.rchunks_mut(FINE)).enumerate() {
                let (before, len) = (piece * GRAIN + run * FINE, lower.len());
                let apart =
                    input.map(|input| (&input[1 + before..][..len], &input[half - before - len..][..len]));
                let coarse = self.coarse[before / FINE] * scale;
                in_packs!(T, len, |pack, at| {
                    let (low, high) = apart.unwrap_or((lower, upper));
                    let (low, high) = (pack.load(&low[at..]), pack.load_mirrored(&high[..len - at]));
                    let twiddle = pack.splat(coarse) * pack.load(&self.fine[at..]);
                    let (even, odd) = ((low + high).scaled(scale), (low - high) * twiddle);
                    (even + odd).store(&mut lower[at..]);
                    (even - odd).store_mirrored(&mut upper[..len - at]);
                });
            }
        };
        if pairs <= GRAIN {
            return piece((0, (lower, upper)));
        }
        self.workers.map(lower.chunks_mut(GRAIN).zip(upper.rchunks_mut(GRAIN)).enumerate(), piece);
    }
}
