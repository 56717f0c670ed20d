//! `wavelane._core`: the library's arrays and calls, for the Python package beside this folder.
//!
//! `wavelane/_core.pyi` describes each name. Defaults, NumPy's rules and the other libraries' types are the package's.

mod comparison;
mod device;
mod dlpack;
mod element;
mod failure;
mod lines;
mod place;
mod process;
mod signal;
mod signature;
mod statistics;
mod trace;
mod transfer;
mod value;

use std::ffi::OsString;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: wavelane_cli::Allocator = wavelane_cli::Allocator;

/// Runs the command line, which takes the process over. `itself` starts another such process.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>, itself: Vec<OsString>) -> u8 {
    py.detach(|| wavelane_cli::run(arguments, Some(itself)))
}

#[pymodule(gil_used = true)]
mod _core {
    #[pymodule_export]
    use super::command;
    #[pymodule_export]
    use super::comparison::differences;
    #[pymodule_export]
    use super::device::{Device, find, list_devices};
    #[pymodule_export]
    use super::failure::DeviceError;
    #[pymodule_export]
    use super::lines::{argsort, cumsum, extrema_indices, gather, sort, top_k};
    #[pymodule_export]
    use super::place::Place;
    #[pymodule_export]
    use super::process::{expect_no_fork, note_exit, note_fork};
    #[pymodule_export]
    use super::signal::{Convolver, StftPlan, TransformPlan, next_fast_len, shift};
    #[pymodule_export]
    use super::signature::signature;
    #[pymodule_export]
    use super::statistics::{
        Moments, describe, describe_along, histogram, moments_along, quantiles_along, sum_along,
    };
    #[pymodule_export]
    use super::trace::{Trace, traced};
    #[pymodule_export]
    use super::value::Value;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
