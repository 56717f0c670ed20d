//! Bluestein's algorithm with accurate tables, for the lengths at which RustFFT's own choice
//! loses too many digits.

use std::sync::Arc;

use rustfft::num_complex::Complex;
use rustfft::num_traits::Zero;
use rustfft::{Fft, FftDirection, FftPlanner};

use super::roots::root;
use crate::float::Float;

pub(super) struct Chirp<T> {
    chirp: Vec<Complex<T>>,
    kernel_spectrum: Vec<Complex<T>>,
    inner: Arc<dyn Fft<T>>,
}

impl<T: Float> Chirp<T> {
    pub fn new(len: usize, direction: FftDirection, planner: &mut FftPlanner<T>) -> Self {
        // The kernel is even, so its two ends may share a place. Radix 3 would double the error.
        let padded = (2 * len - 2).next_power_of_two();
        let at = |j: u64| root(j * j, 2 * len as u64, direction);
        let chirp: Vec<_> =
            (0..len as u64).map(at).map(|z| Complex::new(T::nearest(z.re), T::nearest(z.im))).collect();
        let mut kernel_spectrum = vec![Complex::zero(); padded];
        for (j, z) in chirp.iter().enumerate() {
            kernel_spectrum[j] = z.conj() / T::nearest(padded as f64);
            kernel_spectrum[(padded - j) % padded] = kernel_spectrum[j];
        }
        let inner = planner.plan_fft_forward(padded);
        inner.process(&mut kernel_spectrum);
        Self { chirp, kernel_spectrum, inner }
    }

    pub fn scratch_len(&self) -> usize {
        self.inner.len() + self.inner.get_inplace_scratch_len()
    }

    pub fn in_place(&self, line: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        let (work, scratch) = scratch.split_at_mut(self.inner.len());
        let (front, padding) = work.split_at_mut(line.len());
        front.iter_mut().zip(line.iter().zip(&self.chirp)).for_each(|(z, (x, chirp))| *z = x * chirp);
        padding.fill(Complex::zero());
        self.inner.process_with_scratch(work, scratch);
        // Between two conjugates, the forward transform is the inverse.
        work.iter_mut().zip(&self.kernel_spectrum).for_each(|(z, kernel)| *z = (*z * kernel).conj());
        self.inner.process_with_scratch(work, scratch);
        line.iter_mut().zip(work.iter().zip(&self.chirp)).for_each(|(x, (z, chirp))| *x = z.conj() * chirp);
    }
}
