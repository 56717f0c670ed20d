//! The short-time transform, its inverse, spectrograms and Welch's method.

use fastrand::Rng;
use wavelane_core::{Boundary, Detrend, ElementType, Frames, ScalarType, Scaling, StftPlan, Window};

use super::rig::{Numbers, Placed, each_signal, element, expect_form, some_storage};
use super::{one_of, some_length};
use crate::context::Context;
use crate::exact::Framing;
use crate::failure::{Verdict, ensure, expect_eq};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    Forward,
    Inverse,
    Spectrogram,
    Welch,
}

#[derive(Clone, Debug)]
pub(super) struct Case {
    precision: ScalarType,
    work: Work,
    /// Of the signal. For the inverse, the length along the axis counts frames.
    element: ElementType,
    shape: Vec<usize>,
    axis: usize,
    length: usize,
    hop: usize,
    fft_length: usize,
    /// Otherwise the weights are random.
    is_hann: bool,
    detrend: Detrend,
    scaling: Scaling,
    boundary: Boundary,
    is_padded: bool,
    is_two_sided: bool,
    is_scattered: bool,
    has_nan: bool,
}

const RATE: f64 = 8.0;

impl Case {
    fn plan(&self, context: &Context, rng: &mut Rng) -> Verdict<(StftPlan, Framing)> {
        let Self { hop, fft_length, detrend, scaling, .. } = *self;
        let (has_ends, mut framing) =
            (matches!(self.work, Work::Forward | Work::Inverse), Framing::hann(self.length, hop));
        if !self.is_hann {
            framing.window.fill_with(|| 0.25 + rng.f64());
        }
        let frames =
            Frames::new(self.length).hop(hop).fft_length(fft_length).detrend(detrend).scaling(scaling);
        let frames = frames.boundary(self.boundary).padded(self.is_padded).sample_rate(RATE).axis(self.axis);
        let frames =
            if self.is_hann { frames } else { frames.window(Window::Custom(framing.window.clone())) };
        let frames = if self.is_two_sided { frames.two_sided() } else { frames };
        let framing = Framing {
            fft_length,
            detrend,
            scaling,
            boundary: if has_ends { self.boundary } else { Boundary::None },
            is_padded: has_ends && self.is_padded,
            is_one_sided: self.element.components() == 1 && !self.is_two_sided,
            sample_rate: RATE,
            ..framing
        };
        Ok((context.engine.arrays().plan_stft(frames, self.precision)?, framing))
    }

    fn check_inverse(&self, context: &Context, plan: &StftPlan, framing: &Framing, rng: &mut Rng) -> Verdict {
        let (mut shape, rank, complex) =
            (self.shape.clone(), self.shape.len(), element(self.precision, true));
        shape.push(self.shape[self.axis]);
        shape[self.axis] = if framing.is_one_sided { self.fft_length / 2 + 1 } else { self.fft_length };
        let numbers = Numbers::random(complex, &shape, 0.0, rng);
        let spectra = Placed::of(context.engine, complex, &numbers, self.is_scattered, rng)?;
        let signal = plan.inverse(&spectra.array)?;
        expect_eq("the type", signal.element(), element(self.precision, !framing.is_one_sided))?;
        let obtained = spectra.expect_unchanged().and_then(|()| Numbers::read(context, &signal))?;
        each_signal(&shape, &[self.axis, rank], |at| {
            let expected = framing.istft(&numbers.samples(self.precision, &[rank, self.axis], at));
            expected.judge(&obtained.signal(&[self.axis], &at[..rank])).map(drop)
        })
    }
}

impl super::Case for Case {
    const FAMILY: &str = "frames";

    fn listed(precision: ScalarType) -> Vec<(&'static str, Self)> {
        use Work::*;
        let plain = |work, shape: &[usize], length, hop| Self {
            precision,
            work,
            element: element(precision, false),
            shape: shape.into(),
            axis: shape.len() - 1,
            length,
            hop,
            fft_length: length,
            is_hann: true,
            detrend: if work == Forward { Detrend::None } else { Detrend::Constant },
            scaling: if matches!(work, Forward | Inverse) { Scaling::Spectrum } else { Scaling::Density },
            boundary: Boundary::Zeros,
            is_padded: true,
            is_two_sided: false,
            is_scattered: false,
            has_nan: shape.len() > 1,
        };
        let linear = |case: Self| Self { detrend: Detrend::Linear, ..case };
        let complex = |case: Self| Self { element: element(precision, true), ..case };
        let hard = |boundary, case: Self| Self { boundary, is_hann: false, is_scattered: true, ..case };
        vec![
            ("stft", plain(Forward, &[2, 1001], 128, 64)),
            ("stft_even", hard(Boundary::Even, Self { fft_length: 64, ..plain(Forward, &[2, 200], 45, 7) })),
            ("stft_odd", hard(Boundary::Odd, linear(complex(plain(Forward, &[2, 300], 100, 60))))),
            (
                "stft_constant",
                hard(Boundary::Constant, Self { is_two_sided: true, ..plain(Forward, &[2, 50], 8, 11) }),
            ),
            ("stft_long", Self { fft_length: 100_000, ..linear(plain(Forward, &[130_000], 90_001, 50_000)) }),
            ("inverse", plain(Inverse, &[2, 9], 128, 64)),
            (
                "inverse_overlapping",
                hard(Boundary::None, Self { fft_length: 45, ..plain(Inverse, &[2, 30], 40, 7) }),
            ),
            ("inverse_few_frames", complex(plain(Inverse, &[2], 64, 8))),
            ("inverse_long", plain(Inverse, &[4], 131_072, 65_536)),
            ("spectrogram!", plain(Spectrogram, &[2, 700], 64, 32)),
            ("spectrogram_1024", plain(Spectrogram, &[10_000], 1024, 512)),
            ("spectrogram_columns", Self { axis: 0, ..linear(plain(Spectrogram, &[600, 9], 200, 150)) }),
            ("spectrogram_prime", linear(plain(Spectrogram, &[2, 500], 101, 50))),
            ("spectrogram_16384", linear(plain(Spectrogram, &[40_000], 16_384, 9000))),
            ("welch!", plain(Welch, &[2, 1400], 64, 4)),
            ("welch_1024", plain(Welch, &[19_000], 1024, 512)),
            ("welch_twice_a_prime", linear(plain(Welch, &[2, 900], 74, 37))),
            (
                "welch_complex",
                Self { scaling: Scaling::Spectrum, ..complex(plain(Welch, &[2, 900], 60, 45)) },
            ),
            ("welch_long", plain(Welch, &[2, 200_000], 131_072, 30_000)),
        ]
    }

    fn random(precision: ScalarType, most: usize, rng: &mut Rng) -> Self {
        let (work, rank) =
            (one_of(&[Work::Forward, Work::Inverse, Work::Spectrogram, Work::Welch], rng), rng.usize(1..4));
        let (mut shape, axis) = (Vec::from_iter((0..rank).map(|_| rng.usize(1..4))), rng.usize(..rank));
        let (length, is_inverse) = (some_length(most / 4, rng), work == Work::Inverse);
        let (hop, frames) =
            (rng.usize(1..=if is_inverse { length } else { 2 * length }), some_length(most / length, rng));
        shape[axis] = if is_inverse { frames } else { length + rng.usize(..frames * hop) };
        let fft_length = length + if rng.bool() { 0 } else { rng.usize(..=length) };
        let element = some_storage(precision, rng.u8(..4) == 0, rng);
        Self {
            precision,
            work,
            element,
            shape,
            axis,
            length,
            hop,
            fft_length,
            is_hann: (!is_inverse || 2 * hop <= length) && rng.bool(),
            detrend: one_of(&[Detrend::None, Detrend::Constant, Detrend::Linear], rng),
            scaling: one_of(&[Scaling::Density, Scaling::Spectrum, Scaling::None], rng),
            boundary: one_of(
                &[Boundary::None, Boundary::Zeros, Boundary::Constant, Boundary::Even, Boundary::Odd],
                rng,
            ),
            is_padded: rng.bool(),
            // With one or two bins, nothing else tells the inverse that the signal was complex.
            is_two_sided: rng.u8(..5) == 0 || fft_length <= 2 && element.components() == 2,
            is_scattered: rng.bool(),
            has_nan: element.has_floats() && rng.u8(..8) == 0,
        }
    }

    fn size(&self) -> usize {
        self.shape.iter().product::<usize>() * if self.work == Work::Inverse { self.fft_length } else { 1 }
    }

    fn check(&self, context: &Context, rng: &mut Rng) -> Verdict {
        let ((plan, framing), axis, rank) = (self.plan(context, rng)?, self.axis, self.shape.len());
        if self.work == Work::Inverse {
            return self.check_inverse(context, &plan, &framing, rng);
        }
        // A trend that is left in must show.
        let mut numbers = Numbers::random(self.element, &self.shape, 0.5, rng);
        numbers.values[0].re = if self.has_nan { f64::NAN } else { numbers.values[0].re };
        let signal = Placed::of(context.engine, self.element, &numbers, self.is_scattered, rng)?;
        let run = match self.work {
            Work::Spectrogram => StftPlan::spectrogram,
            Work::Welch => StftPlan::welch,
            _ => StftPlan::forward,
        };
        let result = run(&plan, &signal.array)?;
        let obtained = signal.expect_unchanged().and_then(|()| Numbers::read(context, &result))?;
        if self.work == Work::Welch {
            let again = Numbers::read(context, &run(&plan, &signal.array)?)?;
            let is_same =
                obtained.values.iter().zip(again.values).all(|(&a, b)| a == b || a.is_nan() && b.is_nan());
            ensure!(is_same, "a second call gave other bits");
        }
        each_signal(&self.shape, &[axis], |at| {
            let samples = numbers.samples(self.precision, &[axis], at);
            let (expected, axes) = match self.work {
                Work::Spectrogram => (framing.spectrogram(&samples), vec![rank, axis]),
                Work::Welch => (vec![framing.welch(&samples, None)], vec![axis]),
                _ => (framing.stft(&samples), vec![rank, axis]),
            };
            let mut shape = [&self.shape[..], &[expected.len()][..axes.len() - 1]].concat();
            shape[axis] = expected[0].count();
            expect_form(&result, element(self.precision, self.work == Work::Forward), &shape)?;
            let bins = obtained.signal(&axes, at);
            expected.iter().zip(bins.chunks(shape[axis])).enumerate().try_for_each(
                |(frame, (expected, bins))| {
                    expected.judge(bins).map(drop).map_err(|failure| failure.within(format!("frame {frame}")))
                },
            )
        })
    }
}
