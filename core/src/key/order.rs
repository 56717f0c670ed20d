//! A key or condition that has met its element type: what a backend gets.

use std::sync::Arc;

use super::Criterion;
use crate::error::at_most;
use crate::expr::formula::Expression;
use crate::expr::term::{Leaf, Term};
use crate::expr::typing::{Typer, Value};
use crate::{DeviceInfo, ElementType, Expr, Result, ScalarType, Search};

const MOST_TERMS: u128 = 256;

/// How an [`Order`] compares.
#[derive(Clone, Debug)]
pub enum Form {
    /// By the results, the most significant first. Each is a float, or an unsigned integer of as many bits as the list
    /// says.
    Key(Expression, Vec<u32>),
    /// The first input comes before the second if the only result is true.
    Condition(Expression),
    /// By the body given to [`Search::from_device_source`].
    Source(String),
}

/// How elements of one type compare. A backend evaluates its [`form`](Self::form), or renders it as a kernel.
#[derive(Clone, Debug)]
pub struct Order {
    element: ElementType,
    form: Arc<Form>,
    is_natural: bool,
}

/// `two_sided` tells a condition from a key.
fn settle(Expr(terms): &Expr, element: ElementType, two_sided: bool) -> Result<(Typer, Value)> {
    at_most("a key in terms", terms.len() as u128, MOST_TERMS)?;
    let mut typer = Typer::new(Some(element));
    let refusal = |reason| Err(Typer::new(Some(element)).refusal(reason));
    let value = typer.run(terms, |leaf| match (leaf, two_sided) {
        (Leaf::Value, false) => Ok((0, element)),
        (&Leaf::Argument(side), true) => Ok((side, element)),
        (Leaf::Value, true) => refusal("a condition has left and right, but no value"),
        (Leaf::Argument(_), false) => refusal("left and right belong in a condition"),
        _ => refusal("a key has no arrays or indices; search the whole expression with `min_max_along`"),
    })?;
    Ok((typer, value))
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
            Criterion::Key(key) => {
                let ((mut typer, value), mut parts) = (settle(&key.0, element, false)?, Vec::new());
                typer.key_parts(&value, &mut parts)?;
                let (results, bits) = parts.into_iter().unzip();
                Form::Key(typer.steps.finish(vec![element], results), bits)
            }
            Criterion::Condition(condition) => {
                let (mut typer, value) = settle(&condition.0, element, true)?;
                let [truth, _] = typer.parts(&value, ScalarType::Bool)?;
                Form::Condition(typer.steps.finish(vec![element; 2], vec![truth]))
            }
            Criterion::Source(body) => Form::Source(body.clone()),
        };
        let is_value = matches!(&search.by, Criterion::Key(key) if key.0.0 == [Term::Leaf(Leaf::Value)]);
        Ok(Self { element, form: Arc::new(form), is_natural: is_value && element.components() == 1 })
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
            Form::Key(expression, _) | Form::Condition(expression) => Some(expression),
            Form::Source(_) => None,
        }
    }

    pub(crate) fn require(&self, device: &DeviceInfo) -> Result<()> {
        self.expression().map_or(Ok(()), |expression| expression.formula.require(device))?;
        device.require(self.element)
    }

    /// Whether plain numbers compare by their own value.
    pub fn is_natural(&self) -> bool {
        self.is_natural
    }
}
