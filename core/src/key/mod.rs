//! Expressions by which elements are compared, on the host and on a device alike.

mod order;

use std::ops::{Add, Div, Mul, Neg, Not, Sub};
use std::str::FromStr;

pub use order::{Form, Order};

use crate::expr::built_in::argument;
use crate::expr::parse::Parser;
use crate::expr::term::Function;
use crate::{Element, Error, Expr, Result};

/// What elements are compared by: an expression of [`Key::value`]. It is computed in the same pass
/// as the search.
///
/// ```
/// use wavelane_core::{Expr, Key};
///
/// let nearest_to_twenty = (Key::value() - 20.0).abs();
/// let longest_then_highest = Key::value().length().then(Key::value().y());
/// let by_phase = Key::from(Expr::value().angle());
/// assert_eq!("abs(x - 20.0)".parse(), Ok(nearest_to_twenty));
/// ```
///
/// Any [`Expr`] of [`Expr::value`] and constants is one. Its types are checked against the elements' before
/// anything runs, by rules that never let an order wrap around:
///
/// * Floats compute in their own precision, each operation rounded separately. A constant or an integer takes
///   the precision of the float beside it.
/// * Integers compute exactly, so the absolute value of −128 as an `i8` is 128. An expression that
///   could span more than 64 bits is refused; [`to_f64`](Self::to_f64) then serves.
/// * The quotient or length of integers, and an integer with a float constant, are `f64`.
///
/// A key has at most 256 terms.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Key(Expr);

/// Whether the element [`Key::left`] comes before the element [`Key::right`].
///
/// ```
/// use wavelane_core::Key;
///
/// let by_slope = (Key::left().y() * Key::right().x()).less_than(Key::right().y() * Key::left().x());
/// ```
///
/// It should be a strict weak order. If it is not, a search gives some index in range.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Condition(Expr);

/// What a search compares by, before it has met an element type.
#[derive(Clone, Debug)]
pub(crate) enum Criterion {
    Key(Key),
    Condition(Condition),
    Source(String),
}

impl Default for Criterion {
    fn default() -> Self {
        Self::Key(Key::value())
    }
}

macro_rules! unary {
    ($($(#[$doc:meta])* $name:ident: $method:ident($($argument:expr)?);)*) => {$(
        $(#[$doc])*
        pub fn $name(self) -> Self {
            Self(self.0.$method($($argument)?))
        }
    )*};
}

impl Key {
    /// The element. A vector or complex number compares by its first component, then its second.
    pub fn value() -> Self {
        Self(Expr::value())
    }

    /// The first of the two elements in a [`Condition`].
    pub fn left() -> Self {
        Self(argument(0))
    }

    /// The second of the two elements in a [`Condition`].
    pub fn right() -> Self {
        Self(argument(1))
    }

    unary! {
        /// The first component, or the real part.
        #[doc(alias = "re")]
        x: re();
        /// The second component, or the imaginary part.
        #[doc(alias = "im")]
        y: im();
        /// The absolute value; of a vector or complex number, its [`length`](Self::length).
        abs: abs();
        /// The Euclidean length, computed as [`Complex::abs_scaled`](crate::Complex::abs_scaled)
        /// is; of a number, its absolute value.
        length: abs();
        /// The sum of the components' squares.
        length_squared: norm_sqr();
        /// The set bits of an integer, in two's complement as wide as the element's components.
        #[doc(alias = "popcount")]
        count_ones: count_ones();
        /// The nearest `f32`.
        to_f32: cast(f32::TYPE);
        /// The nearest `f64`.
        to_f64: cast(f64::TYPE);
    }

    /// Breaks this key's ties with `next`.
    pub fn then(self, next: Self) -> Self {
        Self(self.0.apply(Function::Then, [next.0]))
    }

    /// `self < other`.
    pub fn less_than(self, other: impl Into<Self>) -> Condition {
        Condition(self.0.less_than(other.into().0))
    }

    /// `self > other`.
    pub fn greater_than(self, other: impl Into<Self>) -> Condition {
        other.into().less_than(self)
    }

    /// `self == other`.
    pub fn equal_to(self, other: impl Into<Self>) -> Condition {
        Condition(self.0.equal_to(other.into().0))
    }
}

impl<Other: Into<Expr>> From<Other> for Key {
    fn from(expr: Other) -> Self {
        Self(expr.into())
    }
}

/// As [`Expr::parse`] reads it, with `x` or `value` for the element. A function alone applies to that, and further
/// keys after commas break ties: `length, im`.
impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let names = [("x", Expr::value()), ("value", Expr::value())];
        let mut parser = Parser::new(text, &names, Some(Expr::value()));
        let key = parser.list()?.into_iter().map(Self).reduce(Self::then);
        parser.end().map(|()| key.unwrap_or_else(Self::value))
    }
}

impl Condition {
    /// Both hold.
    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Either holds.
    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl Neg for Key {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<Other: Into<Key>> $operator<Other> for Key {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                Self(self.0.$method(other.into().0))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);
