//! Comparing two arrays: a mask, each pair's distance, and a summary.

pub(crate) mod each;
pub(crate) mod kernels;
mod pairs;
mod summary;

use std::sync::{Arc, Mutex};

use wavelane_core::{
    Checked, Closeness, CompareRequest, Comparison, Differences, DifferencesRequest, DistanceRequest,
    FloatEq, MaskRequest, RawView, Result,
};

use self::summary::RunningCounts;
use crate::executor::Executor;
use crate::lock::lock;

pub(crate) struct Comparer {
    executor: Arc<Executor>,
    /// Those not in use. Each takes about a kilobyte.
    counts: Mutex<Vec<RunningCounts>>,
}

impl Comparer {
    pub(crate) fn new(executor: Arc<Executor>) -> Self {
        Self { executor, counts: Mutex::default() }
    }

    fn summarize(&self, sides: [&RawView; 2], closeness: Closeness, measures: bool) -> Result<Differences> {
        if sides[0].is_empty() {
            return Ok(Differences::default());
        }
        let idle = lock(&self.counts).pop();
        let mut counts = idle.map_or_else(|| RunningCounts::new(&self.executor), Ok)?;
        let found = summary::compare(&self.executor, sides, (closeness, measures), &mut counts)?;
        lock(&self.counts).push(counts);
        Ok(found)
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
        let CompareRequest { left, right, tolerance } = &**request;
        Ok(self.summarize([left, right], (*tolerance).into(), false)?.summary)
    }

    fn differences(&self, request: &Checked<DifferencesRequest>) -> Result<Differences> {
        let DifferencesRequest { left, right, closeness } = &**request;
        self.summarize([left, right], *closeness, true)
    }
}
