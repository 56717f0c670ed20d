//! Expressions: their text, their inputs as arguments, and the kernel that writes one to an array.

pub(crate) mod evaluate;
pub(crate) mod operands;
pub(crate) mod render;
