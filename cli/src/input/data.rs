//! The numbers that were read, whatever the file's format.

use std::borrow::Cow;

use serde_json::{Map, Value, json};
use wavelane::{Element, ElementType, Engine, ScalarType};
use wavelane_formats::{Array, Column};

use crate::failure::{Failure, Outcome};
use crate::output;

pub enum Data {
    Table(Column),
    Array { array: Array, sample_rate: Option<u32> },
}

/// NumPy's name for the type.
pub fn type_name(element: ElementType) -> String {
    let family = match (element, element.scalar()) {
        (ElementType::Complex(_), _) => "complex",
        (_, ScalarType::Bool) => return "bool".into(),
        (_, ScalarType::BF16) => "bfloat",
        (_, scalar) if scalar.is_float() => "float",
        (_, scalar) if scalar.is_signed() => "int",
        _ => "uint",
    };
    format!("{family}{}", 8 * element.size())
}

impl Data {
    pub fn element(&self) -> ElementType {
        match self {
            Self::Table(_) => ElementType::Scalar(ScalarType::F64),
            Self::Array { array, .. } => array.element(),
        }
    }

    pub fn shape(&self) -> Vec<usize> {
        match self {
            Self::Table(column) => vec![column.values.len()],
            Self::Array { array, .. } => array.shape().to_vec(),
        }
    }

    pub fn count(&self) -> usize {
        self.shape().iter().product()
    }

    /// A table's values that are not missing, if they are integers that an `f64` would round.
    pub fn integers(&self) -> Option<Self> {
        let Self::Table(column) = self else { return None };
        Some(Self::Array { array: column.integers()?, sample_rate: None })
    }

    /// `T` is the type of the [`element`](Self::element).
    pub fn values<T: Element>(&self) -> Outcome<Cow<'_, [T]>> {
        match self {
            Self::Table(column) => {
                bytemuck::try_cast_slice(&column.values).map(Cow::Borrowed).map_err(Failure::input)
            }
            Self::Array { array, .. } => array.values().map_err(Failure::input),
        }
    }

    /// On the CPU backend, the numbers stay where they lie.
    pub fn onto(self, engine: &Engine) -> Outcome<wavelane::Array> {
        let (element, shape) = (self.element(), self.shape());
        Ok(match self {
            Self::Table(column) => engine.arrays().from_host(element, &shape, column.values),
            Self::Array { array, .. } => engine.arrays().from_host(element, &shape, array.into_bytes()),
        }?)
    }

    /// A table's readings, rounded to the precision of an array of floats beside them. An array stays as it is.
    pub fn in_precision_of(self, other: ElementType) -> Outcome<Self> {
        let (Self::Table(column), scalar) = (&self, other.scalar()) else { return Ok(self) };
        let rounded = column.values.iter().map(|&value| scalar.bits_of(value));
        let bytes = match scalar {
            ScalarType::F32 => rounded.flat_map(|bits| (bits as u32).to_ne_bytes()).collect(),
            _ if scalar.is_half() => rounded.flat_map(|bits| (bits as u16).to_ne_bytes()).collect(),
            _ => return Ok(self),
        };
        let array = Array::new(ElementType::Scalar(scalar), self.shape(), bytes).map_err(Failure::input)?;
        Ok(Self::Array { array, sample_rate: None })
    }

    /// Whether these are a table's readings that `engine` can take only as `f32`. If so, it says so.
    pub fn needs_single_precision(&self, engine: &Engine) -> Outcome<bool> {
        let (Self::Table(column), false) = (self, engine.info().capabilities.fp64) else { return Ok(false) };
        let id = &engine.info().id;
        if let Some(value) = column
            .values
            .iter()
            .find(|&&value| value != 0.0 && value.is_finite() && !(value as f32).is_normal())
        {
            return Err(Failure::device(format!(
                "{id} has no double precision, and {value:e} is outside the range of f32"
            )));
        }
        output::notice(&format!("{id} has no double precision, so the readings are rounded to f32"));
        Ok(true)
    }

    /// The column's name, or else its number.
    pub fn title(&self) -> Option<String> {
        let Self::Table(Column { name, number, .. }) = self else { return None };
        Some(if name.is_empty() { format!("column {number}") } else { output::one_line(name) })
    }

    /// Says what was read, for people.
    pub fn fields(&self) -> Vec<(&'static str, String)> {
        match self {
            Self::Table(Column { name, number, values, skipped, .. }) => {
                let column = if name.is_empty() {
                    number.to_string()
                } else {
                    format!("{} ({number})", output::one_line(name))
                };
                vec![
                    ("column", column),
                    ("rows", values.len().to_string()),
                    ("skipped", output::counted(*skipped, "line")),
                ]
            }
            Self::Array { array, .. } => {
                vec![("array", format!("{}, shape {:?}", type_name(self.element()), array.shape()))]
            }
        }
    }

    /// The start of a command's JSON: the device, and what was read.
    pub fn json(&self, engine: &Engine) -> Map<String, Value> {
        let mut members = Map::from_iter([("device".into(), json!(engine.info().id))]);
        if let Self::Table(Column { name, number, skipped, .. }) = self {
            members.insert(
                "column".into(),
                json!(if name.is_empty() { number.to_string() } else { name.clone() }),
            );
            members.insert("skipped".into(), json!(skipped));
        }
        members
    }
}
