//! Finds out whether RustFFT's plan for a length keeps within our bound.
//!
//! In f64 its tables are a few ε off. For a large prime factor that can pass the bound: Rader's
//! algorithm adds the errors up on constant input, and Bluestein's puts the whole of one on an
//! impulse. Which it uses depends on the processor, so the plan is tried on those inputs.

use rustfft::num_complex::{Complex, Complex64};
use rustfft::num_traits::Zero;
use rustfft::{Fft, FftDirection};

use super::roots::root;
use crate::float::Float;

/// The share of the bound that a trial may use. The worst of all impulses and tones was found to
/// be up to 1.4 times the worst trial.
const MARGIN: f64 = 0.7;
const IMPULSES: usize = 4;

/// What is left of `len` without the primes that RustFFT has butterflies for on every processor.
pub(crate) fn rough_part(len: usize) -> usize {
    let without = |mut rest: usize, prime| {
        while rest.is_multiple_of(prime) {
            rest /= prime;
        }
        rest
    };
    [2, 3, 5, 7, 11].into_iter().fold(len, without)
}

pub(super) fn is_accurate<T: Float>(fft: &dyn Fft<T>) -> bool {
    let (len, rough) = (fft.len(), rough_part(fft.len()));
    if rough == 1 {
        return true;
    }
    let allowed = MARGIN * 2.0 * T::EPSILON * (len as f64).log2().sqrt();
    let passes = |is_one: &dyn Fn(usize) -> bool, exact: &dyn Fn(usize) -> Complex64| {
        let mut line: Vec<Complex<T>> =
            (0..len).map(|j| Complex::from(T::nearest(is_one(j).into()))).collect();
        fft.process(&mut line);
        let (mut error, mut norm) = (0.0, 0.0);
        for (bin, exact) in line.iter().zip((0..len).map(exact)) {
            error += (Complex64::new(bin.re.into(), bin.im.into()) - exact).norm_sqr();
            norm += exact.norm_sqr();
        }
        (error / norm).sqrt() <= allowed
    };
    let impulse_passes =
        |at: usize| passes(&|j| j == at, &|k| root(at as u64 * k as u64, len as u64, fft.fft_direction()));
    passes(&|_| true, &|k| if k == 0 { Complex64::from(len as f64) } else { Complex64::zero() })
        // Rounded to f32, every entry of the tables is as good as another.
        && (T::WIDTH == 32 || worst_of_chirp(rough as u64).into_iter().all(impulse_passes))
}

/// Where a chirp of this length is furthest off, if each angle is computed without reducing it.
fn worst_of_chirp(len: u64) -> [usize; IMPULSES] {
    let mut worst = [(0.0, 0); IMPULSES];
    for j in 0..len {
        let power = j * j % (2 * len);
        let plain = Complex64::cis(-std::f64::consts::TAU / (2 * len) as f64 * power as f64);
        let error = (plain - root(power, 2 * len, FftDirection::Forward)).norm_sqr();
        if error > worst[0].0 {
            worst[0] = (error, j as usize);
            worst.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }
    worst.map(|(_, j)| j)
}
