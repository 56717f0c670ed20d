//! Complex arithmetic, element by element.

use crate::expr::built_in;
use crate::{Array, Arrays, Complex, ComplexOp, Engine, Error, Input, Output, Real, Result};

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
        ///
        /// # Errors
        ///
        /// Those of [every operation](Arrays#errors).
        pub fn $name<T: Real>(self, $($input: &impl Input<$from>,)* output: &mut impl Output<$to>) -> Result<()> {
            self.0.arrays().complex(ComplexOp::$op, &[$($input.array()),*], output.array(), 1.0)
        }
    )*};
}

macro_rules! assigning_operations {
    ($($(#[$doc:meta])* $name:ident: $op:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// # Errors
        ///
        /// Those of [every operation](Arrays#errors).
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
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn scale<T: Real>(
        self,
        a: &impl Input<Complex<T>>,
        factor: T,
        output: &mut impl Output<Complex<T>>,
    ) -> Result<()> {
        self.0.arrays().complex(ComplexOp::Scale, &[a.array()], output.array(), factor.into())
    }

    /// `a ×= factor`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn scale_assign<T: Real>(self, a: &mut impl Output<Complex<T>>, factor: T) -> Result<()> {
        self.0.arrays().complex(ComplexOp::Scale, &[a.array()], a.array(), factor.into())
    }

    /// `a` in the output's precision, rounded to nearest. Within one precision it is a copy.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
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
        if inputs.len() != op.arity() {
            return Err(Error::InvalidArgument(format!(
                "{op:?} takes {} inputs, not {}",
                op.arity(),
                inputs.len()
            )));
        }
        let (first, precision) = (inputs[0], inputs[0].element().scalar());
        for input in inputs {
            input.span().expect_type("an input", |own| {
                own == op.input_type(precision)
                    && (precision.is_real() || precision == crate::ScalarType::F16)
            })?;
            input.expect_shape("an input", first)?;
        }
        output.span().expect_type("the output", |own| own == op.output_type(precision))?;
        output.expect_shape("the output", first)?;
        self.evaluate(&built_in::complex(op, factor).0, inputs, output)
    }
}
