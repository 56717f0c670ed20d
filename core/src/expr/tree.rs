//! The expression that callers build.

use super::formula::{Binary, Unary};
use super::term::{Function, Leaf, Term};
use crate::{Array, ElementType};

/// A formula over arrays and constants, as plain data. Nothing is computed until it is
/// [evaluated](crate::Engine::evaluate) or [reduced](crate::Engine::moments_along), and then in one pass.
///
/// ```
/// # use wavelane_core::{Array, Engine, Expr, Result};
/// # fn example(gpu: &Engine, a: &Array, b: &Array) -> Result<()> {
/// let decibels = gpu.evaluate(a.expr().norm_sqr().log10() * 10.0)?;
/// let error = gpu.sum((a.expr() - b).abs().square())?;
/// gpu.evaluate_into(a.expr().less_than(0).select(f32::NAN, a), a)?; // in place
/// # Ok(())
/// # }
/// ```
///
/// Shapes broadcast and types are promoted as in NumPy 2. A constant takes the type of what stands beside it, as a
/// Python number does there, and reaches the kernel as an argument, so a new value compiles nothing.
/// `+ - * /` and `-` are arithmetic, and `& | ^ !` are logic on `bool` and work on the bits of integers.
///
/// An expression has at most 1,024 terms, and 60 different arrays and indices.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Expr(pub(crate) Vec<Term>);

macro_rules! unary {
    ($($(#[$doc:meta])* $name:ident: $function:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(self) -> Self {
            self.apply($function, [])
        }
    )*};
}

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident: $function:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(self, other: impl Into<Self>) -> Self {
            self.apply(Function::Binary(Binary::$function), [other.into()])
        }
    )*};
}

impl Array {
    /// Its elements, as the start of an expression.
    pub fn expr(&self) -> Expr {
        Expr::leaf(Leaf::Array(self.clone()))
    }
}

impl Expr {
    pub(crate) fn leaf(leaf: Leaf) -> Self {
        Self(vec![Term::Leaf(leaf)])
    }

    pub(crate) fn apply(mut self, function: Function, others: impl IntoIterator<Item = Self>) -> Self {
        self.0.extend(others.into_iter().flat_map(|other| other.0));
        self.0.push(Term::Apply(function));
        self
    }

    /// The element that a search compares, in an expression that becomes a [`Key`](crate::Key); or a result, in
    /// the expression that a transform [stores](crate::Transform::store).
    pub fn value() -> Self {
        Self::leaf(Leaf::Value)
    }

    /// Each element's position along this axis of the whole expression, as an `i64`.
    pub fn index(axis: usize) -> Self {
        Self::leaf(Leaf::Index(Some(axis)))
    }

    /// Each element's position among all, in row-major order, as an `i64`.
    pub fn flat_index() -> Self {
        Self::leaf(Leaf::Index(None))
    }

    /// `re + im·i`.
    pub fn complex(re: impl Into<Self>, im: impl Into<Self>) -> Self {
        re.into().apply(Function::Complex, [im.into()])
    }

    /// `then` where this is true or not zero, and elsewhere `otherwise`.
    #[doc(alias = "where")]
    pub fn select(self, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
        self.apply(Function::Where, [then.into(), otherwise.into()])
    }

    /// In another type, by the rule of [`Engine::convert`](crate::Engine::convert): `x.cast(f32::TYPE)`.
    #[doc(alias = "astype")]
    pub fn cast(self, to: ElementType) -> Self {
        self.apply(Function::Cast(to), [])
    }

    /// No less than `least` and no more than `most`. NaN stays NaN.
    #[doc(alias = "clip")]
    pub fn clamp(self, least: impl Into<Self>, most: impl Into<Self>) -> Self {
        self.max(least).min(most)
    }

    /// `self > other`.
    pub fn greater_than(self, other: impl Into<Self>) -> Self {
        other.into().less_than(self)
    }

    /// `self >= other`.
    pub fn at_least(self, other: impl Into<Self>) -> Self {
        other.into().at_most(self)
    }

    /// `self != other`, which is true of a NaN.
    pub fn not_equal_to(self, other: impl Into<Self>) -> Self {
        self.equal_to(other).apply(Function::Unary(Unary::Not), [])
    }

    binary! {
        /// `self < other`.
        less_than: Less;
        /// `self <= other`.
        at_most: LessEqual;
        /// `self == other`.
        equal_to: Equal;
        /// The lesser, or NaN if either is. −0 is below +0.
        min: Min;
        /// The greater, or NaN if either is. +0 is above −0.
        max: Max;
        /// `self` to the power `other`. An integer's negative power is rounded towards zero, and zero's is 0.
        pow: Pow;
        /// The angle of the point whose y is `self` and whose x is `other`, from −π to π.
        atan2: Atan2;
    }

    unary! {
        /// The absolute value; of a complex number or a vector, its length, with no overflow on the way.
        abs: Function::Unary(Unary::Abs);
        /// Times itself.
        square: Function::Square;
        /// The square of the absolute value.
        norm_sqr: Function::NormSqr;
        /// The real part, or a vector's first component.
        re: Function::Component(0);
        /// The imaginary part, or a vector's second component.
        im: Function::Component(1);
        /// The conjugate.
        conj: Function::Conj;
        /// A complex number's argument, from −π to π.
        #[doc(alias("arg", "phase"))]
        angle: Function::Angle;
        /// Rounded down.
        floor: Function::Unary(Unary::Floor);
        /// Rounded up.
        ceil: Function::Unary(Unary::Ceil);
        /// Rounded to the nearest whole number, and halfway to the even one.
        round: Function::Unary(Unary::Round);
        /// Rounded towards zero.
        trunc: Function::Unary(Unary::Trunc);
        /// The square root.
        sqrt: Function::Unary(Unary::Sqrt);
        /// e to this power, which may be complex.
        exp: Function::Unary(Unary::Exp);
        /// The natural logarithm.
        #[doc(alias = "ln")]
        log: Function::Unary(Unary::Log);
        /// The logarithm to base 10.
        log10: Function::Unary(Unary::Log10);
        /// The sine of an angle in radians.
        sin: Function::Unary(Unary::Sin);
        /// The cosine of an angle in radians.
        cos: Function::Unary(Unary::Cos);
        /// The hyperbolic tangent.
        tanh: Function::Unary(Unary::Tanh);
        /// Whether it, or either part, is NaN.
        is_nan: Function::IsNan;
        /// Whether it, and each part, is neither NaN nor infinite.
        is_finite: Function::IsFinite;
        /// The set bits of an integer in two's complement, as a `u8`.
        #[doc(alias = "popcount")]
        count_ones: Function::Unary(Unary::CountOnes);
    }
}
