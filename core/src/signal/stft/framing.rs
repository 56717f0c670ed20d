//! One signal's frames, and how a pass loads them.

use super::{Boundary, Frames, Scaling, StftPlan};
use crate::signal::index::{Guard, Index};
use crate::signal::pass::{Batch, Pass};
use crate::signal::source::{Sink, Source};
use crate::{Array, Complex, Detrend, ElementType, Error, Expr, LineMethod, LineTransform, Result};

/// It decides SciPy's defaults.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Bins,
    Powers,
}

pub(super) struct Framing<'a> {
    plan: &'a StftPlan,
    signal: Source,
    boundary: Boundary,
    /// It detrends if the backend can.
    line: LineTransform,
    /// Otherwise each frame's mean and perhaps its slope, with frames along the signal's axis.
    trend: Vec<Array>,
    is_folded: bool,
    pub(super) purpose: Purpose,
    pub(super) axis: usize,
    /// The signal's, with bins along the axis.
    pub(super) shape: Vec<usize>,
    pub(super) count: usize,
    /// Of the bins.
    pub(super) scale: f64,
}

impl<'a> Framing<'a> {
    pub(super) fn new(plan: &'a StftPlan, signal: Expr, purpose: Purpose) -> Result<Self> {
        let (frames @ &Frames { length, hop, .. }, is_of_bins) = (&*plan.frames, purpose == Purpose::Bins);
        let signal = Source::new(&plan.plans.engine, "the signal", signal)?;
        let axis = plan.axis_of(&signal, signal.shape.len())?;
        let samples = signal.shape[axis];
        if samples < length {
            return Err(Error::InvalidArgument(format!(
                "a signal of {samples} samples is shorter than a frame of {length}"
            )));
        }
        let (boundary, detrend, scaling) = match purpose {
            Purpose::Bins => (frames.boundary, Detrend::None, Scaling::Spectrum),
            Purpose::Powers => (Boundary::None, Detrend::Constant, Scaling::Density),
        };
        let (detrend, scaling) = (frames.detrend.unwrap_or(detrend), frames.scaling.unwrap_or(scaling));
        let beyond_first = samples + if boundary == Boundary::None { 0 } else { length / 2 * 2 } - length;
        let padding =
            if is_of_bins && frames.is_padded { (hop - beyond_first % hop) % hop % length } else { 0 };

        let is_real = signal.is_real() && !frames.is_two_sided;
        let plain = LineTransform::new(plan.precision, frames.fft_length, is_real, LineMethod::Forward);
        let line = LineTransform { is_strided: signal.is_strided(axis), ..plain };
        let mut shape = signal.shape.clone();
        shape[axis] = line.output().1;
        let mut framing = Self {
            plan,
            signal: signal.map(line.input().0, |own| own),
            boundary,
            line,
            trend: Vec::new(),
            is_folded: is_real && scaling != Scaling::None,
            purpose,
            axis,
            shape,
            count: (beyond_first + padding) / hop + 1,
            scale: plan.scale(scaling)?,
        };
        if plan.plans.cost(&LineTransform { detrend, ..line }).is_some() {
            framing.line.detrend = detrend;
        } else {
            let slope = (detrend == Detrend::Linear).then(|| framing.moment(true));
            framing.trend = [framing.moment(false)].into_iter().chain(slope).collect::<Result<_>>()?;
        }
        Ok(framing)
    }

    /// The type of a result.
    pub(super) fn value(&self) -> ElementType {
        if self.purpose == Purpose::Bins {
            self.line.output().0
        } else {
            ElementType::Scalar(self.line.precision)
        }
    }

    pub(super) fn can_do(&self, method: LineMethod) -> bool {
        self.plan.plans.cost(&LineTransform { method, ..self.line }).is_some()
    }

    /// A pass with a counter for each of the other axes.
    pub(super) fn pass(&self, method: LineMethod) -> (Pass, Batch) {
        let mut pass = Pass::new(LineTransform { method, ..self.line });
        let batch = pass.batch(&self.shape, self.axis);
        (pass, batch)
    }

    /// The power in `bin`, with that of its negative frequency if the spectrum has no bin for it.
    pub(super) fn folded(&self, pass: &mut Pass, power: Expr, bin: Index) -> Result<Expr> {
        if !self.is_folded {
            return Ok(power);
        }
        let sides =
            |bin: usize| Complex::new(if bin == 0 || 2 * bin == self.line.length { 1.0 } else { 2.0 }, 0.0);
        let table = self.plan.plans.table(("sides", [0; 2], self.value()), self.shape[self.axis], sides)?;
        Ok(power * pass.read(&Source::from(&table), &[bin])?)
    }

    /// Loads this frame, detrended and windowed. One past the last is all zeros.
    pub(super) fn load(&self, pass: &mut Pass, batch: &Batch, frame: &Index) -> Result<()> {
        self.load_samples(pass, batch, frame)?;
        pass.window(&self.plan.window)
    }

    fn load_samples(&self, pass: &mut Pass, batch: &Batch, frame: &Index) -> Result<()> {
        let (&Frames { length, hop, .. }, samples) = (&*self.plan.frames, self.signal.shape[self.axis]);
        let lead = if self.boundary == Boundary::None { 0 } else { length / 2 };
        let position = Index::element() + frame.clone() * hop - lead;
        let mut sample = |index: Index| pass.read(&self.signal, &batch.at(&self.signal.shape, index));
        let (len, reach) = (samples as i128, lead as i128);
        let mut pieces = vec![(sample(position.clone())?, 0..len)];
        for (end, range) in [(0, -reach..0), (samples - 1, len..len + reach)] {
            let (edge, image) = (sample(end.into())?, sample(-position.clone() + 2 * end)?);
            pieces.push(match self.boundary {
                Boundary::Constant => (edge, range),
                Boundary::Even => (image, range),
                Boundary::Odd => (edge * 2 - image, range),
                Boundary::None | Boundary::Zeros if self.trend.is_empty() => continue,
                // Zeros are detrended too.
                Boundary::None | Boundary::Zeros => (0.into(), range),
            });
        }
        if !self.trend.is_empty() {
            pieces.push((0.into(), len + reach..len + reach + length as i128));
        }
        for (mut value, range) in pieces {
            for (order, moments) in self.trend.iter().enumerate() {
                let moment = pass.read(&moments.into(), &batch.at(moments.shape(), frame.clone()))?;
                value = value - if order == 0 { moment } else { moment * pass.entry(&self.ramp()?)? };
            }
            let exists = [Index::element().within(0..length), frame.clone().within(0..self.count)];
            pass.load(value, &[&exists[..], &[Guard { index: position.clone(), range }]].concat())?;
        }
        Ok(())
    }

    /// Each sample's distance from the middle of its frame.
    fn ramp(&self) -> Result<Array> {
        let (length, element) = (self.plan.frames.length, ElementType::Scalar(self.line.precision));
        self.plan.plans.table(("ramp", [0; 2], element), length, |sample| {
            Complex::new(sample as f64 - (length - 1) as f64 / 2.0, 0.0)
        })
    }

    /// Each frame's mean or slope, as bin 0 of its transform.
    fn moment(&self, is_slope: bool) -> Result<Array> {
        let (plans, mut shape, len) = (&self.plan.plans, self.shape.clone(), self.plan.frames.length as f64);
        shape[self.axis] = self.count;
        let moments = plans.engine.arrays().unwritten(self.signal.element, &shape)?;
        let (mut pass, batch) = self.pass(LineMethod::Forward);
        let frame = pass.counter(self.count);
        self.load_samples(&mut pass, &batch, &frame)?;
        pass.scale = len.recip();
        if is_slope {
            pass.window(&self.ramp()?)?;
            pass.scale *= 12.0 / (len * len - 1.0).max(1.0);
        }
        let value = if self.line.is_real { Expr::value().re() } else { Expr::value() };
        pass.store(value, &Sink::from(&moments), &batch.at(&shape, frame), &[Index::element().within(0..1)])?;
        pass.run(plans).map(|()| moments)
    }
}
