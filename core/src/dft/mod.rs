//! Discrete Fourier transforms: shapes, the checked problem that a backend plans, and plans.

mod plan;
mod problem;
mod request;
mod shape;

pub use plan::{ArrayDftPlan, DftPlan, RealDftPlan, SplitDftPlan};
pub use problem::{DftDimension, DftProblem, DftStorage, Direction};
pub use request::{Dft, DftPass, DftRequest, PlanSummary, RawDftPlan};
pub use shape::{DftShape, Layout, Normalization};
