//! The steps between the stages of a pipeline: filling, copying between layouts, and evaluating expressions.

use crate::{Checked, CopyRequest, Error, EvaluateRequest, Queue, RawValue, RawView, Result};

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

/// How many rows of `row_len` make `len` elements.
pub(crate) fn whole_rows(len: usize, row_len: usize) -> Result<usize> {
    if !len.is_multiple_of(row_len) {
        return Err(Error::InvalidArgument(format!("{len} elements do not make whole rows of {row_len}")));
    }
    Ok(len / row_len.max(1))
}

/// Filling, copies and expressions on a backend's buffers.
pub trait ArrayOps {
    /// Queues the filling.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] for scratch, and the failure of the compiler or the driver.
    fn fill(&self, request: &Checked<FillRequest>) -> Result<()>;

    /// Queues the computing of an expression's elements into an array.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] for scratch, and the failure of the compiler or the driver.
    fn evaluate(&self, request: &Checked<EvaluateRequest>) -> Result<()>;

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
