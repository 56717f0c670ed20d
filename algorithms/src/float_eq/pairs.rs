//! The host's side of `pairs.h`.

use bytemuck::NoUninit;
use wavelane_core::{Closeness, Differences, ElementType, KernelSource, Result, ScalarType};

use crate::kernel::shared;
use crate::primitives::wide::include_wide;
use crate::primitives::{half, rank};
use crate::tuning::Machine;

shared! {
    #[derive(NoUninit)]
    pub(super) struct Terms {
        ulps: u64,
        /// `STEP_SIGN`. As a constant it would cost an instruction of its own for each pair.
        sign: u64,
        /// These two are bits, of the float that the kernel measures in.
        rtol: u64,
        atol: u64,
        equal_nan: u64,
    }
}

impl Terms {
    pub(super) fn new(closeness: Closeness, [left, right]: [ElementType; 2], float: ScalarType) -> Self {
        Self {
            ulps: closeness.ulps.unwrap_or(0),
            sign: if Differences::steps(left, right) == Some(ScalarType::F64) { 1 << 63 } else { 1 << 31 },
            rtol: float.bits_of(closeness.rtol),
            atol: float.bits_of(closeness.atol),
            equal_nan: closeness.equal_nan.into(),
        }
    }
}

/// `element`, if it is a real or complex float of any width.
pub(super) fn float(element: ElementType, _: &Machine) -> Option<ElementType> {
    element.has_floats().then_some(element)
}

/// The fields of a `Type`.
fn type_fields(element: ElementType) -> Result<String> {
    let (scalar, parts) = (element.scalar(), element.components());
    let (mantissa_bits, is_bool) = (rank::mantissa_bits(scalar)?, scalar == ScalarType::Bool);
    Ok(format!("{}, {parts}, {mantissa_bits}, {}, {is_bool}", scalar.size(), scalar.is_signed()))
}

pub(super) fn include(
    source: KernelSource,
    [left, right]: [ElementType; 2],
    machine: &Machine,
) -> Result<KernelSource> {
    let steps = Differences::steps(left, right).unwrap_or(ScalarType::U64);
    Ok(include_wide(half::include(source), machine)
        .define("LEFT_TYPE", type_fields(left)?)
        .define("RIGHT_TYPE", type_fields(right)?)
        .define("PARTS", left.components().max(right.components()))
        .define("STEPS", format_args!("u{}", 8 * steps.size().max(4)))
        .define("STEP_BYTES", steps.size())
        .define("STEP_MANTISSA_BITS", rank::mantissa_bits(steps)?)
        .include(include_str!("pairs.h")))
}
