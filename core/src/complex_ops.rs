//! Complex arithmetic on buffers, element by element.

use crate::{
    Array, Arrays, Checked, Complex, ElementType, Engine, Error, Input, Output, Queue, RawView, Real, Result,
    ScalarType,
};

/// An element-by-element operation. Each has the bits of the [`Complex`] method of its name,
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
    fn apply(&self, request: &Checked<ComplexRequest>) -> Result<()>;
}

/// Complex arithmetic on an [`Engine`], element by element. All arguments have one length.
#[derive(Clone, Copy, Debug)]
pub struct Elementwise<'a>(&'a Engine);

impl Engine {
    /// Complex arithmetic, element by element: `gpu.complex().mul(&a, &b, &mut product)`.
    pub fn complex(&self) -> Elementwise<'_> {
        Elementwise(self)
    }
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident: $op:ident($($input:ident: $from:ty),*) -> $to:ty;)*) => {$(
        $(#[$doc])*
        pub fn $name<T: Real>(self, $($input: &impl Input<$from>,)* output: &mut impl Output<$to>) -> Result<()> {
            self.0.arrays().complex(ComplexOp::$op, &[$($input.array()),*], output.array(), 1.0)
        }
    )*};
}

macro_rules! assigning_operations {
    ($($(#[$doc:meta])* $name:ident: $op:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name<T: Real>(self, a: &mut impl Output<Complex<T>>, b: &impl Input<Complex<T>>) -> Result<()> {
            self.0.arrays().complex(ComplexOp::$op, &[a.array(), b.array()], a.array(), 1.0)
        }
    )*};
}

#[allow(clippy::should_implement_trait, reason = "these take buffers, not a second `Elementwise`")]
impl Elementwise<'_> {
    operations! {
        /// `a + b`.
        add: Add(a: Complex<T>, b: Complex<T>) -> Complex<T>;
        /// `a − b`.
        sub: Sub(a: Complex<T>, b: Complex<T>) -> Complex<T>;
        /// `a × b`.
        mul: Mul(a: Complex<T>, b: Complex<T>) -> Complex<T>;
        /// `a ÷ b` by HIP's plain formula, which overflows where `|b|²` does.
        div: Div(a: Complex<T>, b: Complex<T>) -> Complex<T>;
        /// `a ÷ b` with no overflow or underflow on the way.
        div_scaled: DivScaled(a: Complex<T>, b: Complex<T>) -> Complex<T>;
        /// `a × b + c`.
        mul_add: MulAdd(a: Complex<T>, b: Complex<T>, c: Complex<T>) -> Complex<T>;
        /// `−a`.
        neg: Neg(a: Complex<T>) -> Complex<T>;
        /// The conjugate.
        conj: Conj(a: Complex<T>) -> Complex<T>;
        /// The real parts.
        re: Re(a: Complex<T>) -> T;
        /// The imaginary parts.
        im: Im(a: Complex<T>) -> T;
        /// `|a|²`.
        norm_sqr: NormSqr(a: Complex<T>) -> T;
        /// `|a|` by HIP's plain formula, which overflows where `|a|²` does.
        abs: Abs(a: Complex<T>) -> T;
        /// `|a|` with no overflow or underflow on the way.
        abs_scaled: AbsScaled(a: Complex<T>) -> T;
        /// `re + 0i`.
        from_real: FromReal(re: T) -> Complex<T>;
        /// `re + im·i`.
        from_parts: FromParts(re: T, im: T) -> Complex<T>;
    }

    assigning_operations! {
        /// `a += b`.
        add_assign: Add;
        /// `a −= b`.
        sub_assign: Sub;
        /// `a ×= b`.
        mul_assign: Mul;
        /// `a ÷= b`.
        div_assign: Div;
    }

    /// `a × factor`.
    pub fn scale<T: Real>(
        self,
        a: &impl Input<Complex<T>>,
        factor: T,
        output: &mut impl Output<Complex<T>>,
    ) -> Result<()> {
        self.0.arrays().complex(ComplexOp::Scale, &[a.array()], output.array(), factor.into())
    }

    /// `a ×= factor`.
    pub fn scale_assign<T: Real>(self, a: &mut impl Output<Complex<T>>, factor: T) -> Result<()> {
        self.0.arrays().complex(ComplexOp::Scale, &[a.array()], a.array(), factor.into())
    }

    /// `a` in the output's precision, rounded to nearest. Within one precision it is a copy.
    pub fn convert<T: Real, U: Real>(
        self,
        a: &impl Input<Complex<T>>,
        output: &mut impl Output<Complex<U>>,
    ) -> Result<()> {
        if T::TYPE == U::TYPE {
            return self.0.arrays().copy(a.array(), output.array());
        }
        self.0.arrays().complex(ComplexOp::Convert, &[a.array()], output.array(), 1.0)
    }
}

impl Arrays<'_> {
    /// Any of [`Engine::complex`]'s operations, on arrays of one shape. The output may be one of the inputs.
    /// Only [`ComplexOp::Scale`] uses `factor`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn complex(self, op: ComplexOp, inputs: &[&Array], output: &Array, factor: f64) -> Result<()> {
        span!("complex", self.0, output);
        let first = inputs.first().copied().unwrap_or(output);
        self.call(|call| {
            let inputs = inputs
                .iter()
                .map(|input| call.input_like("an input", input, first))
                .collect::<Result<_>>()?;
            let request =
                ComplexRequest { op, inputs, output: call.output_like("the output", output, first)?, factor };
            self.0.backend().complex_ops().apply(&request.check(self.0.queue())?)
        })
    }
}
