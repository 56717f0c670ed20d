//! What every algorithm shares on one device: compiled kernels and scratch memory.

use std::any::TypeId;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;
use wavelane_core::{
    Activity, Allocation, Argument, Capabilities, Device, DeviceInfo, Error, Kernel, KernelSource, Queue,
    Result,
};

use crate::profiler::Profiler;
use crate::scan::counters::Odometer;
use crate::staging::Staging;

/// Past this many kernels, those that nothing holds are unloaded.
const KEPT_KERNELS: usize = 512;

/// Marks the one refusal that planning again can mend.
const GROUP_SIZE: &str = "a compiled kernel's group size in threads";

/// Filled once, so that threads that want one kernel wait for a single compilation.
type Slot = Arc<Mutex<Option<Arc<Kernel>>>>;

/// All the bytes that a value hashes, which tell it from every other of its type.
#[derive(Default, PartialEq, Eq, Hash)]
struct Fingerprint(Vec<u8>);

impl Hasher for Fingerprint {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("it only collects")
    }
}

pub(crate) struct Runtime {
    pub(crate) device: Box<dyn Device>,
    /// The device's own, or less where the caller lowered them.
    pub(crate) capabilities: Capabilities,
    /// The device's, less fp64 if the caller turned it off, so that requests for it are refused.
    pub(crate) info: DeviceInfo,
    by_source: Mutex<HashMap<KernelSource, Slot>>,
    /// Spares a warm call the assembling and hashing of its source.
    by_name: Mutex<HashMap<(TypeId, Fingerprint), Arc<Kernel>>>,
    /// Sorted by size.
    idle_scratch: Mutex<Vec<Allocation>>,
    idle_limit: AtomicU64,
    /// Those not in use. Each takes a few kilobytes.
    pub(crate) odometers: Mutex<Vec<Odometer>>,
    pub(crate) staging: Staging,
    /// A download's last destination, whose pages are mapped already.
    pub(crate) host_scratch: Mutex<Vec<u64>>,
    pub(crate) profiler: Profiler,
}

/// No update here can be left half done, so a poisoned lock is as good as any.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runtime {
    pub(crate) fn new(device: Box<dyn Device>, capabilities: Capabilities) -> Self {
        let mut info = device.info().clone();
        info.capabilities.fp64 = capabilities.fp64;
        Self {
            device,
            info,
            capabilities,
            by_source: Mutex::default(),
            by_name: Mutex::default(),
            idle_scratch: Mutex::default(),
            idle_limit: u64::MAX.into(),
            odometers: Mutex::default(),
            staging: Staging::default(),
            host_scratch: Mutex::default(),
            profiler: Profiler::default(),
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
        let kernel =
            self.profiler.compiling(source, || self.device.compile(source)).map_err(|error| match error {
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

    /// The kernel that `recipe` gives for `variant`, whose `Hash` must be derived.
    pub(crate) fn kernel<V: Hash, R: Fn(&V, &Capabilities) -> KernelSource + 'static>(
        &self,
        variant: &V,
        recipe: R,
    ) -> Result<Arc<Kernel>> {
        let mut name = (TypeId::of::<R>(), Fingerprint::default());
        variant.hash(&mut name.1);
        if let Some(kernel) = lock(&self.by_name).get(&name) {
            return Ok(kernel.clone());
        }
        let kernel = self.fitting(|capabilities| self.compile(&recipe(variant, capabilities)))?;
        let mut by_name = lock(&self.by_name);
        if by_name.len() >= KEPT_KERNELS / 2 {
            by_name.clear();
        }
        by_name.insert(name, kernel.clone());
        Ok(kernel)
    }

    /// # Safety
    ///
    /// As for [`Device::launch`].
    pub(crate) unsafe fn launch(
        &self,
        kernel: &Kernel,
        groups: u32,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        let launch = || unsafe { self.device.launch(kernel, groups, arguments) };
        self.profiler.queuing(&*self.device, Activity::Kernel, kernel.name(), launch)
    }

    /// A group for each of `pieces`, as far as the device allows. The kernel must stride over the rest.
    pub(crate) fn groups_for(&self, kernel: &Kernel, pieces: u64) -> u32 {
        let Capabilities { max_groups, max_threads, .. } = self.capabilities;
        pieces.min(max_groups.into()).min(max_threads / u64::from(kernel.group_size())) as u32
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

    /// Waits for `len` values, the first of them `first` values into `from`.
    pub(crate) fn download<T: Pod>(&self, from: &Allocation, first: usize, len: usize) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec(len);
        self.read(from, first * size_of::<T>(), bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    /// Lends scratch that starts with `values`.
    pub(crate) fn upload<T: Pod>(&self, values: &[T]) -> Result<Scratch<'_>> {
        let scratch = self.scratch(size_of_val(values))?;
        self.write(&scratch, 0, bytemuck::cast_slice(values))?;
        Ok(scratch)
    }

    pub(crate) fn idle_bytes(&self) -> u64 {
        lock(&self.idle_scratch).iter().map(|allocation| allocation.bytes() as u64).sum()
    }

    pub(crate) fn limit_idle(&self, bytes: u64) {
        self.idle_limit.store(bytes, Ordering::Relaxed);
        self.keep(None, bytes);
    }

    /// Adds `returned` to the pool, and frees its largest blocks until `limit` bytes hold the rest.
    pub(crate) fn keep(&self, returned: Option<Allocation>, limit: u64) {
        let mut idle = lock(&self.idle_scratch);
        idle.extend(returned);
        idle.sort_by_key(Allocation::bytes);
        let totals = idle.iter().scan(0, |total, allocation| {
            *total += allocation.bytes() as u64;
            Some(*total)
        });
        let fitting = totals.take_while(|&total| total <= limit).count();
        let freed = idle.split_off(fitting);
        // Freeing waits for the device, so the lock goes first.
        drop((idle, freed));
    }

    /// Lends at least `bytes` bytes, which hold whatever an earlier call left there.
    pub(crate) fn scratch(&self, bytes: usize) -> Result<Scratch<'_>> {
        // Whole packets, and never a null pointer.
        let bytes = bytes.max(1).next_multiple_of(16);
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
        self.runtime.keep(self.allocation.take(), self.runtime.idle_limit.load(Ordering::Relaxed));
    }
}
