//! Exact order statistics, with the whole device.

pub(crate) mod brackets;
pub(crate) mod filter;
pub(super) mod floyd_rivest;
pub(crate) mod radix_select;
pub(crate) mod sorted;
mod state;
pub(crate) mod tally;
