//! The host's side of `rank.h`.

use wavelane_core::{ElementType, KernelSource, Result, ScalarType, bf16, f16};

use super::half;
use crate::kernel::unknown_type;
use crate::tuning::Machine;

/// The bits of a float's mantissa, 0 for an integer, or an error for a type that kernels do not know.
pub(crate) fn mantissa_bits(scalar: ScalarType) -> Result<u32> {
    use ScalarType::*;
    match scalar {
        I8 | U8 | I16 | U16 | I32 | U32 | I64 | U64 | Bool => Ok(0),
        F16 => Ok(f16::MANTISSA_DIGITS - 1),
        BF16 => Ok(bf16::MANTISSA_DIGITS - 1),
        F32 => Ok(f32::MANTISSA_DIGITS - 1),
        F64 => Ok(f64::MANTISSA_DIGITS - 1),
        _ => Err(unknown_type(scalar)),
    }
}

/// Adds `rank.h` for elements of this type.
pub(crate) fn include(source: KernelSource, scalar: ScalarType) -> Result<KernelSource> {
    let bits = 8 * scalar.size();
    let source = if scalar.is_half() { half::include(source) } else { source };
    Ok(source
        .define("ELEMENT_BYTES", scalar.size())
        .define("STORED", format_args!("u{bits}"))
        .define("RANK", format_args!("u{}", bits.max(32)))
        .define("IS_FLOAT", u8::from(scalar.is_float()))
        .define("IS_BOOL", u8::from(scalar == ScalarType::Bool))
        .define("IS_SIGNED", u8::from(scalar.is_signed()))
        .define("MANTISSA_BITS", mantissa_bits(scalar)?)
        .include(include_str!("rank.h")))
}

/// Adds `widen.h`, which makes an `f64` of an `f32` and keeps its subnormals on any device.
pub(crate) fn include_widening(source: KernelSource, machine: &Machine) -> KernelSource {
    source.define("FLUSHES_SUBNORMALS", u8::from(!machine.f32_subnormals)).include(include_str!("widen.h"))
}

/// Adds `key.h`. It goes after `rank.h`.
pub(crate) fn include_keys(source: KernelSource, machine: &Machine) -> KernelSource {
    include_widening(source, machine).include(include_str!("key.h"))
}

/// The variant of a kernel that takes plain numbers, if `element` is one.
pub(crate) fn number(element: ElementType, _: &Machine) -> Option<ScalarType> {
    (element.components() == 1).then_some(element.scalar())
}
