//! The inverse of the short-time transform, by weighted overlap-add.
//!
//! Frames that do not overlap are added to the signal in one pass, so a hop of half a frame takes two. Each is weighted
//! as in the middle of a long signal, and the two ends are put right afterwards.

use super::{Boundary, Frames, Scaling, StftPlan};
use crate::signal::index::Index;
use crate::signal::pass::Pass;
use crate::signal::source::{Sink, Source};
use crate::{Array, Complex, ElementType, Error, Expr, LineMethod, LineTransform, Result};

/// SciPy divides by no sum of squared weights that is below this.
const LEAST_COVER: f64 = 1e-10;

impl StftPlan {
    /// Queues the signal whose short-time transform is closest to `spectra`, which have the axes that
    /// [`forward`](Self::forward) gives. It is real if they are one-sided, and keeps any zeros that filled a last frame.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if the window and the hop leave some sample with no weight, or the spectra have no
    /// frame or another number of bins; and those of [`Engine::evaluate`](crate::Engine::evaluate).
    #[doc(alias = "istft")]
    pub fn inverse(&self, spectra: impl Into<Expr>) -> Result<Array> {
        let (engine, &Frames { length, hop, fft_length, .. }) = (&self.plans.engine, &*self.frames);
        let spectra = Source::new(engine, "the spectra", spectra.into())?;
        let (rank, refuse) = (spectra.shape.len() - 1, |reason: String| Err(Error::InvalidArgument(reason)));
        let (axis, count) = (self.axis_of(&spectra, rank)?, spectra.shape[rank]);
        let is_real = !self.frames.is_two_sided && spectra.shape[axis] == fft_length / 2 + 1;
        if !is_real && spectra.shape[axis] != fft_length {
            return refuse(format!(
                "{} bins are not those of a transform of {fft_length} points",
                spectra.shape[axis]
            ));
        } else if count == 0 {
            return refuse("the spectra have no frame".into());
        }
        let line = LineTransform::new(self.precision, fft_length, is_real, LineMethod::Inverse);
        let scale =
            (self.scale(self.frames.scaling.unwrap_or(Scaling::Spectrum))? * fft_length as f64).recip();
        let (cover, real) = (self.cover()?, ElementType::Scalar(self.precision));
        let dual = |sample: usize| Complex::new(self.weights[sample] / cover[sample % hop], 0.0);
        let dual = self.plans.table(("dual window", [0; 2], real), length, dual)?;

        let lead = if self.frames.boundary == Boundary::None { 0 } else { length / 2 };
        let mut shape = spectra.shape[..rank].to_vec();
        shape[axis] = (count - 1).saturating_mul(hop).saturating_add(length) - 2 * lead;
        let (signal, phases) = (engine.arrays().zeros(line.output().0, &shape)?, length.div_ceil(hop));
        let is_strided = spectra.is_strided(axis) || Source::from(&signal).is_strided(axis);
        for phase in 0..phases.min(count) {
            let mut pass = Pass::new(LineTransform { is_strided, ..line });
            let (batch, frame) =
                (pass.batch(&shape, axis), pass.counter((count - phase).div_ceil(phases)) * phases + phase);
            let bin = pass.read(
                &spectra,
                &[batch.at(&spectra.shape, Index::element()), vec![frame.clone()]].concat(),
            )?;
            pass.load(bin, &[])?;
            let at = batch.at(&shape, Index::element() + frame * hop - lead);
            let sum = Expr::value() * pass.entry(&dual)? + pass.read(&Source::from(&signal), &at)?;
            pass.store(sum, &Sink::from(&signal), &at, &[])?;
            pass.scale = scale;
            pass.run(&self.plans)?;
        }
        self.mend_ends(&signal, axis, [count, lead], &cover).map(|()| signal)
    }

    /// The sum of the squared weights that fall on each sample of a hop, far from the signal's ends.
    fn cover(&self) -> Result<Vec<f64>> {
        let mut cover = vec![0.0; self.frames.hop];
        for weights in self.weights.chunks(cover.len()) {
            cover.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * weight);
        }
        match cover.iter().position(|&sum| sum <= LEAST_COVER) {
            None => Ok(cover),
            Some(sample) => Err(Error::InvalidArgument(format!(
                "these frames cannot be inverted: with a hop of {}, the window gives no weight to sample {sample} of each hop",
                cover.len()
            ))),
        }
    }

    /// Scales the samples that fewer frames cover. The signal lacks `lead` samples at each end.
    fn mend_ends(&self, signal: &Array, axis: usize, [count, lead]: [usize; 2], cover: &[f64]) -> Result<()> {
        let (&Frames { length, hop, .. }, samples) = (&*self.frames, signal.shape()[axis]);
        // A signal of this many frames has the same ends as any longer one.
        let count = count.min(length.div_ceil(hop));
        let len = (count - 1) * hop + length - 2 * lead;
        let factor = |sample: usize| {
            let position = sample + lead;
            let frames = (position + 1).saturating_sub(length).div_ceil(hop)..count.min(position / hop + 1);
            let own: f64 = frames.map(|frame| self.weights[position - frame * hop].powi(2)).sum();
            Complex::new(cover[position % hop] / if own > LEAST_COVER { own } else { 1.0 }, 0.0)
        };
        let factors =
            self.plans.table(("ends", [count, 0], ElementType::Scalar(self.precision)), len, factor)?;
        let factors = factors.reshape(&[vec![len], vec![1; signal.shape().len() - 1 - axis]].concat())?;
        let head = len / 2;
        for (range, start) in [(0..head, 0), (head..len, samples - (len - head))] {
            let end = signal.slice(axis, start..start + range.len())?;
            self.plans.engine.evaluate_into(end.expr() * factors.slice(0, range)?, &end)?;
        }
        Ok(())
    }
}
