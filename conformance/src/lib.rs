//! Property tests that qualify a Wavelane backend against an independent oracle.
//!
//! [`run`] holds any [`Engine`](wavelane_core::Engine) to the whole suite, and [`check_dft`] to
//! one shape of transform.
//!
//! ```
//! use wavelane_conformance::{Options, run};
//! # let engine = wavelane_core::Engine::new(wavelane_cpu_backend::CpuBackend::new()?);
//!
//! let report = run(&engine, &Options::default().filter("extrema"));
//! assert!(report.passed(), "{report}");
//! # Ok::<(), wavelane_core::Error>(())
//! ```

mod checks;
mod context;
mod failure;
mod generate;
mod guarded;
mod number;
mod options;
mod oracle;
mod report;
mod suite;

pub use checks::dft::check_dft;
pub use failure::Failure;
pub use options::{Level, Options};
pub use oracle::dft::{ExactSpectrum, dft_error_bound};
pub use report::{Description, DeviceReport, Installed, Report, Status, TestResult};
pub use suite::{run, run_with_progress, test_names};
