//! Where a key differs from any other expression: its integers are exact, and take the precision of a float beside them.

use super::exact::Exact;
use super::formula::Binary::{Add, Max, Min, Mul, Sub};
use super::formula::Unary::{Abs, Ceil, CountOnes, Floor, Neg, Round, Trunc};
use super::formula::{Binary, Unary};
use super::promotion::working;
use super::term::{Constant, Function};
use super::typing::{Typer, Value};
use crate::ElementType::{Scalar, Vector2};
use crate::ScalarType::{Bool, I64};
use crate::{Error, Result};

fn is_integer(value: &Value) -> bool {
    match value {
        Value::Typed(Scalar(scalar), _) => !scalar.is_float(),
        _ => matches!(value, Value::Exact(_) | Value::Weak(Constant::Integer(_))),
    }
}

impl Typer {
    fn too_wide(&self) -> Error {
        self.refusal("its integers could need more than 64 bits; convert them to f64 first")
    }

    /// `value` is an integer of any kind.
    pub(super) fn exact(&mut self, value: &Value) -> Result<Exact> {
        match *value {
            Value::Typed(_, [step, _]) => Ok(self.steps.exact(step)),
            Value::Exact(exact) => Ok(exact),
            Value::Weak(Constant::Integer(integer)) => {
                self.steps.exact_constant(integer).ok_or_else(|| self.too_wide())
            }
            _ => unreachable!("only integers are asked for"),
        }
    }

    pub(super) fn apply_in_key(&mut self, function: Function, mut operands: Vec<Value>) -> Result<Value> {
        match (function, &operands[..]) {
            (Function::Then, _) => return Ok(Value::Keys(operands)),
            (Function::NormSqr, &[Value::Typed(Vector2(scalar), parts)]) if !scalar.is_float() => {
                let [x, y] = parts.map(|part| self.apply_in_key(function, vec![self.number(part, scalar)]));
                return self.apply_in_key(Function::Binary(Add), vec![x?, y?]);
            }
            (Function::NormSqr | Function::Square, [value]) if is_integer(value) => {
                let size = self.apply_in_key(Function::Unary(Abs), operands)?;
                return self.apply_in_key(Function::Binary(Mul), vec![size.clone(), size]);
            }
            (Function::Where, [condition, then, otherwise]) if is_integer(then) && is_integer(otherwise) => {
                let truth = self.apply_in_key(Function::Cast(Scalar(Bool)), vec![condition.clone()])?;
                let (truth, then, otherwise) =
                    (self.truth(&truth)?, self.exact(then)?, self.exact(otherwise)?);
                return self
                    .steps
                    .select_exact(truth, then, otherwise)
                    .map(Value::Exact)
                    .ok_or_else(|| self.too_wide());
            }
            _ if operands.iter().all(is_integer) => {
                if let Some(value) = self.on_exact(function, &operands)? {
                    return Ok(value);
                }
            }
            _ => {}
        }
        let floats = operands.iter().filter_map(|value| match value {
            Value::Typed(element, _) if element.scalar().is_float() => Some(working(element.scalar())),
            _ => None,
        });
        let to = match function {
            Function::Cast(to) => to.scalar(),
            Function::Unary(Unary::Not) | Function::Binary(Binary::And | Binary::Or | Binary::Xor) => I64,
            _ => floats.max_by_key(|float| float.size()).unwrap_or(self.own_float()),
        };
        for value in &mut operands {
            let step = match *value {
                Value::Typed(Scalar(scalar), [step, _])
                    if scalar != Bool && !scalar.is_float() && to != I64 =>
                {
                    self.steps.convert(step, to)
                }
                Value::Weak(Constant::Integer(_)) if to.is_float() => self.parts(value, to)?[0],
                Value::Exact(exact) => self.steps.convert_exact(exact, to).ok_or_else(|| self.too_wide())?,
                _ => continue,
            };
            *value = self.number(step, to);
        }
        self.apply(function, &operands)
    }

    /// `None` for a function that has no exact form.
    fn on_exact(&mut self, function: Function, operands: &[Value]) -> Result<Option<Value>> {
        let (a, b) = (self.exact(&operands[0])?, self.exact(&operands[operands.len() - 1])?);
        let exact = match function {
            Function::Unary(Floor | Ceil | Round | Trunc) | Function::Conj => Some(a),
            Function::Unary(unary @ (Neg | Abs | CountOnes)) => {
                self.steps.exact_unary(unary, a, self.key.map_or(I64, |element| element.scalar()))
            }
            Function::Binary(binary @ (Add | Sub | Mul | Min | Max)) => self.steps.exact_binary(binary, a, b),
            Function::Binary(test) if test.compares() => {
                let truth = self.steps.compare_exact(test, a, b);
                return Ok(Some(self.number(truth, Bool)));
            }
            _ => return Ok(None),
        };
        exact.map(|exact| Some(Value::Exact(exact))).ok_or_else(|| self.too_wide())
    }

    /// Adds the parts that `value` compares by: each a step, which is a float or an unsigned rank, and its bits.
    pub(crate) fn key_parts(&mut self, value: &Value, parts: &mut Vec<(usize, u32)>) -> Result<()> {
        match *value {
            Value::Keys(ref keys) => return keys.iter().try_for_each(|key| self.key_parts(key, parts)),
            Value::Typed(element, steps) if element.components() == 2 => {
                return steps
                    .iter()
                    .try_for_each(|&step| self.key_parts(&self.number(step, element.scalar()), parts));
            }
            _ if is_integer(value) => {
                let exact = self.exact(value)?;
                parts.push((self.steps.rank(exact), exact.rank_bits()));
            }
            Value::Typed(element, [step, _]) => {
                let float = working(element.scalar());
                parts.push((self.steps.convert(step, float), 8 * float.size() as u32));
            }
            _ => {
                let element = self.common(std::slice::from_ref(value))?;
                let typed = Value::Typed(element, self.parts(value, element.scalar())?);
                return self.key_parts(&typed, parts);
            }
        }
        Ok(())
    }
}
