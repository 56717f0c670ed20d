//! The backend that any device becomes.

use std::fmt;
use std::sync::Arc;

use wavelane_core::{
    ArrayOps, Backend, Capabilities, ComplexOps, Device, Dft, ElementType, Extrema, FloatEq, Queue, Result,
    Sort, Statistics,
};

use crate::precompile::precompile;
use crate::runtime::{Runtime, lock};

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
        Some(&*self.runtime)
    }

    fn new_stream(&self) -> Result<Box<dyn Backend>> {
        let runtime = Runtime::new(self.runtime.device.new_stream()?, self.runtime.capabilities.clone());
        Ok(Box::new(Self { runtime: Arc::new(runtime) }))
    }

    fn precompile(&self, element: ElementType) -> Result<()> {
        precompile(&self.runtime, element)
    }

    fn idle_scratch_bytes(&self) -> u64 {
        self.runtime.idle_bytes()
    }

    fn limit_idle_scratch(&self, bytes: u64) {
        self.runtime.limit_idle(bytes);
    }

    fn trim_scratch(&self) {
        self.runtime.keep(None, 0);
        self.runtime.staging.trim();
        *lock(&self.runtime.host_scratch) = Vec::new();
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
