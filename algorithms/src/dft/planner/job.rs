//! The transforms along one axis, and how their batch is cut into pieces.

use crate::dft::pass::{Digit, Format, Place, Side, Symmetry};

/// One dimension of a job's batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Repeat {
    pub(super) count: usize,
    pub(super) source: usize,
    pub(super) target: usize,
}

impl From<Repeat> for Digit {
    fn from(Repeat { count, source, target }: Repeat) -> Self {
        Self { count, source, target, ..Self::default() }
    }
}

/// A batch of complex transforms along one axis. A real transform is one of these with some
/// work at either end.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Job {
    pub(super) length: usize,
    pub(super) source: Side,
    pub(super) target: Side,
    /// Ascending by stride in the target, and never empty.
    pub(super) batch: Vec<Repeat>,
    /// The source and the target share memory.
    pub(super) in_place: bool,
    pub(super) symmetry: Symmetry,
    /// The results are those of paired reals, and have to be untangled.
    pub(super) untangles: bool,
    pub(super) real_length: usize,
    pub(super) inverse: bool,
    pub(super) scale: f64,
}

/// Drops dimensions of one, and joins those that continue each other on both sides.
pub(super) fn simplify(mut batch: Vec<Repeat>) -> Vec<Repeat> {
    batch.retain(|repeat| repeat.count > 1);
    batch.sort_by_key(|repeat| repeat.target);
    batch.dedup_by(|outer, inner| {
        let continues =
            outer.source == inner.source * inner.count && outer.target == inner.target * inner.count;
        if continues {
            inner.count *= outer.count;
        }
        continues
    });
    if batch.is_empty() {
        batch.push(Repeat { count: 1, source: 0, target: 0 });
    }
    batch
}

impl Job {
    pub(super) fn transforms(&self) -> usize {
        self.batch.iter().map(|repeat| repeat.count).product()
    }

    /// Whether the target can hold all the complex results of an earlier pass.
    pub(super) fn target_is_spare(&self) -> bool {
        !self.in_place && self.target.format != Format::Real && self.target.count >= self.length
    }

    /// Cuts the batch into nearly equal pieces of at most `most` transforms.
    pub(super) fn pieces(&self, most: usize) -> Vec<Self> {
        let transforms = self.transforms();
        let Some(outermost) =
            self.batch.iter().rposition(|repeat| repeat.count > 1).filter(|_| transforms > most)
        else {
            return vec![self.clone()];
        };
        let Repeat { count, source, target } = self.batch[outermost];
        let fitting = (most / (transforms / count)).max(1);
        let each = count.div_ceil(count.div_ceil(fitting));
        (0..count)
            .step_by(each)
            .flat_map(|first| {
                let mut piece = self.clone();
                piece.batch[outermost].count = each.min(count - first);
                piece.source.offset += first * source;
                piece.target.offset += first * target;
                piece.pieces(most)
            })
            .collect()
    }

    /// Dense scratch for transforms of `length`, and the batch's strides in it. It is nested as
    /// the target is, so that a pass between the two is as well ordered on one side as the other.
    pub(super) fn scratch(&self, length: usize) -> (Side, Vec<usize>) {
        let inner = self.batch.partition_point(|repeat| repeat.target < self.target.stride);
        let before = |index: usize| self.batch[..index].iter().map(|repeat| repeat.count).product::<usize>();
        let strides =
            (0..self.batch.len()).map(|index| before(index) * if index < inner { 1 } else { length });
        let side = Side {
            place: Place::Scratch,
            format: Format::Interleaved,
            offset: 0,
            stride: before(inner),
            count: length,
        };
        (side, strides.collect())
    }
}
