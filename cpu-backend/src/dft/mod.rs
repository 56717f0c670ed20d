//! Fourier transforms: one pass for each axis, each a batch of lines.
//!
//! [`plan`] orders the passes. A [`pass`] walks its lines as contiguous [`rows`] or gathers them
//! into [`tiles`]. A [`line`] is real or complex, and its [`method`] does the arithmetic.

mod chirp;
mod direct;
mod four_step;
mod line;
mod method;
mod packed;
mod pass;
mod plan;
mod planner;
mod probe;
mod roots;
mod rows;
mod scratch;
mod tiles;

use wavelane_core::{Checked, Dft, DftProblem, RawDftPlan, Result, ScalarType};

pub(crate) use self::line::Line;
pub(crate) use self::method::table_len;
pub(crate) use self::planner::Planner;
pub(crate) use self::probe::rough_part;
#[cfg(target_arch = "x86_64")]
pub(crate) use self::roots::{root, rounded};
pub(crate) use self::scratch::Scratch;
use crate::CpuBackend;

impl Dft for CpuBackend {
    fn plan(&self, problem: &Checked<DftProblem>) -> Result<Box<dyn RawDftPlan>> {
        Ok(match problem.precision {
            ScalarType::F32 => Box::new(plan::Plan::<f32>::new(self, problem)?),
            _ => Box::new(plan::Plan::<f64>::new(self, problem)?),
        })
    }
}
