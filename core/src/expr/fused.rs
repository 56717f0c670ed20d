//! For a backend: an expression with the memory that it reads.

use super::formula::{Expression, Operation};
use crate::{ElementType, RawView};

/// Where an expression finds one input, or puts its results.
#[derive(Clone, Debug)]
pub struct Operand {
    /// Holds every element that the strides reach. With `None` there is nothing to load: the input is the place
    /// itself, as an `i64`.
    pub memory: Option<RawView>,
    /// The place of the element whose indices are all 0.
    pub first: usize,
    /// In elements, for each axis.
    pub strides: Vec<isize>,
}

impl Operand {
    /// The position of the first of those that span the most memory, whose layout matters most.
    pub fn principal(operands: &[Self]) -> Option<usize> {
        let bytes =
            |position: usize| operands[position].memory.as_ref().map(|memory| memory.byte_range().len());
        (0..operands.len())
            .rev()
            .filter(|&position| bytes(position).is_some())
            .max_by_key(|&position| bytes(position))
    }

    pub(crate) fn largest(operands: &[Self]) -> Option<&Self> {
        Self::principal(operands).map(|position| &operands[position])
    }
}

/// The elements of an expression, which are computed as they are read. There is one at the least.
#[derive(Clone, Debug)]
pub struct Fused {
    /// It has a result for each component.
    pub expression: Expression,
    /// What it gives.
    pub element: ElementType,
    /// Of each axis, from the innermost.
    pub lengths: Vec<usize>,
    /// One for each of the expression's inputs.
    pub operands: Vec<Operand>,
}

impl Fused {
    /// The number of elements.
    pub fn count(&self) -> usize {
        self.lengths.iter().product()
    }

    /// The array whose elements these are, if there is nothing to compute.
    pub fn plain(&self) -> Option<&Operand> {
        plain_input(&self.expression).map(|input| &self.operands[input]).filter(|own| own.memory.is_some())
    }
}

pub(crate) fn plain_input(Expression { formula, .. }: &Expression) -> Option<usize> {
    let Operation::Load { input, .. } = formula.steps[0].operation else { return None };
    let is_part = |(component, &result): (usize, &usize)| {
        formula.steps[result].operation == Operation::Load { input, component }
    };
    let is_whole = formula.results.len() == formula.inputs[input].components();
    (is_whole && formula.results.iter().enumerate().all(is_part)).then_some(input)
}

/// One call of [`ArrayOps::evaluate`](crate::ArrayOps::evaluate). Only an engine makes a checked one.
#[derive(Clone, Debug)]
pub struct EvaluateRequest {
    /// What to write.
    pub values: Fused,
    /// It has memory, and starts at its start. Each axis steps over all those inside it, so that places rise in the
    /// elements' order. An input shares no byte with it, or else has the very same view and strides.
    pub output: Operand,
}
