//! Filling, strided copies, and the writing of expressions.

pub(crate) mod copy;
pub(crate) mod fill;

use wavelane_core::{ArrayOps, Checked, CopyRequest, EvaluateRequest, FillRequest, Result};

use crate::executor::Executor;

impl ArrayOps for Executor {
    fn fill(&self, request: &Checked<FillRequest>) -> Result<()> {
        self.submit(fill::plan(&self.kernels, request)?)
    }

    fn evaluate(&self, request: &Checked<EvaluateRequest>) -> Result<()> {
        self.submit(crate::expr::evaluate::plan(&self.kernels, request)?)
    }

    fn copy_strided(&self, request: &Checked<CopyRequest>) -> Result<()> {
        self.submit(copy::plan(&self.kernels, request)?)
    }
}
