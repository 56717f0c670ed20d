//! Working memory that a plan keeps between calls, so that a warm call touches no new pages.

use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::Pod;
use wavelane_core::Result;

use crate::budget::Budget;
use crate::memory::Bytes;

/// Blocks of one size. The plan reserves the memory of those kept.
pub(crate) struct Scratch {
    bytes: usize,
    kept: usize,
    idle: Mutex<Vec<Bytes>>,
    budget: Arc<Budget>,
}

impl Scratch {
    pub fn new(bytes: usize, kept: usize, budget: &Arc<Budget>) -> Self {
        Self { bytes, kept, idle: Mutex::default(), budget: budget.clone() }
    }

    /// Lends a block, which holds whatever its last user left.
    pub fn with<E: Pod, R>(&self, work: impl FnOnce(&mut [E]) -> R) -> Result<R> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let mut block = reused.map_or_else(|| Bytes::zeroed(self.bytes, &self.budget), Ok)?;
        let result = work(bytemuck::cast_slice_mut(block.get_mut()));
        let mut idle = idle();
        if idle.len() < self.kept {
            idle.push(block);
        }
        Ok(result)
    }
}
