//! What the families' kernels are built from: a wave's primitives, a group's, and a grid's walk over a view.

pub(crate) mod bitonic;
pub(crate) mod constants;
pub(crate) mod half;
pub(crate) mod rank;
pub(crate) mod tiling;
pub(crate) mod wide;

use bytemuck::{Pod, Zeroable};
use wavelane_core::KernelSource;

use crate::kernel::{blank, shared};
use crate::tuning::Machine;

/// `TEAM_REDUCE`.
pub(crate) const REDUCE: &str = include_str!("reduce.h");
/// Goes after `rank.h`, for a kernel that must know which thread has which element.
pub(crate) const COLUMN: &str = include_str!("column.h");
/// `take_position`.
pub(crate) const POSITION_ALONG: &str = include_str!("position.h");
/// `clear_local`.
pub(crate) const CLEAR: &str = include_str!("clear.h");
/// That, and the adding to a [`Counter`], for a kernel whose parameters have one.
pub(crate) const COUNTERS: &str = concat!(include_str!("clear.h"), include_str!("counters.h"));

/// Keeps a group's share of a view within its 32-bit counters.
pub(crate) const MOST_PER_GROUP: u64 = 1 << 31;

shared! {
    /// A 64-bit count in two halves, because 64-bit atomics are not everywhere.
    #[derive(Pod, Zeroable)]
    pub(crate) struct Counter {
        low: u32,
        high: u32,
    }
}

/// An empty source for groups of `threads`, a power of two, or as many as the machine allows.
pub(crate) fn streaming_source(threads: u32, machine: &Machine) -> KernelSource {
    let mut source = blank(threads.min(1 << machine.max_group_size.max(1).ilog2()));
    source.resident_groups = machine.resident_groups(threads);
    source
}

/// [`streaming_source`], for groups of the usual size.
pub(crate) fn plain_source(machine: &Machine) -> KernelSource {
    streaming_source(machine.tuning.streaming.group_size, machine)
}

/// Adds `wave.h` and `group.h`, for sums of 32 bits.
pub(crate) fn include_group(source: KernelSource, machine: &Machine) -> KernelSource {
    let lanes = machine.wave_lanes(source.group_size);
    include_sums(source, "u32", lanes)
}

/// The same for sums of 64 bits, which go through local memory alone.
pub(crate) fn include_wide_group(source: KernelSource) -> KernelSource {
    include_sums(source, "u64", 1)
}

fn include_sums(source: KernelSource, summand: &str, lanes: u32) -> KernelSource {
    let text = concat!(include_str!("wave.h"), include_str!("group.h"));
    source.define("summand", summand).define("WAVE_LANES", lanes).include(text)
}
