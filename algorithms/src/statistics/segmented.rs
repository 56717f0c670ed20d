//! Where a program leaves what it has found of each segment. All the values together are one segment.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{KernelSource, Moments, RawSummaries, Result, ScalarType};

use super::moments::{BLOCK, Partial};
use crate::executor::Executor;
use crate::kernel::{Kernels, Ptr, PtrMut, Slice, shared};
use crate::primitives::constants;
use crate::program::Program;
use crate::tuning::Machine;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Route {
    Fast,
    /// With next to no scratch for the quantiles.
    Frugal,
}

impl Route {
    /// Whether so many quantiles are better picked from a sorted copy.
    pub(super) fn sorts(self, quantiles: &[f64], machine: &Machine) -> bool {
        self == Self::Fast && quantiles.len() > machine.tuning.statistics.most_selected
    }
}

shared! {
    /// How many segments are on each list. Only the device knows.
    #[derive(Pod, Zeroable)]
    pub(super) struct Census {
        medium_segments: u32,
        long_segments: u32,
        /// Those of more than one block, whether medium or long.
        multi_block_segments: u32,
    }

    /// A segment that is worth many groups of threads.
    #[derive(Pod, Zeroable)]
    pub(super) struct LongSegment {
        number: u64,
        start: u64,
        len: u64,
    }
}

/// Adds `spans.h`.
pub(super) fn include_spans(source: KernelSource) -> KernelSource {
    source.define("BLOCK", BLOCK).include(include_str!("spans.h"))
}

/// `first_span` in `spans.h`.
pub(super) fn first_span(segment: u64, start: u64) -> u64 {
    segment + start / BLOCK
}

#[derive(Clone, Copy)]
pub(super) struct Segmented {
    pub(super) scalar: ScalarType,
    /// Values in all.
    pub(super) len: u64,
    pub(super) count: u64,
    /// Where each segment starts, and then where the values of no segment do.
    pub(super) bounds: Ptr<u64>,
    /// The moments of each segment that has values, at its `first_span`.
    pub(super) partials: Slice<Partial>,
    /// The bits of each quantile.
    pub(super) quantiles: Slice<u64>,
    /// For each segment and within it each quantile, the ranks at its two positions.
    pub(super) neighbours: PtrMut<[u64; 2]>,
}

impl Segmented {
    /// With no moments yet, and room for the neighbours.
    pub(super) fn new(
        program: &mut Program,
        kernels: &Kernels,
        (scalar, len): (ScalarType, u64),
        (bounds, count): (Ptr<u64>, u64),
        quantiles: &[f64],
    ) -> Result<Self> {
        let wanted = quantiles.len() as u64;
        let quantiles = constants::table(program, kernels, bytemuck::cast_slice(quantiles))?.slice(0, wanted);
        let neighbours =
            if len == 0 { program.zeros(count * wanted) } else { program.scratch(count * wanted) };
        Ok(Self { scalar, len, count, bounds, partials: Slice::default(), quantiles, neighbours })
    }

    /// Runs the program and waits for its results, and for how many values are in no segment.
    pub(super) fn fetch(&self, executor: &Executor, program: &mut Program) -> Result<(RawSummaries, u64)> {
        let partials = executor.fetch(program, self.partials)?;
        let bounds = executor.fetch(program, self.bounds.slice(0, self.count + 1))?;
        let neighbours =
            executor.fetch(program, self.neighbours.read_only().slice(0, self.count * self.quantiles.len))?;
        let moments = (0..).zip(bounds.windows(2)).map(|(segment, ends)| {
            let partial = partials.get(first_span(segment, ends[0]) as usize).filter(|_| ends[0] < ends[1]);
            partial.map_or(Moments::empty(self.scalar), |partial| {
                partial.moments(self.scalar, ends[1] - ends[0])
            })
        });
        Ok((
            RawSummaries::new(moments.collect(), neighbours),
            self.len.saturating_sub(bounds[self.count as usize]),
        ))
    }
}
