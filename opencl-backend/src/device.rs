//! An open device: one context and one in-order queue.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use cl3::OpenClRuntime;
use opencl3::command_queue::{
    CL_QUEUE_PROFILING_ENABLE, create_command_queue, finish, release_command_queue,
};
use opencl3::context::context::{create_context, release_context};
use opencl3::error_codes::{
    CL_INVALID_BUFFER_SIZE, CL_OUT_OF_RESOURCES, CL_SUCCESS, DLOPEN_FUNCTION_NOT_AVAILABLE,
};
use opencl3::event::release_event;
use opencl3::kernel::set_kernel_arg;
use opencl3::memory::{CL_MEM_READ_WRITE, create_buffer, release_mem_object};
use opencl3::types::{CL_BLOCKING, cl_event, cl_int, cl_mem};
use wavelane_core::{
    Allocation, Argument, Device, DeviceInfo, DeviceKind, Error, Kernel, KernelSource, Owner, Queue, Result,
};
use wavelane_driver_support::{DiskCache, OpenOptions, lock};

use crate::compile::{Built, build};
use crate::describe::Found;
use crate::handle::Handle;
use crate::staging::Staging;
use crate::status::failure;
use crate::stopwatch::Stopwatches;
use crate::turns::{self, Turn};

const POCL_PLATFORM: &str = "Portable Computing Language";
/// Keeps each fill's size well inside 32 bits, whatever a driver counts it in.
const LARGEST_FILL_BYTES: usize = 1 << 30;

/// A buffer. OpenCL has none of no bytes, so an empty allocation holds `None`.
struct Memory(Option<Handle>);

impl Memory {
    fn get(&self) -> cl_mem {
        self.0.as_ref().map_or(null_mut(), Handle::get)
    }
}

/// An open OpenCL device.
#[derive(Debug)]
pub struct OpenClDevice {
    found: &'static Found,
    owner: Owner,
    cache: Option<DiskCache>,
    // Fields drop in this order, and each needs those after it.
    stopwatches: Stopwatches,
    staging: Mutex<Staging>,
    queue: Handle,
    context: Handle,
}

impl OpenClDevice {
    pub(crate) fn open(found: &'static Found, options: &OpenOptions) -> Result<Self> {
        let (info, device) = (&found.info, found.device.id());
        if info.kind == DeviceKind::Emulator {
            turns::require();
        }
        let _turn = Turn::take();
        let context =
            create_context(&[device], null(), None, null_mut()).map_err(failure(info, "clCreateContext"))?;
        // SAFETY: both objects are new, the device is the context's, and the queue outlives `staging`.
        let (context, queue, staging) = unsafe {
            let context = Handle::new(context, release_context);
            let queue = create_command_queue(context.get(), device, CL_QUEUE_PROFILING_ENABLE)
                .map_err(failure(info, "clCreateCommandQueue"))?;
            let queue = Handle::new(queue, release_command_queue);
            let staging = Staging::new(&context, &queue).map_err(failure(info, "clEnqueueMapBuffer"))?;
            (context, queue, Mutex::new(staging))
        };
        // PoCL has a cache of its own, and compiles a kernel a second time to give out its binary.
        let cache = DiskCache::for_options(options).filter(|_| info.platform != POCL_PLATFORM);
        let owner = Owner::unique();
        Ok(Self { found, owner, cache, stopwatches: Stopwatches::default(), staging, queue, context })
    }

    /// Queues one command through cl3's raw table, because its wrappers make an event for each.
    /// `command` gets the table, the queue and the place for an event, which may be null.
    fn enqueue(
        &self,
        call: &'static str,
        command: impl FnOnce(&OpenClRuntime, *mut c_void, *mut cl_event) -> Option<cl_int>,
    ) -> Result<()> {
        let _turn = Turn::take();
        let mut event = null_mut();
        let wanted = if self.stopwatches.any_running() { &raw mut event } else { null_mut() };
        let status =
            cl3::load_library().as_ref().ok().and_then(|table| command(table, self.queue.get(), wanted));
        if status != Some(CL_SUCCESS) {
            return Err(failure(self.info(), call)(status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE)));
        }
        if !event.is_null() {
            // SAFETY: the command made this event for us.
            self.stopwatches.record(unsafe { Handle::new(event, release_event) });
        }
        Ok(())
    }

    fn zeroed_buffer(&self, bytes: usize) -> Result<Handle> {
        let _turn = Turn::take();
        // SAFETY: there is no host pointer, and the buffer is new.
        let buffer = unsafe {
            let buffer = create_buffer(self.context.get(), CL_MEM_READ_WRITE, bytes, null_mut());
            Handle::new(buffer.map_err(failure(self.info(), "clCreateBuffer"))?, release_mem_object)
        };
        let (memory, filled) = (buffer.get(), bytes.min(LARGEST_FILL_BYTES));
        // The pattern must divide the size, and a longer one fills faster.
        let (zeros, pattern_bytes) = (0u32, 1 << filled.trailing_zeros().min(2));
        self.enqueue("clEnqueueFillBuffer", |cl, queue, event| {
            let pattern = (&raw const zeros).cast();
            cl.clEnqueueFillBuffer(queue, memory, pattern, pattern_bytes, 0, filled, 0, null(), event)
        })?;
        // NVIDIA's driver faults on a fill that starts 2³¹ patterns in, so the rest is copied.
        for start in (filled..bytes).step_by(filled) {
            let len = filled.min(bytes - start);
            self.enqueue("clEnqueueCopyBuffer", |cl, queue, event| {
                cl.clEnqueueCopyBuffer(queue, memory, memory, 0, start, len, 0, null(), event)
            })?;
        }
        Ok(buffer)
    }

    fn read_into(&self, memory: &Memory, offset: usize, data: &mut [u8]) -> Result<()> {
        let (len, host) = (data.len(), data.as_mut_ptr().cast());
        self.enqueue("clEnqueueReadBuffer", |cl, queue, event| {
            cl.clEnqueueReadBuffer(queue, memory.get(), CL_BLOCKING, offset, len, host, 0, null(), event)
        })
    }
}

impl Queue for OpenClDevice {
    fn info(&self) -> &DeviceInfo {
        &self.found.info
    }

    fn owner(&self) -> Owner {
        self.owner
    }

    fn allocate(&self, bytes: usize) -> Result<Allocation> {
        let out_of_memory = || self.info().out_of_memory(bytes as u64);
        if bytes as u64 > self.info().capabilities.max_allocation_bytes {
            return Err(out_of_memory());
        }
        let buffer =
            (bytes > 0).then(|| self.zeroed_buffer(bytes)).transpose().map_err(|error| match error {
                Error::OutOfMemory { .. }
                | Error::Driver { code: CL_INVALID_BUFFER_SIZE | CL_OUT_OF_RESOURCES, .. } => out_of_memory(),
                other => other,
            })?;
        Ok(Allocation::new(self.owner, bytes, Memory(buffer)))
    }

    fn write(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        let memory: &Memory = to.access(self.owner, offset, data.len())?;
        if data.is_empty() {
            return Ok(());
        }
        let (len, host) = (data.len(), data.as_ptr().cast());
        self.enqueue("clEnqueueWriteBuffer", |cl, queue, event| {
            cl.clEnqueueWriteBuffer(queue, memory.get(), CL_BLOCKING, offset, len, host, 0, null(), event)
        })
    }

    fn read(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        let memory: &Memory = from.access(self.owner, offset, data.len())?;
        if data.is_empty() {
            return Ok(());
        }
        if let Ok(mut staging) = self.staging.try_lock()
            && let Some(staged) = staging.first(data.len())
        {
            self.read_into(memory, offset, staged)?;
            data.copy_from_slice(staged);
            return Ok(());
        }
        self.read_into(memory, offset, data)
    }

    fn copy(
        &self,
        from: &Allocation,
        from_offset: usize,
        to: &Allocation,
        to_offset: usize,
        bytes: usize,
    ) -> Result<()> {
        let source = from.access::<Memory>(self.owner, from_offset, bytes)?.get();
        let target = to.access::<Memory>(self.owner, to_offset, bytes)?.get();
        if bytes == 0 {
            return Ok(());
        }
        if source == target && from_offset.abs_diff(to_offset) < bytes {
            return Err(Error::Overlap { what: "the destination" });
        }
        self.enqueue("clEnqueueCopyBuffer", |cl, queue, event| {
            cl.clEnqueueCopyBuffer(queue, source, target, from_offset, to_offset, bytes, 0, null(), event)
        })
    }

    fn synchronize(&self) -> Result<()> {
        let _turn = Turn::take();
        finish(self.queue.get()).map_err(failure(self.info(), "clFinish"))
    }

    /// Where the driver keeps no clock, as in older rusticl, this is the time on the host's.
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.synchronize()?;
        let (stopwatch, started) = (self.stopwatches.start(), Instant::now());
        work()?;
        let measurement = stopwatch.stop();
        self.synchronize()?;
        Ok(measurement.elapsed().unwrap_or_else(|| started.elapsed()))
    }
}

// SAFETY: the queue is in order, the limits are the driver's, the prelude defines the dialect, and
// OpenCL itself keeps buffers and kernels until the commands that use them are done.
unsafe impl Device for OpenClDevice {
    fn compile(&self, source: &KernelSource) -> Result<Kernel> {
        let _turn = Turn::take();
        let built = build(self.found, &self.context, self.cache.as_ref(), source)?;
        Ok(Kernel::new(self.owner, source, Mutex::new(built)))
    }

    unsafe fn launch(&self, kernel: &Kernel, groups: u32, arguments: &[Argument<'_>]) -> Result<()> {
        let built: &Mutex<Built> = kernel.handle(self.owner)?;
        kernel.check_launch(groups, &self.info().capabilities)?;
        let _turn = Turn::take();
        // Arguments are state of the kernel object until the launch is queued.
        let built = lock(built);
        for (index, argument) in (0..).zip(arguments) {
            let buffer;
            let (size, value) = match argument {
                Argument::Memory(allocation) => {
                    buffer = allocation.handle::<Memory>(self.owner)?.get();
                    (size_of::<cl_mem>(), (&raw const buffer).cast())
                }
                Argument::Value(bytes) => (bytes.len(), bytes.as_ptr().cast()),
                other => return Err(self.info().unsupported(format!("the kernel argument {other:?}"))),
            };
            // SAFETY: `value` points to `size` bytes, which the caller says are this parameter's.
            unsafe { set_kernel_arg(built.kernel.get(), index, size, value) }
                .map_err(failure(self.info(), "clSetKernelArg"))?;
        }
        if groups == 0 {
            return Ok(());
        }
        let group_size = kernel.group_size() as usize;
        let (kernel, threads) = (built.kernel.get(), groups as usize * group_size);
        self.enqueue("clEnqueueNDRangeKernel", |cl, queue, event| {
            cl.clEnqueueNDRangeKernel(queue, kernel, 1, null(), &threads, &group_size, 0, null(), event)
        })
    }
}
