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

    /// The backend itself, for a wrapper or a test of it.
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
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory), [`Error::TooLarge`](crate::Error::TooLarge) past
    /// `isize::MAX` bytes, and the driver's failure.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        RawView::allocate(self.queue(), T::TYPE, len).map(Buffer::new)
    }

    /// A new buffer that holds `data`.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory), [`Error::TooLarge`](crate::Error::TooLarge) past
    /// `isize::MAX` bytes, and the driver's failure.
    pub fn upload<H: HostElement>(&self, data: &[H]) -> Result<Buffer<H::Element>> {
        let mut buffer = self.zeros(data.len())?;
        self.write(data, &mut buffer)?;
        Ok(buffer)
    }

    /// Waits for queued work and returns the elements of `from`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors), and the failure of any queued work.
    pub fn download<T: Element>(&self, from: &impl Input<T>) -> Result<Vec<T>> {
        self.arrays().download(from.array())
    }

    /// Overwrites `to` with `data`, which must be as long.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors), and the failure of any queued work.
    pub fn write<H: HostElement>(&self, data: &[H], to: &mut impl Output<H::Element>) -> Result<()> {
        to.raw().expect("the destination", self.queue().owner(), H::Element::TYPE, data.len())?;
        self.arrays().write(bytemuck::cast_slice(data), to.array())
    }

    /// Waits for queued work and overwrites `data` with `from`, which must be as long.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors), and the failure of any queued work.
    pub fn read<H: HostElement>(&self, from: &impl Input<H::Element>, data: &mut [H]) -> Result<()> {
        from.raw().expect("the source", self.queue().owner(), H::Element::TYPE, data.len())?;
        self.arrays().read(from.array(), bytemuck::cast_slice_mut(data))
    }

    /// Copies on the device between views of one length.
    ///
    /// # Errors
    ///
    /// Those of [every operation](crate::Arrays#errors).
    pub fn copy<T: Element>(&self, from: &impl Input<T>, to: &mut impl Output<T>) -> Result<()> {
        self.arrays().copy(from.array(), to.array())
    }

    /// Waits for queued work, and reports its failure if it had one.
    ///
    /// # Errors
    ///
    /// [`Error::Driver`](crate::Error::Driver) or [`Error::DeviceLost`](crate::Error::DeviceLost) if the work
    /// failed.
    pub fn synchronize(&self) -> Result<()> {
        self.queue().synchronize()
    }

    /// Runs `work`, waits for it, and returns how long it took on the device's own clock.
    ///
    /// # Errors
    ///
    /// That of `work`, and the driver's failure.
    pub fn time(&self, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
        self.queue().time(&mut work)
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("id", &self.info().id).field("name", &self.info().name).finish()
    }
}
