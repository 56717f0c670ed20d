//! The device as callers see it: profiled, with large transfers staged, and with idle scratch never
//! in the way of a caller's buffer.

use std::time::Duration;

use wavelane_core::{
    Activity, Allocation, Argument, Device, DeviceInfo, HostMemory, Kernel, KernelSource, Marker,
    NativeMemory, NativeQueue, Owner, Queue, Result, Span,
};

use crate::runtime::Runtime;
use crate::staging::Listed;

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
        self.transfer("upload", || self.staging.write(&*self.device, to, offset, data))
    }

    fn read(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        self.transfer("download", || self.staging.read(&*self.device, from, offset, data))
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

    fn marker(&self) -> Result<Box<dyn Marker>> {
        self.device.marker()
    }

    fn allocate_host(&self, bytes: usize) -> Result<Box<dyn HostMemory>> {
        Ok(Box::new(Listed::new(self.device.allocate_host(bytes)?)))
    }

    unsafe fn write_async(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        // SAFETY: the caller vouches for the data.
        self.transfer("upload", || unsafe { self.device.write_async(to, offset, data) })
    }

    unsafe fn read_async(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        // SAFETY: the caller vouches for the data.
        self.transfer("download", || unsafe { self.device.read_async(from, offset, data) })
    }

    fn claim(&self, allocation: &mut Allocation, from: Owner) -> Result<()> {
        self.device.claim(allocation, from)
    }

    fn native(&self) -> Option<NativeQueue> {
        self.device.native()
    }

    fn native_memory(&self, allocation: &Allocation, offset: usize) -> Result<NativeMemory> {
        self.device.native_memory(allocation, offset)
    }

    unsafe fn wrap(&self, start: NativeMemory, bytes: usize) -> Result<Allocation> {
        // SAFETY: the caller vouches for the memory.
        unsafe { self.device.wrap(start, bytes) }
    }
}

// SAFETY: it passes everything on to a device.
unsafe impl Device for Runtime {
    fn compile(&self, source: &KernelSource) -> Result<Kernel> {
        self.profiler.compiling(source, || self.device.compile(source))
    }

    unsafe fn launch(&self, kernel: &Kernel, groups: u32, arguments: &[Argument<'_>]) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { Runtime::launch(self, kernel, groups, arguments) }
    }

    fn new_stream(&self) -> Result<Box<dyn Device>> {
        self.device.new_stream()
    }
}

impl Runtime {
    fn transfer(&self, direction: &str, transfer: impl FnMut() -> Result<()>) -> Result<()> {
        self.profiler.queuing(&*self.device, Activity::Transfer, direction, transfer)
    }
}
