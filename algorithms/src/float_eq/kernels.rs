//! The two kernels that say how arrays differ, and what they leave in memory.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{Comparison, Differences, ElementType, KernelSource, Result, ScalarType};

use super::pairs::{self, Terms};
use crate::kernel::{Ptr, PtrMut, Slice, SliceMut, kernels, shared};
use crate::primitives::tiling::{Extent, GRID_STRIDE, Tiling};
use crate::primitives::{self, Counter, REDUCE, include_group, plain_source};
use crate::tuning::Machine;

/// The counters that follow the histogram's.
pub(super) const MISMATCHES: usize = Comparison::BINS;
pub(super) const NAN_MISMATCHES: usize = MISMATCHES + 1;
pub(super) const INFINITY_MISMATCHES: usize = MISMATCHES + 2;
pub(super) const COUNTERS: usize = MISMATCHES + 3;
/// Most pairs fall in a few bins, so neighbouring threads count in copies of their own.
const COPIES: usize = 32;

/// The distance, the absolute error and the relative error.
const RECORDS: usize = 3;
/// The most pairs in a packet. The rest of a run's 64 bits hold an index.
const RUN_LANES: usize = 8;

shared! {
    #[derive(Pod, Zeroable)]
    pub(super) struct Record {
        key: u64,
        index: u64,
    }

    /// What some threads have found, besides counts.
    #[derive(Pod, Zeroable)]
    pub(super) struct Findings {
        worst: [Record; RECORDS],
        /// The first packets with a mismatch: each its index, and below that a bit for each lane that has one.
        runs: [u64; Differences::LISTED],
    }

    #[derive(Pod, Zeroable)]
    pub(super) struct NamedPair {
        index: u64,
        left: [u8; 16],
        right: [u8; 16],
    }

    #[derive(Pod, Zeroable)]
    pub(super) struct Conclusion {
        keys: [u64; RECORDS],
        /// Each record's, and then the first mismatches.
        pairs: [NamedPair; RECORDS + Differences::LISTED],
    }
}

kernels! {
    pub(super) kernel compare: Compare<Variant> {
        extent: Extent,
        terms: Terms,
        left: Slice<u8> | RESTRICT,
        right: Slice<u8> | RESTRICT,
        counters: PtrMut<Counter>,
        findings: PtrMut<Findings>,
    }
    source = compare_source;
    variants = |element, _| {
        let jobs = [(false, true), (true, true), (true, false)].into_iter();
        jobs.filter(move |&(measures, _)| element.has_floats() || (measures && element.components() == 1))
            .map(move |(measures, by_ulps)| Variant { sides: [element; 2], measures, by_ulps })
    }, samples = |_| {
        [[ScalarType::BF16; 2], [ScalarType::F16, ScalarType::F32]]
            .map(|sides| Variant { sides: sides.map(ElementType::Scalar), measures: true, by_ulps: false })
    };

    pub(super) kernel conclude: Conclude<()> {
        groups: u32,
        left_size: u32,
        right_size: u32,
        left: Slice<u8> | RESTRICT,
        right: Slice<u8> | RESTRICT,
        findings: Ptr<Findings> | RESTRICT,
        conclusion: SliceMut<Conclusion>,
    }
    source = conclude_source;
    variants = |_, _| [()];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub(super) sides: [ElementType; 2],
    /// It finds the absolute and relative errors too, and lists more than the first mismatch.
    pub(super) measures: bool,
    pub(super) by_ulps: bool,
}

impl Variant {
    fn is_single(self) -> bool {
        Differences::precision(self.sides[0], self.sides[1]) == ScalarType::F32
    }

    /// The float that the kernel computes errors in.
    pub(super) fn measure(self, machine: &Machine) -> ScalarType {
        let is_exact = machine.f32_subnormals && machine.f32_exact_division;
        if self.is_single() && is_exact { ScalarType::F32 } else { ScalarType::F64 }
    }

    pub(super) fn tiling(self, machine: &Machine) -> Tiling {
        let (size, tuning) = (self.sides[0].size().max(self.sides[1].size()), machine.tuning.streaming);
        let mut tiling = Tiling::wide(size, machine);
        if self.measures || size < 4 {
            tiling = tiling.resident(tuning.measuring_threads, machine);
            (tiling.lanes, tiling.depth) = (tiling.lanes.min(RUN_LANES), tuning.measuring_packets);
        }
        // Arithmetic made of integers is long, and sets the pace whatever the loads do.
        if self.measures && self.measure(machine) == ScalarType::F64 && (self.is_single() || !machine.fp64) {
            (tiling.lanes, tiling.depth) = (1, 1);
        }
        tiling
    }
}

fn include_findings(source: KernelSource) -> KernelSource {
    source
        .define("RECORDS", RECORDS)
        .define("LISTED", Differences::LISTED)
        .define("RUN_LANES", RUN_LANES)
        .include(REDUCE)
        .include(include_str!("findings.h"))
}

fn compare_source(&variant: &Variant, machine: &Machine) -> Result<KernelSource> {
    let mut source = variant.tiling(machine).source(machine);
    let exchange_bytes = source.group_size.div_ceil(2) * size_of::<Findings>() as u32;
    source.pool_bytes = exchange_bytes.max((COUNTERS * COPIES * size_of::<u32>()) as u32);
    Ok(pairs::include(include_findings(include_group(source, machine)), variant.sides, machine)?
        .define("MEASURES", u8::from(variant.measures))
        .define("BY_ULPS", u8::from(variant.by_ulps))
        .define("IN_HARDWARE_F32", u8::from(variant.measure(machine) == ScalarType::F32))
        .define("ROUNDS_TO_F32", u8::from(variant.is_single()))
        .define("MISMATCHES", MISMATCHES)
        .define("NAN_MISMATCHES", NAN_MISMATCHES)
        .define("INFINITY_MISMATCHES", INFINITY_MISMATCHES)
        .define("COUNTERS", COUNTERS)
        .define("COPIES", COPIES)
        .include(primitives::COUNTERS)
        .include(if variant.measures { include_str!("errors.h") } else { "" })
        .include(include_str!("visitor.h"))
        .include(GRID_STRIDE)
        .include(include_str!("compare.h")))
}

fn conclude_source((): &(), machine: &Machine) -> Result<KernelSource> {
    Ok(include_findings(plain_source(machine)).include(include_str!("conclude.h")))
}
