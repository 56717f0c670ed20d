//! The terms of an expression, before it has met its types.

use super::formula::{Binary, Unary};
use crate::{Array, ElementType};

/// Expressions are kept in postfix order, so that nothing about them recurses.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    Leaf(Leaf),
    Constant(Constant),
    /// Of the last [`arity`](Function::arity) values.
    Apply(Function),
}

/// What differs from element to element.
#[derive(Clone, Debug)]
pub(crate) enum Leaf {
    Array(Array),
    /// The position along an axis, or among all the elements.
    Index(Option<usize>),
    /// The element that a key is asked about.
    Value,
    /// The left or the right element of a condition, or an argument of a built-in operation.
    Argument(usize),
}

impl PartialEq for Leaf {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Array(a), Self::Array(b)) => a.is_same(b),
            (Self::Index(a), Self::Index(b)) => a == b,
            (Self::Argument(a), Self::Argument(b)) => a == b,
            (a, b) => matches!((a, b), (Self::Value, Self::Value)),
        }
    }
}

/// A number that takes its type from what stands beside it, as Python's do in NumPy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Constant {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Complex(f64, f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Function {
    Unary(Unary),
    Binary(Binary),
    Cast(ElementType),
    Component(usize),
    Square,
    NormSqr,
    Conj,
    Angle,
    IsNan,
    IsFinite,
    /// A complex number from its parts.
    Complex,
    /// Complex division by HIP's formula, with no scaling.
    PlainDiv,
    /// A key, and another that breaks its ties.
    Then,
    Where,
}

impl Function {
    pub(super) fn arity(self) -> usize {
        match self {
            Self::Where => 3,
            Self::Binary(_) | Self::Complex | Self::PlainDiv | Self::Then => 2,
            _ => 1,
        }
    }

    /// For a message.
    pub(super) fn name(self) -> String {
        match self {
            Self::Unary(function) => format!("{function:?}").to_lowercase(),
            Self::Binary(function) if function.compares() => "a comparison".into(),
            Self::Binary(function) => format!("{function:?}").to_lowercase(),
            Self::Cast(element) => format!("a cast to {element}"),
            other => format!("{other:?}").to_lowercase(),
        }
    }
}

impl Constant {
    /// The real and the imaginary part.
    pub(super) fn parts(self) -> [f64; 2] {
        match self {
            Self::Bool(truth) => [truth.into(), 0.0],
            Self::Integer(integer) => [integer as f64, 0.0],
            Self::Float(float) => [float, 0.0],
            Self::Complex(re, im) => [re, im],
        }
    }

    /// `function` of constants, where Python would make that a constant too. So `x * (2 * pi)` keeps the type of `x`.
    pub(super) fn folded(function: Function, operands: &[Self]) -> Option<Self> {
        use {Binary::*, Constant::*, Unary::*};
        let complex = |z: crate::Complex<f64>| Complex(z.re, z.im);
        let number = |constant: Self| crate::Complex::new(constant.parts()[0], constant.parts()[1]);
        Some(match (function, operands) {
            (Function::Unary(Neg), [Integer(a)]) => Integer(a.checked_neg()?),
            (Function::Unary(Neg), [Float(a)]) => Float(-a),
            (Function::Unary(Neg), [Complex(re, im)]) => Complex(-re, -im),
            (Function::Unary(function), [a @ (Integer(_) | Float(_))]) => {
                Float(match (function, a.parts()[0]) {
                    (Sqrt, a) => a.sqrt(),
                    (Exp, a) => a.exp(),
                    (Log, a) => a.ln(),
                    (Log10, a) => a.log10(),
                    _ => return None,
                })
            }
            (Function::Binary(Add), [Integer(a), Integer(b)]) => Integer(a.checked_add(*b)?),
            (Function::Binary(Sub), [Integer(a), Integer(b)]) => Integer(a.checked_sub(*b)?),
            (Function::Binary(Mul), [Integer(a), Integer(b)]) => Integer(a.checked_mul(*b)?),
            (Function::Binary(Pow), [Integer(a), Integer(b @ 0..128)]) => Integer(a.checked_pow(*b as u32)?),
            (Function::Binary(function), &[a @ Complex(..), b] | &[a, b @ Complex(..)]) => match function {
                Add => complex(number(a) + number(b)),
                Sub => complex(number(a) - number(b)),
                Mul => complex(number(a) * number(b)),
                Div => complex(number(a).div_scaled(number(b))),
                _ => return None,
            },
            (Function::Binary(function), [a, b]) => Float(match (function, a.parts()[0], b.parts()[0]) {
                (Add, a, b) => a + b,
                (Sub, a, b) => a - b,
                (Mul, a, b) => a * b,
                (Div, a, b) => a / b,
                (Pow, a, b) => a.powf(b),
                _ => return None,
            }),
            _ => return None,
        })
    }
}
