//! Filling, conversion, and multiplication broadcast over rows.

use crate::array_ops::whole_rows;
use crate::expr::built_in::argument;
use crate::{
    Array, Arrays, Element, ElementType, Engine, Error, FillRequest, Float, Input, Output, RawValue, Result,
    Scalar,
};

impl Engine {
    /// Writes `value` to every element.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn fill<T: Element>(&self, output: &mut impl Output<T>, value: T) -> Result<()> {
        self.arrays().fill(output.array(), RawValue::new(value), None)
    }

    /// Writes `first + index × step` to each element, computed in `T`: integers wrap, and floats
    /// round the index, the product and the sum. Halves do that in `f32`, and round once more.
    /// [`Bool`](crate::Bool) is refused.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    #[doc(alias("arange", "sequence"))]
    pub fn iota<T: Scalar>(&self, output: &mut impl Output<T>, first: T, step: T) -> Result<()> {
        self.arrays().fill(output.array(), RawValue::new(first), Some(RawValue::new(step)))
    }

    /// Converts each component to the output's type. A plain number can also become a complex one.
    ///
    /// A float result is rounded to nearest. An integer result is rounded towards zero and
    /// saturates at its type's limits, and NaN becomes 0.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn convert<T: Element, U: Element>(
        &self,
        input: &impl Input<T>,
        output: &mut impl Output<U>,
    ) -> Result<()> {
        self.arrays().convert(input.array(), output.array())
    }

    /// Multiplies each row of `input` by `factors`, element by element: a window, or a filter.
    ///
    /// A row is as long as `factors`, which has the input's type or, for complex input, its real type.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn multiply_rows<T: Float, F: Float>(
        &self,
        input: &impl Input<T>,
        factors: &impl Input<F>,
        output: &mut impl Output<T>,
    ) -> Result<()> {
        self.arrays().multiply_rows(input.array(), factors.array(), output.array())
    }

    /// [`multiply_rows`](Self::multiply_rows) in place.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn multiply_rows_assign<T: Float, F: Float>(
        &self,
        rows: &mut impl Output<T>,
        factors: &impl Input<F>,
    ) -> Result<()> {
        self.arrays().multiply_rows(rows.array(), factors.array(), rows.array())
    }
}

impl Arrays<'_> {
    /// [`Engine::fill`], or with a `step` [`Engine::iota`]. Both values are of the output's type.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn fill(self, output: &Array, first: RawValue, step: Option<RawValue>) -> Result<()> {
        span!("fill", self.0, output);
        self.call(|call| {
            self.0
                .backend()
                .array_ops()
                .fill(&FillRequest::new(call.output(output)?, first, step).check(self.0.queue())?)
        })
    }

    /// [`Engine::convert`], between arrays of one shape.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn convert(self, input: &Array, output: &Array) -> Result<()> {
        let parts = input.element().components();
        output.span().expect_type("the output", |own| {
            own.components() == parts || matches!(own, ElementType::Complex(_))
        })?;
        output.expect_shape("the output", input)?;
        match parts {
            1 => self.evaluate(&argument(0).0, &[input], output),
            _ => self.evaluate(&argument(0).0, &[&input.components()?], &output.components()?),
        }
    }

    /// [`Engine::multiply_rows`]. The output has the input's shape, and may be the input.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn multiply_rows(self, input: &Array, factors: &Array, output: &Array) -> Result<()> {
        let element = input.element();
        input.span().expect_type("the input", |own| {
            own.scalar().is_float() && !matches!(own, ElementType::Vector2(_))
        })?;
        factors.span().expect_type("the factors", |own| {
            own == element || own == ElementType::Scalar(element.scalar())
        })?;
        output.span().expect_type("the output", |own| own == element)?;
        output.expect_shape("the output", input)?;
        let shape = [whole_rows(input.len(), factors.len())?, factors.len()];
        if output.may_overlap(factors) {
            return Err(Error::Overlap { what: "the output" });
        }
        self.call(|call| {
            let (rows, factors) = (Array::from(call.input(input)?), Array::from(call.input(factors)?));
            let output = Array::from(call.output(output)?).reshape(&shape)?;
            self.evaluate(&(argument(0) * argument(1)).0, &[&rows.reshape(&shape)?, &factors], &output)
        })
    }
}
