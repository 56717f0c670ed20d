//! The host's side of `bitonic.h`.

use wavelane_core::KernelSource;

use crate::tuning::Machine;

/// Adds `sort_runs`, for threads that each hold `depth` unsigned keys, a power of two from 2, of 4 or 8 bytes.
pub(crate) fn include(source: KernelSource, key_bytes: usize, depth: u32, machine: &Machine) -> KernelSource {
    let lanes = machine.wave_lanes(source.group_size);
    source
        .define("sort_key", format_args!("u{}", 8 * key_bytes))
        .define("SORT_DEPTH_BITS", depth.ilog2())
        .define("SORT_LANES", lanes)
        .include(include_str!("bitonic.h"))
}
