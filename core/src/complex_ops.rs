//! Complex arithmetic on buffers, element by element.

use crate::{Checked, ElementType, Error, Queue, RawView, Result, ScalarType};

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
    /// `a` times [`ComplexRequest::factor`].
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

/// One call of [`ComplexOps::apply`].
#[derive(Clone, Debug)]
pub struct ComplexRequest {
    /// What to compute.
    pub op: ComplexOp,
    /// As many as the operation's arity, each as long as the output.
    pub inputs: Vec<RawView>,
    /// Where the results go. It may be the very same view as any input, but may not overlap one in part.
    pub output: RawView,
    /// The factor of [`ComplexOp::Scale`], which is rounded to the elements' precision first.
    pub factor: f64,
}

impl ComplexRequest {
    /// A request with a factor of 1.
    pub fn new(op: ComplexOp, inputs: Vec<RawView>, output: RawView) -> Self {
        Self { op, inputs, output, factor: 1.0 }
    }

    /// Checks the request for the device of `queue`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        let (op, owner) = (self.op, queue.owner());
        if self.inputs.len() != op.arity() {
            return Err(Error::InvalidArgument(format!(
                "{op:?} takes {} inputs, not {}",
                op.arity(),
                self.inputs.len()
            )));
        }
        let first = &self.inputs[0];
        first.expect_type("an input", |element| element.scalar().is_float())?;
        let precision = first.element().scalar();
        for input in &self.inputs {
            input.expect("an input", owner, op.input_type(precision), first.len())?;
        }
        self.output.expect("the output", owner, op.output_type(precision), first.len())?;
        self.inputs.iter().try_for_each(|input| self.output.expect_same_or_apart("the output", input))?;
        queue.info().require(first.element())?;
        queue.info().require(self.output.element())?;
        Ok(Checked(self))
    }
}

/// Complex arithmetic on a backend's buffers.
pub trait ComplexOps {
    /// Queues the operation.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] for scratch, and the failure of the compiler or the driver.
    fn apply(&self, request: &Checked<ComplexRequest>) -> Result<()>;
}
