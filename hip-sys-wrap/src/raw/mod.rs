//! The C interfaces as they are, with no checks. HIP's follow CUDA's, so one table serves both.

#[macro_use]
pub(crate) mod table;

pub(crate) mod rtc;
pub(crate) mod runtime;
