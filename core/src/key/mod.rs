//! Expressions by which elements are compared, on the host and on a device alike.

pub mod expression;
mod order;
mod typing;

use std::ops::{Add, Div, Mul, Neg, Not, Sub};

pub use order::Order;

use self::expression::Arithmetic;

/// What elements are compared by: an expression of [`Key::value`]. It is computed in the same pass
/// as the search.
///
/// ```
/// use wavelane_core::Key;
///
/// let nearest_to_twenty = (Key::value() - 20.0).abs();
/// let longest_then_highest = Key::value().length().then(Key::value().y());
/// ```
///
/// Its types are checked against the elements' before anything runs:
///
/// * Floats compute in their own precision, each operation rounded separately. A constant takes
///   the precision of the float beside it.
/// * Integers compute exactly, so the absolute value of −128 as an `i8` is 128. An expression that
///   could span more than 64 bits is refused; [`to_f64`](Self::to_f64) then serves.
/// * The quotient or length of integers, and an integer with a float constant, are `f64`.
///
/// A key has at most 256 terms.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Key(Vec<Term>);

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
pub struct Condition(Vec<Term>);

/// Expressions are kept in postfix order, so that nothing about them recurses.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Term {
    Value,
    Left,
    Right,
    Integer(i128),
    Float(f64),
    Component(usize),
    Abs,
    Neg,
    Length,
    LengthSquared,
    CountOnes,
    ToF32,
    ToF64,
    Arithmetic(Arithmetic),
    Then,
    Less,
    Equal,
    And,
    Or,
    Not,
}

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

fn joined(mut terms: Vec<Term>, more: Vec<Term>, operation: Term) -> Vec<Term> {
    terms.extend(more);
    terms.push(operation);
    terms
}

macro_rules! unary {
    ($($(#[$doc:meta])* $name:ident: $term:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(self) -> Self {
            Self(joined(self.0, Vec::new(), $term))
        }
    )*};
}

impl Key {
    /// The element. A vector or complex number compares by its first component, then its second.
    pub fn value() -> Self {
        Self(vec![Term::Value])
    }

    /// The first of the two elements in a [`Condition`].
    pub fn left() -> Self {
        Self(vec![Term::Left])
    }

    /// The second of the two elements in a [`Condition`].
    pub fn right() -> Self {
        Self(vec![Term::Right])
    }

    unary! {
        /// The first component, or the real part.
        #[doc(alias = "re")]
        x: Term::Component(0);
        /// The second component, or the imaginary part.
        #[doc(alias = "im")]
        y: Term::Component(1);
        /// The absolute value; of a vector or complex number, its [`length`](Self::length).
        abs: Term::Abs;
        /// The Euclidean length, computed as [`Complex::abs_scaled`](crate::Complex::abs_scaled)
        /// is; of a number, its absolute value.
        length: Term::Length;
        /// The sum of the components' squares.
        length_squared: Term::LengthSquared;
        /// The set bits of an integer, in two's complement as wide as the element's components.
        #[doc(alias = "popcount")]
        count_ones: Term::CountOnes;
        /// The nearest `f32`.
        to_f32: Term::ToF32;
        /// The nearest `f64`.
        to_f64: Term::ToF64;
    }

    /// Breaks this key's ties with `next`.
    pub fn then(self, next: Self) -> Self {
        Self(joined(self.0, next.0, Term::Then))
    }

    /// `self < other`.
    pub fn less_than(self, other: impl Into<Self>) -> Condition {
        Condition(joined(self.0, other.into().0, Term::Less))
    }

    /// `self > other`.
    pub fn greater_than(self, other: impl Into<Self>) -> Condition {
        other.into().less_than(self)
    }

    /// `self == other`.
    pub fn equal_to(self, other: impl Into<Self>) -> Condition {
        Condition(joined(self.0, other.into().0, Term::Equal))
    }
}

impl Condition {
    /// Both hold.
    pub fn and(self, other: Self) -> Self {
        Self(joined(self.0, other.0, Term::And))
    }

    /// Either holds.
    pub fn or(self, other: Self) -> Self {
        Self(joined(self.0, other.0, Term::Or))
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self(joined(self.0, Vec::new(), Term::Not))
    }
}

impl Neg for Key {
    type Output = Self;

    fn neg(self) -> Self {
        Self(joined(self.0, Vec::new(), Term::Neg))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<Other: Into<Key>> $operator<Other> for Key {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                Self(joined(self.0, other.into().0, Term::Arithmetic(Arithmetic::$operator)))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

macro_rules! constants {
    ($term:ident: $($number:ty),*) => {$(
        impl From<$number> for Key {
            fn from(constant: $number) -> Self {
                Self(vec![Term::$term(constant.into())])
            }
        }
    )*};
}

constants!(Integer: i8, u8, i16, u16, i32, u32, i64, u64);
constants!(Float: f32, f64);
