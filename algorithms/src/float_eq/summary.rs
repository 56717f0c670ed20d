//! How two arrays differ, in one read.

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};
use wavelane_core::{Allocation, CompareRequest, Comparison, ElementType, KernelSource, Queue, Result};

use super::pairs::{self, Terms};
use crate::executor::Executor;
use crate::kernel::{Any, PtrMut, Slice, SliceMut, kernels, shared};
use crate::primitives::tiling::{Extent, GRID_STRIDE, Tiling};
use crate::primitives::{COUNTERS, Counter, REDUCE, rank};
use crate::program::Program;
use crate::tuning::Machine;

shared! {
    /// What one group of threads found, besides the histogram.
    #[derive(Pod, Zeroable)]
    struct Findings {
        mismatches: u64,
        /// The greatest distance plus 1, so that 0 means no pair.
        worst: u64,
        worst_index: u64,
        first_mismatch: u64,
    }
}

kernels! {
    kernel compare: Compare<ElementType> {
        extent: Extent,
        terms: Terms,
        left: Slice<Any> as stored | RESTRICT,
        right: Slice<Any> as stored | RESTRICT,
        histogram: PtrMut<Counter>,
        findings: SliceMut<Findings>,
    }
    source = source;
    variants = rank::float;
}

fn source(&element: &ElementType, machine: &Machine) -> Result<KernelSource> {
    Ok(pairs::include(Tiling::wide(element.size(), machine).source(machine), element)?
        .define("BINS", Comparison::BINS)
        .include(COUNTERS)
        .include(REDUCE)
        .include(include_str!("summary_visitor.h"))
        .include(GRID_STRIDE)
        .include(include_str!("summary_kernel.h")))
}

/// The findings follow the histogram in one allocation, so that one download brings both.
const FIRST_FINDINGS: u64 = (Comparison::BINS * size_of::<Counter>()).div_ceil(size_of::<Findings>()) as u64;
const WORDS_EACH: u64 = size_of::<Findings>() as u64 / 8;

/// A histogram that runs on from call to call, which saves the command that would clear it.
/// After a failure it is dropped unread, so no call sees a part of another's counts.
pub(super) struct RunningCounts {
    memory: Allocation,
    last_read: [u64; Comparison::BINS],
}

/// There are pairs to compare.
pub(super) fn compare(
    executor: &Executor,
    CompareRequest { left, right, tolerance }: &CompareRequest,
    idle: Option<RunningCounts>,
) -> Result<(Comparison, RunningCounts)> {
    let (kernel, mut program) = (executor.kernels.get(&left.element())?, Program::default());
    let tiling = Tiling::wide(left.element().size(), &executor.kernels.machine);
    let (left, right) = (program.input(left), program.input(right));
    let (extent, groups) = tiling.reduce(&kernel, &[left.start, right.start], left.len);
    let words = (FIRST_FINDINGS + groups) * WORDS_EACH;
    let mut counts = match idle.filter(|idle| idle.memory.bytes() as u64 >= 8 * words) {
        Some(idle) => idle,
        None => {
            RunningCounts { memory: executor.allocate(8 * words as usize)?, last_read: [0; Comparison::BINS] }
        }
    };
    let histogram = program.bind(&counts.memory);
    let findings = histogram.cast().slice(FIRST_FINDINGS, groups);
    // SAFETY: the extent is each view's, and the memory holds the histogram and each group's findings.
    unsafe {
        program.launch(
            &kernel,
            groups,
            Compare { extent, terms: (*tolerance).into(), left, right, histogram, findings },
        );
    }

    let mut words: Vec<u64> = executor.fetch(&mut program, histogram.cast().read_only().slice(0, words))?;
    for (word, last) in words.iter_mut().zip(&mut counts.last_read) {
        *word = word.wrapping_sub(std::mem::replace(last, *word));
    }
    let findings = bytemuck::cast_slice(&words[(FIRST_FINDINGS * WORDS_EACH) as usize..]);
    Ok((combined(left.len, &words[..Comparison::BINS], findings), counts))
}

fn combined(count: u64, bins: &[u64], findings: &[Findings]) -> Comparison {
    let mut comparison = Comparison::default();
    comparison.count = count;
    comparison.mismatches = findings.iter().map(|found| found.mismatches).sum();
    comparison.first_mismatch =
        findings.iter().filter(|found| found.mismatches > 0).map(|found| found.first_mismatch).min();
    let worst = findings
        .iter()
        .filter(|found| found.worst > 0)
        .max_by_key(|found| (found.worst, Reverse(found.worst_index)));
    comparison.max_ulps = worst.map_or(0, |found| found.worst - 1);
    comparison.max_ulps_index = worst.map(|found| found.worst_index);
    comparison.nans = count.saturating_sub(bins.iter().sum());
    comparison.histogram =
        bins[..bins.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1)].to_vec();
    comparison
}
