//! Rust's operators on expressions, and what converts into one.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Sub};

use super::Expr;
use super::formula::{Binary, Unary};
use super::term::{Constant, Function, Leaf, Term};
use crate::{Array, Complex, Real};

macro_rules! operators {
    ($($operator:ident $method:ident $function:ident),*) => {$(
        impl<Other: Into<Expr>> $operator<Other> for Expr {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.apply(Function::Binary(Binary::$function), [other.into()])
            }
        }

        operators!(@left $operator $method: i32, f64);
    )*};
    // One type of each kind, so that a bare number on the left needs no suffix.
    (@left $operator:ident $method:ident: $($number:ty),*) => {$(
        impl $operator<Expr> for $number {
            type Output = Expr;

            fn $method(self, other: Expr) -> Expr {
                Expr::from(self).$method(other)
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);

impl Neg for Expr {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Function::Unary(Unary::Neg), [])
    }
}

impl Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        self.apply(Function::Unary(Unary::Not), [])
    }
}

macro_rules! constants {
    ($kind:ident: $($number:ty),*) => {$(
        impl From<$number> for Expr {
            fn from(constant: $number) -> Self {
                Self(vec![Term::Constant(Constant::$kind(constant.into()))])
            }
        }
    )*};
}
constants!(Bool: bool);
constants!(Integer: i8, u8, i16, u16, i32, u32, i64, u64);
constants!(Float: half::f16, half::bf16, f32, f64);

impl<T: Real> From<Complex<T>> for Expr {
    fn from(constant: Complex<T>) -> Self {
        Self(vec![Term::Constant(Constant::Complex(constant.re.into(), constant.im.into()))])
    }
}

impl From<Array> for Expr {
    fn from(array: Array) -> Self {
        Self::leaf(Leaf::Array(array))
    }
}

impl From<&Array> for Expr {
    fn from(array: &Array) -> Self {
        array.expr()
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}
