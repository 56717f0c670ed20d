//! The backend that any device becomes.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use wavelane_core::{
    Activity, Allocation, ArrayOps, Backend, Capabilities, ComplexOps, Device, DeviceInfo, Dft, Extrema,
    FloatEq, Owner, Queue, Result, Sort, Span, Statistics,
};

use crate::runtime::Runtime;

/// Every compute trait, implemented with kernels on a [`Device`]. No work falls back to the host.
pub struct DeviceBackend {
    pub(crate) runtime: Arc<Runtime>,
}

impl DeviceBackend {
    /// A backend that uses all that `device` offers.
    pub fn new(device: impl Device + 'static) -> Self {
        Self::limited(device, |_| ())
    }

    /// A backend that plans as if `device` had less, to try a smaller card's code paths on it.
    ///
    /// `lower` may reduce the group size, the local memory, the largest launch, the memory and
    /// the largest allocation, and turn off fp64 and wave operations. Other changes, and attempts to raise one of these, have no effect.
    pub fn limited(device: impl Device + 'static, lower: impl FnOnce(&mut Capabilities)) -> Self {
        let mut own = device.info().capabilities.clone();
        let mut wanted = own.clone();
        lower(&mut wanted);
        own.max_group_size = own.max_group_size.min(wanted.max_group_size).max(1);
        own.local_memory_bytes = own.local_memory_bytes.min(wanted.local_memory_bytes);
        own.max_groups = own.max_groups.min(wanted.max_groups).max(1);
        own.memory_bytes = own.memory_bytes.min(wanted.memory_bytes);
        own.max_allocation_bytes = own.max_allocation_bytes.min(wanted.max_allocation_bytes);
        own.fp64 &= wanted.fp64;
        own.wave_operations &= wanted.wave_operations;
        Self { runtime: Arc::new(Runtime::new(Box::new(device), own)) }
    }
}

impl Backend for DeviceBackend {
    fn queue(&self) -> &dyn Queue {
        &*self.runtime
    }

    fn device(&self) -> Option<&dyn Device> {
        Some(&*self.runtime.device)
    }

    fn complex_ops(&self) -> &dyn ComplexOps {
        self
    }

    fn dft(&self) -> &dyn Dft {
        self
    }

    fn extrema(&self) -> &dyn Extrema {
        self
    }

    fn float_eq(&self) -> &dyn FloatEq {
        self
    }

    fn statistics(&self) -> &dyn Statistics {
        self
    }

    fn sort(&self) -> &dyn Sort {
        self
    }

    fn array_ops(&self) -> &dyn ArrayOps {
        self
    }
}

impl fmt::Debug for DeviceBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceBackend").field(&self.queue().info().id).finish()
    }
}

/// The device's own queue, except that idle scratch never stands in the way of a caller's buffer.
impl Queue for Runtime {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn owner(&self) -> Owner {
        self.device.owner()
    }

    fn allocate(&self, bytes: usize) -> Result<Allocation> {
        Runtime::allocate(self, bytes)
    }

    fn write(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        self.transfer("upload", || self.device.write(to, offset, data))
    }

    fn read(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        self.transfer("download", || self.device.read(from, offset, data))
    }

    fn copy(
        &self,
        from: &Allocation,
        from_offset: usize,
        to: &Allocation,
        to_offset: usize,
        bytes: usize,
    ) -> Result<()> {
        self.transfer("copy", || self.device.copy(from, from_offset, to, to_offset, bytes))
    }

    fn synchronize(&self) -> Result<()> {
        self.device.synchronize()
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.device.time(work)
    }

    fn profile(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Vec<Span>> {
        self.profiler.record(work)
    }
}

impl Runtime {
    fn transfer(&self, direction: &str, transfer: impl FnMut() -> Result<()>) -> Result<()> {
        self.profiler.queuing(&*self.device, Activity::Transfer, direction, transfer)
    }
}
