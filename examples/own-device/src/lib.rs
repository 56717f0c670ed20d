//! A [`Device`] of your own, in one file. This one drives OpenCL through the `opencl3` crate; yours
//! may drive anything that compiles the [dialect](wavelane_kernels_cl).
//!
//! It has only the required methods. The others have defaults that are slower, or answer "unsupported".
//!
//! ```no_run
//! use wavelane_algorithms::DeviceBackend;
//!
//! let engine = wavelane_core::Engine::new(DeviceBackend::new(wavelane_own_device::Plain::open()?));
//! assert_eq!(engine.describe(&engine.upload(&[1.0f32, 2.0, 6.0])?)?.mean, 3.0);
//! # Ok::<(), wavelane_core::Error>(())
//! ```

use std::ptr::null_mut;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::error_codes::ClError;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use wavelane_core::{
    Allocation, Argument, Device, DeviceInfo, Error, Kernel, KernelSource, Owner, Queue, Result,
};
use wavelane_kernels_cl::Dialect;

/// The first OpenCL device, with no more than every device has.
pub struct Plain {
    info: DeviceInfo,
    owner: Owner,
    queue: CommandQueue,
    context: Context,
}

/// What this device keeps inside an [`Allocation`].
type Memory = Mutex<Buffer<u8>>;
/// What it keeps inside a [`Kernel`]. Arguments are the kernel's state, so threads take turns.
type Compiled = Mutex<opencl3::kernel::Kernel>;

fn failed(error: ClError) -> Error {
    Error::Driver { call: "OpenCL", code: error.0, message: error.to_string() }
}

impl Plain {
    /// Opens it.
    pub fn open() -> Result<Self> {
        let all = opencl3::device::get_all_devices(opencl3::device::CL_DEVICE_TYPE_ALL).map_err(failed)?;
        let none = || Error::Unavailable { backend: "plain".into(), reason: "OpenCL has no device".into() };
        let device = opencl3::device::Device::new(*all.first().ok_or_else(none)?);
        let context = Context::from_device(&device).map_err(failed)?;
        let queue = CommandQueue::create_default(&context, 0).map_err(failed)?;

        // The default capabilities are the least that Wavelane needs. Claim more only if it is true.
        let mut info = DeviceInfo::default();
        (info.id, info.backend, info.name) =
            ("plain:0".into(), "plain".into(), device.name().map_err(failed)?);
        Ok(Self { info, owner: Owner::unique(), queue, context })
    }

    /// Checks the owner and the range, and then unless the range is empty, runs `command` on the buffer.
    fn with<T>(
        &self,
        (allocation, offset, bytes): (&Allocation, usize, usize),
        command: impl FnOnce(&mut Buffer<u8>) -> opencl3::Result<T>,
    ) -> Result<()> {
        let memory: &Memory = allocation.access(self.owner, offset, bytes)?;
        if bytes == 0 {
            Ok(())
        } else {
            command(&mut memory.lock().expect("no holder panics")).map(drop).map_err(failed)
        }
    }

    fn handle(&self, allocation: &Allocation) -> Result<opencl3::types::cl_mem> {
        Ok(allocation.handle::<Memory>(self.owner)?.lock().expect("no holder panics").get())
    }
}

impl Queue for Plain {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn owner(&self) -> Owner {
        self.owner
    }

    fn allocate(&self, bytes: usize) -> Result<Allocation> {
        if bytes as u64 > self.info.capabilities.max_allocation_bytes {
            return Err(self.info.out_of_memory(bytes as u64));
        }
        // SAFETY: there is no host pointer.
        let buffer = unsafe { Buffer::create(&self.context, CL_MEM_READ_WRITE, bytes.max(1), null_mut()) };
        let allocation = Allocation::new(self.owner, bytes, Memory::new(buffer.map_err(failed)?));
        // SAFETY: this fills exactly the new buffer.
        self.with((&allocation, 0, bytes), |buffer| unsafe {
            self.queue.enqueue_fill_buffer(buffer, &[0], 0, bytes, &[])
        })?;
        Ok(allocation)
    }

    fn write(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        // SAFETY: the range is checked, and the call blocks.
        self.with((to, offset, data.len()), |buffer| unsafe {
            self.queue.enqueue_write_buffer(buffer, CL_BLOCKING, offset, data, &[])
        })
    }

    fn read(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        // SAFETY: the range is checked, and the call blocks.
        self.with((from, offset, data.len()), |buffer| unsafe {
            self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, offset, data, &[])
        })
    }

    /// Through the host, which is short and slow.
    fn copy(
        &self,
        from: &Allocation,
        from_offset: usize,
        to: &Allocation,
        to_offset: usize,
        bytes: usize,
    ) -> Result<()> {
        from.access::<Memory>(self.owner, from_offset, bytes)?;
        if std::ptr::eq(from, to) && from_offset.abs_diff(to_offset) < bytes {
            return Err(Error::Overlap { what: "the destination" });
        }
        let mut data = vec![0; bytes];
        self.read(from, from_offset, &mut data)?;
        self.write(to, to_offset, &data)
    }

    fn synchronize(&self) -> Result<()> {
        self.queue.finish().map_err(failed)
    }

    /// On the host's clock, for brevity.
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.synchronize()?;
        let started = Instant::now();
        work().and_then(|()| self.synchronize()).map(|()| started.elapsed())
    }
}

// SAFETY: the queue is in order, the capabilities are the least, the prelude defines the dialect, and
// OpenCL keeps buffers and kernels until the commands that use them are done.
unsafe impl Device for Plain {
    fn compile(&self, source: &KernelSource) -> Result<Kernel> {
        let limits = &self.info.capabilities;
        source.check(limits)?;
        let (text, options) =
            (Dialect::Portable.program(source, limits), Dialect::Portable.options(source, limits));
        let program = Program::create_and_build_from_source(&self.context, &text, &options);
        let program = program.map_err(|log| Error::Compile { kernel: source.entry.clone(), options, log })?;
        let kernel = opencl3::kernel::Kernel::create(&program, &source.entry).map_err(failed)?;
        Ok(Kernel::new(self.owner, source, Compiled::new(kernel)))
    }

    unsafe fn launch(&self, kernel: &Kernel, groups: u32, arguments: &[Argument<'_>]) -> Result<()> {
        kernel.check_launch(groups, &self.info.capabilities)?;
        let compiled = kernel.handle::<Compiled>(self.owner)?.lock().expect("no holder panics");
        for (index, argument) in (0..).zip(arguments) {
            // SAFETY: the caller says that each argument has its parameter's size.
            let set = unsafe {
                match argument {
                    Argument::Memory(allocation) => compiled.set_arg(index, &self.handle(allocation)?),
                    Argument::Value(bytes) => opencl3::kernel::set_kernel_arg(
                        compiled.get(),
                        index,
                        bytes.len(),
                        bytes.as_ptr().cast(),
                    )
                    .map_err(ClError),
                    other => return Err(self.info.unsupported(format!("the argument {other:?}"))),
                }
            };
            set.map_err(failed)?;
        }
        if groups == 0 {
            return Ok(());
        }
        let group = kernel.group_size() as usize;
        let threads = groups as usize * group;
        // SAFETY: the caller says that the kernel stays inside its memory.
        unsafe {
            self.queue.enqueue_nd_range_kernel(compiled.get(), 1, std::ptr::null(), &threads, &group, &[])
        }
        .map(drop)
        .map_err(failed)
    }
}
