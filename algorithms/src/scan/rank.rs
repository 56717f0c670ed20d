//! The host's side of `rank.h`.

use wavelane_core::{KernelSource, ScalarType};

/// Adds `rank.h` for elements of this type.
pub(crate) fn include(source: KernelSource, scalar: ScalarType) -> KernelSource {
    let bits = 8 * scalar.size();
    source
        .define("ELEMENT_BYTES", scalar.size())
        .define("STORED", format_args!("u{bits}"))
        .define("RANK", format_args!("u{}", bits.max(32)))
        .define("IS_FLOAT", u8::from(scalar.is_float()))
        .define("IS_SIGNED", u8::from(scalar.is_signed()))
        .define("MANTISSA_BITS", mantissa_bits(scalar))
        .include(include_str!("rank.h"))
}

/// The stored bits of a float's significand.
pub(crate) fn mantissa_bits(float: ScalarType) -> u32 {
    if float == ScalarType::F32 { f32::MANTISSA_DIGITS - 1 } else { f64::MANTISSA_DIGITS - 1 }
}
