//! Vector instructions, chosen at run time.
//!
//! They apply to what is inlined into the closure, so it and all that it calls need `#[inline(always)]`.

const LINE: usize = 64;
const PAGE: usize = 4096;
const PAGES: usize = 8;
/// What a streaming loop reads between two calls of [`prefetch_after`]. Larger bursts stall it.
pub(crate) const RUN_BYTES: usize = PAGES * LINE;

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

/// Asks for as much memory as `current` holds, from the window of pages after its own.
///
/// One core gets more from memory when it reads several pages at once. So a loop that passes all of
/// a window through here, in order, has asked for the next window with its pages interleaved.
#[inline(always)]
pub(crate) fn prefetch_after<T>(current: &[T]) {
    const WINDOW: usize = PAGES * PAGE;
    for run in 0..size_of_val(current).div_ceil(RUN_BYTES) {
        let at = current.as_ptr().cast::<u8>().wrapping_add(run * RUN_BYTES);
        let first =
            at.map_addr(|at| (at / WINDOW * WINDOW).wrapping_add(WINDOW + at % WINDOW / RUN_BYTES * LINE));
        (0..PAGES).for_each(|page| prefetch(first.wrapping_add(page * PAGE)));
    }
}

#[inline(always)]
#[allow(unsafe_code)]
fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and it never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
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
