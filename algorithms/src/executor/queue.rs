//! The device as callers see it: pooled and profiled, with large transfers staged.

use std::time::Duration;

use wavelane_core::{
    Activity, Allocation, Argument, Device, DeviceInfo, Error, HostMemory, Kernel, KernelSource, Marker,
    NativeEvent, NativeMemory, NativeQueue, Owner, Queue, Result, Span,
};

use super::Executor;
use super::pool::Term;
use super::staging::Listed;
use crate::kernel::Any;
use crate::kernel::arguments::{Arguments, Bound};
use crate::kernel::source::callers_source;
use crate::program::{Program, Step};

impl Queue for Executor {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn owner(&self) -> Owner {
        self.stream.owner()
    }

    fn allocate(&self, bytes: usize) -> Result<Allocation> {
        let (allocation, is_new) = self.take_buffer(bytes)?;
        // When a trace comes again, the memory is no longer new.
        if is_new && !self.is_traced() {
            Ok(allocation)
        } else {
            self.clear(&allocation).map(|()| allocation)
        }
    }

    fn allocate_unwritten(&self, bytes: usize) -> Result<Allocation> {
        self.take_buffer(bytes).map(|(allocation, _)| allocation)
    }

    fn clear(&self, allocation: &Allocation) -> Result<()> {
        let mut program = Program::default();
        let memory = program.bind::<Any, true>(allocation);
        program.steps.push(Step::Clear(memory.0));
        self.submit(program)
    }

    fn write(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        self.waited(self.transfer("upload", || self.staging.write(&self.stream, to, offset, data)))
    }

    fn read(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        self.waited(self.transfer("download", || self.staging.read(&self.stream, from, offset, data)))
    }

    fn copy(
        &self,
        from: &Allocation,
        from_offset: usize,
        to: &Allocation,
        to_offset: usize,
        bytes: usize,
    ) -> Result<()> {
        if from.overlaps(from.range(from_offset, bytes)?, to, to.range(to_offset, bytes)?) {
            return Err(Error::Overlap { what: "the destination" });
        }
        let mut program = Program::default();
        let from = program.bind(from).slice(from_offset as u64, bytes as u64);
        let to = program.bind(to).slice(to_offset as u64, bytes as u64);
        program.copy(from, to, 1);
        self.submit(program)
    }

    fn synchronize(&self) -> Result<()> {
        self.expect_free_to_wait()?;
        self.waited(self.stream.synchronize())
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.expect_free_to_wait()?;
        self.waited(self.stream.time(work))
    }

    fn profile(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Vec<Span>> {
        self.expect_free_to_wait()?;
        self.waited(self.stream.profiler.record(work))
    }

    fn marker(&self) -> Result<Box<dyn Marker>> {
        self.expect_free_to_wait()?;
        self.stream.marker()
    }

    fn wait_for(&self, marker: &dyn Marker) -> Result<()> {
        self.stream.wait_for(marker)
    }

    unsafe fn wait_for_native(&self, event: NativeEvent) -> Result<()> {
        // SAFETY: the caller vouches for the event.
        unsafe { self.stream.wait_for_native(event) }
    }

    unsafe fn wait_for_native_queue(&self, queue: NativeQueue) -> Result<()> {
        // SAFETY: the caller vouches for the stream.
        unsafe { self.stream.wait_for_native_queue(queue) }
    }

    unsafe fn hold_native_queue(&self, queue: NativeQueue) -> Result<()> {
        // SAFETY: the caller vouches for the stream.
        unsafe { self.stream.hold_native_queue(queue) }
    }

    fn synchronize_device(&self) -> Result<()> {
        self.expect_free_to_wait()?;
        self.waited(self.stream.synchronize_device())
    }

    fn allocate_host(&self, bytes: usize) -> Result<Box<dyn HostMemory>> {
        self.expect_free_to_wait()?;
        Ok(Box::new(Listed::new(self.stream.allocate_host(bytes)?)))
    }

    unsafe fn write_async(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        // SAFETY: the caller vouches for the data.
        self.transfer("upload", || unsafe { self.stream.write_async(to, offset, data) })
    }

    unsafe fn read_async(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        // SAFETY: the caller vouches for the data.
        self.transfer("download", || unsafe { self.stream.read_async(from, offset, data) })
    }

    fn claim(&self, allocation: &mut Allocation, from: Owner) -> Result<()> {
        let was_pooled = allocation.is_lent();
        self.stream.claim(allocation, from)?;
        // Wrapped memory stays its owner's, and must never be lent to anyone else.
        if was_pooled { self.pool.lend(allocation, allocation.bytes(), Term::Lasting, false) } else { Ok(()) }
    }

    fn native(&self) -> Option<NativeQueue> {
        self.stream.native()
    }

    fn native_memory(&self, allocation: &Allocation, offset: usize) -> Result<NativeMemory> {
        self.stream.native_memory(allocation, offset)
    }

    unsafe fn wrap(&self, start: NativeMemory, bytes: usize) -> Result<Allocation> {
        self.trace_wrapping(start, bytes);
        // SAFETY: the caller vouches for the memory.
        unsafe { self.stream.wrap(start, bytes) }
    }
}

// SAFETY: it passes everything on to a device.
unsafe impl Device for Executor {
    fn compile(&self, source: &KernelSource) -> Result<Kernel> {
        self.stream.compile(&callers_source(source)?)
    }

    unsafe fn launch(&self, kernel: &Kernel, groups: u32, arguments: &[Argument<'_>]) -> Result<()> {
        let (mut program, mut bound) = (Program::default(), Arguments::default());
        for argument in arguments {
            match argument {
                Argument::Memory(allocation) => {
                    bound.list.push(Bound::Memory(program.bind::<Any, true>(allocation).0))
                }
                Argument::Value(bytes) => bound.push_value(&[bytes]),
                other => return Err(self.info.unsupported(format!("the kernel argument {other:?}"))),
            }
        }
        program.steps.push(Step::Launch { kernel: kernel.clone(), groups, arguments: bound });
        self.submit(program)
    }

    fn new_stream(&self) -> Result<Box<dyn Device>> {
        self.stream.new_stream()
    }

    fn is_being_captured(&self) -> Result<bool> {
        self.stream.is_being_captured()
    }
}

impl Executor {
    /// Memory for a buffer, and whether it is new and so reads as zero.
    fn take_buffer(&self, bytes: usize) -> Result<(Allocation, bool)> {
        match bytes {
            0 => Ok((self.stream.allocate(0)?, true)),
            _ => self.pool.take(bytes, Term::Lasting, self.stream.is_being_captured()?),
        }
    }

    /// After a call that has waited anyway, the pool can free what it has too much of.
    fn waited<R>(&self, outcome: Result<R>) -> Result<R> {
        outcome.inspect(|_| self.pool.keep_to_limit())
    }

    fn transfer(&self, direction: &str, transfer: impl FnMut() -> Result<()>) -> Result<()> {
        self.expect_free_to_wait()?;
        self.stream.profiled(Activity::Transfer, direction, transfer)
    }
}
