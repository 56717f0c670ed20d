//! Reductions of many lines of one length, whose values are computed as they are read.

pub(crate) mod count;
pub(crate) mod quantiles;
pub(crate) mod reduce;
mod tile;
