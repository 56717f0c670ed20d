//! The skeleton of every kernel that streams through a view: its tiling, grid and reduction.

pub(crate) mod rank;

use bytemuck::{Pod, Zeroable};
use wavelane_core::{Argument, Capabilities, Kernel, KernelSource, RawView, Result};

use crate::runtime::Runtime;

/// Goes after a kernel's visitor.
pub(crate) const SCAN: &str = include_str!("scan.h");
/// Goes after a kernel's `Partial` and `combine`.
pub(crate) const REDUCE: &str = include_str!("reduce.h");

/// Threads that must fit a compute unit together, to keep enough loads in flight.
const RESIDENT_THREADS: u32 = 1024;
/// Keeps a group's share of a view within its 32-bit counters.
const MOST_PER_GROUP: u64 = 1 << 31;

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

    pub(crate) fn source(self, entry: &str, device: &Capabilities) -> KernelSource {
        let group_size = self.group_size.min(1 << device.max_group_size.max(1).ilog2());
        let mut source = KernelSource::new(entry, group_size);
        source.resident_groups = (RESIDENT_THREADS / self.group_size).max(1);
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

    /// A group for each tile, as far as the device allows. The views have one length.
    pub(crate) fn map(self, kernel: &Kernel, views: &[&RawView], device: &Capabilities) -> Sweep {
        let (group_size, len) = (kernel.group_size(), views[0].len());
        let offsets: Vec<usize> = views.iter().map(|view| view.offset()).collect();
        let most = u64::from(device.max_groups).min(device.max_threads / u64::from(group_size));
        let groups = (len.div_ceil(self.tile(group_size)) as u64).min(most) as u32;
        Sweep { extent: self.extent(group_size, &offsets, len), groups }
    }

    /// A bounded number of groups, since each leaves a result to be combined.
    pub(crate) fn fold(self, kernel: &Kernel, views: &[&RawView], device: &Capabilities) -> Sweep {
        let Sweep { extent, groups } = self.map(kernel, views, device);
        let filling =
            device.compute_units.max(1).saturating_mul(self.fillings * RESIDENT_THREADS / self.group_size);
        Sweep { extent, groups: groups.min(filling.max(extent.len.div_ceil(MOST_PER_GROUP) as u32)) }
    }
}

/// Runs a reduction over views that are not empty, and waits for its result.
///
/// # Safety
///
/// The kernel follows `reduce.h` with `P` as its `Partial`. It takes the partials, the number
/// gathered and the extent, then `arguments`, and reads only within that extent.
pub(crate) unsafe fn reduce<P: Pod>(
    runtime: &Runtime,
    kernel: &Kernel,
    sweep: &Sweep,
    arguments: &[Argument<'_>],
) -> Result<P> {
    let partials = runtime.scratch(sweep.groups as usize * size_of::<P>())?;
    let launch = |groups: u32, gathered: u32| {
        let own = [Argument::Memory(&partials), Argument::value(&gathered), Argument::value(&sweep.extent)];
        // SAFETY: there is a partial for each group; the caller vouches for the rest.
        unsafe { runtime.device.launch(kernel, groups, &[&own, arguments].concat()) }
    };
    launch(sweep.groups, 0)?;
    if sweep.groups > 1 {
        launch(1, sweep.groups)?;
    }
    runtime.read(&partials)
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
