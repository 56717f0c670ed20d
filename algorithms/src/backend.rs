//! The backend that any device becomes.

use std::fmt;
use std::sync::Arc;

use wavelane_core::{
    ArrayOps, AxisReductions, Backend, Capabilities, Device, Dft, ElementType, Extrema, FloatEq, LineOps,
    Queue, Replay, Result, Settings, SignalOps, Sort, Statistics, Trace,
};

use crate::catalogue::precompile;
use crate::dft::Transformer;
use crate::executor::{Executor, Tuned};
use crate::float_eq::Comparer;
use crate::tuning::check_settings;

/// Every compute trait, implemented with kernels on a [`Device`]. No work falls back to the host.
pub struct DeviceBackend {
    executor: Arc<Executor>,
    transformer: Transformer,
    comparer: Comparer,
}

impl DeviceBackend {
    /// A backend that uses all that `device` offers.
    pub fn new(device: impl Device + 'static) -> Self {
        Self::limited(device, |_| ())
    }

    /// A backend whose row of tuning has these [settings](crate::SETTINGS) changed. `notice` goes in its
    /// [`tuning_notice`](wavelane_core::DeviceInfo::tuning_notice).
    ///
    /// # Errors
    ///
    /// Those of [`check_settings`].
    pub fn tuned(device: impl Device + 'static, settings: Settings, notice: Option<String>) -> Result<Self> {
        check_settings(&settings)?;
        let capabilities = device.info().capabilities.clone();
        Ok(Self::on(Box::new(device), capabilities, (settings, notice)))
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
        Self::on(Box::new(device), own, Tuned::default())
    }

    fn on(device: Box<dyn Device>, capabilities: Capabilities, tuning: Tuned) -> Self {
        let executor = Arc::new(Executor::new(device, capabilities, tuning));
        Self {
            transformer: Transformer::new(executor.clone()),
            comparer: Comparer::new(executor.clone()),
            executor,
        }
    }
}

impl Backend for DeviceBackend {
    fn queue(&self) -> &dyn Queue {
        &*self.executor
    }

    fn device(&self) -> Option<&dyn Device> {
        Some(&*self.executor)
    }

    fn new_stream(&self) -> Result<Box<dyn Backend>> {
        Ok(Box::new(Self::on(
            self.executor.new_stream()?,
            self.executor.kernels.machine.capabilities.clone(),
            (self.queue().info().tuning.clone(), None),
        )))
    }

    fn graph_of(&self, calls: &dyn Fn() -> Result<()>) -> Result<Option<Box<dyn Replay>>> {
        self.executor.graph_of(calls).map(Some)
    }

    fn trace_of(&self, calls: &mut dyn FnMut()) -> Option<Box<dyn Trace>> {
        self.executor.trace_of(calls)
    }

    fn precompile(&self, element: ElementType) -> Result<()> {
        precompile(&self.executor.kernels, element)
    }

    fn idle_scratch_bytes(&self) -> u64 {
        self.executor.pool.idle_bytes()
    }

    fn limit_idle_scratch(&self, bytes: u64) {
        self.executor.pool.set_limit(bytes);
    }

    fn trim_scratch(&self) {
        self.executor.trim();
    }

    fn axis_reductions(&self) -> Option<&dyn AxisReductions> {
        Some(&*self.executor)
    }

    fn dft(&self) -> &dyn Dft {
        &self.transformer
    }

    fn signal_ops(&self) -> Option<&dyn SignalOps> {
        Some(&self.transformer)
    }

    fn extrema(&self) -> &dyn Extrema {
        &*self.executor
    }

    fn float_eq(&self) -> &dyn FloatEq {
        &self.comparer
    }

    fn statistics(&self) -> &dyn Statistics {
        &*self.executor
    }

    fn sort(&self) -> &dyn Sort {
        &*self.executor
    }

    fn line_ops(&self) -> Option<&dyn LineOps> {
        Some(&*self.executor)
    }

    fn array_ops(&self) -> &dyn ArrayOps {
        &*self.executor
    }
}

impl fmt::Debug for DeviceBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceBackend").field(&self.queue().info().id).finish()
    }
}
