//! The one-pass summary of how two arrays differ.

use wavelane_core::{Comparison, Tolerance};

use super::elements;
use super::pair::{Limit, Pair, Stepped};
use crate::simd::{prefetch_after, widest};
use crate::workers::{GRAIN, Workers};

/// Pairs whose bins are noted, and then counted together.
const STRIP: usize = 4096;
/// Pairs between two requests for more memory.
const RUN: usize = 128;
const NAN_BIN: usize = Comparison::BINS;

struct Tally {
    mismatches: u64,
    max_ulps: u64,
    /// By distance, and then those with a NaN.
    bins: [u64; NAN_BIN + 1],
}

impl Tally {
    #[inline(always)]
    fn of<T: Stepped, const PARTS: usize>(
        left: &[[T; PARTS]],
        right: &[[T; PARTS]],
        limit: Limit<T>,
    ) -> Self {
        let mut tally = Self { mismatches: 0, max_ulps: 0, bins: [0; _] };
        let mut bins = [0; STRIP];
        for (left, right) in left.chunks(STRIP).zip(right.chunks(STRIP)) {
            let (mut mismatches, mut most) = (T::Steps::default(), T::Steps::default());
            for ((left, right), bins) in left.chunks(RUN).zip(right.chunks(RUN)).zip(bins.chunks_mut(RUN)) {
                prefetch_after(left);
                prefetch_after(right);
                for ((&a, &b), bin) in left.iter().zip(right).zip(bins) {
                    let pair = Pair::of(a, b, limit);
                    (mismatches, most) = (mismatches + (!pair.is_equal).into(), most.max(pair.steps));
                    *bin = if pair.has_nan { NAN_BIN as u8 } else { T::bin_of(pair.steps) };
                }
            }
            tally.mismatches += mismatches.into();
            tally.max_ulps = tally.max_ulps.max(most.into());
            bins[left.len()..].fill(u8::MAX);
            tally.count(&bins, left.len(), Comparison::bin_of(most.into()));
        }
        tally
    }

    /// Distances crowd into a few bins, so a vector pass for each is faster than counting one by one.
    #[inline(always)]
    fn count(&mut self, bins: &[u8; STRIP], mut uncounted: usize, highest: usize) {
        for bin in [0, NAN_BIN].into_iter().chain((1..=highest).rev()) {
            let mut lanes = [0u8; 64];
            for row in bins.as_chunks::<64>().0 {
                for lane in 0..64 {
                    lanes[lane] += u8::from(row[lane] == bin as u8);
                }
            }
            let count = lanes.iter().map(|&count| u16::from(count)).sum::<u16>();
            self.bins[bin] += u64::from(count);
            uncounted -= usize::from(count);
            if uncounted == 0 {
                break;
            }
        }
    }
}

pub(super) fn compare<T: Stepped, const PARTS: usize>(
    workers: &Workers,
    inputs: &[&[u8]],
    tolerance: Tolerance,
) -> Comparison {
    let ([left, right], limit) = (elements::<T, PARTS>(inputs), Limit::from(tolerance));
    let pieces = workers.map_ranges(left.len(), |range| {
        widest(
            #[inline(always)]
            || Tally::of(&left[range.clone()], &right[range], limit),
        )
    });
    let first = |holds_it: &dyn Fn(&Tally) -> bool, is_it: &dyn Fn(Pair<T>) -> bool| {
        let start = GRAIN * pieces.iter().position(holds_it)?;
        (start..left.len())
            .find(|&index| is_it(Pair::of(left[index], right[index], limit)))
            .map(|index| index as u64)
    };
    let total = |bin: usize| pieces.iter().map(|piece| piece.bins[bin]).sum();
    let max_ulps = pieces.iter().map(|piece| piece.max_ulps).max().unwrap_or(0);
    let last_bin = Comparison::bin_of(max_ulps);
    let mut summary = Comparison::default();
    summary.count = left.len() as u64;
    summary.mismatches = pieces.iter().map(|piece| piece.mismatches).sum();
    summary.nans = total(NAN_BIN);
    summary.max_ulps = max_ulps;
    summary.first_mismatch = first(&|piece| piece.mismatches > 0, &|pair| !pair.is_equal);
    summary.max_ulps_index =
        first(&|piece| piece.max_ulps == max_ulps && piece.bins[last_bin] > 0, &|pair| {
            !pair.has_nan && pair.steps.into() == max_ulps
        });
    if summary.nans < summary.count {
        summary.histogram = (0..=last_bin).map(total).collect();
    }
    summary
}
