//! Cosine transforms, convolution and frames, each on one signal and from its definition.

use num_complex::Complex64;
use qd::Quad;
use wavelane_core::{Boundary, ConvolutionMode, Detrend};

use super::dft::{along, mirrored};
use super::fft::Transform;
use super::roots::Roots;
use super::{Wide, ZERO, widen};

/// Row-major numbers.
#[derive(Clone, Debug)]
pub(crate) struct Tensor {
    pub shape: Vec<usize>,
    pub values: Vec<Wide>,
}

pub(crate) fn norm(values: &[Wide]) -> f64 {
    values.iter().map(|z| z.re.0 * z.re.0 + z.im.0 * z.im.0).sum::<f64>().sqrt()
}

fn resized(mut line: Vec<Wide>, len: usize) -> Vec<Wide> {
    line.resize(len, ZERO);
    line
}

fn conjugated(line: Vec<Wide>) -> Vec<Wide> {
    line.into_iter().map(|z| z.conj()).collect()
}

/// Unscaled. A real inverse takes the bins that determine its signal.
fn fourier(
    transform: &Transform,
    line: Vec<Wide>,
    len: usize,
    [is_real, is_inverse]: [bool; 2],
) -> Vec<Wide> {
    match (is_inverse, is_real) {
        (false, _) => {
            resized(transform.forward(&resized(line, len)), if is_real { len / 2 + 1 } else { len })
        }
        (true, false) => conjugated(transform.forward(&conjugated(resized(line, len)))),
        (true, true) => {
            let signal = transform.forward(&conjugated(mirrored(resized(line, len / 2 + 1), len)));
            signal.into_iter().map(|z| Wide::new(z.re, Quad::ZERO)).collect()
        }
    }
}

impl Tensor {
    pub fn new(shape: &[usize], values: &[Complex64]) -> Self {
        Self { shape: shape.into(), values: values.iter().copied().map(widen).collect() }
    }

    /// Replaces each line along `axis` with `len` numbers.
    fn map(mut self, axis: usize, len: usize, map: impl Fn(Vec<Wide>) -> Vec<Wide>) -> Self {
        self.values = along(axis, &self.values, &mut self.shape, len, map);
        self
    }

    pub fn scaled(self, factor: Quad) -> Self {
        Self { values: self.values.into_iter().map(|z| z * factor).collect(), ..self }
    }

    /// The unscaled transform of `len` points along `axis`.
    pub fn fourier(self, axis: usize, len: usize, kind @ [is_real, is_inverse]: [bool; 2]) -> Self {
        let transform = Transform::new(len);
        self.map(axis, if is_real && !is_inverse { len / 2 + 1 } else { len }, |line| {
            fourier(&transform, line, len, kind)
        })
    }

    /// Result `k` is `2·Σ x[n]·cos(π·(k + a/2)·(n + b/2)/M)`, or the same with the sine, in which a sample on an axis of
    /// symmetry counts by a half. It also gives the period, `2·M`.
    pub fn cosine(
        self,
        axis: usize,
        len: usize,
        (number, is_sine): (u8, bool),
        is_orthogonal: bool,
    ) -> (Self, usize) {
        let whole = 2 * usize::from(is_sine);
        let ([a, b], half_period) = match number {
            1 => ([whole, whole], len + whole - 1),
            2 => ([whole, 1], len),
            3 => ([1, whole], len),
            _ => ([1, 1], len),
        };
        let is_on_an_axis = |doubled: usize| doubled.is_multiple_of(2 * half_period);
        let (transform, roots, root_half) =
            (Transform::new(2 * half_period), Roots::new(8 * half_period), Quad::from(0.5).sqrt());
        let of_reals = |line: &[Wide], part: fn(&Wide) -> Quad| {
            let weight = |n| match (is_on_an_axis(2 * n + b), is_orthogonal) {
                (false, _) => Quad::from(2.0),
                (true, true) => root_half + root_half,
                (true, false) => Quad::ONE,
            };
            let turned = line
                .iter()
                .take(len)
                .enumerate()
                .map(|(n, z)| roots.get((a * (2 * n + b)) as u64) * (part(z) * weight(n)));
            let bins = transform.forward(&resized(turned.collect(), 2 * half_period));
            Vec::from_iter((0..len).map(|k| {
                let sum = bins[k] * roots.get((2 * k * b) as u64);
                (if is_sine { -sum.im } else { sum.re })
                    * if is_orthogonal && is_on_an_axis(2 * k + a) { root_half } else { Quad::ONE }
            }))
        };
        let of_both = |line: Vec<Wide>| {
            of_reals(&line, |z| z.re)
                .into_iter()
                .zip(of_reals(&line, |z| z.im))
                .map(|(re, im)| Wide::new(re, im))
                .collect()
        };
        (self.map(axis, len, of_both), 2 * half_period)
    }

    /// Along every axis. The full convolution is found, and each mode is a part of that or a folding of it.
    pub fn convolved(self, mut filter: Self, mode: ConvolutionMode, correlates: bool) -> Self {
        if correlates {
            filter.values = conjugated(filter.values.into_iter().rev().collect());
        }
        let lens = Vec::from_iter(self.shape.iter().copied().zip(filter.shape.iter().copied()));
        let padded =
            Vec::from_iter(lens.iter().map(|(samples, taps)| (samples + taps - 1).next_power_of_two()));
        let transformed = |tensor: Self, is_inverse| {
            padded
                .iter()
                .enumerate()
                .fold(tensor, |tensor, (axis, &len)| tensor.fourier(axis, len, [false, is_inverse]))
        };
        let (mut product, filter) = (transformed(self, false), transformed(filter, false));
        product.values.iter_mut().zip(filter.values).for_each(|(bin, factor)| *bin *= factor);
        let full =
            transformed(product, true).scaled(Quad::from(padded.iter().product::<usize>() as f64).recip());
        lens.into_iter().enumerate().fold(full, |full, (axis, (samples, taps))| {
            let len = match mode {
                ConvolutionMode::Full => samples + taps - 1,
                ConvolutionMode::Valid => samples.max(taps) - samples.min(taps) + 1,
                _ => samples,
            };
            full.map(axis, len, |line| match mode {
                ConvolutionMode::Circular => {
                    let (mut folded, lag_0) = (vec![ZERO; len], if correlates { taps - 1 } else { 0 });
                    for (place, &own) in line[..samples + taps - 1].iter().enumerate() {
                        folded[(place + len - lag_0) % len] += own;
                    }
                    folded
                }
                _ => line[(samples + taps - 1 - len) / 2..][..len].to_vec(),
            })
        })
    }
}

pub(crate) fn hann(len: usize) -> Vec<f64> {
    let roots = Roots::new(len);
    (0..len).map(|n| if len == 1 { 1.0 } else { (Quad::ONE - roots.get(n as u64).re).0 / 2.0 }).collect()
}

/// The signal with `reach` more samples at each end.
pub(crate) fn extended(signal: &[Wide], boundary: Boundary, reach: usize) -> Vec<Wide> {
    let beyond = |inwards: Vec<Wide>| {
        Vec::from_iter((1..=reach).map(|step| match boundary {
            Boundary::Constant => inwards[0],
            Boundary::Even => inwards[step],
            Boundary::Odd => inwards[0] + inwards[0] - inwards[step],
            _ => ZERO,
        }))
    };
    let before = beyond(signal.to_vec()).into_iter().rev();
    before.chain(signal.iter().copied()).chain(beyond(signal.iter().rev().copied().collect())).collect()
}

/// Less its least-squares fit, by projecting out 1 and then the centred ramp.
pub(crate) fn detrended(frame: &[Wide], detrend: Detrend) -> Vec<Wide> {
    let ramp = |n: usize| n as f64 - (frame.len() - 1) as f64 / 2.0;
    let terms = match detrend {
        Detrend::None => 0,
        Detrend::Constant => 1,
        Detrend::Linear => frame.len().min(2) as i32,
    };
    (0..terms).fold(frame.to_vec(), |frame, power| {
        let basis = Vec::from_iter((0..frame.len()).map(|n| Quad::from(ramp(n).powi(power))));
        let along = frame.iter().zip(&basis).fold(ZERO, |sum, (&z, &own)| sum + z * own);
        let weight = along * basis.iter().fold(Quad::ZERO, |sum, &own| sum + own * own).recip();
        frame.iter().zip(basis).map(|(&z, own)| z - weight * own).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(values: &[f64]) -> Tensor {
        Tensor::new(&[values.len()], &Vec::from_iter(values.iter().map(|&re| Complex64::from(re))))
    }

    fn assert_near(obtained: &[Wide], expected: &[f64]) {
        let is_near = obtained.len() == expected.len()
            && obtained.iter().zip(expected).all(|(a, b)| (a.re.0 - b).abs() < 1e-8);
        assert!(is_near, "{:?} is not {expected:?}", Vec::from_iter(obtained.iter().map(|z| z.re.0)));
    }

    #[test]
    fn cosine_and_sine_transforms_are_scipys() {
        for (kind, plain, orthogonal) in [
            ((1, false), [1.000000000, 5.000000000, -7.000000000], [-0.085786438, 3.535533906, -2.914213562]),
            (
                (2, false),
                [-2.000000000, 8.660254038, -7.000000000],
                [-0.577350269, 3.535533906, -2.857738033],
            ),
            ((3, false), [0.464101615, 9.000000000, -6.464101615], [0.358570670, 3.843336593, -2.469856455]),
            ((4, false), [2.689726417, 4.242640687, -10.038195645], [1.098076211, 1.732050808, -4.098076211]),
            (
                (1, true),
                [-0.242640687, 10.000000000, -8.242640687],
                [-0.085786438, 3.535533906, -2.914213562],
            ),
            ((2, true), [1.000000000, 8.660254038, -10.000000000], [0.408248290, 3.535533906, -2.886751346]),
            ((3, true), [0.464101615, 6.000000000, -6.464101615], [-0.486939224, 3.125897658, -3.315366349]),
            ((4, true), [-4.381341395, 9.899494937, -2.967127833], [-1.788675135, 4.041451884, -1.211324865]),
        ] {
            assert_near(&line(&[1.0, 2.0, -4.0]).cosine(0, 3, kind, false).0.values, &plain);
            let (unscaled, period) = line(&[1.0, 2.0, -4.0]).cosine(0, 3, kind, true);
            assert_near(&unscaled.scaled(Quad::from(period as f64).sqrt().recip()).values, &orthogonal);
        }
    }

    #[test]
    fn modes_are_scipys() {
        use ConvolutionMode::*;
        let result =
            |mode, correlates| line(&[1.0, 2.0, 3.0]).convolved(line(&[1.0, 10.0]), mode, correlates).values;
        assert_near(&result(Full, false), &[1.0, 12.0, 23.0, 30.0]);
        assert_near(&result(Same, false), &[1.0, 12.0, 23.0]);
        assert_near(&result(Valid, true), &[21.0, 32.0]);
        assert_near(&result(Circular, false), &[31.0, 12.0, 23.0]);
        assert_near(&result(Circular, true), &[21.0, 32.0, 13.0]);
    }

    #[test]
    fn frames_are_extended_and_detrended_as_in_scipy() {
        let signal = line(&[1.0, 2.0, 6.0]).values;
        assert_near(&extended(&signal, Boundary::Even, 2), &[6.0, 2.0, 1.0, 2.0, 6.0, 2.0, 1.0]);
        assert_near(&extended(&signal, Boundary::Odd, 1), &[0.0, 1.0, 2.0, 6.0, 10.0]);
        assert_near(&detrended(&signal, Detrend::Linear), &[0.5, -1.0, 0.5]);
    }
}
