//! Fourier transforms of any length and shape.
//!
//! The `planner` turns a problem into passes with no device, `codegen` turns each pass into
//! source around the bodies in `kernels/`, `launches` compiles them, and `plan` makes a program for each call.

mod codegen;
mod factors;
mod geometry;
pub(crate) mod kernel;
mod launches;
mod limits;
mod pass;
mod plan;
mod planner;
mod roots;
mod tables;
mod tile;

use std::sync::Arc;

use wavelane_core::{Checked, Dft, DftProblem, ElementType, Queue, RawDftPlan, Result};

use self::plan::Plan;
use crate::executor::Executor;

/// Makes plans, each of which keeps the executor.
pub(crate) struct Transformer(pub(crate) Arc<Executor>);

impl Dft for Transformer {
    fn plan(&self, problem: &Checked<DftProblem>) -> Result<Box<dyn RawDftPlan>> {
        let executor = &self.0;
        executor.info().require(ElementType::Scalar(problem.precision))?;
        Ok(Box::new(executor.kernels.fitting(|machine| Plan::new(executor, problem, machine))?))
    }
}
