//! Welch's method: the mean of the frames' powers, added up in a tree that depends on the shape alone.

use super::StftPlan;
use super::framing::{Framing, Purpose};
use crate::signal::index::Index;
use crate::signal::pass::Pass;
use crate::signal::source::{Sink, Source};
use crate::{Array, Expr, LineMethod, LineTransform, Result};

/// The least and the most frames that the transform's pass adds up into one row.
const FRAMES_IN_A_ROW: [usize; 2] = [8, 64];
/// With this many rows any device is busy to the end.
const AMPLE_ROWS: usize = 1 << 14;
/// The rows that each later pass adds up into one.
const FAN_IN: usize = 16;
/// The powers that are kept at once, where frames are too long for the transform's pass to add up.
const KEPT_POWERS: usize = 1 << 24;

impl StftPlan {
    /// Queues the mean of the [`spectrogram`](Self::spectrogram) over time, which is never written.
    ///
    /// # Errors
    ///
    /// As for [`forward`](Self::forward).
    pub fn welch(&self, signal: impl Into<Expr>) -> Result<Array> {
        let (framing, engine) = (Framing::new(self, signal.into(), Purpose::Powers)?, &self.plans.engine);
        let sink = Sink::new(engine, self.store.as_ref(), (framing.value(), &framing.shape), None)?;
        if sink.array.is_empty() {
            return Ok(sink.array);
        }
        let mut rows = if framing.can_do(LineMethod::Power) {
            self.summed_rows(&framing)
        } else {
            self.accumulated_rows(&framing)
        }?;
        loop {
            let (count, bins) = (rows.shape()[0], framing.shape[framing.axis]);
            let mut pass =
                Pass::new(LineTransform::new(self.precision, bins, true, LineMethod::DirectSum { taps: 1 }));
            let (batch, row) =
                (pass.batch(&framing.shape, framing.axis), pass.counter(count.div_ceil(FAN_IN)));
            let (term, at) =
                (pass.summed_counter(count.min(FAN_IN)), batch.at(&framing.shape, Index::element()));
            let power =
                pass.read(&Source::from(&rows), &[vec![row.clone() * FAN_IN + term], at.clone()].concat())?;
            pass.load(power, &[])?;
            pass.filter(1.into())?;
            if count <= FAN_IN {
                pass.scale = (framing.count as f64).recip();
                let mean = framing.folded(&mut pass, Expr::value(), Index::element())?;
                pass.store(mean, &sink, &at, &[])?;
                return pass.run(&self.plans).map(|()| sink.array);
            }
            let fewer = self.rows(&framing, count.div_ceil(FAN_IN))?;
            pass.store(Expr::value(), &Sink::from(&fewer), &[vec![row], at].concat(), &[])?;
            pass.run(&self.plans)?;
            rows = fewer;
        }
    }

    /// Room for this many spectra of each signal, along a new first axis.
    fn rows(&self, framing: &Framing, count: usize) -> Result<Array> {
        let (bins, shape) = (1 + framing.axis, [&[count], &framing.shape[..]].concat());
        let order = Vec::from_iter(
            [bins, 0].into_iter().chain((1..shape.len()).rev().filter(|&other| other != bins)),
        );
        self.plans.engine.arrays().laid_out(framing.value(), &shape, &order)
    }

    fn summed_rows(&self, framing: &Framing) -> Result<Array> {
        let signals = framing.shape.iter().product::<usize>() / framing.shape[framing.axis];
        let wanted = (framing.count.saturating_mul(signals) / AMPLE_ROWS)
            .clamp(FRAMES_IN_A_ROW[0], FRAMES_IN_A_ROW[1]);
        let count = framing.count.div_ceil(wanted);
        let (terms, rows) = (framing.count.div_ceil(count), self.rows(framing, count)?);
        let (mut pass, batch) = framing.pass(LineMethod::Power);
        let (row, term) = (pass.counter(count), pass.summed_counter(terms));
        framing.load(&mut pass, &batch, &(row.clone() * terms + term))?;
        pass.scale = framing.scale * framing.scale;
        pass.store(
            Expr::value(),
            &Sink::from(&rows),
            &[vec![row], batch.at(&framing.shape, Index::element())].concat(),
            &[],
        )?;
        pass.run(&self.plans).map(|()| rows)
    }

    fn accumulated_rows(&self, framing: &Framing) -> Result<Array> {
        let count = (KEPT_POWERS / framing.shape.iter().product::<usize>()).clamp(1, framing.count);
        let rows = self.rows(framing, count)?;
        for first in (0..framing.count).step_by(count) {
            let (mut pass, batch) = framing.pass(LineMethod::Forward);
            let row = pass.counter(count.min(framing.count - first));
            framing.load(&mut pass, &batch, &(row.clone() + first))?;
            pass.scale = framing.scale;
            let (at, power) =
                ([vec![row], batch.at(&framing.shape, Index::element())].concat(), Expr::value().norm_sqr());
            let sum = if first == 0 { power } else { power + pass.read(&Source::from(&rows), &at)? };
            pass.store(sum, &Sink::from(&rows), &at, &[])?;
            pass.run(&self.plans)?;
        }
        Ok(rows)
    }
}
