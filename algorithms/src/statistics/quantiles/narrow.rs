//! Finds the values at some sorted positions, by counting in ever narrower ranges of ranks.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{Argument, Capabilities, KernelSource, Result, ScalarType};

use crate::runtime::Runtime;
use crate::scan::counters::{self, COUNTERS};
use crate::scan::{Run, SCAN, Tiling, rank};

/// Ranges that one read counts in: enough for both neighbours of three quantiles.
const WINDOWS: usize = 6;
/// Bins that they share: all that the least device holds. Three reads then cover three `f32`.
const BINS: usize = 4096;

/// `Windows` in `windows_visitor.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Windows {
    low: [u64; WINDOWS],
    width: [u64; WINDOWS],
    shift: [u32; WINDOWS],
    count: u32,
    bins_each: u32,
}

/// A value being sought.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    /// The lowest and the highest rank that it can have.
    pub(super) range: [u64; 2],
    /// Values in the range that sort before it.
    pub(super) before: u64,
    /// Values in the range; `u64::MAX` until they are counted.
    pub(super) among: u64,
    /// The range turned out to have too few values, and has shrunk to its end.
    pub(super) is_lost: bool,
}

impl Target {
    pub(super) fn new(range: [u64; 2], before: u64) -> Self {
        Self { range, before, among: u64::MAX, is_lost: false }
    }

    /// Keeps the one of its range's `bins`, each of 2^`shift` ranks, that holds it.
    fn narrow(&mut self, bins: &[u64], shift: u32) {
        let [low, high] = self.range;
        for (bin, &count) in (0..=(high - low) >> shift).zip(bins) {
            if self.before < count {
                let low = low + (bin << shift);
                (self.range, self.among) = ([low, high.min(low.saturating_add((1 << shift) - 1))], count);
                return;
            }
            self.before -= count;
        }
        *self = Self { range: [high; 2], before: 0, among: 0, is_lost: true };
    }
}

/// Large groups, because each adds all its bins to the global ones.
fn tiling(scalar: ScalarType) -> Tiling {
    Tiling { group_size: 512, fillings: 1, depth: scalar.size().min(4), ..Tiling::wide(scalar.size()) }
}

pub(crate) fn source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    rank::include(tiling(scalar).source("count_windows", device), scalar)
        .define("WINDOWS", WINDOWS)
        .define("BINS", BINS)
        .include(COUNTERS)
        .include(include_str!("windows_visitor.h"))
        .include(SCAN)
        .include(include_str!("windows_kernel.h"))
}

/// Reads `input`, which is not empty, until no target `is_open`. A counted range of one rank must not be.
pub(super) fn narrow(
    runtime: &Runtime,
    (input, scalar): (Run<'_>, ScalarType),
    targets: &mut [Target],
    is_open: impl Fn(&Target) -> bool,
) -> Result<()> {
    loop {
        let mut ranges: Vec<[u64; 2]> =
            targets.iter().filter(|target| is_open(target)).map(|target| target.range).collect();
        ranges.sort_unstable();
        ranges.dedup();
        ranges.truncate(WINDOWS);
        if ranges.is_empty() {
            return Ok(());
        }
        let bins_each = 1 << (BINS / ranges.len()).ilog2();
        let mut windows = Windows { count: ranges.len() as u32, bins_each, ..Windows::zeroed() };
        for (window, [low, high]) in ranges.iter().enumerate() {
            (windows.low[window], windows.width[window]) = (*low, high - low);
            windows.shift[window] = (64 - (high - low).leading_zeros()).saturating_sub(bins_each.ilog2());
        }

        let (kernel, counts) = (runtime.kernel(&scalar, source)?, counters::cleared(runtime, BINS, 0)?);
        let sweep = tiling(scalar).fold(runtime, &kernel, &[input]);
        let own = [Argument::value(&windows), Argument::value(&sweep.extent), Argument::Memory(&counts)];
        // SAFETY: the arguments are those of `windows_kernel.h`, the extent is the run's, and each
        // window's width, once shifted, is less than its share of the bins.
        unsafe { runtime.launch(&kernel, sweep.groups, &[&own[..], &input.arguments()].concat()) }?;
        let counts: Vec<u64> = runtime.download(&counts, 0, ranges.len() * bins_each as usize)?;

        for target in targets.iter_mut().filter(|target| is_open(target)) {
            if let Ok(window) = ranges.binary_search(&target.range) {
                target.narrow(&counts[window * bins_each as usize..], windows.shift[window]);
            }
        }
    }
}
