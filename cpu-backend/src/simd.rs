//! Vector instructions, chosen at run time.
//!
//! They apply to what is inlined into the closure, so it and all that it calls need `#[inline(always)]`.

/// How far ahead of a streaming loop its data is asked for.
const PREFETCH_BYTES: usize = 4096;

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

/// Asks for the memory that lies some way after `current`. The processor's own prefetching stops
/// at each page, and falls behind a loop that computes much.
#[inline(always)]
pub(crate) fn prefetch_after<T>(current: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(current)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        let address = current.as_ptr().cast::<i8>().wrapping_add(PREFETCH_BYTES + offset);
        // SAFETY: every x86-64 processor has this instruction, and it never faults, whatever the address.
        #[allow(unsafe_code)]
        unsafe {
            _mm_prefetch::<_MM_HINT_T1>(address);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (current, PREFETCH_BYTES);
}
