//! Settles an expression's types, and turns its terms into steps.

use super::builder::Builder;
use super::complex::Parts;
use super::exact::Exact;
use super::formula::{Operation, Unary};
use super::promotion::{promoted, range, working};
use super::term::{Constant, Function, Leaf, Term};
use crate::ElementType::{self, Complex, Scalar};
use crate::ScalarType::{self, BF16, Bool, F32, F64, I64, U64};
use crate::{Error, Result};

/// What a part of an expression stands for.
#[derive(Clone)]
pub(crate) enum Value {
    Weak(Constant),
    /// The steps of a half may hold an `f32` that is not yet rounded. A plain number has its one step twice.
    Typed(ElementType, Parts),
    /// An integer in a key.
    Exact(Exact),
    /// Keys joined by `then`.
    Keys(Vec<Value>),
}

pub(crate) struct Typer {
    pub(crate) steps: Builder,
    /// The type of the elements, if this is a key or a condition.
    pub(super) key: Option<ElementType>,
}

impl Typer {
    pub(crate) fn new(key: Option<ElementType>) -> Self {
        Self { steps: Builder::default(), key }
    }

    /// `input_of` gives each leaf's position among the inputs, and its type.
    pub(crate) fn run(
        &mut self,
        terms: &[Term],
        mut input_of: impl FnMut(&Leaf) -> Result<(usize, ElementType)>,
    ) -> Result<Value> {
        let mut stack = Vec::new();
        for term in terms {
            let value = match *term {
                Term::Leaf(ref leaf) => {
                    let (input, element) = input_of(leaf)?;
                    let load =
                        |component| self.steps.push(Operation::Load { input, component }, element.scalar());
                    Value::Typed(element, [0, element.components() - 1].map(load))
                }
                Term::Constant(constant) => Value::Weak(constant),
                Term::Apply(function) => {
                    let operands = stack.split_off(stack.len() - function.arity());
                    if self.key.is_some() {
                        self.apply_in_key(function, operands)
                    } else {
                        self.fold(function, &operands)
                    }?
                }
            };
            stack.push(value);
        }
        Ok(stack.pop().expect("builders put operands before their operation"))
    }

    fn fold(&mut self, function: Function, operands: &[Value]) -> Result<Value> {
        let weak = |value: &Value| if let Value::Weak(constant) = value { Some(*constant) } else { None };
        let constants = operands.iter().map(weak).collect::<Option<Vec<_>>>();
        match constants.and_then(|constants| Constant::folded(function, &constants)) {
            Some(constant) => Ok(Value::Weak(constant)),
            None => self.apply(function, operands),
        }
    }

    pub(crate) fn refusal(&self, reason: impl std::fmt::Display) -> Error {
        Error::InvalidArgument(match self.key {
            Some(element) => format!("the key does not suit {element} elements: {reason}"),
            None => format!("in the expression, {reason}"),
        })
    }

    /// The precision of a float that nothing else decides.
    pub(super) fn own_float(&self) -> ScalarType {
        self.key.map(ElementType::scalar).filter(|scalar| scalar.is_float()).map_or(F64, working)
    }

    /// The type in which these meet. A constant counts only by its kind.
    pub(crate) fn common(&self, values: &[Value]) -> Result<ElementType> {
        let (mut typed, mut weak, mut is_complex) = (None, Bool, false);
        for value in values {
            match *value {
                Value::Typed(element @ (Scalar(own) | Complex(own)), _) => {
                    typed = Some(promoted(typed.unwrap_or(own), own));
                    is_complex |= element.components() == 2;
                }
                Value::Weak(Constant::Bool(_)) => {}
                Value::Weak(Constant::Integer(integer)) if !weak.is_float() => {
                    weak = if integer > i64::MAX.into() { U64 } else { I64 };
                }
                Value::Weak(constant) => {
                    (weak, is_complex) =
                        (self.own_float(), is_complex || matches!(constant, Constant::Complex(..)));
                }
                _ => return Err(self.refusal("this needs one number; take a component or the length first")),
            }
        }
        let kind = |scalar: ScalarType| u8::from(scalar != Bool) + u8::from(scalar.is_float());
        let scalar = typed.filter(|&typed| kind(typed) >= kind(weak)).unwrap_or(weak);
        Ok(if is_complex { Complex(if scalar == BF16 { F32 } else { scalar }) } else { Scalar(scalar) })
    }

    /// The steps of a value's parts, converted to `to`. A plain number's imaginary part is 0.
    pub(crate) fn parts(&mut self, value: &Value, to: ScalarType) -> Result<Parts> {
        let zero = |steps: &mut Builder| {
            let zero = steps.literal(0, working(to));
            steps.convert(zero, to)
        };
        Ok(match *value {
            Value::Typed(Scalar(_), [step, _]) => [self.steps.convert(step, to), zero(&mut self.steps)],
            Value::Typed(_, parts) => parts.map(|part| self.steps.convert(part, to)),
            Value::Weak(Constant::Complex(re, im)) => {
                [self.constant(Constant::Float(re), to)?, self.constant(Constant::Float(im), to)?]
            }
            Value::Weak(constant) => [self.constant(constant, to)?, zero(&mut self.steps)],
            _ => return Err(self.refusal("this needs one number")),
        })
    }

    /// The same in the type that `to` is computed in, with no rounding to a half on the way.
    pub(super) fn working_parts(&mut self, value: &Value, to: ScalarType) -> Result<Parts> {
        self.parts(value, working(to))
    }

    fn constant(&mut self, constant: Constant, to: ScalarType) -> Result<usize> {
        let bits = match (constant, constant.parts()[0]) {
            (Constant::Integer(integer), _) if to == F32 => (integer as f32).to_bits().into(),
            (_, value) if to.is_float() || to == Bool => to.bits_of(value),
            (Constant::Integer(integer), _) if !fits(integer, to) => {
                return Err(self.refusal(format_args!(
                    "{integer} does not fit {}; cast the other side first",
                    to.name()
                )));
            }
            (Constant::Integer(integer), _) => integer as u64,
            (_, value) => to.bits_of(value),
        };
        Ok(self.steps.constant(bits, to))
    }

    /// A plain number that is the result of `step`.
    pub(super) fn number(&self, step: usize, scalar: ScalarType) -> Value {
        Value::Typed(Scalar(scalar), [step; 2])
    }

    pub(super) fn not(&mut self, truth: usize) -> Value {
        let step = self.steps.unary(Unary::Not, truth);
        self.number(step, Bool)
    }
}

pub(super) fn fits(integer: i128, scalar: ScalarType) -> bool {
    (range(scalar)[0]..=range(scalar)[1]).contains(&integer)
}
