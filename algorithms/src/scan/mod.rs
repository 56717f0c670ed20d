//! What the kernels that stream through a view share: their tiling, grid and counters.

pub(crate) mod counters;
pub(crate) mod rank;

use bytemuck::{Pod, Zeroable};
use wavelane_core::{Allocation, Argument, Capabilities, Kernel, KernelSource, RawView};

use crate::runtime::Runtime;

/// Goes after a kernel's visitor.
pub(crate) const SCAN: &str = include_str!("scan.h");
/// Goes after `rank.h`, for a kernel that must know which thread has which element.
pub(crate) const COLUMN: &str = include_str!("column.h");
/// Goes after a kernel's `summand` type.
pub(crate) const PREFIX: &str = include_str!("prefix.h");

/// Threads that must fit a compute unit together, to keep enough loads in flight.
const RESIDENT_THREADS: u32 = 1024;
/// Keeps a group's share of a view within its 32-bit counters.
pub(crate) const MOST_PER_GROUP: u64 = 1 << 31;

/// A run of elements in a caller's buffer or in scratch.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) memory: &'a Allocation,
    pub(crate) start: u64,
    pub(crate) len: u64,
}

impl<'a> Run<'a> {
    /// The first `len` elements of `memory`.
    pub(crate) fn first(len: u64, memory: &'a Allocation) -> Self {
        Self { memory, start: 0, len }
    }

    /// A kernel's two parameters for it: the pointer, then the offset.
    pub(crate) fn arguments(&self) -> [Argument<'_>; 2] {
        [Argument::Memory(self.memory), Argument::value(&self.start)]
    }
}

impl<'a> From<&'a RawView> for Run<'a> {
    fn from(view: &'a RawView) -> Self {
        Self { memory: view.allocation(), start: view.offset() as u64, len: view.len() as u64 }
    }
}

/// An empty source for groups of `threads`, a power of two, or as many as `device` allows.
pub(crate) fn streaming_source(entry: &str, threads: u32, device: &Capabilities) -> KernelSource {
    let mut source = KernelSource::new(entry, threads.min(1 << device.max_group_size.max(1).ilog2()));
    source.resident_groups = (RESIDENT_THREADS / threads).max(1);
    source
}

/// The wave width, if groups of `threads` are whole waves that can exchange values; otherwise 1.
pub(crate) fn wave_lanes(threads: u32, device: &Capabilities) -> u32 {
    if device.wave_operations && threads.is_multiple_of(device.wave_width) { device.wave_width } else { 1 }
}

/// How many groups of `threads` fill the device once.
pub(crate) fn filling(threads: u32, device: &Capabilities) -> u64 {
    u64::from(device.compute_units.max(1)) * u64::from((RESIDENT_THREADS / threads).max(1))
}

/// How a kernel walks its view.
#[derive(Clone, Copy)]
pub(crate) struct Tiling {
    /// Elements in one load.
    pub(crate) lanes: usize,
    /// Loads that a thread has in flight.
    pub(crate) depth: usize,
    /// The group size to use where the device allows it: a power of two.
    pub(crate) group_size: u32,
    /// How many times over a reduction's groups fill the device. Once leaves the least to combine;
    /// more evens out a kernel whose groups take unequal times.
    pub(crate) fillings: u32,
}

/// `Extent` in `extent.h`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Extent {
    head: u64,
    tiles: u64,
    len: u64,
}

/// One launch of a scan.
pub(crate) struct Sweep {
    pub(crate) extent: Extent,
    pub(crate) groups: u32,
}

impl Tiling {
    /// Sixteen-byte loads of elements of this size.
    pub(crate) const fn wide(element_size: usize) -> Self {
        Self { lanes: 16 / element_size, depth: 4, group_size: 256, fillings: 4 }
    }

    /// For counting in local bins. The groups are large, because each adds all its bins to the global ones.
    pub(crate) fn binning(element_size: usize) -> Self {
        Self { group_size: 512, fillings: 1, depth: element_size.min(4), ..Self::wide(element_size) }
    }

    pub(crate) fn source(self, entry: &str, device: &Capabilities) -> KernelSource {
        let source = streaming_source(entry, self.group_size, device);
        source.define("LANES", self.lanes).define("DEPTH", self.depth).include(include_str!("extent.h"))
    }

    /// Wide loads need every view to reach a packet boundary at the same index. Views that never
    /// do are walked one element at a time.
    fn extent(self, group_size: u32, offsets: &[usize], len: usize) -> Extent {
        let to_boundary = |offset: &usize| offset.wrapping_neg() % self.lanes;
        let first = offsets.first().map_or(0, to_boundary);
        let head =
            if offsets.iter().all(|offset| to_boundary(offset) == first) { first.min(len) } else { len };
        Extent { head: head as u64, tiles: ((len - head) / self.tile(group_size)) as u64, len: len as u64 }
    }

    fn tile(self, group_size: u32) -> usize {
        self.lanes * self.depth * group_size as usize
    }

    /// A group for each tile, as far as the device allows. The runs have one length.
    pub(crate) fn map(self, runtime: &Runtime, kernel: &Kernel, runs: &[Run<'_>]) -> Sweep {
        let (group_size, len) = (kernel.group_size(), runs[0].len as usize);
        let offsets: Vec<usize> = runs.iter().map(|run| run.start as usize).collect();
        let groups = runtime.groups_for(kernel, len.div_ceil(self.tile(group_size)) as u64);
        Sweep { extent: self.extent(group_size, &offsets, len), groups }
    }

    /// A bounded number of groups, since each leaves a result to be combined.
    pub(crate) fn fold(self, runtime: &Runtime, kernel: &Kernel, runs: &[Run<'_>]) -> Sweep {
        let Sweep { extent, groups } = self.map(runtime, kernel, runs);
        let most = u64::from(self.fillings) * filling(self.group_size, &runtime.capabilities);
        Sweep { extent, groups: most.max(extent.len.div_ceil(MOST_PER_GROUP)).min(groups.into()) as u32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_start_on_a_packet_boundary() {
        let tiling = Tiling::wide(4);
        assert_eq!(tiling.extent(256, &[5, 9], 8195), Extent { head: 3, tiles: 2, len: 8195 });
        assert_eq!(tiling.extent(256, &[5], 8194), Extent { head: 3, tiles: 1, len: 8194 });
        assert_eq!(tiling.extent(256, &[1], 2), Extent { head: 2, tiles: 0, len: 2 });
    }

    #[test]
    fn views_that_are_aligned_differently_get_no_wide_loads() {
        assert_eq!(Tiling::wide(4).extent(256, &[0, 1], 9000), Extent { head: 9000, tiles: 0, len: 9000 });
    }
}
