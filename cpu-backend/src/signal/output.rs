//! A request's output, which threads share. Their lines can interleave in any way, so it cannot be split into slices.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

pub(super) struct Output<'a> {
    start: *mut u8,
    len: usize,
    borrowed: PhantomData<&'a mut [u8]>,
}

// SAFETY: it is a mutable slice, whose bytes are handed out only to callers that keep apart.
#[allow(unsafe_code)]
unsafe impl Sync for Output<'_> {}

impl<'a> Output<'a> {
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { start: bytes.as_mut_ptr(), len: bytes.len(), borrowed: PhantomData }
    }

    pub fn address(&self) -> *const u8 {
        self.start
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

    /// Shows `visit` each of `run` with the element at `place`, and those `stride` further and further on.
    ///
    /// # Safety
    ///
    /// Nothing else has any of those elements during the call.
    #[allow(unsafe_code)]
    pub unsafe fn each<E: Pod>(
        &self,
        place: usize,
        stride: isize,
        run: &mut [E],
        visit: impl Fn(&mut E, &mut E),
    ) {
        let (first, count) = (self.start.cast::<E>(), self.len / size_of::<E>());
        let last =
            stride.checked_mul(run.len() as isize - 1).and_then(|reach| place.checked_add_signed(reach));
        assert!(first.is_aligned() && place < count && last.is_some_and(|last| last < count));
        for (step, own) in (0..).zip(run) {
            // SAFETY: it lies between two elements of the borrowed slice, is aligned, and the caller has it alone.
            visit(own, unsafe { &mut *first.add(place).offset(step * stride) });
        }
    }
}
