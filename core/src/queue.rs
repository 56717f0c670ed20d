//! Memory and ordering: the part that every backend and every device has in common.

use std::any::Any;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::transfer::{Pageable, Reached};
use crate::{Activity, DeviceInfo, Error, HostMemory, Marker, NativeMemory, NativeQueue, Result, Span};

/// Tells one opened device from every other in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner(u64);

impl Owner {
    /// An owner equal to no other.
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A backend's private handle, which only its owner can get back.
pub(crate) struct Owned {
    owner: Owner,
    handle: Box<dyn Any + Send + Sync>,
}

impl Owned {
    pub(crate) fn new(owner: Owner, handle: impl Any + Send + Sync) -> Self {
        Self { owner, handle: Box::new(handle) }
    }

    pub(crate) fn get<H: Any>(&self, owner: Owner) -> Result<&H> {
        self.handle.downcast_ref().filter(|_| self.owner == owner).ok_or(Error::ForeignResource)
    }
}

impl fmt::Debug for Owned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.owner.fmt(f)
    }
}

/// Bytes on a device. Dropping it frees them once the work queued on them is done.
#[derive(Debug)]
pub struct Allocation {
    bytes: usize,
    handle: Owned,
}

impl Allocation {
    /// Wraps a backend's own handle to `bytes` bytes.
    pub fn new(owner: Owner, bytes: usize, handle: impl Any + Send + Sync) -> Self {
        Self { bytes, handle: Owned::new(owner, handle) }
    }

    /// The size asked for.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The device that made it.
    pub fn owner(&self) -> Owner {
        self.handle.owner
    }

    /// The handle given to [`new`](Self::new), if `owner` made this allocation.
    pub fn handle<H: Any>(&self, owner: Owner) -> Result<&H> {
        self.handle.get(owner)
    }

    /// Passes the allocation from one owner to another, and returns its handle for the new one to amend.
    pub fn pass<H: Any>(&mut self, from: Owner, to: Owner) -> Result<&mut H> {
        self.handle::<H>(from)?;
        self.handle.owner = to;
        self.handle.handle.downcast_mut().ok_or(Error::ForeignResource)
    }

    /// As [`handle`](Self::handle), if also `bytes` bytes from `offset` lie inside the allocation.
    pub fn access<H: Any>(&self, owner: Owner, offset: usize, bytes: usize) -> Result<&H> {
        let handle = self.handle(owner)?;
        match offset.checked_add(bytes) {
            Some(end) if end <= self.bytes => Ok(handle),
            end => Err(Error::OutOfRange { start: offset, end: end.unwrap_or(usize::MAX), len: self.bytes }),
        }
    }
}

/// A device's memory, and the one queue on which its work runs in order.
///
/// Any thread may call any method at any time. Every method checks its allocations with
/// [`Allocation::access`], and accepts a size of zero without troubling the driver.
/// Offsets and sizes are in bytes.
pub trait Queue: Send + Sync {
    /// Describes the device.
    fn info(&self) -> &DeviceInfo;

    /// The owner of every allocation that this queue makes.
    fn owner(&self) -> Owner;

    /// Allocates memory that reads as zero and starts on a 16-byte boundary.
    /// It stays usable if the queue is dropped first.
    fn allocate(&self, bytes: usize) -> Result<Allocation>;

    /// Copies from the host, after the work queued so far. `data` is finished with on return.
    fn write(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()>;

    /// Waits for the work queued so far, and copies to the host.
    fn read(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()>;

    /// Queues a copy. Ranges that overlap are refused with [`Error::Overlap`].
    fn copy(
        &self,
        from: &Allocation,
        from_offset: usize,
        to: &Allocation,
        to_offset: usize,
        bytes: usize,
    ) -> Result<()>;

    /// Waits for the work queued so far, and reports its failure if it had one.
    fn synchronize(&self) -> Result<()>;

    /// Runs `work` and waits for it. Returns the time on the device's own clock from just
    /// before the first thing it queued to just after the last.
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration>;

    /// Runs `work` and waits for it. Returns each compilation, transfer and kernel that happened
    /// on this queue meanwhile, in order. The default knows only the total.
    fn profile(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Vec<Span>> {
        Ok(vec![Span::new(Activity::Kernel, "all work", self.time(work)?)])
    }

    /// Marks the work queued so far. The default waits for it.
    fn marker(&self) -> Result<Box<dyn Marker>> {
        self.synchronize()?;
        Ok(Box::new(Reached))
    }

    /// Allocates page-locked host memory, of more than 0 bytes. Dropping it first waits for the
    /// work queued here. The default is ordinary memory, which suits the default transfers.
    fn allocate_host(&self, bytes: usize) -> Result<Box<dyn HostMemory>> {
        Ok(Box::new(Pageable::new(bytes)?))
    }

    /// As [`write`](Self::write), but it need not wait. The default does.
    ///
    /// # Safety
    ///
    /// `data` must stay allocated and unchanged until the work queued so far is done.
    unsafe fn write_async(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        self.write(to, offset, data)
    }

    /// As [`read`](Self::read), but it need not wait. The default does.
    ///
    /// # Safety
    ///
    /// `data` must stay allocated and untouched until the work queued so far is done.
    unsafe fn read_async(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        self.read(from, offset, data)
    }

    /// Becomes the owner of `allocation`, which is `from`'s and has no work left on it. If the two
    /// queues do not share their memory, it changes nothing and the error is [`Error::ForeignResource`].
    fn claim(&self, allocation: &mut Allocation, from: Owner) -> Result<()> {
        let _ = (allocation, from);
        Err(self.info().unsupported("passing a buffer between streams"))
    }

    /// The driver's own handles to this queue, if it has any.
    fn native(&self) -> Option<NativeQueue> {
        None
    }

    /// The driver's own handle to the byte at `offset`.
    fn native_memory(&self, allocation: &Allocation, offset: usize) -> Result<NativeMemory> {
        let _ = (allocation, offset);
        Err(self.info().unsupported("sharing its memory"))
    }

    /// An allocation of the `bytes` bytes at `start`, which it never frees. `start` is not null, and
    /// is a pointer on a 16-byte boundary or the start of an OpenCL buffer.
    ///
    /// # Safety
    ///
    /// As for [`Engine::wrap`](crate::Engine::wrap), for all the bytes that will be accessed.
    unsafe fn wrap(&self, start: NativeMemory, bytes: usize) -> Result<Allocation> {
        let _ = (start, bytes);
        Err(self.info().unsupported("wrapping a caller's memory"))
    }
}
