//! The steps between the stages of a pipeline: filling, changing type, and applying a window or filter.

use crate::{Checked, CopyRequest, ElementType, Error, Queue, RawValue, RawView, Result};

/// One call of [`ArrayOps::fill`].
#[derive(Clone, Debug)]
pub struct FillRequest {
    /// Any elements; integers or floats if there is a step.
    pub output: RawView,
    /// The first element.
    pub first: RawValue,
    /// What each index adds, as [`Engine::iota`](crate::Engine::iota) says; `None` to repeat the first's bits.
    pub step: Option<RawValue>,
}

impl FillRequest {
    /// A request with these fields.
    pub fn new(output: RawView, first: RawValue, step: Option<RawValue>) -> Self {
        Self { output, first, step }
    }

    /// Checks the request for the device of `queue`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        self.output.expect_owner(queue.owner())?;
        if self.step.is_some() {
            self.output.expect_numbers("the output", queue)?;
            self.output.expect_type("the output", |element| element.scalar() != crate::ScalarType::Bool)?;
        }
        Ok(Checked(self))
    }
}

/// One call of [`ArrayOps::convert`].
#[derive(Clone, Debug)]
pub struct ConvertRequest {
    /// Any elements.
    pub input: RawView,
    /// As many elements, with as many components; or complex ones, for an input of plain numbers.
    pub output: RawView,
}

impl ConvertRequest {
    /// A request to convert `input` to the type of `output`.
    pub fn new(input: RawView, output: RawView) -> Self {
        Self { input, output }
    }

    /// Checks the request for the device of `queue`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        let Self { input, output } = &self;
        input.expect_owner(queue.owner())?;
        output.expect("the output", queue.owner(), output.element(), input.len())?;
        output.expect_type("the output", |element| {
            element.components() == input.element().components() || matches!(element, ElementType::Complex(_))
        })?;
        output.expect_apart("the output", [input])?;
        queue.info().require(input.element())?;
        queue.info().require(output.element())?;
        Ok(Checked(self))
    }
}

/// One call of [`ArrayOps::multiply_rows`].
#[derive(Clone, Debug)]
pub struct MultiplyRowsRequest {
    /// Whole rows of real or complex floats.
    pub input: RawView,
    /// One row, of the input's type or of its components' type.
    pub factors: RawView,
    /// The input's type and length. It may be the very same view.
    pub output: RawView,
}

impl MultiplyRowsRequest {
    /// A request to write each row of `input`, times `factors`, to `output`.
    pub fn new(input: RawView, factors: RawView, output: RawView) -> Self {
        Self { input, factors, output }
    }

    /// Checks the request for the device of `queue`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors) that concern its arguments.
    pub fn check(self, queue: &dyn Queue) -> Result<Checked<Self>> {
        let Self { input, factors, output } = &self;
        let element = input.element();
        input.expect_owner(queue.owner())?;
        input.expect_type("the input", ElementType::is_float)?;
        factors.expect_owner(queue.owner())?;
        factors.expect_type("the factors", |own| {
            own == element || own == ElementType::Scalar(element.scalar())
        })?;
        whole_rows(input.len(), factors.len())?;
        output.expect("the output", queue.owner(), element, input.len())?;
        output.expect_same_or_apart("the output", input)?;
        output.expect_apart("the output", [factors])?;
        queue.info().require(element)?;
        Ok(Checked(self))
    }
}

/// How many rows of `row_len` make `len` elements.
pub(crate) fn whole_rows(len: usize, row_len: usize) -> Result<usize> {
    if !len.is_multiple_of(row_len) {
        return Err(Error::InvalidArgument(format!("{len} elements do not make whole rows of {row_len}")));
    }
    Ok(len / row_len.max(1))
}

/// Filling, conversion and broadcasting on a backend's buffers.
pub trait ArrayOps {
    /// Queues the filling.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] for scratch, and the failure of the compiler or the driver.
    fn fill(&self, request: &Checked<FillRequest>) -> Result<()>;

    /// Queues the conversion that [`Engine::convert`](crate::Engine::convert) describes.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] for scratch, and the failure of the compiler or the driver.
    fn convert(&self, request: &Checked<ConvertRequest>) -> Result<()>;

    /// Queues the multiplication, with the bits of `element * factor` on the host.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] for scratch, and the failure of the compiler or the driver.
    fn multiply_rows(&self, request: &Checked<MultiplyRowsRequest>) -> Result<()>;

    /// Queues the strided copy. Without it, a backend takes only contiguous arrays.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] by default, and otherwise the failure of the compiler or the driver.
    fn copy_strided(&self, request: &Checked<CopyRequest>) -> Result<()> {
        let _ = request;
        Err(Error::Unsupported {
            device: "this backend".into(),
            feature: "arrays that are not contiguous".into(),
        })
    }
}
