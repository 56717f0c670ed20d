//! One module for each subcommand: its arguments and its work.

pub mod check;
pub mod devices;
pub mod fft;
pub mod report;
pub mod stats;
