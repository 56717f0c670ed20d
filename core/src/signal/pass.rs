//! Builds one [`LineRequest`].
//!
//! An array is reached only through [`Pass::read`] and [`Pass::store`], which guard every index by the array's shape. So
//! no request leaves its memory, whatever the indices are, and padding needs no code: it is where a guard fails.

use super::index::{Guard, Index, narrowed};
use super::plans::Plans;
use super::request::{Limit, LineRequest, LineTransform, Segment};
use super::source::{Sink, Source, substituted};
use crate::array::row_major;
use crate::error::at_most;
use crate::expr::bound::settle;
use crate::expr::term::{Leaf, Term};
use crate::formula::{Expression, Operation};
use crate::graph::recording;
use crate::{Array, Checked, Element, ElementType, Expr, Operand, RawView, Result};

/// OpenCL promises a kernel 1,024 bytes of arguments, of which a transform's own take up to a half.
const MOST_OPERANDS: u128 = 32;

/// One array or position, as an expression of the pass reads it.
#[derive(Clone)]
struct Access {
    memory: Option<RawView>,
    place: Index,
    guards: Vec<Guard>,
}

impl Access {
    fn new(memory: Option<RawView>, first: usize, strides: &[isize], shape: &[usize], at: &[Index]) -> Self {
        debug_assert_eq!(at.len(), shape.len());
        let place = at
            .iter()
            .zip(strides)
            .fold(first.into(), |sum: Index, (index, &stride)| sum + index.clone().times(stride));
        let guards = at.iter().zip(shape).map(|(index, &len)| index.clone().within(0..len)).collect();
        Self { memory, place, guards }
    }

    fn of(array: &Array, at: &[Index]) -> Self {
        Self::new(Some(array.span().clone()), array.first(), array.strides(), array.shape(), at)
    }

    fn element(&self) -> ElementType {
        self.memory.as_ref().map_or(i64::TYPE, RawView::element)
    }
}

/// A segment whose counters are not yet arranged into axes.
struct Draft {
    expression: Expression,
    accesses: Vec<Access>,
    elements: std::ops::Range<usize>,
    guards: Vec<Guard>,
}

/// A counter for each axis of a shape but one.
pub(super) struct Batch {
    indices: Vec<Index>,
    axis: usize,
}

impl Batch {
    /// The indices into an array of this shape, which broadcasts, with `along` for the axis that has no counter.
    pub(super) fn at(&self, shape: &[usize], along: Index) -> Vec<Index> {
        let index = |(index, &len): (&Index, _)| if len == 1 { Index::default() } else { index.clone() };
        let mut indices = Vec::from_iter(self.indices.iter().zip(shape).map(index));
        indices[self.axis] = along;
        indices
    }
}

/// All counters are made before the first segment.
pub(super) struct Pass {
    transform: LineTransform,
    pub(super) scale: f64,
    /// The values of each counter, and whether its lines are added up.
    counts: Vec<usize>,
    are_summed: Vec<bool>,
    accesses: Vec<Access>,
    /// The input, the window, the filter and the output.
    drafts: [Vec<Draft>; 4],
}

impl Pass {
    pub(super) fn new(transform: LineTransform) -> Self {
        let (counts, are_summed) = (vec![transform.length], vec![false]);
        Self { transform, scale: 1.0, counts, are_summed, accesses: Vec::new(), drafts: Default::default() }
    }

    /// A new counter of lines.
    pub(super) fn counter(&mut self, count: usize) -> Index {
        if count == 1 {
            return Index::default();
        }
        self.counts.push(count);
        self.are_summed.push(false);
        Index::counter(self.counts.len() - 1)
    }

    /// The same, for lines that are added up.
    pub(super) fn summed_counter(&mut self, count: usize) -> Index {
        let (known, index) = (self.counts.len(), self.counter(count));
        self.are_summed[known..].fill(true);
        index
    }

    pub(super) fn batch(&mut self, shape: &[usize], axis: usize) -> Batch {
        let counter = |(own, &len): (usize, &usize)| self.counter(if own == axis { 1 } else { len });
        Batch { indices: shape.iter().enumerate().map(counter).collect(), axis }
    }

    /// The element of `source` at these indices. A segment that uses it has only the elements for which it exists.
    pub(super) fn read(&mut self, source: &Source, at: &[Index]) -> Result<Expr> {
        let (mut expr, mut leaves, first, shape) =
            (source.expr.clone(), Vec::new(), self.accesses.len(), &source.shape);
        for term in &mut expr.0 {
            let Term::Leaf(leaf @ (Leaf::Array(_) | Leaf::Index(_))) = term else { continue };
            let number = leaves.iter().position(|known| known == leaf).unwrap_or(leaves.len());
            if number == leaves.len() {
                let position = |strides: &[isize]| Access::new(None, 0, strides, shape, at);
                self.accesses.push(match leaf {
                    Leaf::Array(array) => Access::of(&array.broadcast(shape)?, at),
                    Leaf::Index(Some(own)) => {
                        position(&Vec::from_iter((0..shape.len()).map(|axis| (axis == *own).into())))
                    }
                    _ => position(&row_major(shape)),
                });
                leaves.push(leaf.clone());
            }
            *leaf = Leaf::Argument(first + number);
        }
        Ok(expr)
    }

    /// The entry of a table that has one for each element of a line.
    pub(super) fn entry(&mut self, table: &Array) -> Result<Expr> {
        self.read(&table.into(), &[Index::element()])
    }

    /// Gives the line `value` wherever that exists and `guards` hold.
    pub(super) fn load(&mut self, value: Expr, guards: &[Guard]) -> Result<()> {
        self.add(0, value, self.transform.input(), None, guards)
    }

    pub(super) fn window(&mut self, table: &Array) -> Result<()> {
        let weight = self.entry(table)?;
        self.add(1, weight, (table.element(), self.transform.length), None, &[])
    }

    /// Adds a segment of the filter, which must exist everywhere.
    pub(super) fn filter(&mut self, value: Expr) -> Result<()> {
        self.add(2, value, self.transform.filter(), None, &[])
    }

    /// Puts `value`, an expression in [`Expr::value`], into the sink wherever it has these indices and `guards` hold.
    ///
    /// They must give each result a place of its own.
    pub(super) fn store(&mut self, value: Expr, sink: &Sink, at: &[Index], guards: &[Guard]) -> Result<()> {
        let stored = match &sink.store {
            Some(store) => substituted(&self.read(store, at)?, &value),
            None => value,
        };
        let elements = (sink.array.element(), self.transform.output().1);
        self.add(3, stored, elements, Some(Access::of(&sink.array, at)), guards)
    }

    fn add(
        &mut self,
        role: usize,
        value: Expr,
        (element, len): (ElementType, usize),
        output: Option<Access>,
        guards: &[Guard],
    ) -> Result<()> {
        let result = self.transform.output().0;
        let access = |leaf: &Leaf| {
            if let Leaf::Argument(number) = *leaf { Some(&self.accesses[number]) } else { None }
        };
        let type_of = |leaf: &Leaf| Ok(access(leaf).map_or(result, Access::element));
        let (mut expression, _, leaves) = settle(&value.0, Some(element), type_of)?;
        let mut accesses = Vec::from_iter(leaves.iter().filter_map(access).cloned());
        if let Some(output) = output {
            let formula = &mut expression.formula;
            let value = leaves.iter().position(|leaf| *leaf == Leaf::Value).unwrap_or(leaves.len());
            for step in &mut formula.steps {
                if let Operation::Load { input, .. } = &mut step.operation {
                    *input = if *input == value { 0 } else { *input + usize::from(*input < value) };
                }
            }
            formula.inputs = [result].into_iter().chain(accesses.iter().map(Access::element)).collect();
            accesses.insert(0, output);
        }
        let guards = accesses.iter().flat_map(|access| &access.guards).chain(guards).cloned();
        if let Some((elements, guards)) =
            narrowed(guards, 0..len, &self.counts).filter(|_| !self.counts.contains(&0))
        {
            self.drafts[role].push(Draft { expression, accesses, elements, guards });
        }
        Ok(())
    }

    /// The counter that steps along each axis of the batch, the axes' lengths, and how many are summed.
    fn arranged(&self) -> (Vec<Option<usize>>, Vec<usize>, usize) {
        let drafts = || self.drafts.iter().flatten();
        let indices = || {
            drafts().flat_map(|own| {
                own.accesses
                    .iter()
                    .map(|access| &access.place)
                    .chain(own.guards.iter().map(|guard| &guard.index))
            })
        };
        let bytes = |access: &&Access| access.memory.as_ref().map(|memory| memory.byte_range().len());
        let largest = self.drafts[0].iter().flat_map(|own| &own.accesses).max_by_key(bytes);
        let ends = [largest, self.drafts[3].first().map(|own| &own.accesses[0])];
        let mut counters = Vec::from_iter(1..self.counts.len());
        // Lines that read the same memory, as in a bank of filters, then run together.
        counters
            .sort_by_key(|&counter| ends.map(|end| end.map(|end| end.place.step(counter).unsigned_abs())));

        let (mut axes, mut lengths, mut summed) = (Vec::<Option<usize>>::new(), Vec::<usize>::new(), 0);
        for is_summed in [true, false] {
            summed = axes.len();
            for &counter in counters.iter().filter(|&&counter| self.are_summed[counter] == is_summed) {
                let continues = |last: usize, len: usize| {
                    indices()
                        .all(|index| index.step(last).checked_mul(len as isize) == Some(index.step(counter)))
                };
                match (axes[summed..].last(), lengths.last_mut()) {
                    (Some(&Some(last)), Some(len)) if continues(last, *len) => *len *= self.counts[counter],
                    _ => {
                        axes.push(Some(counter));
                        lengths.push(self.counts[counter]);
                    }
                }
            }
        }
        axes.resize(axes.len().max(summed + 1), None);
        lengths.resize(axes.len(), 1);
        (axes, lengths, summed)
    }

    /// Queues the pass, if it stores anything.
    pub(super) fn run(self, plans: &Plans) -> Result<()> {
        if self.drafts[3].is_empty() {
            return Ok(());
        }
        let operands =
            self.drafts.iter().flatten().map(|own| own.accesses.len() + own.guards.len()).sum::<usize>();
        at_most("a transform's expressions in arrays and indices", operands as u128, MOST_OPERANDS)?;
        let (axes, batch, summed) = self.arranged();
        at_most("a transform's batch in axes that cannot be joined", batch.len() as u128, 8)?;
        let steps = |index: &Index| {
            Vec::from_iter(
                [Some(0)].iter().chain(&axes).map(|counter| counter.map_or(0, |own| index.step(own))),
            )
        };
        let operand = |Access { memory, place, .. }| Operand {
            memory,
            first: place.first as usize,
            strides: steps(&place),
        };
        let limit = |Guard { index, range }| {
            assert!(index.step(0) <= 1, "a line that moves takes its elements one by one");
            Limit {
                first: -range.start as isize,
                steps: steps(&index),
                len: (range.end - range.start) as usize,
            }
        };
        let segment = |Draft { expression, accesses, elements, guards }| Segment {
            expression,
            operands: accesses.into_iter().map(operand).collect(),
            elements,
            limits: guards.into_iter().map(limit).collect(),
        };
        let [input, mut window, filter, output] =
            self.drafts.map(|own| Vec::from_iter(own.into_iter().map(segment)));
        let (transform, scale, window) = (self.transform, self.scale, window.pop());
        let request = Checked(LineRequest { transform, batch, summed, input, window, filter, scale, output });

        let plan = plans.line(&transform)?;
        span!("transform", plans.engine, transform.input().0, request.lines() * transform.length);
        if recording::is_recording(plans.engine.queue().owner()) {
            plan.prepare(&request)?;
            return recording::keep(move |_| plan.execute(&request));
        }
        plan.execute(&request)
    }
}
