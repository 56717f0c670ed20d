//! The host's side of `grid_stride.h`: how a view divides into tiles, and how many groups walk them.

use bytemuck::NoUninit;
use wavelane_core::KernelSource;

use super::{MOST_PER_GROUP, streaming_source};
use crate::kernel::{Compiled, shared};
use crate::tuning::Machine;

/// Goes after a kernel's visitor.
pub(crate) const GRID_STRIDE: &str = include_str!("grid_stride.h");

shared! {
    /// `head` single elements, then whole tiles, then single elements.
    #[derive(Debug, Default, PartialEq, NoUninit)]
    pub(crate) struct Extent {
        head: u64,
        tiles: u64,
        len: u64,
    }
}

/// How a kernel walks its view.
#[derive(Clone, Copy)]
pub(crate) struct Tiling {
    /// Elements in one load.
    pub(crate) lanes: usize,
    /// Loads that a thread has in flight.
    pub(crate) depth: usize,
    /// The group size to use where the device allows it: a power of two.
    group_size: u32,
    /// Groups that should share a compute unit.
    resident_groups: u32,
    /// Groups that fill the device.
    filling: u64,
}

impl Tiling {
    /// Sixteen-byte loads of elements of this size.
    pub(crate) fn wide(element_size: usize, machine: &Machine) -> Self {
        let (depth, group_size) = (machine.tuning.streaming.packets, machine.tuning.streaming.group_size);
        let resident_groups = machine.resident_groups(group_size);
        Self {
            lanes: 16 / element_size,
            depth,
            group_size,
            resident_groups,
            filling: machine.filling(group_size),
        }
    }

    /// The same, for counting in local bins.
    pub(crate) fn binning(element_size: usize, machine: &Machine) -> Self {
        let (wide, group_size) =
            (Self::wide(element_size, machine), machine.tuning.streaming.binning_group_size);
        Self { group_size, depth: wide.depth.min(element_size), ..wide }
            .resident(machine.tuning.streaming.resident_threads, machine)
    }

    /// The same, with all of a compute unit's threads in one group.
    pub(crate) fn in_one_group(self, machine: &Machine) -> Self {
        let group_size = 1 << machine.tuning.streaming.resident_threads.min(1024).ilog2();
        Self { group_size, ..self }.resident(group_size, machine)
    }

    /// The same, for a kernel that loads from two views at once.
    pub(crate) fn paired(element_size: usize, machine: &Machine) -> Self {
        let wide = Self::wide(element_size, machine);
        Self { depth: wide.depth.div_ceil(2), ..wide }
    }

    /// The same with this many threads on a compute unit. Fewer leave each more registers.
    pub(crate) fn resident(self, threads: u32, machine: &Machine) -> Self {
        let resident_groups = (threads / self.group_size).max(1);
        Self {
            resident_groups,
            filling: u64::from(machine.compute_units.max(1)) * u64::from(resident_groups),
            ..self
        }
    }

    pub(crate) fn source(self, machine: &Machine) -> KernelSource {
        let mut source = streaming_source(self.group_size, machine);
        source.resident_groups = self.resident_groups;
        source.define("LANES", self.lanes).define("DEPTH", self.depth)
    }

    /// Wide loads need every view to reach a packet boundary at the same index. Views that never
    /// do are walked one element at a time.
    fn extent(self, group_size: u32, starts: &[u64], len: u64) -> Extent {
        let to_boundary = |start: &u64| start.wrapping_neg() % self.lanes as u64;
        let first = starts.first().map_or(0, to_boundary);
        let head = if starts.iter().all(|start| to_boundary(start) == first) { first.min(len) } else { len };
        Extent { head, tiles: (len - head) / self.tile(group_size), len }
    }

    fn tile(self, group_size: u32) -> u64 {
        (self.lanes * self.depth) as u64 * u64::from(group_size)
    }

    /// A group for each tile of views that have these starts and one length.
    pub(crate) fn map<K>(self, kernel: &Compiled<K>, starts: &[u64], len: u64) -> (Extent, u64) {
        let groups = kernel.groups_for(len.div_ceil(self.tile(kernel.group_size())));
        (self.extent(kernel.group_size(), starts, len), groups.into())
    }

    /// Only enough groups to fill the device, since each leaves a result to be combined.
    pub(crate) fn reduce<K>(self, kernel: &Compiled<K>, starts: &[u64], len: u64) -> (Extent, u64) {
        let (extent, groups) = self.map(kernel, starts, len);
        (extent, self.filling.max(len.div_ceil(MOST_PER_GROUP)).min(groups))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TILING: Tiling = Tiling { lanes: 4, depth: 4, group_size: 256, resident_groups: 1, filling: 1 };

    #[test]
    fn tiles_start_on_a_packet_boundary() {
        assert_eq!(TILING.extent(256, &[5, 9], 8195), Extent { head: 3, tiles: 2, len: 8195 });
        assert_eq!(TILING.extent(256, &[5], 8194), Extent { head: 3, tiles: 1, len: 8194 });
        assert_eq!(TILING.extent(256, &[1], 2), Extent { head: 2, tiles: 0, len: 2 });
    }

    #[test]
    fn views_that_are_aligned_differently_get_no_wide_loads() {
        assert_eq!(TILING.extent(256, &[0, 1], 9000), Extent { head: 9000, tiles: 0, len: 9000 });
    }
}
