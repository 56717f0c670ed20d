//! Settles an expression's types for one element type.

use super::Term;
use super::expression::{Arithmetic, Expression, Kind, Operation, Step};
use crate::error::at_most;
use crate::{ElementType, Error, Result, ScalarType};

const MOST_TERMS: u128 = 256;

/// What a part of an expression stands for.
enum Operand {
    Step(usize),
    /// A float constant, which waits to learn its precision.
    Literal(f64),
    /// A whole vector or complex number, on this side.
    Pair(usize),
    /// Keys joined by `then`.
    Parts(Vec<usize>),
}

struct Typer {
    element: ElementType,
    expression: Expression,
}

/// `two_sided` tells a condition from a key.
pub(super) fn settle(terms: &[Term], element: ElementType, two_sided: bool) -> Result<Expression> {
    at_most("a key in terms", terms.len() as u128, MOST_TERMS)?;
    let expression = Expression { scalar: element.scalar(), steps: Vec::new(), results: Vec::new() };
    let (mut typer, mut stack) = (Typer { element, expression }, Vec::new());
    let pop = |stack: &mut Vec<Operand>| stack.pop().expect("builders put operands before their operation");
    for &term in terms {
        let result = match term {
            Term::Value if two_sided => {
                return Err(typer.refusal("a condition has left and right, but no value"));
            }
            Term::Left | Term::Right if !two_sided => {
                return Err(typer.refusal("left and right belong in a condition"));
            }
            Term::Value | Term::Left | Term::Right => {
                let side = usize::from(term == Term::Right);
                if element.components() == 2 {
                    Operand::Pair(side)
                } else {
                    Operand::Step(typer.load(side, 0))
                }
            }
            Term::Float(constant) => Operand::Literal(constant),
            Term::Integer(constant) => {
                Operand::Step(typer.integer(Operation::Constant(constant as u64), [Some(constant)])?)
            }
            Term::Then => {
                let (second, first) = (pop(&mut stack), pop(&mut stack));
                Operand::Parts([typer.parts(first), typer.parts(second)].concat())
            }
            Term::Arithmetic(_) | Term::Less | Term::Equal | Term::And | Term::Or => {
                let (second, first) = (pop(&mut stack), pop(&mut stack));
                Operand::Step(typer.binary(term, first, second)?)
            }
            _ => Operand::Step(typer.unary(term, pop(&mut stack))?),
        };
        stack.push(result);
    }
    typer.expression.results = typer.parts(pop(&mut stack));
    Ok(typer.expression)
}

impl Typer {
    fn refusal(&self, reason: &str) -> Error {
        Error::InvalidArgument(format!("the key does not suit {} elements: {reason}", self.element))
    }

    fn push(&mut self, operation: Operation, kind: Kind) -> usize {
        self.expression.steps.push(Step { operation, kind });
        self.expression.steps.len() - 1
    }

    fn load(&mut self, side: usize, component: usize) -> usize {
        self.push(Operation::Load { side, component }, Kind::of(self.expression.scalar))
    }

    /// An integer step whose least and greatest values are among `ends`; `None` is an overflow.
    fn integer<const N: usize>(&mut self, operation: Operation, ends: [Option<i128>; N]) -> Result<usize> {
        let ends = ends.map(|end| end.unwrap_or(i128::MAX));
        let (least, greatest) =
            (ends.into_iter().fold(ends[0], i128::min), ends.into_iter().fold(ends[0], i128::max));
        let kind = Kind::Integer { least, greatest };
        if !kind.fits(64) {
            return Err(self.refusal("its integers could need more than 64 bits; convert them to f64 first"));
        }
        Ok(self.push(operation, kind))
    }

    fn literal(&mut self, constant: f64, float: ScalarType) -> usize {
        let bits =
            if float == ScalarType::F32 { (constant as f32).to_bits().into() } else { constant.to_bits() };
        self.push(Operation::Constant(bits), Kind::Float(float))
    }

    /// The precision of a float that nothing else decides.
    fn own_float(&self) -> ScalarType {
        if self.expression.scalar.is_float() { self.expression.scalar } else { ScalarType::F64 }
    }

    fn parts(&mut self, operand: Operand) -> Vec<usize> {
        match operand {
            Operand::Step(step) => vec![step],
            Operand::Literal(constant) => vec![self.literal(constant, self.own_float())],
            Operand::Pair(side) => vec![self.load(side, 0), self.load(side, 1)],
            Operand::Parts(parts) => parts,
        }
    }

    fn number(&mut self, operand: Operand) -> Result<usize> {
        match self.parts(operand)[..] {
            [step] => Ok(step),
            _ => Err(self.refusal("this needs one number; take a component or the length first")),
        }
    }

    fn float(&mut self, operand: Operand, float: ScalarType) -> Result<usize> {
        if let Operand::Literal(constant) = operand {
            return Ok(self.literal(constant, float));
        }
        let step = self.number(operand)?;
        Ok(match self.expression.kind(step) {
            Kind::Float(own) if own == float => step,
            // As a float constant, it can change without a new kernel.
            Kind::Integer { least, greatest } if least == greatest && least.abs() <= 1 << 53 => {
                self.literal(least as f64, float)
            }
            _ => self.push(Operation::ToFloat(step), Kind::Float(float)),
        })
    }

    fn unary(&mut self, term: Term, operand: Operand) -> Result<usize> {
        match (term, operand) {
            (Term::Component(component), Operand::Pair(side)) => Ok(self.load(side, component)),
            (Term::Component(_), _) => Err(self.refusal("only a vector or complex number has components")),
            (Term::Abs | Term::Length, Operand::Pair(side)) => {
                let ([x, y], float) =
                    ([0, 1].map(|part| Operand::Step(self.load(side, part))), self.own_float());
                let length = Operation::Length(self.float(x, float)?, self.float(y, float)?);
                Ok(self.push(length, Kind::Float(float)))
            }
            (Term::LengthSquared, Operand::Pair(side)) => {
                let [x, y] = [0, 1].map(|part| Operand::Step(self.load(side, part)));
                let (x, y) = (self.unary(term, x)?, self.unary(term, y)?);
                self.binary(Term::Arithmetic(Arithmetic::Add), Operand::Step(x), Operand::Step(y))
            }
            (Term::LengthSquared, operand) => {
                let size = self.unary(Term::Abs, operand)?;
                self.binary(Term::Arithmetic(Arithmetic::Mul), Operand::Step(size), Operand::Step(size))
            }
            (Term::ToF32, operand) => self.float(operand, ScalarType::F32),
            (Term::ToF64, operand) => self.float(operand, ScalarType::F64),
            (_, operand) => {
                let step = self.number(operand)?;
                match (term, self.expression.kind(step)) {
                    (Term::CountOnes, Kind::Integer { .. }) => {
                        let bits = 8 * self.expression.scalar.size() as i128;
                        self.integer(Operation::CountOnes(step), [Some(0), Some(bits)])
                    }
                    (Term::CountOnes, _) => Err(self.refusal("only an integer's bits can be counted")),
                    (Term::Not, kind) => Ok(self.push(Operation::Not(step), kind)),
                    (Term::Neg, Kind::Integer { least, greatest }) => {
                        self.integer(Operation::Neg(step), [Some(-least), Some(-greatest)])
                    }
                    (Term::Neg, kind) => Ok(self.push(Operation::Neg(step), kind)),
                    (_, Kind::Integer { least, greatest }) => {
                        let ends = [least, 0.clamp(least, greatest), greatest].map(i128::checked_abs);
                        self.integer(Operation::Abs(step), ends)
                    }
                    (_, kind) => Ok(self.push(Operation::Abs(step), kind)),
                }
            }
        }
    }

    /// The precision that two operands meet in, unless both are integers and stay so.
    fn common_float(&self, term: Term, operands: [&Operand; 2]) -> Option<ScalarType> {
        let typed = operands.iter().filter_map(|operand| match operand {
            Operand::Step(step) if let Kind::Float(float) = self.expression.kind(*step) => Some(float),
            _ => None,
        });
        let needs_one = term == Term::Arithmetic(Arithmetic::Div)
            || operands.iter().any(|operand| matches!(operand, Operand::Literal(_)));
        typed.max_by_key(|float| float.size()).or(needs_one.then(|| self.own_float()))
    }

    fn binary(&mut self, term: Term, first: Operand, second: Operand) -> Result<usize> {
        let (a, b) = match self.common_float(term, [&first, &second]) {
            Some(float) => (self.float(first, float)?, self.float(second, float)?),
            None => (self.number(first)?, self.number(second)?),
        };
        let arithmetic = match term {
            Term::Arithmetic(arithmetic) => arithmetic,
            Term::Less => return Ok(self.push(Operation::Less(a, b), Kind::Truth)),
            Term::Equal => return Ok(self.push(Operation::Equal(a, b), Kind::Truth)),
            Term::And => return Ok(self.push(Operation::And(a, b), Kind::Truth)),
            _ => return Ok(self.push(Operation::Or(a, b), Kind::Truth)),
        };
        let operation = Operation::Arithmetic(arithmetic, a, b);
        match (self.expression.kind(a), self.expression.kind(b)) {
            (Kind::Integer { least: p, greatest: q }, Kind::Integer { least: r, greatest: s }) => {
                let apply = match arithmetic {
                    Arithmetic::Add => i128::checked_add,
                    Arithmetic::Sub => i128::checked_sub,
                    _ => i128::checked_mul,
                };
                self.integer(operation, [apply(p, r), apply(p, s), apply(q, r), apply(q, s)])
            }
            (kind, _) => Ok(self.push(operation, kind)),
        }
    }
}
