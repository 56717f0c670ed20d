//! An opened card and its stream. Whatever is made on the card keeps this alive.

use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use wavelane_core::{Error, NativeQueue, Result};
use wavelane_driver_support::lock;

use crate::card::Card;
use crate::raw::runtime::{
    Address, Common, EVENT_WITHOUT_TIME, Handle, NOT_CAPTURING, STREAM_NON_BLOCKING, Status,
};
use crate::runtime::{Failure, Platform, Runtime, call};

/// A hold on a card.
#[derive(Debug)]
pub(crate) struct Context {
    pub(crate) card: &'static Card,
    /// On NVIDIA, the caller's context or else the card's primary one, which the CUDA runtime shares.
    context: Handle,
    stream: Handle,
    holds_primary: bool,
    owns_stream: bool,
    /// Whether a host program has the stream's handle. If not, no call need ask about a capture.
    is_shared: AtomicBool,
    /// An event for ordering streams, or null until one is needed.
    baton: Mutex<Handle>,
}

// SAFETY: contexts and streams belong to no thread; `enter` makes the card current on the caller's.
unsafe impl Send for Context {}
// SAFETY: both runtimes' functions may be called from several threads at once.
unsafe impl Sync for Context {}

impl Context {
    pub(crate) fn open(card: &'static Card) -> Result<Self> {
        let (runtime, mut primary) = (&*card.runtime, null_mut());
        if let Platform::Nvidia(nvidia) = &runtime.platform {
            // SAFETY: the pointer is to a local.
            unsafe { call!(runtime, nvidia.retain_context, &mut primary, card.device) }
                .map_err(|failure| failure.on(&card.info))?;
        }
        let mut context = Self::borrowed(card, primary, null_mut());
        context.holds_primary = true;
        context.with_own_stream()
    }

    /// A host program's context and stream, which stay its own.
    pub(crate) fn borrowed(card: &'static Card, context: Handle, stream: Handle) -> Self {
        let (is_shared, baton) = (true.into(), Mutex::new(null_mut()));
        Self { card, context, stream, holds_primary: false, owns_stream: false, is_shared, baton }
    }

    /// Another stream in the same context.
    pub(crate) fn sibling(&self) -> Result<Self> {
        if self.holds_primary {
            Self::open(self.card)
        } else {
            Self::borrowed(self.card, self.context, null_mut()).with_own_stream()
        }
    }

    fn with_own_stream(mut self) -> Result<Self> {
        let mut stream = null_mut();
        // SAFETY: the pointer is to a local.
        self.with(|on| unsafe { call!(on, on.functions.create_stream, &mut stream, STREAM_NON_BLOCKING) })?;
        (self.stream, self.owns_stream, self.is_shared) = (stream, true, false.into());
        Ok(self)
    }

    pub(crate) fn shares_memory_with(&self, other: &Self) -> bool {
        std::ptr::eq(self.card, other.card) && self.context == other.context
    }

    pub(crate) fn native(&self) -> NativeQueue {
        self.is_shared.store(true, Ordering::Relaxed);
        let (device, context, stream) = (self.card.device, self.context, self.stream);
        self.card.runtime.pick([NativeQueue::Hip { device, stream }, NativeQueue::Cuda { context, stream }])
    }

    /// The handle of a host program's stream, if it is on this card and in this context.
    pub(crate) fn stream_of(&self, queue: NativeQueue) -> Result<Handle> {
        match (queue, self.native()) {
            (NativeQueue::Hip { device, stream }, NativeQueue::Hip { device: own, .. }) if device == own => {
                Ok(stream)
            }
            (NativeQueue::Cuda { context, stream }, NativeQueue::Cuda { context: own, .. })
                if context == own || context.is_null() =>
            {
                Ok(stream)
            }
            _ => Err(Error::ForeignResource),
        }
    }

    pub(crate) fn is_being_captured(&self) -> Result<bool> {
        // The default streams, whose handles are 0 and 1, cannot be captured.
        if !self.is_shared.load(Ordering::Relaxed) || self.stream.addr() <= 1 {
            return Ok(false);
        }
        let mut status = NOT_CAPTURING;
        // SAFETY: the stream is live, and the pointer is to a local.
        self.with(|on| unsafe { call!(on, on.functions.capture_status, on.stream, &mut status) })?;
        Ok(status != NOT_CAPTURING)
    }

    /// Holds back later work on the second of the `streams`, which are given this one, until what is now on the first is done.
    ///
    /// # Safety
    ///
    /// Both are live streams of this card's.
    pub(crate) unsafe fn order(&self, streams: impl FnOnce(Handle) -> [Handle; 2]) -> Result<()> {
        let ([first, second], mut event) = (streams(self.stream), lock(&self.baton));
        // SAFETY: the caller vouches for the streams. A wait is for the event as it then was, whatever is recorded later.
        self.with(|on| unsafe {
            if event.is_null() {
                call!(on, on.functions.create_event, &mut *event, EVENT_WITHOUT_TIME)?;
            }
            call!(on, on.functions.record_event, *event, first)?;
            call!(on, on.functions.hold_stream, second, *event, 0)
        })
    }

    /// Runs `calls` with the card current on this thread, and then puts back what was current.
    pub(crate) fn with<T>(&self, calls: impl FnOnce(&Current<'_>) -> Result<T, Failure>) -> Result<T> {
        self.enter().and_then(|current| calls(&current)).map_err(|failure| failure.on(&self.card.info))
    }

    /// Releases something once the queued work, which may use it, is done. There is no one to
    /// report to, so no failure stops the release from being tried.
    pub(crate) fn release(&self, release: impl FnOnce(&Common) -> Status) {
        let current = self.enter();
        if let Ok(current) = &current {
            let _ = current.wait();
        }
        self.card.runtime.overlook(release(&self.card.runtime.common));
    }

    /// As [`release`](Self::release), for something that the runtime itself keeps while it is in use.
    pub(crate) fn release_at_once(&self, release: impl FnOnce(&Common) -> Status) {
        let _current = self.enter();
        self.card.runtime.overlook(release(&self.card.runtime.common));
    }

    fn enter(&self) -> Result<Current<'_>, Failure> {
        let (runtime, device) = (&*self.card.runtime, self.card.device);
        let mut previous = device;
        // SAFETY: the pointer is to a local, and the context is retained.
        unsafe {
            match &runtime.platform {
                Platform::Amd(amd) => {
                    call!(runtime, amd.current_device, &mut previous)?;
                    if previous != device {
                        call!(runtime, amd.set_current_device, device)?;
                    }
                }
                Platform::Nvidia(nvidia) => call!(runtime, nvidia.push_context, self.context)?,
            }
        }
        let displaced = (previous != device).then_some(previous);
        Ok(Current { runtime, functions: &runtime.common, stream: self.stream, displaced })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let event = *lock(&self.baton);
        if !event.is_null() {
            // SAFETY: the event is ours, and the runtime keeps it for any wait on it.
            self.release_at_once(|functions| unsafe { (functions.destroy_event.call)(event) });
        }
        if self.owns_stream {
            // SAFETY: the stream is ours, and nothing that could use it is left.
            self.release(|functions| unsafe { (functions.destroy_stream.call)(self.stream) });
        }
        if let (Platform::Nvidia(nvidia), true) = (&self.card.runtime.platform, self.holds_primary) {
            // SAFETY: this undoes the retain in `open`.
            unsafe { (nvidia.release_context.call)(self.card.device) };
        }
    }
}

/// Proof that a card is current on this thread.
pub(crate) struct Current<'a> {
    runtime: &'a Runtime,
    pub(crate) functions: &'a Common,
    pub(crate) stream: Handle,
    /// On AMD, the other device that was current before.
    displaced: Option<c_int>,
}

impl Current<'_> {
    /// Waits for the work queued so far.
    pub(crate) fn wait(&self) -> Result<(), Failure> {
        // SAFETY: the stream lives as long as the context that this borrows.
        unsafe { call!(self, self.functions.wait_for_stream, self.stream) }
    }

    /// # Safety
    ///
    /// The bytes lie in one allocation of this card's.
    pub(crate) unsafe fn zero(&self, start: Address, bytes: usize) -> Result<(), Failure> {
        // SAFETY: as for the caller.
        unsafe {
            match &self.platform {
                Platform::Amd(amd) => call!(self, amd.fill, start, 0, bytes, self.stream),
                Platform::Nvidia(nvidia) => call!(self, nvidia.fill, start, 0, bytes, self.stream),
            }
        }
    }
}

impl std::ops::Deref for Current<'_> {
    type Target = Runtime;

    fn deref(&self) -> &Runtime {
        self.runtime
    }
}

impl Drop for Current<'_> {
    fn drop(&mut self) {
        // SAFETY: this undoes `enter` on the same thread, and the pointer is to a temporary.
        unsafe {
            match (&self.runtime.platform, self.displaced) {
                (Platform::Amd(amd), Some(device)) => self.overlook((amd.set_current_device.call)(device)),
                (Platform::Amd(_), None) => {}
                (Platform::Nvidia(nvidia), _) => _ = (nvidia.pop_context.call)(&mut null_mut()),
            }
        }
    }
}
