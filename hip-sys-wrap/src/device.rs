//! An open card as a Wavelane device.

use std::any::Any;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use wavelane_core::{
    Allocation, Argument, Command, Device, DeviceInfo, Error, HostMemory, Kernel, KernelSource, Marker,
    NativeEvent, NativeMemory, NativeQueue, Owner, Queue, Replay, Result,
};
use wavelane_driver_support::{DiskCache, OpenOptions};

use crate::context::Context;
use crate::graph::Captured;
use crate::module::Module;
use crate::raw::runtime::{Address, Handle};
use crate::resources::{Event, Memory, Pinned};
use crate::runtime::call;
use crate::stopwatch::Stopwatches;

/// A download this small comes sooner through page-locked memory.
const SMALL_DOWNLOAD_BYTES: usize = 64 << 10;

/// An open AMD or NVIDIA card, and one stream on it.
///
/// Every call leaves the thread's current device or context as it found it.
#[derive(Debug)]
pub struct HipDevice {
    context: Arc<Context>,
    owner: Owner,
    cache: Option<DiskCache>,
    options: OpenOptions,
    staging: Option<Mutex<Pinned>>,
    stopwatches: Arc<Stopwatches>,
}

impl HipDevice {
    pub(crate) fn new(context: Context, options: &OpenOptions) -> Result<Self> {
        let (context, cache) = (Arc::new(context), DiskCache::for_options(options));
        let staging = Some(Mutex::new(Pinned::new(&context, SMALL_DOWNLOAD_BYTES)?));
        Ok(Self {
            context,
            owner: Owner::unique(),
            cache,
            options: options.clone(),
            staging,
            stopwatches: Arc::default(),
        })
    }

    /// Takes this device's kernels and memory, but queues on a stream of its own, to be captured.
    fn stand_in(&self) -> Result<Self> {
        let (context, options) = (Arc::new(self.context.sibling()?), self.options.clone());
        Ok(Self {
            context,
            owner: self.owner,
            cache: None,
            options,
            staging: None,
            stopwatches: Arc::default(),
        })
    }

    /// The event's handle, if it is of this platform.
    fn own_event(&self, event: NativeEvent) -> Option<Handle> {
        let (NativeEvent::Hip(handle) | NativeEvent::Cuda(handle)) = event else { return None };
        (event == self.context.card.runtime.pick([NativeEvent::Hip(handle), NativeEvent::Cuda(handle)]))
            .then_some(handle)
    }

    fn address(&self, allocation: &Allocation, offset: usize, bytes: usize) -> Result<Address> {
        Ok(allocation.access::<Memory>(self.owner, offset, bytes)?.at(offset))
    }

    fn download(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        // SAFETY: `data` stays borrowed until the wait is over.
        unsafe { self.read_async(from, offset, data) }?;
        let marked = self.stopwatches.mark();
        self.synchronize().and(marked)
    }
}

impl Queue for HipDevice {
    fn info(&self) -> &DeviceInfo {
        &self.context.card.info
    }

    fn owner(&self) -> Owner {
        self.owner
    }

    fn allocate(&self, bytes: usize) -> Result<Allocation> {
        self.stopwatches.extend()?;
        Ok(Memory::zeroed(&self.context, bytes)?.into_allocation(self.owner, bytes))
    }

    fn clear(&self, allocation: &Allocation) -> Result<()> {
        let (start, bytes) = (self.address(allocation, 0, 0)?, allocation.bytes());
        if bytes == 0 {
            return Ok(());
        }
        self.stopwatches.extend()?;
        // SAFETY: this fills exactly the allocation.
        self.context.with(|on| unsafe { on.zero(start, bytes) })
    }

    fn write(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        // SAFETY: `data` stays borrowed until the wait is over.
        unsafe { self.write_async(to, offset, data) }?;
        if data.is_empty() { Ok(()) } else { self.synchronize() }
    }

    fn read(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        if data.is_empty() {
            return self.address(from, offset, 0).map(drop);
        }
        if let Some(Ok(mut staging)) = self.staging.as_ref().map(Mutex::try_lock)
            && let Some(staged) = staging.bytes_mut().get_mut(..data.len())
        {
            self.download(from, offset, staged)?;
            data.copy_from_slice(staged);
            return Ok(());
        }
        self.download(from, offset, data)
    }

    unsafe fn write_async(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        let to = self.address(to, offset, data.len())?;
        if data.is_empty() {
            return Ok(());
        }
        self.stopwatches.extend()?;
        // SAFETY: both ranges are in bounds, and the caller keeps `data`.
        self.context.with(|on| unsafe {
            call!(on, on.functions.upload, to, data.as_ptr().cast(), data.len(), on.stream)
        })
    }

    unsafe fn read_async(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        let from = self.address(from, offset, data.len())?;
        if data.is_empty() {
            return Ok(());
        }
        self.stopwatches.extend()?;
        // SAFETY: both ranges are in bounds, and the caller keeps `data`.
        self.context.with(|on| unsafe {
            call!(on, on.functions.download, data.as_mut_ptr().cast(), from, data.len(), on.stream)
        })
    }

    fn copy(
        &self,
        from: &Allocation,
        from_offset: usize,
        to: &Allocation,
        to_offset: usize,
        bytes: usize,
    ) -> Result<()> {
        let (source, target) = (self.address(from, from_offset, bytes)?, self.address(to, to_offset, bytes)?);
        if bytes == 0 {
            return Ok(());
        }
        if source.addr().abs_diff(target.addr()) < bytes {
            return Err(Error::Overlap { what: "the destination" });
        }
        self.stopwatches.extend()?;
        // SAFETY: both ranges are in bounds, and freeing either waits for the stream.
        self.context.with(|on| unsafe { call!(on, on.functions.copy, target, source, bytes, on.stream) })
    }

    fn synchronize(&self) -> Result<()> {
        self.context.with(|on| on.wait())
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.stopwatches.time(&self.context, work)
    }

    fn marker(&self) -> Result<Box<dyn Marker>> {
        let event = Event::new(&self.context)?;
        event.record()?;
        Ok(Box::new(event))
    }

    fn wait_for(&self, marker: &dyn Marker) -> Result<()> {
        let event = (marker as &dyn Any).downcast_ref::<Event>().and_then(Event::native);
        match event.filter(|&event| self.own_event(event).is_some()) {
            // SAFETY: the marker holds the event.
            Some(event) => unsafe { self.wait_for_native(event) },
            None => marker.wait(),
        }
    }

    unsafe fn wait_for_native(&self, event: NativeEvent) -> Result<()> {
        let event = self.own_event(event).ok_or(Error::ForeignResource)?;
        // SAFETY: the caller vouches for the event, which need not outlive the call.
        self.context.with(|on| unsafe { call!(on, on.functions.hold_stream, on.stream, event, 0) })
    }

    unsafe fn wait_for_native_queue(&self, queue: NativeQueue) -> Result<()> {
        let other = self.context.stream_of(queue)?;
        // SAFETY: the caller vouches for the stream.
        unsafe { self.context.order(|own| [other, own]) }
    }

    unsafe fn hold_native_queue(&self, queue: NativeQueue) -> Result<()> {
        let other = self.context.stream_of(queue)?;
        // SAFETY: the caller vouches for the stream.
        unsafe { self.context.order(|own| [own, other]) }
    }

    fn synchronize_device(&self) -> Result<()> {
        // SAFETY: the call takes nothing, and the card is current.
        self.context.with(|on| unsafe { call!(on, on.functions.wait_for_device) })
    }

    fn allocate_host(&self, bytes: usize) -> Result<Box<dyn HostMemory>> {
        Ok(Box::new(Pinned::new(&self.context, bytes.max(1))?))
    }

    fn claim(&self, allocation: &mut Allocation, from: Owner) -> Result<()> {
        let earlier = &allocation.handle::<Memory>(from)?.context;
        if !earlier.shares_memory_with(&self.context) {
            return Err(Error::ForeignResource);
        }
        earlier.with(|on| on.wait())?;
        allocation.pass::<Memory>(from, self.owner)?.context = self.context.clone();
        Ok(())
    }

    fn native(&self) -> Option<NativeQueue> {
        Some(self.context.native())
    }

    fn native_memory(&self, allocation: &Allocation, offset: usize) -> Result<NativeMemory> {
        self.address(allocation, offset, 0).map(NativeMemory::Pointer)
    }

    unsafe fn wrap(&self, start: NativeMemory, bytes: usize) -> Result<Allocation> {
        let NativeMemory::Pointer(address) = start else { return Err(Error::ForeignResource) };
        Ok(Memory::borrowed(&self.context, address).into_allocation(self.owner, bytes))
    }
}

// SAFETY: one stream orders all work, the limits are the driver's, the prelude defines the dialect,
// and memory and modules wait for the stream before they are released.
unsafe impl Device for HipDevice {
    fn compile(&self, source: &KernelSource) -> Result<Kernel> {
        Ok(Kernel::new(self.owner, source, Module::build(&self.context, self.cache.as_ref(), source)?))
    }

    fn new_stream(&self) -> Result<Box<dyn Device>> {
        Ok(Box::new(Self::new(self.context.sibling()?, &self.options)?))
    }

    unsafe fn build_graph(&self, commands: &[Command<'_>]) -> Result<Option<Box<dyn Replay>>> {
        // One command is queued as quickly by itself.
        if !self.context.card.has_graphs || commands.len() < 2 {
            return Ok(None);
        }
        let stand_in = self.stand_in()?;
        // SAFETY: the caller vouches for the commands.
        let queue = || commands.iter().try_for_each(|command| unsafe { command.queue_on(&stand_in) });
        let graph = Captured::of(&stand_in.context, queue)?.instantiate(&self.context, &self.stopwatches)?;
        Ok(Some(Box::new(graph)))
    }

    fn is_being_captured(&self) -> Result<bool> {
        self.context.is_being_captured()
    }

    unsafe fn launch(&self, kernel: &Kernel, groups: u32, arguments: &[Argument<'_>]) -> Result<()> {
        let module: &Module = kernel.handle(self.owner)?;
        kernel.check_launch(groups, &self.info().capabilities)?;
        // The runtime takes the address of each argument, and copies it before it returns.
        let mut places: Vec<*mut c_void> = Vec::with_capacity(arguments.len());
        for argument in arguments {
            places.push(match argument {
                Argument::Memory(allocation) => {
                    (&raw const allocation.handle::<Memory>(self.owner)?.address).cast_mut().cast()
                }
                Argument::Value(bytes) => bytes.as_ptr().cast_mut().cast(),
                other => return Err(self.info().unsupported(format!("the kernel argument {other:?}"))),
            });
        }
        if groups == 0 {
            return Ok(());
        }
        let (function, threads, local) = (module.function, kernel.group_size(), module.dynamic_local_bytes);
        let places = if places.is_empty() { null_mut() } else { places.as_mut_ptr() };
        self.stopwatches.extend()?;
        // SAFETY: the function is live, and the caller vouches for the arguments.
        self.context.with(|on| unsafe {
            call!(
                on,
                on.functions.launch,
                function,
                groups,
                1,
                1,
                threads,
                1,
                1,
                local,
                on.stream,
                places,
                null_mut()
            )
        })
    }
}
