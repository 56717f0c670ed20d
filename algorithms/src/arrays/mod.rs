//! Filling, strided copies, conversion between element types, and multiplication broadcast over rows.

pub(crate) mod convert;
pub(crate) mod copy;
pub(crate) mod fill;
pub(crate) mod multiply_rows;

use wavelane_core::{
    ArrayOps, Checked, ConvertRequest, CopyRequest, FillRequest, MultiplyRowsRequest, Result,
};

use crate::executor::Executor;

impl ArrayOps for Executor {
    fn fill(&self, request: &Checked<FillRequest>) -> Result<()> {
        self.submit(fill::plan(&self.kernels, request)?)
    }

    fn convert(&self, request: &Checked<ConvertRequest>) -> Result<()> {
        self.submit(convert::plan(&self.kernels, request)?)
    }

    fn copy_strided(&self, request: &Checked<CopyRequest>) -> Result<()> {
        self.submit(copy::plan(&self.kernels, request)?)
    }

    fn multiply_rows(&self, request: &Checked<MultiplyRowsRequest>) -> Result<()> {
        self.submit(multiply_rows::plan(&self.kernels, request)?)
    }
}
