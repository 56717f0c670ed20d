//! The complex operations that have names of their own.

use crate::{ElementType, ScalarType};

/// An element-by-element operation. Each has the bits of the [`Complex`](crate::Complex) method of its name,
/// wherever the device rounds correctly and keeps subnormals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ComplexOp {
    /// `a + b`.
    Add,
    /// `a − b`.
    Sub,
    /// `a × b`.
    Mul,
    /// `a ÷ b` by HIP's plain formula.
    Div,
    /// `a ÷ b` with no overflow or underflow on the way.
    DivScaled,
    /// `a × b + c`.
    MulAdd,
    /// `−a`.
    Neg,
    /// The conjugate.
    Conj,
    /// `a` times a real factor.
    Scale,
    /// The real part.
    Re,
    /// The imaginary part.
    Im,
    /// The squared magnitude.
    NormSqr,
    /// The magnitude by HIP's plain formula.
    Abs,
    /// The magnitude with no overflow or underflow on the way.
    AbsScaled,
    /// A complex number from a real one.
    FromReal,
    /// A complex number from its real and imaginary parts.
    FromParts,
    /// The same number in the other precision.
    Convert,
}

impl ComplexOp {
    /// Every operation.
    pub const ALL: &[Self] = &[
        Self::Add,
        Self::Sub,
        Self::Mul,
        Self::Div,
        Self::DivScaled,
        Self::MulAdd,
        Self::Neg,
        Self::Conj,
        Self::Scale,
        Self::Re,
        Self::Im,
        Self::NormSqr,
        Self::Abs,
        Self::AbsScaled,
        Self::FromReal,
        Self::FromParts,
        Self::Convert,
    ];

    /// How many inputs it takes.
    pub fn arity(self) -> usize {
        match self {
            Self::MulAdd => 3,
            Self::Add | Self::Sub | Self::Mul | Self::Div | Self::DivScaled | Self::FromParts => 2,
            _ => 1,
        }
    }

    /// The type of every input, for inputs of this precision.
    pub fn input_type(self, precision: ScalarType) -> ElementType {
        match self {
            Self::FromReal | Self::FromParts => ElementType::Scalar(precision),
            _ => ElementType::Complex(precision),
        }
    }

    /// The type of the output, for inputs of this precision.
    pub fn output_type(self, precision: ScalarType) -> ElementType {
        match self {
            Self::Re | Self::Im | Self::NormSqr | Self::Abs | Self::AbsScaled => {
                ElementType::Scalar(precision)
            }
            Self::Convert if precision == ScalarType::F32 => ElementType::Complex(ScalarType::F64),
            Self::Convert => ElementType::Complex(ScalarType::F32),
            _ => ElementType::Complex(precision),
        }
    }
}
