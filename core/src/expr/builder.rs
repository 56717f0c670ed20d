//! Collects the steps of a formula, each once.

use super::formula::{Binary, Expression, Formula, Operation, Step, Unary};
use super::promotion::range;
use crate::ScalarType::{self, Bool, F32, F64, I64, U8, U64};

#[derive(Default)]
pub(crate) struct Builder {
    formula: Formula,
    constants: Vec<u64>,
}

impl Builder {
    pub(crate) fn scalar(&self, step: usize) -> ScalarType {
        self.formula.scalar(step)
    }

    pub(super) fn push(&mut self, operation: Operation, scalar: ScalarType) -> usize {
        let (steps, step) = (&mut self.formula.steps, Step { operation, scalar });
        steps.iter().position(|known| *known == step).unwrap_or_else(|| {
            steps.push(step);
            steps.len() - 1
        })
    }

    /// A number that comes from the caller. Equal ones stay apart, so that no value changes the formula.
    pub(super) fn constant(&mut self, bits: u64, scalar: ScalarType) -> usize {
        self.constants.push(bits & scalar.all_bits());
        self.push(Operation::Constant(self.constants.len() - 1), scalar)
    }

    pub(super) fn literal(&mut self, value: i128, scalar: ScalarType) -> usize {
        let bits = if scalar.is_float() { scalar.bits_of(value as f64) } else { value as u64 };
        self.push(Operation::Literal(bits & scalar.all_bits()), scalar)
    }

    pub(super) fn unary(&mut self, function: Unary, a: usize) -> usize {
        self.push(Operation::Unary(function, a), self.scalar(a))
    }

    pub(super) fn binary(&mut self, function: Binary, a: usize, b: usize) -> usize {
        self.push(Operation::Binary(function, a, b), if function.compares() { Bool } else { self.scalar(a) })
    }

    pub(super) fn with_literal(&mut self, function: Binary, a: usize, value: i128) -> usize {
        let literal = self.literal(value, self.scalar(a));
        self.binary(function, a, literal)
    }

    pub(super) fn select(&mut self, condition: usize, then: usize, otherwise: usize) -> usize {
        self.push(Operation::Select(condition, then, otherwise), self.scalar(then))
    }

    pub(super) fn wrap(&mut self, a: usize, to: ScalarType) -> usize {
        if self.scalar(a) == to { a } else { self.push(Operation::Unary(Unary::Wrap, a), to) }
    }

    /// The float whose magnitude is the unsigned `size`, and which is negative where `is_negative` holds.
    pub(super) fn signed(&mut self, size: usize, is_negative: usize, float: ScalarType) -> usize {
        let size = self.convert(size, float);
        let size = self.convert(size, if float.is_half() { F32 } else { float });
        let negated = self.unary(Unary::Neg, size);
        self.select(is_negative, negated, size)
    }

    /// By the rule of [`Engine::convert`](crate::Engine::convert).
    pub(crate) fn convert(&mut self, a: usize, to: ScalarType) -> usize {
        let from = self.scalar(a);
        let between = match () {
            () if from == to => return a,
            () if (from.is_half() && to == F32) || (from == F32 && to.is_half()) => a,
            () if from.is_half() => {
                let single = self.convert(a, F32);
                return self.convert(single, to);
            }
            () if to == Bool => {
                let is_zero = self.with_literal(Binary::Equal, a, 0);
                return self.unary(Unary::Not, is_zero);
            }
            () if to.is_half() && from.size() <= 2 => self.convert(a, F32),
            () if to.is_half() && from.is_signed() && !from.is_float() => {
                let (wide, is_negative) = (self.wrap(a, I64), self.with_literal(Binary::Less, a, 0));
                let size = self.unary(Unary::Abs, wide);
                let size = self.wrap(size, U64);
                self.signed(size, is_negative, to)
            }
            () if to.is_half() => {
                let wide = if from == F64 { a } else { self.wrap(a, U64) };
                self.push(Operation::Unary(Unary::RoundToOdd, wide), F32)
            }
            () if from == Bool && to.is_float() => self.wrap(a, U8),
            () if from.is_float() || to.is_float() => a,
            () => return self.saturate(a, to),
        };
        self.push(Operation::Unary(Unary::Convert, between), to)
    }

    fn saturate(&mut self, mut a: usize, to: ScalarType) -> usize {
        let ([least, greatest], [floor, ceiling]) = (range(self.scalar(a)), range(to));
        if least < floor {
            a = self.with_literal(Binary::Max, a, floor);
        }
        if greatest > ceiling {
            a = self.with_literal(Binary::Min, a, ceiling);
        }
        self.wrap(a, to)
    }

    /// Without the steps that no result needs.
    pub(crate) fn finish(self, inputs: Vec<crate::ElementType>, mut results: Vec<usize>) -> Expression {
        let all = self.formula.steps;
        let mut is_needed = vec![false; all.len()];
        results.iter().for_each(|&result| is_needed[result] = true);
        for (place, step) in all.iter().enumerate().rev() {
            if is_needed[place] {
                step.operation.operands().for_each(|operand| is_needed[operand] = true);
            }
        }
        let (mut steps, mut constants, mut moved_to) = (Vec::new(), Vec::new(), vec![0; all.len()]);
        for (place, mut step) in all.into_iter().enumerate().filter(|&(place, _)| is_needed[place]) {
            step.operation
                .operands_mut()
                .into_iter()
                .flatten()
                .for_each(|operand| *operand = moved_to[*operand]);
            if let Operation::Constant(slot) = &mut step.operation {
                constants.push(self.constants[std::mem::replace(slot, constants.len())]);
            }
            moved_to[place] = steps.len();
            steps.push(step);
        }
        results.iter_mut().for_each(|result| *result = moved_to[*result]);
        Expression { formula: Formula { inputs, steps, results }, constants }
    }
}
