//! One batch of FFTs: how each contender enters it, and how its last spectrum is judged.

use std::ops::Range;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use wavelane::{Buffer, Complex, DftPlan, Engine, Real, RealDftPlan};
use wavelane_benches::{tabulate, uniform_complex};
use wavelane_conformance::{ExactSpectrum, dft_error_bound};

use crate::cases::Case;
use crate::device::Device;
use crate::input::Input;
use crate::peer::Prepared;
use crate::race::{Clocks, Entrant, within};
use crate::results::Label;

/// The peers are held to no bound of ours, so this only has to tell a right result from a wrong one.
const PEERS_BOUNDS: f64 = 8.0;

pub enum Plan<T> {
    Complex(DftPlan<T>),
    Real(RealDftPlan<T>),
}

impl<T: Real> Plan<T> {
    pub fn new(engine: &Engine, case: &Case, batch: usize) -> Result<Self> {
        let shape = case.shape(batch);
        Ok(if case.real {
            Self::Real(engine.plan_real_dft(shape)?)
        } else {
            Self::Complex(engine.plan_dft(shape)?)
        })
    }

    fn forward(&self, data: &Buffer<Complex<T>>, spectrum: &mut Buffer<Complex<T>>) -> wavelane::Result<()> {
        match self {
            Self::Complex(plan) => plan.forward(&data.slice(..plan.signal_len())?, spectrum),
            Self::Real(plan) => plan.forward(&data.components().slice(..plan.signal_len())?, spectrum),
        }
    }
}

/// Where the right spectrum comes from.
#[derive(Clone, Copy)]
pub enum Judge<'a> {
    /// For complex transforms of one axis. It takes seconds on long ones.
    Oracle,
    /// The CPU backend, in f64.
    Host(&'a Engine),
}

enum Reference {
    Exact(ExactSpectrum),
    Doubles(Vec<Complex<f64>>),
}

pub struct Batch<'a, T> {
    pub case: &'a Case,
    pub transforms: usize,
    /// The last signal is the one that a wrong count or offset would spoil.
    last_signal: &'a [T],
    judge: Judge<'a>,
    reference: OnceLock<Result<Reference>>,
}

/// Enough data for each of `cases` to fill `bytes`.
pub fn signals<'a, T: Real>(cases: &[&Case], bytes: usize) -> Input<'a, Complex<T>> {
    let scalars = cases.iter().map(|case| case.batch::<T>(bytes) * case.scalars()).max().unwrap_or(0);
    Input::new(move || uniform_complex(scalars.div_ceil(2)))
}

pub fn label<T: Real>(work: &str, case: &Case, bytes: usize) -> Label {
    let transforms = case.batch::<T>(bytes);
    let moved = transforms * (case.scalars() + 2 * case.bins()) * size_of::<T>();
    Label { bytes: Some(moved), ..Label::new::<T>(work, case, transforms * case.points()) }
}

impl<'a, T: Real> Batch<'a, T> {
    pub fn new(case: &'a Case, bytes: usize, signals: &'a [Complex<T>], judge: Judge<'a>) -> Self {
        let transforms = case.batch::<T>(bytes);
        let last_signal =
            &bytemuck::cast_slice(signals)[(transforms - 1) * case.scalars()..][..case.scalars()];
        Self { case, transforms, last_signal, judge, reference: OnceLock::new() }
    }

    /// What follows `fft` in a peer's command.
    pub fn arguments(&self) -> String {
        let lengths: Vec<String> = self.case.lengths.iter().map(usize::to_string).collect();
        let kind = if self.case.real { "real" } else { "complex" };
        format!("{} {kind} {} {}", T::TYPE, self.transforms, lengths.join(" "))
    }

    pub fn last_spectrum(&self) -> Range<usize> {
        (self.transforms - 1) * self.case.bins()..self.transforms * self.case.bins()
    }

    /// Makes the reference now, rather than when the first result is judged.
    pub fn make_reference(&self) {
        self.reference();
    }

    fn reference(&self) -> &Result<Reference> {
        self.reference.get_or_init(|| {
            let Judge::Host(host) = self.judge else {
                return Ok(Reference::Exact(ExactSpectrum::of::<T>(bytemuck::cast_slice(self.last_signal))));
            };
            let part = |index| self.last_signal.get(index).map_or(0.0, |&part: &T| part.into());
            let pairs = self.last_signal.len().div_ceil(2);
            let signal = tabulate(pairs, |index| Complex::<f64>::new(part(2 * index), part(2 * index + 1)));
            let mut spectrum = host.zeros(self.case.bins())?;
            Plan::new(host, self.case, 1)?.forward(&host.upload(&signal)?, &mut spectrum)?;
            Ok(Reference::Doubles(host.download(&spectrum)?))
        })
    }

    /// The relative L2 error, if it is within so many of Wavelane's bounds and that of the reference.
    fn judge(&self, spectrum: &[Complex<T>], bounds: f64) -> Result<f64> {
        let bound = bounds * dft_error_bound::<T>(self.case.points());
        match self.reference().as_ref().map_err(|error| anyhow!("there is no reference: {error:#}"))? {
            Reference::Exact(exact) => within(exact.relative_error(spectrum), bound),
            Reference::Doubles(doubles) => {
                let gap = |(z, right): (&Complex<T>, &Complex<f64>)| {
                    (Complex::<f64>::new(z.re.into(), z.im.into()) - *right).norm_sqr()
                };
                let gaps: f64 = spectrum.par_iter().zip(doubles).map(gap).sum();
                let energy: f64 = doubles.par_iter().map(|z| z.norm_sqr()).sum();
                within((gaps / energy).sqrt(), bound + dft_error_bound::<f64>(self.case.points()))
            }
        }
    }

    pub fn judge_peer(&self, spectrum: &[Complex<T>]) -> Result<f64> {
        self.judge(spectrum, PEERS_BOUNDS)
    }

    pub fn enter_peer<'b>(&'b self, peer: Prepared<'b>, clocks: Clocks) -> Entrant<'b> {
        peer.enter((0, ""), clocks, |peer| self.judge_peer(&peer.download(self.last_spectrum())?))
    }

    pub fn enter<'b>(
        &'b self,
        device: &'b Device,
        clocks: Clocks,
        plan: Result<Plan<T>>,
        signals: &Input<'_, Complex<T>>,
    ) -> Entrant<'b> {
        let engine = &device.engine;
        device.enter(
            clocks,
            || Ok((plan?, signals.on(device)?, engine.zeros(self.last_spectrum().end)?)),
            |(plan, signals, spectra)| plan.forward(signals, spectra),
            |(_, _, spectra), ()| self.judge(&engine.download(&spectra.slice(self.last_spectrum())?)?, 1.0),
        )
    }
}
