//! Sorting, top-k, cumulative sums and gathering along one axis.

pub(crate) mod cumsum;
pub(crate) mod gather;
pub(crate) mod sort;
mod tile;
pub(crate) mod top_k;

use wavelane_core::{Checked, CumsumRequest, GatherRequest, LineOps, Result, SortRowsRequest, TopKRequest};

use crate::executor::Executor;

impl LineOps for Executor {
    fn sort_rows(&self, request: &Checked<SortRowsRequest>) -> Result<()> {
        self.submit(sort::plan(&self.kernels, request)?)
    }

    fn top_k(&self, request: &Checked<TopKRequest>) -> Result<()> {
        self.submit(top_k::plan(&self.kernels, request)?)
    }

    fn cumsum(&self, request: &Checked<CumsumRequest>) -> Result<()> {
        self.submit(cumsum::plan(&self.kernels, request)?)
    }

    fn gather(&self, request: &Checked<GatherRequest>) -> Result<Option<i128>> {
        let (mut program, stray) = gather::plan(&self.kernels, request)?;
        Ok(self.fetch(&mut program, stray)?[0].index(request.indices.element().scalar()))
    }
}
