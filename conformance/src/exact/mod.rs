//! The suite's oracle and the documented bounds, for checking results of any size outside the suite.
//!
//! Each `judge` gives the relative error of a result that is within its bound, and otherwise says
//! what is wrong. The work is shared among the threads of Rayon's pool.
//!
//! ```
//! use wavelane_conformance::exact::Statistics;
//! # let engine = wavelane_core::Engine::new(wavelane_cpu_backend::CpuBackend::new()?);
//!
//! let readings = [4.0f32, 9.5, -1.5, 12.0];
//! let summary = engine.describe(&engine.upload(&readings)?)?;
//! assert_eq!(Statistics::of(&readings).judge(&summary, &Default::default()), Ok(0.0));
//! # Ok::<(), wavelane_core::Error>(())
//! ```

pub(crate) mod complex;
mod cumsum;
mod dft;
mod order;
mod signal;
pub(crate) mod statistics;

pub use self::complex::judge_complex;
pub use self::cumsum::{cumsum, judge_cumsum};
pub use self::dft::Dft;
pub use self::order::{ascending_order, comparison, differences, distances, extrema, top_k};
pub use self::signal::{Expected, Family, Framing, Samples};
pub use self::statistics::{Moments, Statistics};

/// The relative error of a right result, which is 0 if it is exact, or what is wrong.
pub type Judgement = Result<f64, crate::Failure>;
