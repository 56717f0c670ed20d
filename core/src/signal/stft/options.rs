//! How a signal is cut into frames, and how their spectra are scaled.

use super::Window;
use crate::Detrend;

/// What the short-time transform takes to lie beyond a signal's ends, for half a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Boundary {
    /// Nothing: the first frame starts at the first sample.
    None,
    /// Zeros.
    #[default]
    Zeros,
    /// The end sample, repeated.
    Constant,
    /// The signal's mirror image in its end sample.
    Even,
    /// The signal turned half a turn about its end sample.
    Odd,
}

/// What a spectrum's values measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scaling {
    /// Power for each unit of frequency, as V²/Hz. The short-time transform has its square root.
    #[doc(alias = "psd")]
    Density,
    /// The power of a tone, as V². The short-time transform has its square root.
    Spectrum,
    /// The windowed frame's transform as it is, with no bin doubled.
    None,
}

/// The frames of a short-time transform, a spectrogram or Welch's method. The arguments are SciPy's.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Frames {
    pub(super) length: usize,
    pub(super) hop: usize,
    pub(super) fft_length: usize,
    pub(super) window: Window,
    pub(super) detrend: Option<Detrend>,
    pub(super) scaling: Option<Scaling>,
    pub(super) boundary: Boundary,
    pub(super) is_padded: bool,
    pub(super) is_two_sided: bool,
    pub(super) sample_rate: f64,
    pub(super) axis: Option<usize>,
}

impl Frames {
    /// The longest frame, and the longest hop.
    pub const MAX_LENGTH: usize = 1 << 26;

    /// Frames of `length` samples along the last axis that overlap by a half, with a Hann window, at a rate of 1.
    #[doc(alias = "nperseg")]
    pub fn new(length: usize) -> Self {
        Self {
            length,
            hop: length.div_ceil(2),
            fft_length: length,
            window: Window::default(),
            detrend: None,
            scaling: None,
            boundary: Boundary::default(),
            is_padded: true,
            is_two_sided: false,
            sample_rate: 1.0,
            axis: None,
        }
    }

    /// The samples from each frame's start to the next one's.
    #[doc(alias = "noverlap")]
    pub fn hop(self, hop: usize) -> Self {
        Self { hop, ..self }
    }

    /// Pads each frame with zeros to this length.
    #[doc(alias = "nfft")]
    pub fn fft_length(self, fft_length: usize) -> Self {
        Self { fft_length, ..self }
    }

    /// Chooses the window.
    pub fn window(self, window: Window) -> Self {
        Self { window, ..self }
    }

    /// The default is [`Detrend::None`] for the short-time transform, and [`Detrend::Constant`] for powers.
    pub fn detrend(self, detrend: Detrend) -> Self {
        Self { detrend: Some(detrend), ..self }
    }

    /// The default is [`Scaling::Spectrum`] for the short-time transform, and [`Scaling::Density`] for powers.
    pub fn scaling(self, scaling: Scaling) -> Self {
        Self { scaling: Some(scaling), ..self }
    }

    /// For the short-time transform and its inverse. Powers are of frames that lie within the signal.
    pub fn boundary(self, boundary: Boundary) -> Self {
        Self { boundary, ..self }
    }

    /// Whether the short-time transform adds zeros to fill a last frame, as it does by default.
    pub fn padded(self, is_padded: bool) -> Self {
        Self { is_padded, ..self }
    }

    /// Keeps the negative frequencies of a real signal, as those of a complex one always are.
    pub fn two_sided(self) -> Self {
        Self { is_two_sided: true, ..self }
    }

    /// Samples in each unit of time.
    #[doc(alias = "fs")]
    pub fn sample_rate(self, sample_rate: f64) -> Self {
        Self { sample_rate, ..self }
    }

    /// The signal's axis of time.
    pub fn axis(self, axis: usize) -> Self {
        Self { axis: Some(axis), ..self }
    }
}
