//! What every algorithm shares on one device: compiled kernels and scratch memory.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;
use wavelane_core::{Allocation, Capabilities, Device, Error, Kernel, KernelSource, Result, ScalarType};

/// Past this many kernels, those that nothing holds are unloaded.
const KEPT_KERNELS: usize = 512;

/// Marks the one refusal that planning again can mend.
const GROUP_SIZE: &str = "a compiled kernel's group size in threads";

/// Filled once, so that threads that want one kernel wait for a single compilation.
type Slot = Arc<Mutex<Option<Arc<Kernel>>>>;

/// A kernel that depends on nothing but its family and element type.
pub(crate) type Recipe = fn(ScalarType, &Capabilities) -> KernelSource;

pub(crate) struct Runtime {
    pub(crate) device: Box<dyn Device>,
    /// The device's own, or less where the caller lowered them.
    pub(crate) capabilities: Capabilities,
    by_source: Mutex<HashMap<KernelSource, Slot>>,
    /// Spares a warm call the assembling and hashing of its source.
    by_name: Mutex<HashMap<(&'static str, ScalarType), Arc<Kernel>>>,
    idle_scratch: Mutex<Vec<Allocation>>,
}

/// No update here can be left half done, so a poisoned lock is as good as any.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runtime {
    pub(crate) fn new(device: Box<dyn Device>, capabilities: Capabilities) -> Self {
        Self {
            device,
            capabilities,
            by_source: Mutex::default(),
            by_name: Mutex::default(),
            idle_scratch: Mutex::default(),
        }
    }

    pub(crate) fn compile(&self, source: &KernelSource) -> Result<Arc<Kernel>> {
        let slot = {
            let mut slots = lock(&self.by_source);
            if slots.len() >= KEPT_KERNELS {
                let held =
                    |slot: &Slot| lock(slot).as_ref().is_some_and(|kernel| Arc::strong_count(kernel) > 1);
                slots.retain(|_, slot| Arc::strong_count(slot) > 1 || held(slot));
            }
            slots.entry(source.clone()).or_default().clone()
        };
        let mut slot = lock(&slot);
        if let Some(kernel) = &*slot {
            return Ok(kernel.clone());
        }
        let kernel = self.device.compile(source).map_err(|error| match error {
            Error::TooLarge { needed, limit, .. } if needed == source.group_size.into() => {
                Error::TooLarge { what: GROUP_SIZE, needed, limit }
            }
            other => other,
        })?;
        Ok(slot.insert(Arc::new(kernel)).clone())
    }

    /// Calls `build` with the device's capabilities, and again with smaller groups for as long as
    /// the compiler finds that a kernel's registers do not allow the size chosen.
    pub(crate) fn fitting<T>(&self, build: impl Fn(&Capabilities) -> Result<T>) -> Result<T> {
        let mut capabilities = self.capabilities.clone();
        loop {
            match build(&capabilities) {
                Err(Error::TooLarge { what: GROUP_SIZE, limit, .. })
                    if (1..capabilities.max_group_size.into()).contains(&limit) =>
                {
                    capabilities.max_group_size = limit as u32;
                }
                outcome => return outcome,
            }
        }
    }

    pub(crate) fn kernel(
        &self,
        name: &'static str,
        scalar: ScalarType,
        recipe: Recipe,
    ) -> Result<Arc<Kernel>> {
        if let Some(kernel) = lock(&self.by_name).get(&(name, scalar)) {
            return Ok(kernel.clone());
        }
        let kernel = self.fitting(|capabilities| self.compile(&recipe(scalar, capabilities)))?;
        lock(&self.by_name).insert((name, scalar), kernel.clone());
        Ok(kernel)
    }

    /// Allocates, giving up idle scratch first if memory is short.
    pub(crate) fn allocate(&self, bytes: usize) -> Result<Allocation> {
        match self.device.allocate(bytes) {
            Err(Error::OutOfMemory { .. }) if !std::mem::take(&mut *lock(&self.idle_scratch)).is_empty() => {
                self.device.synchronize()?;
                self.device.allocate(bytes)
            }
            outcome => outcome,
        }
    }

    pub(crate) fn read<T: Pod>(&self, from: &Allocation) -> Result<T> {
        let mut value = T::zeroed();
        self.device.read(from, 0, bytemuck::bytes_of_mut(&mut value))?;
        Ok(value)
    }

    /// Lends at least `bytes` bytes, which hold whatever an earlier call left there.
    pub(crate) fn scratch(&self, bytes: usize) -> Result<Scratch<'_>> {
        let mut idle = lock(&self.idle_scratch);
        // The pool is sorted by size, so the first fit is the best.
        let allocation = match idle.iter().position(|allocation| allocation.bytes() >= bytes) {
            Some(index) => idle.remove(index),
            None => {
                // Replacing the largest keeps the pool to as many blocks as are ever lent at once.
                let outgrown = idle.pop();
                drop((idle, outgrown));
                self.allocate(bytes)?
            }
        };
        Ok(Scratch { runtime: self, allocation: Some(allocation) })
    }
}

/// Borrowed working memory. It may go back to the pool as soon as the work that uses it is
/// queued, because the next borrower's work is queued behind that.
pub(crate) struct Scratch<'a> {
    runtime: &'a Runtime,
    allocation: Option<Allocation>,
}

impl Deref for Scratch<'_> {
    type Target = Allocation;

    fn deref(&self) -> &Allocation {
        self.allocation.as_ref().expect("taken only on drop")
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        let mut idle = lock(&self.runtime.idle_scratch);
        idle.extend(self.allocation.take());
        idle.sort_by_key(Allocation::bytes);
    }
}
