//! From bytes to records, cells, numbers and dates.

pub mod aligned;
pub mod cell;
pub mod date;
pub mod number;
pub mod record;
