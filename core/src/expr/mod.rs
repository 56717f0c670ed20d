//! Expressions over arrays and constants, which are computed in the pass that uses them.

pub(crate) mod bound;
mod builder;
pub(crate) mod built_in;
mod complex;
mod exact;
pub mod formula;
mod functions;
pub(crate) mod fused;
mod key_rules;
mod operators;
pub(crate) mod parse;
pub(crate) mod promotion;
pub(crate) mod term;
mod tree;
pub(crate) mod typing;

pub use self::tree::Expr;
