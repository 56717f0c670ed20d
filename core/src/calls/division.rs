//! An expression divided into lines, and the arrays that take a result for each.

use std::ops::Range;

use crate::along::reductions_of;
use crate::expr::bound::Bound;
use crate::{Array, Arrays, Axes, AxisReductions, ElementType, Engine, Error, Expr, Lines, RawView, Result};

/// The most that is copied into rows at once, unless one line is longer. A CPU does best with what its caches hold.
const BATCH_BYTES: u64 = 512 << 20;
const HOST_BATCH_BYTES: u64 = 32 << 20;

pub(super) struct Division<'a> {
    arrays: Arrays<'a>,
    pub(super) bound: Bound,
    /// Both from the innermost. Lines are numbered as they lie in memory, so that neighbours are read together.
    reduced: Vec<usize>,
    kept: Vec<usize>,
}

impl<'a> Division<'a> {
    pub(super) fn new(engine: &'a Engine, Expr(terms): Expr, axes: Axes) -> Result<Self> {
        let bound = Bound::new(&terms, &[], None, engine.queue())?;
        let is_reduced = axes.of(&bound.shape)?;
        let (mut reduced, kept): (Vec<_>, Vec<_>) = (0..is_reduced.len()).partition(|&axis| is_reduced[axis]);
        reduced.reverse();
        Ok(Self { arrays: engine.arrays(), kept: bound.memory_order(kept.into_iter()), reduced, bound })
    }

    /// The same, for a reduction that takes no pairs.
    pub(super) fn of_numbers(engine: &'a Engine, expr: Expr, axes: Axes) -> Result<Self> {
        let division = Self::new(engine, expr, axes)?;
        let actual = division.bound.element;
        (actual.components() == 1).then_some(division).ok_or(Error::WrongType { what: "the input", actual })
    }

    pub(super) fn backend(&self) -> Result<&'a dyn AxisReductions> {
        reductions_of(self.arrays.0.backend())
    }

    pub(super) fn line_len(&self) -> usize {
        self.reduced.iter().map(|&axis| self.bound.shape[axis]).product()
    }

    /// `None` if there are no values.
    pub(super) fn lines(&self) -> Option<Lines> {
        let arranged = || self.bound.clone().arranged(&[&self.reduced, &self.kept]);
        (!self.bound.shape.contains(&0)).then(arranged).map(|(values, inner)| Lines { values, inner })
    }

    /// An unwritten array whose span has an element for each line in turn, or with a `width` that many, along one
    /// more axis.
    pub(super) fn result(&self, element: ElementType, width: Option<usize>) -> Result<Array> {
        let kept = (0..self.bound.shape.len()).filter(|axis| self.kept.contains(axis));
        let shape = Vec::from_iter(kept.map(|axis| self.bound.shape[axis]).chain(width));
        let place = |axis: &usize| self.kept.iter().filter(|&other| other < axis).count();
        let order =
            Vec::from_iter(width.map(|_| self.kept.len()).into_iter().chain(self.kept.iter().map(place)));
        self.arrays.laid_out(element, &shape, &order)
    }

    /// Shows `visit` all the lines as contiguous rows, at most `most` at a time, with their numbers. Those that do
    /// not lie so are evaluated or copied in batches. Lines are not empty.
    pub(super) fn each_batch(
        &self,
        most: usize,
        mut visit: impl FnMut(RawView, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let (engine, order) = (self.arrays.0, [&self.reduced[..], &self.kept].concat());
        let in_place = |bound: &Bound| {
            let rows =
                bound.plain()?.map(|array| array.permute(&Vec::from_iter(order.iter().rev().copied())));
            Ok::<_, Error>(rows.transpose()?.filter(Array::is_contiguous))
        };
        let room = if engine.backend().device().is_some() { BATCH_BYTES } else { HOST_BATCH_BYTES };
        let room = room.min(engine.info().capabilities.memory_bytes / 8) as usize;
        let fitting = room / self.bound.element.size() / self.line_len();
        let most = if in_place(&self.bound)?.is_some() { most } else { most.min(fitting).max(1) };

        let (mut parts, mut done) = (vec![self.bound.clone()], 0);
        while let Some(part) = parts.pop() {
            let count: usize = self.kept.iter().map(|&axis| part.shape[axis]).product();
            let outermost = self.kept.iter().rev().find(|&&axis| part.shape[axis] > 1);
            if let Some(&axis) = outermost.filter(|_| count > most) {
                let len = part.shape[axis];
                let share = len.div_ceil(len.div_ceil((most / (count / len)).max(1)));
                parts.extend([part.slice(axis, share..len), part.slice(axis, 0..share)]);
            } else if count > 0 {
                let rows = in_place(&part)?.map(Ok).unwrap_or_else(|| {
                    let rows = self.arrays.laid_out(part.element, &part.shape, &order)?;
                    self.arrays.store(part, &rows).map(|()| rows)
                })?;
                visit(rows.span().clone(), done..done + count)?;
                done += count;
            }
        }
        Ok(())
    }
}
