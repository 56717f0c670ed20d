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

/// The rank of zero, which is half that of +∞.
pub(crate) fn zero_rank(float: ScalarType) -> u64 {
    if float == ScalarType::F32 { f32::INFINITY.to_bits().into() } else { f64::INFINITY.to_bits() }
}

/// The float that has this rank.
pub(crate) fn value(float: ScalarType, rank: u64) -> f64 {
    let bits = rank.abs_diff(zero_rank(float));
    let magnitude =
        if float == ScalarType::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
    if rank < zero_rank(float) { -magnitude } else { magnitude }
}
