//! A key or condition that has met its element type: what a backend gets.

use std::sync::Arc;

use super::expression::{Expression, Form, Kind};
use super::{Criterion, typing};
use crate::{DeviceInfo, ElementType, Result, ScalarType, Search};

/// How elements of one type compare. A backend evaluates its [`form`](Self::form), or renders it as a kernel.
#[derive(Clone, Debug)]
pub struct Order {
    element: ElementType,
    form: Arc<Form>,
}

impl Order {
    /// How `search` compares elements of this type, or an error if its key does not suit them.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) or [`Error::TooLarge`](crate::Error::TooLarge) for
    /// a key that does not suit the elements or has too many terms.
    pub fn new(search: &Search, element: ElementType) -> Result<Self> {
        let form = match &search.by {
            Criterion::Key(key) => Form::Key(typing::settle(&key.0, element, false)?),
            Criterion::Condition(condition) => Form::Condition(typing::settle(&condition.0, element, true)?),
            Criterion::Source(body) => Form::Source(body.clone()),
        };
        Ok(Self { element, form: Arc::new(form) })
    }

    /// The type of the elements.
    pub fn element(&self) -> ElementType {
        self.element
    }

    /// The comparison itself.
    pub fn form(&self) -> &Form {
        &self.form
    }

    /// The steps of a key or condition. `None` for device source, which only a compiler can evaluate.
    pub fn expression(&self) -> Option<&Expression> {
        match self.form() {
            Form::Key(expression) | Form::Condition(expression) => Some(expression),
            Form::Source(_) => None,
        }
    }

    pub(crate) fn require(&self, device: &DeviceInfo) -> Result<()> {
        let double = Kind::Float(ScalarType::F64);
        if self.expression().is_some_and(|expression| expression.steps.iter().any(|step| step.kind == double))
        {
            device.require(ElementType::Scalar(ScalarType::F64))?;
        }
        device.require(self.element)
    }

    /// Whether plain numbers compare by their own value.
    pub fn is_natural(&self) -> bool {
        matches!(self.form(), Form::Key(expression) if expression.steps.len() == 1 && expression.reads(0))
            && self.element.components() == 1
    }
}
