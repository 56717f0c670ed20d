//! The host's side of `rank.h`.

use wavelane_core::{Capabilities, KernelSource, ScalarType};

/// Adds `rank.h` for elements of this type.
pub(crate) fn include(source: KernelSource, scalar: ScalarType) -> KernelSource {
    let bits = 8 * scalar.size();
    source
        .define("ELEMENT_BYTES", scalar.size())
        .define("STORED", format_args!("u{bits}"))
        .define("RANK", format_args!("u{}", bits.max(32)))
        .define("IS_FLOAT", u8::from(scalar.is_float()))
        .define("IS_SIGNED", u8::from(scalar.is_signed()))
        .define(
            "MANTISSA_BITS",
            if scalar == ScalarType::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS } - 1,
        )
        .include(include_str!("rank.h"))
}

/// Adds `widen.h`, which makes an `f64` of an `f32` and keeps its subnormals on any device.
pub(crate) fn include_widening(source: KernelSource, device: &Capabilities) -> KernelSource {
    source.define("FLUSHES_SUBNORMALS", u8::from(!device.f32_subnormals)).include(include_str!("widen.h"))
}
