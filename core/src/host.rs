//! Host memory that a device can reach.

use std::ptr::NonNull;

use bytemuck::Pod;

use crate::error::{Error, Result};

/// Host memory with an owner.
///
/// # Safety
///
/// Both methods must give the same bytes, at an address that never changes.
pub unsafe trait HostMemory: Send + Sync {
    /// The memory.
    fn bytes(&self) -> &[u8];

    /// The same, to write.
    fn bytes_mut(&mut self) -> &mut [u8];
}

/// Ordinary memory, for a device that has no better.
pub(crate) struct Pageable {
    words: Vec<u128>,
    bytes: usize,
}

impl Pageable {
    pub(crate) fn new(bytes: usize) -> Result<Self> {
        let refusal = |()| Error::OutOfMemory { device: "the host".into(), needed: bytes as u64 };
        Ok(Self { words: bytemuck::try_zeroed_vec(bytes.div_ceil(16)).map_err(refusal)?, bytes })
    }
}

// SAFETY: the vector never grows.
unsafe impl HostMemory for Pageable {
    fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.bytes]
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.bytes]
    }
}

// SAFETY: whoever holds a vector through this trait cannot make it grow.
unsafe impl<T: Pod + Send + Sync> HostMemory for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(self)
    }
}

/// A caller's memory, which is never freed.
pub(crate) struct Borrowed(NonNull<[u8]>);

impl Borrowed {
    /// # Safety
    ///
    /// As for [`Engine::wrap`](crate::Engine::wrap).
    pub(crate) unsafe fn new(start: NonNull<u8>, bytes: usize) -> Self {
        Self(NonNull::slice_from_raw_parts(start, bytes))
    }
}

// SAFETY: they are plain bytes, which the caller has lent to every thread.
unsafe impl Send for Borrowed {}
// SAFETY: likewise.
unsafe impl Sync for Borrowed {}

// SAFETY: the pointer never changes.
unsafe impl HostMemory for Borrowed {
    fn bytes(&self) -> &[u8] {
        // SAFETY: the caller of `new` keeps the bytes allocated, and nothing else writes them during a call.
        unsafe { self.0.as_ref() }
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: likewise, and nothing else reads them.
        unsafe { self.0.as_mut() }
    }
}
