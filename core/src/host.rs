//! Host memory that a device can reach.

use crate::error::{Error, Result};

/// Zeroed host memory that starts on a 16-byte boundary.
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
