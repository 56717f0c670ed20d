//! The host's side of `half.h`.

use wavelane_core::KernelSource;

/// Adds the conversions between `f32` and the bits of `f16` and `bf16`. A source may get them twice.
pub(crate) fn include(source: KernelSource) -> KernelSource {
    source.include(include_str!("half.h"))
}
