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
/// Of the table in `ties.h`: one for each bank of local memory.
pub(super) const TIE_SLOTS: usize = 32;

shared! {
    /// The value at one sorted position.
    #[derive(Pod, Zeroable)]
    pub(in crate::statistics) struct Target {
        /// The lowest and the highest rank that it can have.
        low: u64,
        high: u64,
        /// Values below that range.
        passed: u64,
        /// Values in that range that sort before it.
        before: u64,
        /// Values in that range; 0 if it turned out to lie elsewhere.
        among: u64,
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
        /// Samples that are not NaN.
        numbers: u64,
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
        /// From the first target of each pair to the second, and what the filter found with them.
        brackets: [Range; BRACKETS],
        below: [Counter; BRACKETS],
        kept: u32,
        overflows: u32,
        is_crowded: u32,
        /// Of the ties' hash, or 0 if there are none. A slot that is not used has the rank of one that is.
        multiplier: u32,
        ties: [u64; TIE_SLOTS],
        tie_counts: [Counter; TIE_SLOTS],
    }

    pub(in crate::statistics) enum Stage {
        /// Starts each target with all the ranks, among a sample. The targets end as brackets.
        Sample,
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
    #[derive(NoUninit, Zeroable)]
    pub(in crate::statistics) struct Command {
        /// The bits of each target's quantile; for a sample, the position that it would have with no NaNs.
        points: [u64; TARGETS],
        /// These five are for a sample alone. A target among `close_enough` values is not narrowed further.
        samples: u64,
        last_rank: u64,
        close_enough: u64,
        reaches: [u64; BRACKETS],
        most_bracketed: u64,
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
        let points = std::array::from_fn(|place| quantiles[(place / 2).min(quantiles.len() - 1)].to_bits());
        Self { points, stage, partials, ..Self::zeroed() }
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
