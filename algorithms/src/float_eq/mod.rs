//! Equality within some ULP: a mask, each pair's distance, and a summary.

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};
use wavelane_core::{
    Argument, Capabilities, Checked, CompareRequest, Comparison, DistanceRequest, ElementType, FloatEq,
    KernelSource, MaskRequest, RawView, Result,
};

use crate::DeviceBackend;
use crate::runtime::Runtime;
use crate::scan::counters::{COUNTERS, Odometer};
use crate::scan::{SCAN, Tiling, rank};

/// `Terms` in `pairs.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Terms {
    left_offset: u64,
    right_offset: u64,
    ulps: u64,
    equal_nan: u64,
}

impl Terms {
    fn of(pairs: &CompareRequest) -> Self {
        Self {
            left_offset: pairs.left.offset() as u64,
            right_offset: pairs.right.offset() as u64,
            ulps: pairs.tolerance.ulps,
            equal_nan: pairs.tolerance.equal_nan.into(),
        }
    }
}

/// `Partial` in `summary_kernel.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Partial {
    mismatches: u64,
    worst: u64,
    worst_index: u64,
    first_mismatch: u64,
}

/// Each packet is two loads.
fn each_tiling(element: ElementType) -> Tiling {
    Tiling { depth: 2, ..Tiling::wide(element.size()) }
}

fn summary_tiling(element: ElementType) -> Tiling {
    Tiling { fillings: 1, ..Tiling::wide(element.size()) }
}

fn include_pairs(source: KernelSource, element: ElementType) -> KernelSource {
    rank::include(source, element.scalar())
        .define("COMPONENTS", element.components())
        .include(include_str!("pairs.h"))
}

/// The kernel that writes distances, or else a mask.
pub(crate) fn each_source(
    &(element, distances): &(ElementType, bool),
    device: &Capabilities,
) -> KernelSource {
    include_pairs(each_tiling(element).source("compare_each", device), element)
        .define("WRITES_DISTANCES", u8::from(distances))
        .include(include_str!("each_visitor.h"))
        .include(SCAN)
        .include(include_str!("each_kernel.h"))
}

pub(crate) fn summary_source(&element: &ElementType, device: &Capabilities) -> KernelSource {
    include_pairs(summary_tiling(element).source("compare", device), element)
        .define("BINS", Comparison::BINS)
        .include(COUNTERS)
        .include(include_str!("summary_visitor.h"))
        .include(SCAN)
        .include(include_str!("summary_kernel.h"))
}

/// `results` has a `u64` distance or a `u8` of the mask for each pair.
fn compare_each(runtime: &Runtime, pairs: &CompareRequest, results: &RawView) -> Result<()> {
    let CompareRequest { left, right, .. } = pairs;
    if results.is_empty() {
        return Ok(());
    }
    let kernel = runtime.kernel(&(left.element(), results.element().size() == 8), each_source)?;
    let sweep =
        each_tiling(left.element()).map(runtime, &kernel, &[left.into(), right.into(), results.into()]);
    let (terms, results_offset) = (Terms::of(pairs), results.offset() as u64);
    let arguments = [
        Argument::value(&sweep.extent),
        Argument::Memory(left.allocation()),
        Argument::Memory(right.allocation()),
        Argument::value(&terms),
        Argument::Memory(results.allocation()),
        Argument::value(&results_offset),
    ];
    // SAFETY: the arguments are those of `each_kernel.h`, and the extent is each view's.
    unsafe { runtime.launch(&kernel, sweep.groups, &arguments) }
}

impl FloatEq for DeviceBackend {
    fn mask(&self, request: &Checked<MaskRequest>) -> Result<()> {
        compare_each(&self.runtime, &request.pairs, &request.mask)
    }

    fn distances(&self, request: &Checked<DistanceRequest>) -> Result<()> {
        compare_each(&self.runtime, &request.pairs, &request.distances)
    }

    fn compare(&self, request: &Checked<CompareRequest>) -> Result<Comparison> {
        let (runtime, left, right) = (&*self.runtime, &request.left, &request.right);
        let mut comparison = Comparison::default();
        if left.is_empty() {
            return Ok(comparison);
        }
        let kernel = runtime.kernel(&left.element(), summary_source)?;
        let sweep = summary_tiling(left.element()).fold(runtime, &kernel, &[left.into(), right.into()]);
        let (terms, partial_bytes) = (Terms::of(request), sweep.groups as usize * size_of::<Partial>());
        let results = Odometer::lend(runtime, Comparison::BINS, partial_bytes)?;
        let arguments = [
            Argument::value(&sweep.extent),
            Argument::Memory(left.allocation()),
            Argument::Memory(right.allocation()),
            Argument::value(&terms),
            Argument::Memory(results.memory()),
        ];
        // SAFETY: the arguments are those of `summary_kernel.h`, the extent is each view's, and the
        // results hold the histogram and a partial for each group.
        unsafe { runtime.launch(&kernel, sweep.groups, &arguments) }?;
        let words: Vec<u64> = results.read(runtime, partial_bytes)?;
        let (bins, partials) = words.split_at(Comparison::BINS);
        let partials = || bytemuck::cast_slice::<u64, Partial>(partials).iter();

        comparison.count = left.len() as u64;
        comparison.mismatches = partials().map(|partial| partial.mismatches).sum();
        comparison.first_mismatch =
            partials().filter(|partial| partial.mismatches > 0).map(|partial| partial.first_mismatch).min();
        let worst = partials()
            .filter(|partial| partial.worst > 0)
            .max_by_key(|partial| (partial.worst, Reverse(partial.worst_index)));
        comparison.max_ulps = worst.map_or(0, |partial| partial.worst - 1);
        comparison.max_ulps_index = worst.map(|partial| partial.worst_index);
        comparison.nans = comparison.count.saturating_sub(bins.iter().sum());
        comparison.histogram =
            bins[..bins.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1)].to_vec();
        Ok(comparison)
    }
}
