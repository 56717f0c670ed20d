//! The typed handle to an open device. Each operation's methods live in that operation's module.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::graph::Recorder;
use crate::{Backend, Buffer, DeviceInfo, Element, HostElement, Input, Output, Queue, RawView, Result};

/// An open device: the one handle through which buffers are made and operations run.
///
/// Clones share the device and its queue, and any thread may use one. Operations are queued and
/// run in order; only a call that returns data to the host waits.
#[derive(Clone)]
pub struct Engine(pub(crate) Arc<Recorder>);

impl Engine {
    /// Wraps any backend.
    pub fn new(backend: impl Backend + 'static) -> Self {
        Self(Recorder::new(Box::new(backend)))
    }

    /// The backend itself, for callers that know element types only at run time.
    pub fn backend(&self) -> &dyn Backend {
        self.0.current()
    }

    pub(crate) fn queue(&self) -> &dyn Queue {
        self.backend().queue()
    }

    /// Describes the device.
    pub fn info(&self) -> &DeviceInfo {
        self.queue().info()
    }

    /// A buffer of `len` zeros.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        RawView::allocate(self.queue(), T::TYPE, len).map(Buffer::new)
    }

    /// A new buffer that holds `data`.
    pub fn upload<H: HostElement>(&self, data: &[H]) -> Result<Buffer<H::Element>> {
        let mut buffer = self.zeros(data.len())?;
        self.write(data, &mut buffer)?;
        Ok(buffer)
    }

    /// Waits for queued work and returns the elements of `from`.
    pub fn download<T: Element>(&self, from: &impl Input<T>) -> Result<Vec<T>> {
        let out_of_memory = |()| crate::Error::OutOfMemory {
            device: "the host".into(),
            needed: from.raw().byte_range().len() as u64,
        };
        let mut data = bytemuck::try_zeroed_vec(from.raw().len()).map_err(out_of_memory)?;
        self.read::<T>(from, &mut data)?;
        Ok(data)
    }

    /// Overwrites `to` with `data`, which must be as long.
    pub fn write<H: HostElement>(&self, data: &[H], to: &mut impl Output<H::Element>) -> Result<()> {
        let to = to.raw();
        to.expect("the destination", self.queue().owner(), H::Element::TYPE, data.len())?;
        span!("write", self, to);
        self.queue().write(to.allocation(), to.byte_range().start, bytemuck::cast_slice(data))
    }

    /// Waits for queued work and overwrites `data` with `from`, which must be as long.
    pub fn read<H: HostElement>(&self, from: &impl Input<H::Element>, data: &mut [H]) -> Result<()> {
        let from = from.raw();
        from.expect("the source", self.queue().owner(), H::Element::TYPE, data.len())?;
        span!("read", self, from);
        self.queue().read(from.allocation(), from.byte_range().start, bytemuck::cast_slice_mut(data))
    }

    /// Copies on the device between views of one length.
    pub fn copy<T: Element>(&self, from: &impl Input<T>, to: &mut impl Output<T>) -> Result<()> {
        self.copy_raw(from.raw(), to.raw())
    }

    pub(crate) fn copy_raw(&self, from: &RawView, to: &RawView) -> Result<()> {
        to.expect("the destination", self.queue().owner(), from.element(), from.len())?;
        to.expect_apart("the destination", [from])?;
        let bytes = from.byte_range();
        span!("copy", self, from);
        self.queue().copy(from.allocation(), bytes.start, to.allocation(), to.byte_range().start, bytes.len())
    }

    /// Waits for queued work, and reports its failure if it had one.
    pub fn synchronize(&self) -> Result<()> {
        self.queue().synchronize()
    }

    /// Runs `work`, waits for it, and returns how long it took on the device's own clock.
    pub fn time(&self, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
        self.queue().time(&mut work)
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("id", &self.info().id).field("name", &self.info().name).finish()
    }
}
