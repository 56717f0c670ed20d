//! Equality within some ULP, as a mask and as a summary.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{
    Argument, Capabilities, Checked, CompareRequest, Comparison, FloatEq, KernelSource, MaskRequest, Result,
    ScalarType,
};

use crate::DeviceBackend;
use crate::scan::{self, REDUCE, SCAN, Tiling, rank};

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

/// `Partial` in `summary_visitor.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Partial {
    mismatches: u64,
    nans: u64,
    worst: u64,
    worst_index: u64,
    first_mismatch: u64,
}

/// Each packet is two loads.
fn tiling(scalar: ScalarType) -> Tiling {
    Tiling { depth: 2, ..Tiling::wide(scalar.size()) }
}

fn pairs_source(entry: &str, scalar: ScalarType, device: &Capabilities) -> KernelSource {
    rank::include(tiling(scalar).source(entry, device), scalar).include(include_str!("pairs.h"))
}

pub(crate) fn mask_source(scalar: ScalarType, device: &Capabilities) -> KernelSource {
    pairs_source("equal_mask", scalar, device)
        .include(include_str!("mask_visitor.h"))
        .include(SCAN)
        .include(include_str!("mask_kernel.h"))
}

pub(crate) fn summary_source(scalar: ScalarType, device: &Capabilities) -> KernelSource {
    pairs_source("compare", scalar, device)
        .include(include_str!("summary_visitor.h"))
        .include(SCAN)
        .include(REDUCE)
        .include(include_str!("summary_kernel.h"))
}

impl FloatEq for DeviceBackend {
    fn distances(&self, _: &Checked<wavelane_core::DistanceRequest>) -> Result<()> {
        Err(self.runtime.device.info().unsupported("ULP distances"))
    }

    fn mask(&self, request: &Checked<MaskRequest>) -> Result<()> {
        let (runtime, mask) = (&*self.runtime, &request.mask);
        let CompareRequest { left, right, .. } = &request.pairs;
        if mask.is_empty() {
            return Ok(());
        }
        let scalar = left.element().scalar();
        let kernel = runtime.kernel("equal mask", scalar, mask_source)?;
        let sweep = tiling(scalar).map(&kernel, &[left, right, mask], &runtime.capabilities);
        let (terms, mask_offset) = (Terms::of(&request.pairs), mask.offset() as u64);
        let arguments = [
            Argument::value(&sweep.extent),
            Argument::Memory(left.allocation()),
            Argument::Memory(right.allocation()),
            Argument::value(&terms),
            Argument::Memory(mask.allocation()),
            Argument::value(&mask_offset),
        ];
        // SAFETY: the arguments are those of `mask_kernel.h`, and the extent is each view's.
        unsafe { runtime.device.launch(&kernel, sweep.groups, &arguments) }
    }

    fn compare(&self, request: &Checked<CompareRequest>) -> Result<Comparison> {
        let (runtime, left, right) = (&*self.runtime, &request.left, &request.right);
        let mut comparison = Comparison::default();
        if left.is_empty() {
            return Ok(comparison);
        }
        let scalar = left.element().scalar();
        let kernel = runtime.kernel("compare", scalar, summary_source)?;
        let sweep = tiling(scalar).fold(&kernel, &[left, right], &runtime.capabilities);
        let terms = Terms::of(request);
        let arguments = [
            Argument::Memory(left.allocation()),
            Argument::Memory(right.allocation()),
            Argument::value(&terms),
        ];
        // SAFETY: the arguments are those of `summary_kernel.h`, and the extent is each view's.
        let total: Partial = unsafe { scan::reduce(runtime, &kernel, &sweep, &arguments) }?;
        comparison.count = left.len() as u64;
        comparison.mismatches = total.mismatches;
        comparison.first_mismatch = (total.mismatches > 0).then_some(total.first_mismatch);
        comparison.max_ulps = total.worst.saturating_sub(1);
        comparison.max_ulps_index = (total.worst > 0).then_some(total.worst_index);
        comparison.nans = total.nans;
        Ok(comparison)
    }
}
