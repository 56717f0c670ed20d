//! The short-time Fourier transform, its inverse, spectrograms and Welch's method.

mod framing;
mod inverse;
mod options;
mod welch;
mod window;

use std::sync::Arc;

use self::framing::{Framing, Purpose};
pub use self::options::{Boundary, Frames, Scaling};
pub use self::window::Window;
use super::index::Index;
use super::plans::Plans;
use super::source::{Sink, Source};
use super::{fft_frequencies, rfft_frequencies};
use crate::error::at_most;
use crate::{Array, Arrays, Complex, ElementType, Engine, Error, Expr, LineMethod, Real, Result, ScalarType};

/// Spectra of a signal's frames, as SciPy's `stft`, `istft`, `spectrogram` and `welch` give them.
///
/// Frames are read where they lie, and are detrended, windowed, transformed and stored in one pass. In a result,
/// frequency takes the place of the signal's axis, and time is a new last axis. In memory, each frame's bins lie together.
///
/// ```
/// # use wavelane_core::{Array, Engine, Expr, Frames, Result, Window};
/// # fn example(gpu: &Engine, samples: &Array) -> Result<()> {
/// let plan = gpu.plan_stft::<f32>(Frames::new(1024).hop(256).window(Window::Hann).sample_rate(48e3))?;
/// let restored = plan.inverse(plan.forward(samples)?)?;
/// let mean_density = plan.welch(samples)?;
/// let decibels = plan.store(Expr::value().log10() * 10.0).spectrogram(samples)?;
/// # Ok(())
/// # }
/// ```
///
/// It is cheap to clone, and any number of threads may use one at once.
#[derive(Clone, Debug)]
pub struct StftPlan {
    plans: Arc<Plans>,
    frames: Arc<Frames>,
    precision: ScalarType,
    weights: Arc<[f64]>,
    /// The sum of the weights, and of their squares.
    sums: [f64; 2],
    window: Array,
    store: Option<Expr>,
}

fn expect_frame(len: usize) -> Result<()> {
    at_most("a frame or a hop in samples", len as u128, Frames::MAX_LENGTH as u128)
}

/// By halves, so that the error does not grow with the length.
fn sum_of(values: &[f64], term: fn(f64) -> f64) -> f64 {
    match values {
        [] => 0.0,
        &[only] => term(only),
        _ => sum_of(&values[..values.len() / 2], term) + sum_of(&values[values.len() / 2..], term),
    }
}

impl Engine {
    /// Plans spectra of these frames in the precision `T`, to which signals of any type are converted as they are read.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for a length, a hop or a rate of 0, a transform shorter than a frame, or a window that
    /// is [not valid](Window::weights); [`Error::TooLarge`] past [`Frames::MAX_LENGTH`]; and those of
    /// [every operation](Arrays#errors).
    pub fn plan_stft<T: Real>(&self, frames: Frames) -> Result<StftPlan> {
        self.arrays().plan_stft(frames, T::TYPE.scalar())
    }
}

impl Arrays<'_> {
    /// [`Engine::plan_stft`] in the precision of `f32` or `f64`.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn plan_stft(self, frames: Frames, precision: ScalarType) -> Result<StftPlan> {
        let (Frames { length, hop, fft_length, sample_rate, .. }, real) =
            (&frames, ElementType::Scalar(precision));
        let refuse = |reason: String| Err(Error::InvalidArgument(reason));
        if !precision.is_real() {
            return Err(Error::WrongType { what: "a transform", actual: real });
        } else if *length == 0 || *hop == 0 {
            return refuse(format!(
                "a frame's {} must be 1 or more",
                if *length == 0 { "length" } else { "hop" }
            ));
        } else if fft_length < length {
            return refuse(format!("a transform of {fft_length} points cannot take a frame of {length}"));
        } else if !(sample_rate.is_finite() && *sample_rate > 0.0) {
            return refuse(format!("the sample rate must be finite and above 0, not {sample_rate}"));
        }
        expect_frame(*hop.max(fft_length))?;
        self.0.info().require(real)?;
        let (plans, weights) = (Plans::new(self.0)?, frames.window.weights(*length)?);
        let window =
            plans.table(("window", [0; 2], real), *length, |sample| Complex::new(weights[sample], 0.0))?;
        let sums = [sum_of(&weights, |weight| weight), sum_of(&weights, |weight| weight * weight)];
        let (plans, frames, weights) = (plans.into(), frames.into(), weights.into());
        Ok(StftPlan { plans, frames, precision, weights, sums, window, store: None })
    }
}

impl StftPlan {
    /// A plan that stores this in place of each bin or power, which it has as [`Expr::value`]. Its arrays broadcast to
    /// the results' shape. The inverse does not use it.
    #[must_use]
    pub fn store(&self, expr: impl Into<Expr>) -> Self {
        Self { store: Some(expr.into()), ..self.clone() }
    }

    /// Queues the short-time transform.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for a signal that is shorter than a frame or lacks the axis, or a window that gives no
    /// scale; and those of [`Engine::evaluate`].
    #[doc(alias = "stft")]
    pub fn forward(&self, signal: impl Into<Expr>) -> Result<Array> {
        self.each_frame(&Framing::new(self, signal.into(), Purpose::Bins)?)
    }

    /// Queues the power in each bin of each frame. In a one-sided spectrum it includes the negative frequency's.
    ///
    /// # Errors
    ///
    /// As for [`forward`](Self::forward).
    pub fn spectrogram(&self, signal: impl Into<Expr>) -> Result<Array> {
        self.each_frame(&Framing::new(self, signal.into(), Purpose::Powers)?)
    }

    /// The frequency of each bin, for a real signal or a complex one.
    pub fn frequencies(&self, is_real: bool) -> Vec<f64> {
        let Frames { fft_length, sample_rate, is_two_sided, .. } = *self.frames;
        match is_real && !is_two_sided {
            true => rfft_frequencies(fft_length, sample_rate).collect(),
            false => fft_frequencies(fft_length, sample_rate).collect(),
        }
    }

    /// The time at the middle of this frame of the short-time transform.
    pub fn stft_time(&self, frame: usize) -> f64 {
        match self.frames.boundary {
            Boundary::None => self.spectrogram_time(frame),
            _ => frame as f64 * self.frames.hop as f64 / self.frames.sample_rate,
        }
    }

    /// The same in a spectrogram.
    pub fn spectrogram_time(&self, frame: usize) -> f64 {
        (frame as f64 * self.frames.hop as f64 + self.frames.length as f64 / 2.0) / self.frames.sample_rate
    }

    /// What a frame's bins are multiplied by.
    fn scale(&self, scaling: Scaling) -> Result<f64> {
        let (scale, sum) = match scaling {
            Scaling::Density => ((self.frames.sample_rate * self.sums[1]).sqrt().recip(), "squares"),
            Scaling::Spectrum => (self.sums[0].abs().recip(), "weights"),
            Scaling::None => return Ok(1.0),
        };
        let refusal = || {
            Error::InvalidArgument(format!(
                "the window gives no scale: the sum of its {sum} is 0 or too large"
            ))
        };
        scale.is_normal().then_some(scale).ok_or_else(refusal)
    }

    fn each_frame(&self, framing: &Framing) -> Result<Array> {
        let (engine, axis, rank) = (&self.plans.engine, framing.axis, framing.shape.len());
        let (shape, store) = ([&framing.shape[..], &[framing.count]].concat(), self.store.as_ref());
        let element = Sink::element(engine, store, (framing.value(), &shape), None)?;
        let order =
            Vec::from_iter([axis, rank].into_iter().chain((0..rank).rev().filter(|&other| other != axis)));
        let output = engine.arrays().laid_out(element, &shape, &order)?;
        let sink = Sink::new(engine, store, (framing.value(), &shape), Some(&output))?;

        let (mut pass, batch) = framing.pass(LineMethod::Forward);
        let frame = pass.counter(framing.count);
        framing.load(&mut pass, &batch, &frame)?;
        let value = match framing.purpose {
            Purpose::Bins => Expr::value(),
            Purpose::Powers => framing.folded(&mut pass, Expr::value().norm_sqr(), Index::element())?,
        };
        pass.store(value, &sink, &[batch.at(&framing.shape, Index::element()), vec![frame]].concat(), &[])?;
        pass.scale = framing.scale;
        pass.run(&self.plans).map(|()| output)
    }

    fn axis_of(&self, source: &Source, rank: usize) -> Result<usize> {
        let axis = self.frames.axis.or(rank.checked_sub(1)).filter(|&axis| axis < rank);
        axis.ok_or_else(|| {
            Error::InvalidArgument(format!(
                "an array of shape {:?} has too few axes for these frames",
                source.shape
            ))
        })
    }
}
