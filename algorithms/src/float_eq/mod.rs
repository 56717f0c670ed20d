//! Equality within some ULP: a mask, each pair's distance, and a summary.

pub(crate) mod each;
mod pairs;
pub(crate) mod summary;

use std::sync::{Arc, Mutex};

use wavelane_core::{Checked, CompareRequest, Comparison, DistanceRequest, FloatEq, MaskRequest, Result};

use self::summary::RunningCounts;
use crate::executor::Executor;
use crate::lock::lock;

pub(crate) struct Comparer {
    executor: Arc<Executor>,
    /// Those not in use. Each takes a few kilobytes.
    counts: Mutex<Vec<RunningCounts>>,
}

impl Comparer {
    pub(crate) fn new(executor: Arc<Executor>) -> Self {
        Self { executor, counts: Mutex::default() }
    }
}

impl FloatEq for Comparer {
    fn mask(&self, request: &Checked<MaskRequest>) -> Result<()> {
        let MaskRequest { pairs, mask } = &**request;
        self.executor.submit(each::plan(&self.executor.kernels, pairs, mask)?)
    }

    fn distances(&self, request: &Checked<DistanceRequest>) -> Result<()> {
        let DistanceRequest { pairs, distances } = &**request;
        self.executor.submit(each::plan(&self.executor.kernels, pairs, distances)?)
    }

    fn compare(&self, request: &Checked<CompareRequest>) -> Result<Comparison> {
        if request.left.is_empty() {
            return Ok(Comparison::default());
        }
        let idle = lock(&self.counts).pop();
        let (comparison, counts) = summary::compare(&self.executor, request, idle)?;
        lock(&self.counts).push(counts);
        Ok(comparison)
    }
}
