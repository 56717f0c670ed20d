//! Page-locked host memory, and transfers and waits that do not block.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::error::at_most;
use crate::host::{HostMemory, Pageable};
use crate::{Element, Engine, Error, HostElement, Input, Marker, NativeEvent, Output, Result};

/// The end of the work that was queued when [`Engine::completion`] was called.
pub struct Completion(Box<dyn Marker>);

impl Completion {
    /// Whether that work is done, or its failure. It never blocks.
    ///
    /// # Errors
    ///
    /// [`Error::Driver`] or [`Error::DeviceLost`] if the work failed.
    pub fn is_done(&self) -> Result<bool> {
        self.0.is_reached()
    }

    /// Waits for that work, but not for any queued since.
    ///
    /// # Errors
    ///
    /// [`Error::Driver`] or [`Error::DeviceLost`] if the work failed.
    pub fn wait(&self) -> Result<()> {
        self.0.wait()
    }

    /// The driver's event, valid as long as this, for a host program's stream to wait for.
    /// `None` for the CPU backend.
    pub fn native_event(&self) -> Option<NativeEvent> {
        self.0.native()
    }
}

/// A slice in host memory that the device reaches directly, so that transfers run at the bus's
/// speed and need not block. [`Engine::host_buffer`] makes one.
pub struct HostBuffer<H> {
    memory: Box<dyn HostMemory>,
    element: PhantomData<H>,
}

impl<H: HostElement> Deref for HostBuffer<H> {
    type Target = [H];

    fn deref(&self) -> &[H] {
        bytemuck::cast_slice(self.memory.bytes())
    }
}

impl<H: HostElement> DerefMut for HostBuffer<H> {
    fn deref_mut(&mut self) -> &mut [H] {
        bytemuck::cast_slice_mut(self.memory.bytes_mut())
    }
}

/// A transfer in progress, which holds its host buffer until it is done. Dropping it waits.
#[must_use = "dropping a transfer waits for it, and frees its buffer"]
pub struct Transfer<H> {
    /// `None` once it has been given back.
    host: Option<HostBuffer<H>>,
    completion: Completion,
}

impl<H> Transfer<H> {
    /// Whether it is done, or its failure. It never blocks.
    ///
    /// # Errors
    ///
    /// [`Error::Driver`] or [`Error::DeviceLost`] if the work failed.
    pub fn is_done(&self) -> Result<bool> {
        self.completion.is_done()
    }

    /// Waits for it, and gives the buffer back.
    ///
    /// # Errors
    ///
    /// The failure of the transfer or of earlier work, with the buffer if the driver is done with it.
    pub fn wait(mut self) -> Result<HostBuffer<H>, TransferError<H>> {
        let (outcome, host) =
            (self.completion.wait(), self.host.take().expect("it is taken only here and on drop"));
        match outcome {
            Ok(()) => Ok(host),
            Err(error) => Err(TransferError::after_queuing(error, host)),
        }
    }
}

impl<H> Drop for Transfer<H> {
    fn drop(&mut self) {
        if let Some(host) = self.host.take()
            && let Err(error) = self.completion.wait()
        {
            drop(TransferError::after_queuing(error, host));
        }
    }
}

/// A transfer's failure, with its buffer. `?` turns it into the [`Error`].
#[derive(thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct TransferError<H> {
    /// What went wrong.
    pub error: Error,
    /// The buffer; `None` if a failing driver may still be using it, and it is never freed.
    pub host: Option<HostBuffer<H>>,
}

impl<H> TransferError<H> {
    fn after_queuing(error: Error, host: HostBuffer<H>) -> Self {
        // A lost device does no more work. After any other failure, who knows.
        let host = if matches!(error, Error::DeviceLost { .. }) {
            Some(host)
        } else {
            std::mem::forget(host);
            None
        };
        Self { error, host }
    }
}

impl<H> From<TransferError<H>> for Error {
    fn from(failure: TransferError<H>) -> Self {
        failure.error
    }
}

macro_rules! opaque_debug {
    ($($name:ident $(<$parameter:ident>)?),*) => {$(
        impl$(<$parameter>)? fmt::Debug for $name$(<$parameter>)? {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque_debug!(Completion, HostBuffer<H>, Transfer<H>);

impl<H> fmt::Debug for TransferError<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl Engine {
    /// Marks the work queued so far, to be polled or waited for from any thread.
    ///
    /// # Errors
    ///
    /// The driver's failure.
    pub fn completion(&self) -> Result<Completion> {
        self.queue().marker().map(Completion)
    }

    /// Holds back this engine's later work until the work before `completion` is done.
    ///
    /// Between streams of one HIP platform or one OpenCL context the device waits, and this returns at
    /// once. Between any others it waits here.
    ///
    /// ```
    /// # use wavelane_core::{Buffer, Engine, Result};
    /// # fn in_turn(first: &Engine, second: &Engine, a: &mut Buffer<f32>, b: &mut Buffer<f32>) -> Result<()> {
    /// first.fill(a, 1.0)?;
    /// second.wait_for(&first.completion()?)?;
    /// second.fill(b, 2.0)?; // it starts once the first fill is done
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// The driver's failure, or, where it waits here, that of the work waited for.
    pub fn wait_for(&self, completion: &Completion) -> Result<()> {
        self.queue().wait_for(&*completion.0)
    }

    /// `len` zeros in page-locked host memory. It is slow to make and cannot be swapped out, so reuse it.
    ///
    /// [`write`](Self::write) and [`read`](Self::read) take its slices as they do any other, but faster.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`], [`Error::TooLarge`] past `isize::MAX` bytes, and the driver's failure.
    pub fn host_buffer<H: HostElement>(&self, len: usize) -> Result<HostBuffer<H>> {
        let bytes = len as u128 * size_of::<H>() as u128;
        at_most("a host buffer in bytes", bytes, isize::MAX as u128)?;
        let memory = if len == 0 {
            Box::new(Pageable::new(0)?)
        } else {
            self.queue().allocate_host(bytes as usize)?
        };
        Ok(HostBuffer { memory, element: PhantomData })
    }

    /// Queues the overwriting of `to` with the first elements of `host`, and returns at once.
    ///
    /// # Errors
    ///
    /// [`Error::LengthMismatch`] if `host` is too short, [`Error::ForeignResource`] for another engine's view, and
    /// the driver's failure. Each comes with the buffer, unless the driver may still be using it.
    pub fn write_async<H: HostElement>(
        &self,
        host: HostBuffer<H>,
        to: &mut impl Output<H::Element>,
    ) -> Result<Transfer<H>, TransferError<H>> {
        let to = to.raw();
        // SAFETY: the transfer holds the memory until a later marker is reached.
        self.start(host, to, |bytes| unsafe {
            self.queue().write_async(to.allocation(), to.byte_range().start, bytes)
        })
    }

    /// Queues the overwriting of the first elements of `host` with `from`, and returns at once.
    ///
    /// # Errors
    ///
    /// [`Error::LengthMismatch`] if `host` is too short, [`Error::ForeignResource`] for another engine's view, and
    /// the driver's failure. Each comes with the buffer, unless the driver may still be using it.
    pub fn read_async<H: HostElement>(
        &self,
        from: &impl Input<H::Element>,
        host: HostBuffer<H>,
    ) -> Result<Transfer<H>, TransferError<H>> {
        let from = from.raw();
        // SAFETY: the transfer holds the memory until a later marker is reached.
        self.start(host, from, |bytes| unsafe {
            self.queue().read_async(from.allocation(), from.byte_range().start, bytes)
        })
    }

    fn start<H: HostElement>(
        &self,
        mut host: HostBuffer<H>,
        view: &crate::RawView,
        queue: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Transfer<H>, TransferError<H>> {
        if let Err(error) = view.expect(
            "the device's side",
            self.queue().owner(),
            H::Element::TYPE,
            view.len().min(host.len()),
        ) {
            return Err(TransferError { error, host: Some(host) });
        }
        span!("transfer", self, view);
        match queue(&mut host.memory.bytes_mut()[..view.byte_range().len()]).and_then(|()| self.completion())
        {
            Ok(completion) => Ok(Transfer { host: Some(host), completion }),
            Err(error) if self.synchronize().is_ok() => Err(TransferError { error, host: Some(host) }),
            Err(error) => Err(TransferError::after_queuing(error, host)),
        }
    }
}
