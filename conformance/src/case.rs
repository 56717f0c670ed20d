//! The input that a failure is saved with.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One input of one of a test's properties, which are counted from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Case {
    pub property: u32,
    pub value: Value,
}

impl Case {
    pub fn new(property: u32, value: &impl Serialize) -> Self {
        Self {
            property,
            value: serde_json::to_value(value).expect("a case is made of plain numbers and lists"),
        }
    }
}
