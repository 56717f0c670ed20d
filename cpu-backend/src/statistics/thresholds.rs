//! Finding a rank's place among sorted thresholds, mostly by one look into a table.

use super::values::Values;
use crate::workers::{GRAIN, Workers};

const CELLS: usize = 1 << 14;

pub(super) struct Thresholds<'a> {
    sorted: &'a [u64],
    shift: u32,
    /// For each cell of ranks from the first threshold on, the thresholds below it.
    below: Vec<u32>,
}

impl<'a> Thresholds<'a> {
    /// `len` is the number of ranks to be placed. It bounds the table.
    pub fn new(sorted: &'a [u64], len: usize) -> Self {
        let (first, last) = (sorted.first().copied().unwrap_or(0), sorted.last().copied().unwrap_or(0));
        let shift = shift_for(last - first, (len / 16).clamp(2, CELLS));
        let mut below = vec![0; ((last - first) >> shift) as usize + 2];
        sorted.iter().for_each(|threshold| below[((threshold - first) >> shift) as usize + 1] += 1);
        (1..below.len()).for_each(|cell| below[cell] += below[cell - 1]);
        Self { sorted, shift, below }
    }

    /// How many thresholds are at or below `rank`.
    #[inline(always)]
    pub fn place_of(&self, rank: u64) -> usize {
        let offset = rank.saturating_sub(self.sorted.first().copied().unwrap_or(0));
        let cell = (offset >> self.shift).min(self.below.len() as u64 - 2) as usize;
        let (start, end) = (self.below[cell] as usize, self.below[cell + 1] as usize);
        start + self.sorted[start..end].partition_point(|&threshold| threshold <= rank)
    }
}

/// The least shift that brings offsets up to `span` below `parts`, a number from 2.
pub(super) fn shift_for(span: u64, parts: usize) -> u32 {
    (u64::BITS - span.leading_zeros()).saturating_sub(parts.ilog2())
}

pub(super) fn count(workers: &Workers, values: Values, sorted: &[u64]) -> Vec<u64> {
    let thresholds = Thresholds::new(sorted, values.len());
    let piece = values.len().div_ceil(workers.threads()).max(GRAIN.max(4 * sorted.len()));
    let pieces = workers.map(values.chunks(piece), |values| {
        let mut counts = vec![0; sorted.len() + 1];
        values.for_ranks(|ranks| ranks.iter().for_each(|&rank| counts[thresholds.place_of(rank)] += 1));
        counts
    });
    (0..=sorted.len()).map(|place| pieces.iter().map(|counts| counts[place]).sum()).collect()
}
