//! The type that each function gives, as in NumPy, and the steps that compute it.

use super::formula::Binary::{self, *};
use super::formula::Operation;
use super::formula::Unary::{self, *};
use super::promotion::{float_for, working};
use super::term::{Constant, Function};
use super::typing::{Typer, Value, fits};
use crate::ElementType::{self, Complex, Scalar, Vector2};
use crate::Result;
use crate::ScalarType::{self, BF16, Bool, F32, F64, I8, U8};

fn is_pair(value: &Value) -> bool {
    matches!(value, Value::Typed(Complex(_) | Vector2(_), _) | Value::Weak(Constant::Complex(..)))
}

impl Typer {
    pub(crate) fn apply(&mut self, function: Function, operands: &[Value]) -> Result<Value> {
        let element = match (function, operands) {
            (Function::Cast(to), [value]) => return self.cast(value, to),
            (Function::Component(part), &[Value::Typed(element, parts)]) if element.components() == 2 => {
                return Ok(self.number(parts[part], element.scalar()));
            }
            // A vector's length is that of the complex number with its parts.
            (Function::Unary(Abs) | Function::NormSqr, [Value::Typed(Vector2(scalar), _)]) => {
                Complex(if scalar.is_float() { *scalar } else { F64 })
            }
            (Function::Where, [_, branches @ ..]) => self.common(branches)?,
            _ => self.common(operands)?,
        };
        let value = match (function, element) {
            (Function::Where, _) => {
                let condition = self.truth(&operands[0])?;
                let then = self.working_parts(&operands[1], element.scalar())?;
                let otherwise = self.working_parts(&operands[2], element.scalar())?;
                Some(Value::Typed(
                    element,
                    [0, 1].map(|part| self.steps.select(condition, then[part], otherwise[part])),
                ))
            }
            (Function::Square, _) => Some(self.apply(Function::Binary(Mul), &[operands, operands].concat())?),
            (Function::Binary(test), _) if test.compares() => self.compare(test, operands, element)?,
            (Function::IsNan | Function::IsFinite, _) => {
                Some(self.classify(function, &operands[0], element)?)
            }
            (_, Complex(scalar)) => self.on_complex(function, operands, scalar)?,
            (Function::Unary(unary), _) => self.unary(unary, &operands[0], element.scalar())?,
            (Function::Binary(binary), _) => self.binary(binary, operands, element.scalar())?,
            _ => self.on_real(function, operands, element.scalar())?,
        };
        value.ok_or_else(|| self.refusal(format_args!("{} does not take {element}", function.name())))
    }

    /// Whether a number is not zero.
    pub(super) fn truth(&mut self, value: &Value) -> Result<usize> {
        let [re, im] = self.parts(value, Bool)?;
        Ok(if is_pair(value) { self.steps.binary(Or, re, im) } else { re })
    }

    fn cast(&mut self, value: &Value, to: ElementType) -> Result<Value> {
        match to {
            Scalar(Bool) => self.truth(value).map(|truth| self.number(truth, Bool)),
            Scalar(_) if is_pair(value) => {
                Err(self.refusal(format_args!("a cast to {to} would lose a part; take one first")))
            }
            Complex(scalar) if !scalar.is_float() || scalar == BF16 => {
                Err(self.refusal(format_args!("there is no type {to}")))
            }
            _ => Ok(Value::Typed(to, self.parts(value, to.scalar())?)),
        }
    }

    fn classify(&mut self, function: Function, value: &Value, element: ElementType) -> Result<Value> {
        let parts = self.working_parts(value, if element.scalar() == F64 { F64 } else { F32 })?;
        let [re, im] = parts.map(|part| {
            let tested = if function == Function::IsNan { part } else { self.steps.binary(Sub, part, part) };
            self.steps.binary(Equal, tested, tested)
        });
        let passes = if element.components() == 2 { self.steps.binary(And, re, im) } else { re };
        Ok(if function == Function::IsNan { self.not(passes) } else { self.number(passes, Bool) })
    }

    fn compare(&mut self, test: Binary, operands: &[Value], element: ElementType) -> Result<Option<Value>> {
        let scalar = element.scalar();
        let is_integer = |value: &Value| match *value {
            Value::Typed(element, _) => !element.scalar().is_float(),
            _ => matches!(value, Value::Weak(Constant::Integer(_))),
        };
        let is_outside =
            |value: &Value| matches!(*value, Value::Weak(Constant::Integer(own)) if !fits(own, scalar));
        if operands.iter().all(is_integer) && (scalar.is_float() || operands.iter().any(is_outside)) {
            let (a, b) = (self.exact(&operands[0])?, self.exact(&operands[1])?);
            let truth = self.steps.compare_exact(test, a, b);
            return Ok(Some(self.number(truth, Bool)));
        }
        let mut side = |value: &Value| {
            // Rounded as the stored values were, so that `x == 0.1` finds them.
            let is_rounded = scalar.is_half() && matches!(value, Value::Weak(_));
            let parts = self.parts(value, if is_rounded { scalar } else { working(scalar) });
            parts.map(|parts| {
                parts.map(|part| self.steps.convert(part, if scalar == Bool { U8 } else { working(scalar) }))
            })
        };
        let (a, b) = (side(&operands[0])?, side(&operands[1])?);
        let [re, im] = self.steps.each_part(test, a, b);
        let truth = if element.components() == 2 { self.steps.binary(And, re, im) } else { re };
        Ok((element.components() == 1 || test == Equal).then(|| self.number(truth, Bool)))
    }

    fn unary(&mut self, function: Unary, value: &Value, own: ScalarType) -> Result<Option<Value>> {
        let scalar = match function {
            Neg if own == Bool => return Ok(None),
            Not | CountOnes if own.is_float() => return Ok(None),
            Neg | Not | CountOnes | Abs | Floor | Ceil | Round | Trunc => own,
            _ => float_for(own),
        };
        let [a, _] = self.working_parts(value, scalar)?;
        let step = match function {
            Floor | Ceil | Round | Trunc if !scalar.is_float() => a,
            Abs if scalar == Bool || !scalar.is_signed() => a,
            CountOnes => {
                let count = if scalar == Bool { a } else { self.steps.unary(function, a) };
                let count = self.steps.wrap(count, U8);
                return Ok(Some(self.number(count, U8)));
            }
            _ => self.steps.unary(function, a),
        };
        Ok(Some(self.number(step, scalar)))
    }

    fn binary(&mut self, function: Binary, operands: &[Value], own: ScalarType) -> Result<Option<Value>> {
        let (function, scalar) = match function {
            Add | Max if own == Bool => (Or, Bool),
            Mul | Min if own == Bool => (And, Bool),
            Sub if own == Bool => return Ok(None),
            And | Or | Xor if own.is_float() => return Ok(None),
            Pow if !own.is_float() && matches!(operands[1], Value::Weak(Constant::Integer(..0))) => {
                return Err(
                    self.refusal("an integer cannot be raised to a negative power; cast it to a float first")
                );
            }
            // A kernel with no call of `pow` has far more loads in flight.
            Pow if own.is_float()
                && matches!(operands[1], Value::Weak(Constant::Integer(2) | Constant::Float(2.0))) =>
            {
                let base = self.cast(&operands[0], Scalar(own))?;
                return self.apply(Function::Square, &[base]).map(Some);
            }
            Pow if own == Bool => (Pow, I8),
            Div if !own.is_float() => (Div, F64),
            Atan2 => (Atan2, float_for(own)),
            _ => (function, own),
        };
        let ([a, _], [b, _]) =
            (self.working_parts(&operands[0], scalar)?, self.working_parts(&operands[1], scalar)?);
        let step = self.steps.binary(function, a, b);
        Ok(Some(self.number(step, scalar)))
    }

    /// The functions of complex numbers, on those that are not.
    fn on_real(&mut self, function: Function, operands: &[Value], own: ScalarType) -> Result<Option<Value>> {
        Ok(Some(match function {
            Function::Component(_) if self.key.is_some() => {
                return Err(self.refusal("only a vector or complex number has components"));
            }
            Function::Component(part) => {
                let step = self.working_parts(&operands[0], own)?[part];
                self.number(step, own)
            }
            Function::Conj => operands[0].clone(),
            Function::NormSqr => self.apply(Function::Square, operands)?,
            Function::Angle => {
                let zero = self.steps.push(Operation::Literal(0), Bool);
                self.apply(Function::Binary(Atan2), &[self.number(zero, Bool), operands[0].clone()])?
            }
            Function::Complex => {
                let scalar = Some(float_for(own)).filter(|&scalar| scalar != BF16).unwrap_or(F32);
                let parts = [
                    self.working_parts(&operands[0], scalar)?[0],
                    self.working_parts(&operands[1], scalar)?[0],
                ];
                Value::Typed(Complex(scalar), parts)
            }
            _ => return Ok(None),
        }))
    }

    fn on_complex(
        &mut self,
        function: Function,
        operands: &[Value],
        scalar: ScalarType,
    ) -> Result<Option<Value>> {
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        let (a @ [re, im], b) = (self.working_parts(first, scalar)?, self.working_parts(last, scalar)?);
        let steps = &mut self.steps;
        let real = |step: usize| Ok(Some(Value::Typed(Scalar(scalar), [step; 2])));
        let parts = match function {
            Function::Component(part) => return real(a[part]),
            Function::Unary(Abs) => return real(steps.binary(Length, re, im)),
            Function::NormSqr => return real(steps.norm_sqr(a)),
            Function::Angle => return real(steps.binary(Atan2, im, re)),
            Function::Conj => [re, steps.unary(Neg, im)],
            Function::Unary(each @ (Neg | Round)) => a.map(|part| steps.unary(each, part)),
            Function::Unary(Exp) => steps.complex_exp(a),
            Function::Binary(each @ (Add | Sub)) => steps.each_part(each, a, b),
            Function::Binary(each @ (Mul | Div)) if !is_pair(last) => steps.each_part(each, a, [b[0]; 2]),
            Function::Binary(Mul) if !is_pair(first) => steps.each_part(Mul, [re; 2], b),
            Function::Binary(Mul) => steps.complex_mul(a, b),
            Function::Binary(Div) => steps.complex_div_scaled(a, b),
            Function::PlainDiv => steps.complex_div(a, b),
            _ => return Ok(None),
        };
        Ok(Some(Value::Typed(Complex(scalar), parts)))
    }
}
