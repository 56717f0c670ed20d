//! Forward transforms, judged by the conformance suite's oracle.

use bytemuck::Zeroable;
use rayon::prelude::*;
use wavelane::{Complex, DftShape, Result};
use wavelane_conformance::{ExactSpectrum, dft_error_bound};

use crate::commands::bench::case::Case;
use crate::commands::bench::inputs::{Precision, array};
use crate::commands::bench::job::{Verdict, job, within, worst_of};

/// A batch repeats this many signals, because the oracle is far slower than any device. The count
/// is odd, so a transform that lands a power of two from its place meets another's spectrum.
const SIGNALS: usize = 3;

#[derive(Clone, Copy)]
pub enum Algorithm {
    Fast,
    Direct,
}

struct Reference {
    length: usize,
    spectra: Vec<ExactSpectrum>,
    limit: f64,
}

impl Reference {
    fn new<T: Precision>(batch: &[Complex<T>], length: usize, algorithm: Algorithm) -> Self {
        let limit = match algorithm {
            Algorithm::Fast => dft_error_bound::<T>(length),
            Algorithm::Direct => 3.0 * T::EPSILON,
        };
        Self {
            length,
            spectra: batch.par_chunks(length).take(SIGNALS).map(ExactSpectrum::of).collect(),
            limit,
        }
    }

    fn judge<T: Precision>(&self, spectra: &[Complex<T>]) -> Verdict {
        let spectrum = |index: usize| &spectra[index * self.length..][..self.length];
        let bytes = |index| bytemuck::cast_slice::<_, u8>(spectrum(index));
        worst_of(spectra.len() / self.length, |index| {
            // A repeat with the bits of the first has the error of the first.
            if index >= SIGNALS && bytes(index) == bytes(index % SIGNALS) {
                return Ok(0.0);
            }
            let error = self.spectra[index % SIGNALS].relative_error(spectrum(index));
            within(format_args!("transform {index}"), error, self.limit)
        })
    }
}

/// The first run makes the plan, so that planning counts as warm-up.
fn planned<P>(plan: &mut Option<P>, make: impl FnOnce() -> Result<P>) -> Result<&P> {
    Ok(match plan {
        Some(plan) => plan,
        None => plan.insert(make()?),
    })
}

pub fn interleaved<T: Precision>(
    subject: &str,
    algorithm: Algorithm,
    length: usize,
    batch: usize,
    point: fn(usize) -> Complex<T>,
) -> Case {
    let size = length * batch;
    Case::new::<Complex<T>>(subject, size, 3, move |engine| {
        let distinct = array(length * SIGNALS.min(batch), point);
        let mut signals = array(size, |_| Complex::<T>::zeroed());
        signals.par_chunks_mut(distinct.len()).for_each(|part| part.copy_from_slice(&distinct[..part.len()]));
        let (reference, mut plan) = (Reference::new(&distinct, length, algorithm), None);
        let shape = match algorithm {
            Algorithm::Fast => DftShape::new([length]).batch(batch),
            Algorithm::Direct => DftShape::new([length]).batch(batch).direct(),
        };
        job(
            engine,
            [signals],
            [array(size, |_| Complex::<T>::zeroed())],
            move |engine, [signals], [spectra]| {
                planned(&mut plan, || engine.plan_dft::<T>(shape.clone()))?.forward(signals, spectra)
            },
            move |_, [spectra], ()| reference.judge(spectra),
        )
    })
}

/// The direct transform of one signal whose real and imaginary parts are separate arrays.
pub fn split(subject: &str, length: usize, point: fn(usize) -> Complex<f32>) -> Case {
    Case::new::<Complex<f32>>(subject, length, 3, move |engine| {
        let (reference, mut plan) = (Reference::new(&array(length, point), length, Algorithm::Direct), None);
        job(
            engine,
            [array(length, |index| point(index).re), array(length, |index| point(index).im)],
            [vec![0f32; length], vec![0f32; length]],
            move |engine, [re, im], [spectrum_re, spectrum_im]| {
                planned(&mut plan, || engine.plan_split_dft::<f32>(DftShape::new([length]).direct()))?
                    .forward((re, im), (spectrum_re, spectrum_im))
            },
            move |_, [re, im], ()| reference.judge(&array(length, |bin| Complex::new(re[bin], im[bin]))),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_error_late_in_a_batch_and_a_misplaced_transform_are_wrong() {
        let real = |re: usize| Complex::new(re as f32, 0.0);
        // The spectrum of (x, 0) is (x, x).
        let signals: Vec<_> = (0..8).flat_map(|row| [1 + row % SIGNALS, 0].map(real)).collect();
        let mut spectra: Vec<_> = signals.chunks(2).flat_map(|signal| [signal[0]; 2]).collect();
        let reference = Reference::new(&signals, 2, Algorithm::Fast);
        assert_eq!(reference.judge(&spectra), Ok(0.0));
        spectra[15].im = f32::EPSILON;
        assert!(reference.judge(&spectra).unwrap() > 0.0);
        spectra[15].im = 8.0 * f32::EPSILON;
        assert!(reference.judge(&spectra).unwrap_err().starts_with("transform 7 "));
        spectra.copy_within(..2, 8);
        assert!(reference.judge(&spectra).unwrap_err().starts_with("transform 4 "));
    }
}
