//! Vector instructions, chosen at run time.
//!
//! They apply to what is inlined into the closure, so it and all that it calls need `#[inline(always)]`.

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx;
pub(crate) mod complex;
#[cfg(target_arch = "x86_64")]
pub(crate) mod split;
pub(crate) mod vectors;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) const LINE: usize = 64;
/// The most that a streaming loop reads between two calls of [`prefetch_after`]. Larger bursts stall it.
pub(crate) const RUN_BYTES: usize = 8 * LINE;
/// Past the rows that the moments read together, and near enough for two streams to stay in the first cache.
const PREFETCH_DISTANCE: usize = 8192;

/// Runs `work` with vectors of up to 256 bits, which is all that a loop that writes memory can use.
pub(crate) fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return simd.vectorize(work);
    }
    work()
}

/// Runs `work` with the widest vectors. Each use compiles the work three times.
pub(crate) fn widest<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// Asks for as much memory as `current` holds, a little further on.
#[inline(always)]
pub(crate) fn prefetch_after<T>(current: &[T]) {
    for line in 0..size_of_val(current).div_ceil(LINE) {
        prefetch(current.as_ptr().cast::<u8>().wrapping_add(PREFETCH_DISTANCE + line * LINE));
    }
}

/// Asks for the memory of `later`.
#[inline(always)]
pub(crate) fn prefetch_all<T>(later: &[T]) {
    for line in 0..size_of_val(later).div_ceil(LINE) {
        prefetch(later.as_ptr().cast::<u8>().wrapping_add(line * LINE));
    }
}

/// Cache lines that will be wanted, each `step` bytes after the last. They are never read through this.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(crate) struct Stream {
    pub start: *const u8,
    pub step: isize,
}

impl Stream {
    pub fn from<T>(start: *const T) -> Self {
        Self { start: start.cast(), step: LINE as isize }
    }

    #[inline(always)]
    #[cfg(target_arch = "x86_64")]
    pub fn prefetch(self, number: usize) {
        prefetch(self.start.wrapping_offset(self.step.wrapping_mul(number as isize)));
    }
}

#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and it never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// `count`, hidden from the compiler. It unrolls a short loop of known length, and then may fail to vectorise it.
#[inline(always)]
pub(crate) fn opaque(count: usize) -> usize {
    std::hint::black_box(count).min(count)
}

/// On a cache line, so that no vector of it straddles two.
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub T);
