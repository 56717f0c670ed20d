//! The exact result of any transform on dense row-major arrays, and the error of another.

use num_complex::Complex64;
use qd::Quad;
use wavelane_core::{Complex, DftProblem, DftStorage, Direction, Normalization, Real};

use super::fft::Transform;
use super::{Wide, ZERO, exponent, times_power_of_two, widen};
use crate::number::epsilon;

/// The relative L2 error allowed to a fast transform of `points` points: `2·ε·√max(1, log₂N)`.
pub(crate) fn dft_error_bound<T: Real>(points: usize) -> f64 {
    2.0 * epsilon::<T>() * (points as f64).log2().max(1.0).sqrt()
}

/// The spectrum of one signal, to about 30 digits.
#[derive(Clone, Debug)]
pub(crate) struct ExactSpectrum(Vec<Wide>);

impl ExactSpectrum {
    /// The unscaled forward transform of `signal`, in O(N log N) for any length.
    pub fn of<T: Real>(signal: &[Complex<T>]) -> Self {
        let line: Vec<Wide> = signal.iter().map(|&z| widen(to_f64(z))).collect();
        Self(if line.is_empty() { line } else { Transform::new(line.len()).forward(&line) })
    }

    /// The relative L2 error of `spectrum`. It is infinite if the length is wrong or a part is NaN.
    pub fn relative_error<T: Real>(&self, spectrum: &[Complex<T>]) -> f64 {
        if spectrum.len() != self.0.len() {
            return f64::INFINITY;
        }
        relative_error(spectrum.iter().zip(&self.0).map(|(&obtained, &exact)| (to_f64(obtained), exact)))
    }
}

pub(crate) fn to_f64<T: Real>(z: Complex<T>) -> Complex64 {
    Complex64::new(z.re.into(), z.im.into())
}

/// `‖obtained − exact‖ ÷ ‖exact‖` over pairs of the two; never NaN.
pub(crate) fn relative_error(pairs: impl Iterator<Item = (Complex64, Wide)> + Clone) -> f64 {
    let largest = pairs.clone().fold(0.0, |largest, (_, z)| z.re.0.abs().max(z.im.0.abs()).max(largest));
    let unit = times_power_of_two(1.0, -exponent(largest).clamp(-1000, 1000));
    let square = |z: Wide| (Complex64::new(z.re.0, z.im.0) * unit).norm_sqr();
    let (error, norm) = pairs.fold((0.0, 0.0), |(error, norm), (obtained, exact)| {
        (error + square(widen(obtained) - exact), norm + square(exact))
    });
    match (error / norm).sqrt() {
        _ if error == 0.0 => 0.0,
        ratio if ratio.is_nan() => f64::INFINITY,
        ratio => ratio,
    }
}

/// The oracle for one problem. It takes only the lengths, axes and options from it.
pub(crate) struct DftOracle {
    signal_lens: Vec<usize>,
    spectrum_lens: Vec<usize>,
    axes: Vec<(usize, Transform)>,
    real: bool,
    direct: bool,
    normalization: Normalization,
}

impl DftOracle {
    pub fn new(problem: &DftProblem) -> Self {
        let signal_lens: Vec<usize> =
            problem.dimensions.iter().map(|dimension| dimension.signal_len).collect();
        let axes =
            problem.axes.iter().map(|&axis| (axis, Transform::new(signal_lens[axis].max(1)))).collect();
        let (real, mut spectrum_lens) = (problem.storage == DftStorage::Real, signal_lens.clone());
        if let Some(&halved) = problem.axes.last().filter(|_| real) {
            spectrum_lens[halved] = signal_lens[halved] / 2 + 1;
        }
        Self {
            signal_lens,
            spectrum_lens,
            axes,
            real,
            direct: problem.direct,
            normalization: problem.normalization(),
        }
    }

    /// Points in each independent transform.
    pub fn points(&self) -> usize {
        self.axes.iter().map(|&(axis, _)| self.signal_lens[axis]).product()
    }

    /// The relative L2 error that one transform may have.
    pub fn bound<T: Real>(&self) -> f64 {
        if self.direct {
            3.0 * epsilon::<T>() * self.axes.len() as f64
        } else {
            dft_error_bound::<T>(self.points())
        }
    }

    pub fn input_len(&self, direction: Direction) -> usize {
        if direction == Direction::Forward { &self.signal_lens } else { &self.spectrum_lens }.iter().product()
    }

    pub fn transform(&self, direction: Direction, input: &[Complex64]) -> Vec<Wide> {
        let mut data: Vec<Wide> = input.iter().copied().map(widen).collect();
        if data.is_empty() {
            return data;
        }
        match direction {
            Direction::Forward => {
                let mut lens = self.signal_lens.clone();
                for (axis, transform) in self.axes.iter().rev() {
                    data = along(*axis, &data, &mut lens, self.spectrum_lens[*axis], |line| {
                        transform.forward(&line)
                    });
                }
            }
            // The inverse is the conjugate of the conjugate's forward transform.
            Direction::Inverse => {
                let mut lens = self.spectrum_lens.clone();
                data.iter_mut().for_each(|z| z.im = -z.im);
                for (axis, transform) in &self.axes {
                    let len = self.signal_lens[*axis];
                    data =
                        along(*axis, &data, &mut lens, len, |line| transform.forward(&mirrored(line, len)));
                }
                // Dropping the imaginary parts drops what bins 0 and N/2 should not have had.
                data.iter_mut().for_each(|z| z.im = if self.real { Quad::ZERO } else { -z.im });
            }
        }
        let per_point = Quad::from(self.points() as f64).recip();
        let scale = match (self.normalization, direction) {
            (Normalization::Ortho, _) => per_point.sqrt(),
            (Normalization::Backward, Direction::Inverse) | (Normalization::Forward, Direction::Forward) => {
                per_point
            }
            _ => return data,
        };
        data.into_iter().map(|z| z * scale).collect()
    }
}

/// Completes the first bins of a real signal's spectrum to all `len`.
pub(super) fn mirrored(mut bins: Vec<Wide>, len: usize) -> Vec<Wide> {
    for k in bins.len()..len {
        bins.push(bins[len - k].conj());
    }
    bins
}

/// Replaces each line along `axis` with the first `new_len` elements of its image under `map`.
pub(super) fn along(
    axis: usize,
    data: &[Wide],
    lens: &mut [usize],
    new_len: usize,
    map: impl Fn(Vec<Wide>) -> Vec<Wide>,
) -> Vec<Wide> {
    let (len, inner) =
        (std::mem::replace(&mut lens[axis], new_len), lens[axis + 1..].iter().product::<usize>());
    let mut result = vec![ZERO; data.len() / len * new_len];
    for (from, to) in data.chunks(len * inner).zip(result.chunks_mut(new_len * inner)) {
        for start in 0..inner {
            let image = map(from[start..].iter().step_by(inner).copied().collect());
            to[start..].iter_mut().step_by(inner).zip(image).for_each(|(to, z)| *to = z);
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use wavelane_core::{DftShape, ScalarType};

    use super::*;

    fn transform(
        shape: DftShape,
        storage: DftStorage,
        direction: Direction,
        input: &[(f64, f64)],
    ) -> Vec<(f64, f64)> {
        let input: Vec<_> = input.iter().map(|&(re, im)| Complex64::new(re, im)).collect();
        let exact =
            DftOracle::new(&shape.check(ScalarType::F64, storage).unwrap()).transform(direction, &input);
        exact.iter().map(|z| (z.re.0, z.im.0)).collect()
    }

    #[test]
    fn two_dimensions_have_a_known_answer() {
        let input = [1.0, 2.0, 3.0, 4.0, 0.0, 0.0, 0.0, 1.0].map(|re| (re, 0.0));
        let spectrum = transform(DftShape::new([2, 4]), DftStorage::Real, Direction::Forward, &input);
        assert_eq!(spectrum, [(11.0, 0.0), (-2.0, 3.0), (-3.0, 0.0), (9.0, 0.0), (-2.0, 1.0), (-1.0, 0.0)]);
        assert_eq!(transform(DftShape::new([2, 4]), DftStorage::Real, Direction::Inverse, &spectrum), input);
    }

    #[test]
    fn a_real_inverse_ignores_impossible_imaginary_parts() {
        let signal =
            transform(DftShape::new([2]), DftStorage::Real, Direction::Inverse, &[(4.0, 7.0), (2.0, 9.0)]);
        assert_eq!(signal, [(3.0, 0.0), (1.0, 0.0)]);
    }

    #[test]
    fn errors_are_relative_at_any_scale_and_nan_is_the_worst() {
        for scale in [2f64.powi(-700), 1.0, 2f64.powi(700)] {
            let exact = ExactSpectrum::of(&[Complex::new(4.0 * scale, 0.0)]);
            assert_eq!(exact.relative_error(&[Complex::new(4.0 * scale, scale)]), 0.25);
            assert_eq!(exact.relative_error(&[Complex::new(f64::NAN, 0.0)]), f64::INFINITY);
        }
    }
}
