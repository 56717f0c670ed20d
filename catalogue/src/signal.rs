//! Convolution, spectrograms and cosine transforms.
//!
//! An input repeats a few signals, or a short stretch of one, so that the oracle can give every result.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use wavelane_conformance::exact::{Expected, Family, Framing, Judgement, Samples};
use wavelane_core::ConvolutionMode::{Circular, Full};
use wavelane_core::{
    Array, Boundary, Complex, Convolution, Detrend, Engine, Frames, Normalization, Real, Result, Scaling,
    Transform,
};

use crate::benchmark::Benchmark;
use crate::check::{same, worst_of};
use crate::data::{Data, draw};
use crate::job::Rig;

/// Signals in a batch, and hops in a signal, before it repeats. Both are odd, so that a misplaced result shows.
const DISTINCT_SIGNALS: usize = 3;
const DISTINCT_HOPS: usize = 13;

/// What is done to the samples. Frames have a Hann window, and overlap by a half.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    /// The circular convolution of complex lines of this length with a filter as long.
    Circular(usize),
    /// The same of real square images with this side.
    Images(usize),
    /// The full convolution of one real signal with this many taps.
    Fir(usize),
    /// The cosine transform of this type, of real lines of this length.
    Cosine(u8, usize),
    /// The transform of real lines of this length, padded to twice that.
    Padded(usize),
    /// The short-time transform of one real signal, in frames of this length that lie within it.
    Stft(usize),
    /// Its inverse.
    Istft(usize),
    /// The power density in each such frame.
    Spectrogram(usize, Detrend),
    /// The mean of that.
    Welch(usize, Detrend),
}

/// One work on one input.
#[derive(Clone)]
pub struct Signal<T> {
    /// What is done.
    pub work: Work,
    /// The input's scalars, as units: signals of a batch, or samples or frames of the one signal.
    pub input: Data<T>,
    /// The filter's, which are one where there is none.
    pub filter: Data<T>,
    units: usize,
    expected: Arc<OnceLock<Vec<Expected>>>,
}

/// Each work on about `len` scalars.
pub fn all<T: Real>(len: usize) -> Vec<Benchmark> {
    use Work::*;
    let works = [
        Circular(1024),
        Images(32),
        Fir(5),
        Fir(255),
        Cosine(2, 1024),
        Padded(1024),
        Stft(1024),
        Istft(1024),
    ];
    let of_powers = [Spectrogram(1024, Detrend::Constant), Welch(1024, Detrend::Constant)];
    works.into_iter().chain(of_powers).map(|work| Signal::<T>::new(work, len).benchmark()).collect()
}

impl Work {
    fn name(self) -> String {
        match self {
            Self::Circular(length) => format!("circular/{length}"),
            Self::Images(side) => format!("images/{side}"),
            Self::Fir(taps) => format!("fir/{taps}"),
            Self::Cosine(number, length) => format!("dct{number}/{length}"),
            Self::Padded(length) => format!("padded/{length}"),
            Self::Stft(length) => format!("stft/{length}"),
            Self::Istft(length) => format!("istft/{length}"),
            Self::Spectrogram(length, _) => format!("spectrogram/{length}"),
            Self::Welch(length, _) => format!("welch/{length}"),
        }
    }

    /// The shape of a unit, and the units before the input repeats.
    fn unit(self) -> (Vec<usize>, usize) {
        match self {
            Self::Circular(length) | Self::Cosine(_, length) | Self::Padded(length) => {
                (vec![length], DISTINCT_SIGNALS)
            }
            Self::Images(side) => (vec![side; 2], DISTINCT_SIGNALS),
            Self::Fir(taps) => (vec![], 2 * taps.max(2000) + 1),
            Self::Istft(length) => (vec![length / 2 + 1], DISTINCT_HOPS),
            Self::Stft(length) | Self::Spectrogram(length, _) | Self::Welch(length, _) => {
                (vec![], DISTINCT_HOPS * length / 2)
            }
        }
    }

    /// The scalars in an element of the input, and in a result.
    pub fn parts(self) -> [usize; 2] {
        match self {
            Self::Circular(_) => [2, 2],
            Self::Padded(_) | Self::Stft(_) => [1, 2],
            Self::Istft(_) => [2, 1],
            _ => [1, 1],
        }
    }

    fn unit_scalars(self) -> usize {
        self.unit().0.iter().product::<usize>() * self.parts()[0]
    }
}

impl<T: Real> Signal<T> {
    /// On about `len` scalars, and at least what the work needs.
    pub fn new(work: Work, len: usize) -> Self {
        let (each, period) = (work.unit_scalars(), work.unit_scalars() * work.unit().1);
        let (least, taps) = match work {
            Work::Circular(_) | Work::Images(_) => (1, each),
            Work::Fir(taps) => (taps, taps),
            Work::Stft(length) | Work::Spectrogram(length, _) | Work::Welch(length, _) => (length, 1),
            _ => (2, 1),
        };
        let units = (len / each).max(least);
        let (input, filter) = (
            Data::of(units * each, move |index| draw(index % period)),
            Data::of(taps, |index| draw(!index >> 1)),
        );
        Self { work, input, filter, units, expected: Arc::default() }
    }

    /// Of the first `units` units.
    fn samples(&self, first: usize, units: Option<usize>) -> Samples {
        let (each, shape) = (self.work.unit_scalars(), [units.as_slice(), &self.work.unit().0].concat());
        Samples::of(
            &shape,
            &self.input.values()[first * each..][..units.unwrap_or(1) * each],
            self.work.parts()[0],
        )
    }

    /// The units of a signal that has this one's start, middle and end.
    fn shortened(&self) -> usize {
        let period = self.work.unit().1;
        self.units.min(3 * period + self.units % period)
    }

    fn frames(&self, length: usize) -> usize {
        (self.units - length) / (length / 2) + 1
    }

    fn expected(&self) -> &[Expected] {
        let filter = |shape: &[usize]| Samples::of(shape, self.filter.values(), self.work.parts()[0]);
        let each = |exact: &(dyn Fn(Samples) -> Expected + Sync)| {
            (0..DISTINCT_SIGNALS.min(self.units))
                .into_par_iter()
                .map(|unit| exact(self.samples(unit, None)))
                .collect()
        };
        let framing = |length, detrend| Framing { detrend, ..Framing::hann(length, length / 2) };
        let of_bins = |length, boundary| Framing {
            scaling: Scaling::Spectrum,
            boundary,
            ..framing(length, Detrend::None)
        };
        let one_period =
            |length: usize| self.samples(0, Some(self.units.min((DISTINCT_HOPS + 1) * length / 2)));
        let transform =
            |family, length| each(&|line| line.transform(family, false, &[length], Normalization::Backward));
        let make = || match self.work {
            Work::Circular(_) | Work::Images(_) => {
                each(&|line| line.convolution(&filter(&self.work.unit().0), Circular, false))
            }
            Work::Fir(taps) => {
                vec![self.samples(0, Some(self.shortened())).convolution(&filter(&[taps]), Full, false)]
            }
            Work::Cosine(number, length) => transform(Family::Cosine(number), length),
            Work::Padded(length) => transform(Family::Real, 2 * length),
            Work::Stft(length) => of_bins(length, Boundary::None).stft(&one_period(length)),
            Work::Istft(length) => {
                vec![of_bins(length, Boundary::Zeros).istft(&self.samples(0, Some(self.shortened())))]
            }
            Work::Spectrogram(length, detrend) => framing(length, detrend).spectrogram(&one_period(length)),
            Work::Welch(length, detrend) => {
                vec![framing(length, detrend).welch(&one_period(length), Some(self.frames(length)))]
            }
        };
        // Made outside the cell's lock, on which one of Rayon's threads could otherwise wait for itself.
        self.expected.get().unwrap_or_else(|| {
            let made = make();
            self.expected.get_or_init(|| made)
        })
    }

    /// The results in all, with each frame's together.
    pub fn results(&self) -> usize {
        match self.work {
            Work::Circular(_) | Work::Images(_) | Work::Cosine(..) => {
                self.input.count() / self.work.parts()[0]
            }
            Work::Fir(taps) => self.units + taps - 1,
            Work::Padded(length) => self.units * (length + 1),
            Work::Istft(length) => (self.units - 1) * length / 2,
            Work::Stft(length) | Work::Spectrogram(length, _) => self.frames(length) * (length / 2 + 1),
            Work::Welch(length, _) => length / 2 + 1,
        }
    }

    /// The pieces in which the results are judged.
    pub fn pieces(&self) -> usize {
        match self.work {
            Work::Fir(_) | Work::Istft(_) if self.shortened() == self.units => 1,
            Work::Fir(_) | Work::Istft(_) => self.units / self.work.unit().1,
            _ => self.results() / self.expected()[0].count(),
        }
    }

    /// A piece's scalars among the results', what it should be, and where it starts in that.
    fn place(&self, piece: usize) -> (Range<usize>, &Expected, usize) {
        let (expected, is_last) =
            (&self.expected()[piece % self.expected().len()], piece + 1 == self.pieces());
        let (len, periods_before) = match self.work {
            Work::Fir(_) => (self.work.unit().1, piece.min(1 + usize::from(is_last))),
            Work::Istft(length) => (DISTINCT_HOPS * length / 2, piece.min(1 + usize::from(is_last))),
            _ => (expected.count(), 0),
        };
        let (end, parts) = (if is_last { self.results() } else { (piece + 1) * len }, self.work.parts()[1]);
        (piece * len * parts..end * parts, expected, periods_before * len)
    }

    /// A piece's scalars among the results'.
    pub fn scalars_of(&self, piece: usize) -> Range<usize> {
        self.place(piece).0
    }

    /// Judges a piece, which may have `bounds` times the documented error.
    pub fn judge(&self, piece: usize, scalars: &[T], bounds: f64) -> Judgement {
        let (_, expected, first) = self.place(piece);
        expected.judge_part(first, (scalars, self.work.parts()[1]), bounds)
    }

    /// The first call plans, and keeps the filter's spectrum.
    pub fn benchmark(&self) -> Benchmark {
        let (sent, judged) = (self.clone(), self.clone());
        let set_up = move |rig: &mut Rig| {
            let (work, unit) = (sent.work, sent.work.unit().0);
            let mut input = |data: &Data<T>| -> Result<Array> {
                let is_complex = work.parts()[0] == 2 && data.count() > 1;
                Ok(if is_complex {
                    rig.input_as::<Complex<T>>(data)?.into()
                } else {
                    rig.input(data)?.into()
                })
            };
            let (samples, filter) =
                (input(&sent.input)?.reshape(&[&[sent.units], &unit[..]].concat())?, input(&sent.filter)?);
            let mut planned = None;
            Ok(move |engine: &Engine| {
                let call = planned.take().map_or_else(|| plan::<T>(engine, work, &samples, &filter), Ok)?;
                planned.insert(call)(&samples)
            })
        };
        let judge = move |rig: &Rig, results: &Array| {
            same("the number of results", results.len(), judged.results())?;
            let mut scalars = vec![T::nearest(0.0); results.len() * judged.work.parts()[1]];
            rig.engine.arrays().read(results, bytemuck::cast_slice_mut(&mut scalars))?;
            judged.expected();
            worst_of("piece", judged.pieces(), |piece| {
                judged.judge(piece, &scalars[judged.scalars_of(piece)], 1.0)
            })
        };
        let mut benchmark = Benchmark::new::<T, _, _>(
            format!("signal/{}", self.work.name()),
            self.input.count(),
            set_up,
            judge,
        );
        benchmark.bytes = Some((self.input.count() + self.results() * self.work.parts()[1]) * size_of::<T>());
        benchmark
    }
}

type Call = Box<dyn Fn(&Array) -> Result<Array>>;

fn plan<T: Real>(engine: &Engine, work: Work, samples: &Array, filter: &Array) -> Result<Call> {
    let convolve = |shape: &[usize], options: Convolution| -> Result<Call> {
        let plan = engine.plan_convolution(
            (samples.element(), samples.shape()),
            filter.reshape(shape)?,
            &options,
        )?;
        Ok(Box::new(move |samples| plan.run(samples)))
    };
    let transform = |transform| -> Result<Call> {
        let plan = engine.plan_transform(transform)?;
        Ok(Box::new(move |samples| plan.run(samples)))
    };
    let framed = |frames, run: fn(&wavelane_core::StftPlan, &Array) -> Result<Array>| -> Result<Call> {
        let plan = engine.plan_stft::<T>(frames)?;
        Ok(Box::new(move |samples| run(&plan, samples)))
    };
    match work {
        Work::Circular(length) => convolve(&[length], Convolution::new(Circular)),
        Work::Images(side) => convolve(&[side; 2], Convolution::new(Circular).axes([1, 2])),
        Work::Fir(taps) => convolve(&[taps], Convolution::new(Full)),
        Work::Cosine(number, _) => transform(Transform::dct(number)),
        Work::Padded(length) => transform(Transform::rfft().lengths([2 * length])),
        Work::Stft(length) => {
            framed(Frames::new(length).boundary(Boundary::None).padded(false), |plan, samples| {
                Ok(plan.forward(samples)?.transpose())
            })
        }
        Work::Istft(length) => framed(Frames::new(length), |plan, spectra| plan.inverse(spectra.transpose())),
        Work::Spectrogram(length, detrend) => {
            framed(Frames::new(length).detrend(detrend), |plan, samples| {
                Ok(plan.spectrogram(samples)?.transpose())
            })
        }
        Work::Welch(length, detrend) => {
            framed(Frames::new(length).detrend(detrend), |plan, samples| plan.welch(samples))
        }
    }
}
