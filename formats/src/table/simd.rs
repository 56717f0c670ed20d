//! Using the instructions that this processor has.

/// Runs `work` with the bit and vector instructions of newer processors, where there are any. They
/// apply to what is inlined into it.
pub fn with_newer_instructions<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if let Some(instructions) = pulp::x86::V3::try_new() {
        return instructions.vectorize(work);
    }
    work()
}
