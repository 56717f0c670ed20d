//! Bluestein's algorithm with accurate tables, for the lengths at which RustFFT's own choice
//! loses too many digits, or keeps a long line on one core.

use std::sync::Arc;

use rustfft::FftDirection;
use rustfft::num_complex::Complex;
use rustfft::num_traits::Zero;

use super::method::Method;
use super::planner::Planner;
use super::roots::{root, rounded};
use crate::float::Float;
use crate::simd::complex::in_packs;
use crate::workers::Workers;

pub(super) struct Chirp<T> {
    chirp: Vec<Complex<T>>,
    kernel_spectrum: Vec<Complex<T>>,
    inner: Method<T>,
    workers: Arc<Workers>,
}

impl<T: Float> Chirp<T> {
    pub fn new(
        len: usize,
        direction: FftDirection,
        planner: &mut Planner<T>,
        workers: &Arc<Workers>,
    ) -> Self {
        // The kernel is even, so its two ends may share a place. Radix 3 would double the error of a short line, and
        // matters little beside a long one's bound.
        let least = 2 * len - 2;
        let padded =
            least.next_multiple_of(least.next_power_of_two() / if len < planner.long { 1 } else { 8 });
        let at = |j: u64| root(j * j, 2 * len as u64, direction);
        let chirp: Vec<_> = (0..len as u64).map(at).map(rounded).collect();
        let mut kernel_spectrum = vec![Complex::zero(); padded];
        for (j, z) in chirp.iter().enumerate() {
            kernel_spectrum[j] = z.conj() / T::nearest(padded as f64);
            kernel_spectrum[(padded - j) % padded] = kernel_spectrum[j];
        }
        let inner = Method::fast(padded, FftDirection::Forward, planner, workers);
        inner.apply(padded, None, &mut kernel_spectrum, &mut vec![Complex::zero(); inner.scratch_len()]);
        Self { chirp, kernel_spectrum, inner, workers: workers.clone() }
    }

    pub fn scratch_len(&self) -> usize {
        self.kernel_spectrum.len() + self.inner.scratch_len()
    }

    pub fn in_place(&self, line: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        let (work, scratch) = scratch.split_at_mut(self.kernel_spectrum.len());
        self.workers.each_run(work, |start, run| {
            let (samples, chirp) =
                (line.get(start..).unwrap_or_default(), self.chirp.get(start..).unwrap_or_default());
            let (front, padding) = run.split_at_mut(samples.len().min(run.len()));
            in_packs!(T, front.len(), |pack, at| {
                (pack.load(&samples[at..]) * pack.load(&chirp[at..])).store(&mut front[at..]);
            });
            padding.fill(Complex::zero());
        });
        self.inner.apply(work.len(), None, work, scratch);
        // Between two conjugates, the forward transform is the inverse.
        self.workers.each_run(work, |start, run| {
            let kernel = &self.kernel_spectrum[start..];
            in_packs!(T, run.len(), |pack, at| {
                (pack.load(&run[at..]) * pack.load(&kernel[at..])).conjugated().store(&mut run[at..]);
            });
        });
        self.inner.apply(work.len(), None, work, scratch);
        self.workers.each_run(line, |start, run| {
            let (work, chirp) = (&work[start..], &self.chirp[start..]);
            in_packs!(T, run.len(), |pack, at| {
                (pack.load(&work[at..]).conjugated() * pack.load(&chirp[at..])).store(&mut run[at..]);
            });
        });
    }
}
