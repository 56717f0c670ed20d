//! Signal processing on one signal, to about 30 digits, and each result's bound.

use num_complex::Complex64;
use qd::Quad;
use wavelane_core::{Boundary, ConvolutionMode, Detrend, Normalization, Real, ScalarType, Scaling};

use super::Judgement;
use super::complex::number;
use crate::failure::{ensure, expect_eq};
use crate::oracle::signal::{Tensor, detrended, extended, hann, norm};
use crate::oracle::{Wide, ZERO, widen};

/// One signal or filter, of any number of axes.
#[derive(Clone, Debug)]
pub struct Samples {
    tensor: Tensor,
    /// Of the precision that it is computed in.
    epsilon: f64,
}

/// A kind of transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Fourier's, with every bin.
    Complex,
    /// Fourier's, with half the bins along the last axis.
    Real,
    /// The cosine transform of this type.
    Cosine(u8),
    /// The sine transform of this type.
    Sine(u8),
}

/// The exact results of some work, and how far from them the documented bound lets a device be.
#[derive(Clone, Debug)]
pub struct Expected {
    values: Vec<Wide>,
    /// The bound on the norm of the error is their product.
    size: f64,
    bound: f64,
    /// The norm is the sum of the magnitudes, and not L2.
    is_of_powers: bool,
}

fn growth(points: usize) -> f64 {
    (points as f64).log2().max(1.0).sqrt()
}

impl Samples {
    /// Row-major numbers of `parts` scalars each, which are computed in the precision `T`.
    pub fn of<T: Real>(shape: &[usize], scalars: &[T], parts: usize) -> Self {
        Self::new(T::TYPE.scalar(), shape, &Vec::from_iter(scalars.chunks(parts).map(number)))
    }

    pub(crate) fn new(precision: ScalarType, shape: &[usize], values: &[Complex64]) -> Self {
        let epsilon = if precision == ScalarType::F32 { f32::EPSILON.into() } else { f64::EPSILON };
        Self { tensor: Tensor::new(shape, values), epsilon }
    }

    /// Its transform along every axis, with a signal of these lengths.
    pub fn transform(
        &self,
        family: Family,
        is_inverse: bool,
        lengths: &[usize],
        normalization: Normalization,
    ) -> Expected {
        let (mut tensor, mut points, is_orthogonal) =
            (self.tensor.clone(), 1, normalization == Normalization::Ortho);
        for step in 0..lengths.len() {
            // A real transform halves the last axis first, and restores it last.
            let axis = if is_inverse { step } else { lengths.len() - 1 - step };
            let (len, is_real) = (lengths[axis], family == Family::Real && axis + 1 == lengths.len());
            let period;
            (tensor, period) = match family {
                Family::Cosine(number) | Family::Sine(number) => {
                    let number = if is_inverse { [1, 3, 2, 4][usize::from(number - 1)] } else { number };
                    tensor.cosine(axis, len, (number, matches!(family, Family::Sine(_))), is_orthogonal)
                }
                _ => (tensor.fourier(axis, len, [is_real, is_inverse]), len),
            };
            points *= period;
        }
        let scale = match (normalization, is_inverse) {
            (Normalization::Ortho, _) => Quad::from(points as f64).sqrt().recip(),
            (Normalization::Backward, true) | (Normalization::Forward, false) => {
                Quad::from(points as f64).recip()
            }
            _ => Quad::ONE,
        };
        let (values, twiddling) = (
            tensor.scaled(scale).values,
            if matches!(family, Family::Complex | Family::Real) { 0 } else { lengths.len() },
        );
        Expected {
            size: norm(&values),
            values,
            bound: self.epsilon * (2.0 * growth(points) + twiddling as f64),
            is_of_powers: false,
        }
    }

    /// Its convolution with `filter` along every axis.
    pub fn convolution(&self, filter: &Self, mode: ConvolutionMode, correlates: bool) -> Expected {
        let (signal, taps) = (&self.tensor, &filter.tensor);
        let size = norm(&signal.values) * taps.values.iter().map(|tap| norm(&[*tap])).sum::<f64>();
        let points = signal.shape.iter().zip(&taps.shape).map(|(samples, taps)| samples + taps - 1).product();
        let values = signal.clone().convolved(taps.clone(), mode, correlates).values;
        Expected { values, size, bound: self.epsilon * (2.0 * growth(points) + 4.0), is_of_powers: false }
    }
}

/// Frames, with every option spelled out.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each is the option of its name in `Frames`")]
pub struct Framing {
    pub window: Vec<f64>,
    pub hop: usize,
    pub fft_length: usize,
    pub detrend: Detrend,
    pub scaling: Scaling,
    pub boundary: Boundary,
    pub is_padded: bool,
    pub is_one_sided: bool,
    pub sample_rate: f64,
}

impl Framing {
    /// A real signal's spectrogram by default, with a Hann window.
    pub fn hann(length: usize, hop: usize) -> Self {
        Self {
            window: hann(length),
            hop,
            fft_length: length,
            detrend: Detrend::Constant,
            scaling: Scaling::Density,
            boundary: Boundary::None,
            is_padded: false,
            is_one_sided: true,
            sample_rate: 1.0,
        }
    }

    fn scale(&self) -> Quad {
        let sum = |power: fn(Quad) -> Quad| {
            self.window.iter().fold(Quad::ZERO, |sum, &weight| sum + power(weight.into()))
        };
        match self.scaling {
            Scaling::Density => (sum(|weight| weight * weight) * Quad::from(self.sample_rate)).sqrt().recip(),
            Scaling::Spectrum => sum(|weight| weight).abs().recip(),
            _ => Quad::ONE,
        }
    }

    fn lead(&self) -> usize {
        if self.boundary == Boundary::None { 0 } else { self.window.len() / 2 }
    }

    fn bound(&self, epsilon: f64) -> f64 {
        epsilon * (2.0 * growth(self.fft_length) + 4.0)
    }

    /// The bins of each frame of a signal that has one axis, and at least a frame's samples.
    pub fn stft(&self, signal: &Samples) -> Vec<Expected> {
        let (len, mut samples) =
            (self.window.len(), extended(&signal.tensor.values, self.boundary, self.lead()));
        if self.is_padded {
            let missing = (samples.len() - len).next_multiple_of(self.hop) - (samples.len() - len);
            samples.resize(samples.len() + missing % len, ZERO);
        }
        let frames = Vec::from_iter(samples.windows(len).step_by(self.hop));
        let weighted = |frame: &&[Wide]| {
            detrended(frame, self.detrend)
                .into_iter()
                .zip(&self.window)
                .map(|(z, &weight)| z * Quad::from(weight))
        };
        let tensor =
            Tensor { shape: vec![frames.len(), len], values: frames.iter().flat_map(weighted).collect() };
        let bins = tensor.fourier(1, self.fft_length, [self.is_one_sided, false]).scaled(self.scale());
        let gain = self.scale().0
            * (self.fft_length as f64).sqrt()
            * self.window.iter().fold(0.0, |most: f64, own| own.abs().max(most));
        let expected = |(bins, frame): (&[Wide], &[Wide])| Expected {
            values: bins.into(),
            size: gain * norm(frame),
            bound: self.bound(signal.epsilon),
            is_of_powers: false,
        };
        bins.values.chunks(bins.shape[1]).zip(frames).map(expected).collect()
    }

    /// The powers of each frame.
    pub fn spectrogram(&self, signal: &Samples) -> Vec<Expected> {
        let is_folded = self.is_one_sided && self.scaling != Scaling::None;
        let power = |(bin, z): (usize, &Wide)| {
            let sides = if is_folded && !(2 * bin).is_multiple_of(self.fft_length) { 2.0 } else { 1.0 };
            Wide::new((z.re * z.re + z.im * z.im) * Quad::from(sides), Quad::ZERO)
        };
        let powers = |Expected { values, size, bound, .. }| Expected {
            values: values.iter().enumerate().map(power).collect(),
            size: size * size,
            bound: 2.0 * bound,
            is_of_powers: true,
        };
        self.stft(signal).into_iter().map(powers).collect()
    }

    /// The mean of the powers of `count` frames, which are the signal's own over and over.
    pub fn welch(&self, signal: &Samples, count: Option<usize>) -> Expected {
        let frames = self.spectrogram(signal);
        let (count, first) = (count.unwrap_or(frames.len()), &frames[0]);
        let mut mean = Expected {
            values: vec![ZERO; first.values.len()],
            size: 0.0,
            bound: first.bound + 16.0 * signal.epsilon,
            is_of_powers: true,
        };
        for (number, frame) in frames.iter().enumerate() {
            let share = Quad::from((count + frames.len() - 1 - number).div_euclid(frames.len()) as f64)
                / Quad::from(count as f64);
            mean.values.iter_mut().zip(&frame.values).for_each(|(sum, &power)| *sum += power * share);
            mean.size += frame.size * share.0;
        }
        mean
    }

    /// The signal of spectra whose first axis is time, and whose second is frequency.
    pub fn istft(&self, spectra: &Samples) -> Expected {
        let (count, len) = (spectra.tensor.shape[0], self.window.len());
        let scale = (self.scale() * Quad::from(self.fft_length as f64)).recip();
        let frames = spectra
            .tensor
            .clone()
            .fourier(1, self.fft_length, [self.is_one_sided, true])
            .scaled(scale)
            .values;
        let mut sums = vec![(ZERO, Quad::ZERO); (count - 1) * self.hop + len];
        for (number, frame) in frames.chunks(self.fft_length).enumerate() {
            for ((sum, cover), (&sample, &weight)) in
                sums[number * self.hop..].iter_mut().zip(frame.iter().zip(&self.window))
            {
                (*sum, *cover) =
                    (*sum + sample * Quad::from(weight), *cover + Quad::from(weight) * Quad::from(weight));
            }
        }
        let kept = sums[self.lead()..sums.len() - self.lead()]
            .iter()
            .map(|&(sum, cover)| (sum, if cover.0 > 1e-10 { cover } else { Quad::ONE }));
        let least_cover = kept.clone().fold(f64::INFINITY, |least, (_, cover)| cover.0.min(least));
        Expected {
            values: kept.map(|(sum, cover)| sum * cover.recip()).collect(),
            size: norm(&frames) / least_cover.sqrt(),
            bound: self.bound(spectra.epsilon) + spectra.epsilon * (len.div_ceil(self.hop) as f64).sqrt(),
            is_of_powers: false,
        }
    }
}

impl Expected {
    /// The number of results.
    pub fn count(&self) -> usize {
        self.values.len()
    }

    /// The error of the results from `first` on, of `parts` scalars each, as a share of what the bound is relative to.
    /// Some of the results may have only their share of the error.
    ///
    /// # Errors
    ///
    /// If it is more than `bounds` times the documented bound.
    pub fn judge_part<T: Real>(
        &self,
        first: usize,
        (scalars, parts): (&[T], usize),
        bounds: f64,
    ) -> Judgement {
        self.judge_from(first, scalars.chunks(parts).map(number), bounds)
    }

    pub(crate) fn judge(&self, obtained: &[Complex64]) -> Judgement {
        expect_eq("the number of results", obtained.len(), self.count())?;
        self.judge_from(0, obtained.iter().copied(), 1.0)
    }

    fn judge_from(
        &self,
        first: usize,
        obtained: impl ExactSizeIterator<Item = Complex64>,
        bounds: f64,
    ) -> Judgement {
        ensure!(first + obtained.len() <= self.count(), "there are too many results");
        let share = obtained.len().max(1) as f64 / self.count().max(1) as f64;
        let errors = obtained.zip(&self.values[first..]).map(|(own, &exact)| (own, widen(own) - exact));
        if self.size.is_nan() {
            ensure!(errors.into_iter().any(|(own, _)| own.is_nan()), "a NaN in the input left no trace");
            return Ok(0.0);
        }
        let squares = errors.map(|(_, error)| error.re.0 * error.re.0 + error.im.0 * error.im.0);
        let error = if self.is_of_powers {
            squares.map(f64::sqrt).sum::<f64>() / share
        } else {
            (squares.sum::<f64>() / share).sqrt()
        };
        let (relative, allowed) = (if error == 0.0 { 0.0 } else { error / self.size }, bounds * self.bound);
        ensure!(relative <= allowed, "the error is {relative:.2e}, and the limit is {allowed:.2e}");
        Ok(relative)
    }
}
