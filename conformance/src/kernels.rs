//! The suite's own kernels, each compiled once for a device.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use wavelane_core::{Device, Engine, Error, Kernel, KernelSource};

use crate::Failure;
use crate::failure::Verdict;

type Slot = Arc<OnceLock<Result<Arc<Kernel>, Error>>>;

#[derive(Default)]
pub(crate) struct Kernels(Mutex<HashMap<KernelSource, Slot>>);

impl Kernels {
    pub fn compile(&self, engine: &Engine, source: &KernelSource) -> Verdict<Arc<Kernel>> {
        let device = device(engine)?;
        let slot =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(source.clone()).or_default().clone();
        Ok(slot.get_or_init(|| device.compile(source).map(Arc::new)).clone()?)
    }
}

pub(crate) fn device(engine: &Engine) -> Verdict<&dyn Device> {
    engine
        .backend()
        .device()
        .ok_or_else(|| Failure::Skipped("the backend offers no device to run kernels on".into()))
}
