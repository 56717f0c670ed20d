//! The host's side of `wide.h`.

use wavelane_core::KernelSource;

use super::rank;
use crate::tuning::Machine;

/// Adds `wide.h`: double precision, whether or not the device has it.
pub(crate) fn include_wide(source: KernelSource, machine: &Machine) -> KernelSource {
    rank::include_widening(source, machine)
        .define("NATIVE_WIDE", u8::from(machine.fp64))
        .include(include_str!("wide.h"))
}
