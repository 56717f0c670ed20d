//! A request's output, which threads share. Their lines can interleave in any way, so it cannot be split into slices.

use std::marker::PhantomData;
use std::ops::Range;

pub(super) struct Output<'a> {
    start: *mut u8,
    len: usize,
    borrowed: PhantomData<&'a mut [u8]>,
}

// SAFETY: it is a mutable slice, whose bytes are handed out only by `bytes`, to callers that keep apart.
#[allow(unsafe_code)]
unsafe impl Sync for Output<'_> {}

impl<'a> Output<'a> {
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { start: bytes.as_mut_ptr(), len: bytes.len(), borrowed: PhantomData }
    }

    /// # Safety
    ///
    /// Nothing else has any of these bytes while the result lives.
    #[allow(unsafe_code, clippy::mut_from_ref)]
    #[inline(always)]
    pub unsafe fn bytes(&self, range: Range<usize>) -> &mut [u8] {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: they are inside the borrowed slice, and the caller has them alone.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(range.start), range.len()) }
    }
}
