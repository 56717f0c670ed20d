//! The state of a selection. It stays on the device, so that its steps follow each other with no wait for the host.

use bytemuck::{NoUninit, Pod, Zeroable};
use wavelane_core::KernelSource;

use crate::kernel::shared;
use crate::primitives::{COUNTERS, Counter};
use crate::statistics::moments::{FEW_PARTIALS, Partial};

/// Quantiles in one selection. Each has two targets.
pub(in crate::statistics) const BRACKETS: usize = 3;
pub(super) const TARGETS: usize = 2 * BRACKETS;
/// Bins that the windows share: all that the least device holds. Three reads then cover three `f32`.
pub(super) const BINS: usize = 4096;
/// The counts of ties: one for each bank of local memory.
pub(super) const TIE_SLOTS: usize = 32;

shared! {
    /// The value at one sorted position.
    #[derive(Pod, Zeroable)]
    pub(in crate::statistics) struct Target {
        /// The lowest and the highest rank that it can have.
        low: u64,
        high: u64,
        /// Values in that range that sort before it.
        before: u64,
        /// Values in that range; 0 if it turned out to lie elsewhere.
        among: u64,
        /// Values of the next rank above, which the filter has counted instead of keeping.
        tied_above: u64,
    }

    #[derive(Pod, Zeroable)]
    pub(in crate::statistics) struct Range {
        low: u64,
        /// The highest rank less the lowest.
        width: u64,
    }

    #[derive(Pod, Zeroable)]
    pub(in crate::statistics) struct Search {
        targets: [Target; TARGETS],
        /// The different ranges of the targets still open. Each has its share of the bins.
        windows: [Range; TARGETS],
        shifts: [u32; TARGETS],
        window_count: u32,
        bins_each: u32,
        /// How many of the windows overlap another.
        overlaps: u32,
        /// Whether their values are so few that they are listed instead of counted.
        gathers: u32,
    }

    /// The part that a waiting host reads.
    #[derive(Pod, Zeroable)]
    pub(in crate::statistics) struct Progress {
        partials: [Partial; FEW_PARTIALS],
        /// A step reads one and writes the other.
        searches: [Search; 2],
    }

    #[derive(Pod, Zeroable)]
    pub(in crate::statistics) struct Selection {
        progress: Progress,
        /// The two ranks of each bracket, from the lowest quantile's on, and what the filter found with them.
        ends: [u64; TARGETS],
        tied: [Counter; TARGETS],
        below: [Counter; BRACKETS],
        kept: u32,
        overflows: u32,
        /// Of the hash in `ties.h`, or 0 if ties are not counted.
        multiplier: u32,
        /// Blocks that the tallying groups have taken, beyond the first of each.
        claimed: u32,
    }

    pub(in crate::statistics) enum Stage {
        /// Starts each target with the ranks between the extrema.
        Begin,
        /// Starts each pair of targets with its bracket, among what the filter kept.
        Resume,
        /// Begins again with the targets that lay outside their brackets.
        Restart,
        Narrow,
        /// Leaves the search as it is.
        Count,
    }

    /// What one launch of `narrow` does.
    #[derive(NoUninit)]
    pub(in crate::statistics) struct Command {
        /// The bits of each pair of targets' quantile.
        points: [u64; BRACKETS],
        stage: Stage,
        /// How many partial moments give the count and the extrema.
        partials: u32,
        /// Where these quantiles start among all that are wanted.
        first_quantile: u64,
    }
}

impl Command {
    /// Seeks one to [`BRACKETS`] quantiles. The last stands in for any that are lacking.
    pub(in crate::statistics) fn new(stage: Stage, quantiles: &[f64], partials: u32) -> Self {
        let points = std::array::from_fn(|place| quantiles[place.min(quantiles.len() - 1)].to_bits());
        Self { points, stage, partials, first_quantile: 0 }
    }
}

impl Search {
    pub(in crate::statistics) fn is_settled(&self) -> bool {
        self.targets.iter().all(|target| target.low == target.high || target.among == 0)
    }

    pub(in crate::statistics) fn has_lost_any(&self) -> bool {
        self.targets.iter().any(|target| target.among == 0)
    }

    pub(in crate::statistics) fn ranks(&self) -> [[u64; 2]; BRACKETS] {
        bytemuck::cast(self.targets.map(|target| target.low))
    }
}

pub(super) fn include(source: KernelSource) -> KernelSource {
    let source = source.define("BRACKETS", BRACKETS).define("TARGETS", TARGETS).define("BINS", BINS);
    source.define("TIE_SLOTS", TIE_SLOTS).include(COUNTERS).include(include_str!("ties.h"))
}
