//! The one-pass summary of how two arrays differ.

use wavelane_core::{Comparison, Tolerance};

use super::pair::{Limit, Pair, Stepped, elements};
use crate::simd::vectors::{Vectors, load, with_vectors};
use crate::simd::{Aligned, RUN_BYTES, prefetch_after};
use crate::workers::{GRAIN, Workers};

/// Pairs whose bins are noted, and then counted together.
const STRIP: usize = 2048;

const NAN_BIN: usize = Comparison::BINS;

struct Tally {
    mismatches: u64,
    max_ulps: u64,
    /// By distance, and then those with a NaN.
    bins: [u64; NAN_BIN + 1],
}

/// The bin of each pair of a strip, and how far their counting has come.
#[repr(C, align(64))]
struct Strip {
    bins: [u8; STRIP],
    uncounted: usize,
    /// The bin to count next.
    next: usize,
    highest: usize,
}

impl Strip {
    /// Counts one more bin: 0, then the highest, and downwards to the NaNs. Distances crowd into a
    /// few bins, so a vector pass for each is faster than counting one by one.
    #[inline(always)]
    fn count_next(&mut self, simd: impl Vectors, counts: &mut [u64]) {
        let bin = self.next;
        let count = count_equal(simd, &self.bins, bin as u8);
        counts[bin] += count as u64;
        self.uncounted -= count;
        self.next = if bin == 0 { self.highest } else { bin - 1 };
        if self.next == 0 {
            counts[NAN_BIN] += std::mem::take(&mut self.uncounted) as u64;
        }
    }
}

#[inline(always)]
fn count_equal<S: Vectors>(simd: S, bins: &[u8; STRIP], bin: u8) -> usize {
    let bin = simd.splat_u64s(u64::from_ne_bytes([bin; 8]));
    let mut count = 0;
    for bins in bins.chunks_exact(S::U8_LANES) {
        count += simd.equal_bytes(load(bins), bin) as usize;
    }
    count
}

impl Tally {
    /// Each strip is counted while the next is read, so that memory is never idle.
    #[inline(always)]
    fn of<T: Stepped, const PARTS: usize>(
        simd: impl Vectors,
        left: &[[T; PARTS]],
        right: &[[T; PARTS]],
        limit: Limit<T>,
    ) -> Self {
        let (mut tally, run) =
            (Self { mismatches: 0, max_ulps: 0, bins: [0; _] }, RUN_BYTES / size_of::<[T; PARTS]>());
        let [strip, earlier] =
            &mut [const { Strip { bins: [0; STRIP], uncounted: 0, next: 0, highest: 0 } }; 2];
        let (mut strip, mut earlier) = (strip, earlier);
        for (left, right) in left.chunks(STRIP).zip(right.chunks(STRIP)) {
            let (mut beyond, mut most) = (T::Steps::default(), T::Steps::default());
            let runs = left.chunks_exact(run).zip(right.chunks_exact(run));
            for ((left, right), bins) in runs.zip(strip.bins.chunks_exact_mut(run)) {
                prefetch_after(left);
                prefetch_after(right);
                let noted = &mut Aligned([0; RUN_BYTES / size_of::<f32>()]).0[..run];
                note(left, right, limit, noted, (&mut beyond, &mut most));
                bins.copy_from_slice(noted);
                if earlier.uncounted > 0 {
                    earlier.count_next(simd, &mut tally.bins);
                }
            }
            let rest = left.len() / run * run;
            note(&left[rest..], &right[rest..], limit, &mut strip.bins[rest..], (&mut beyond, &mut most));
            while earlier.uncounted > 0 {
                earlier.count_next(simd, &mut tally.bins);
            }
            let most = most.into();
            tally.mismatches += beyond.into();
            tally.max_ulps = tally.max_ulps.max(most);
            strip.bins[left.len()..].fill(u8::MAX);
            (strip.uncounted, strip.next, strip.highest) = (left.len(), 0, Comparison::bin_of(most));
            (strip, earlier) = (earlier, strip);
        }
        while earlier.uncounted > 0 {
            earlier.count_next(simd, &mut tally.bins);
        }
        tally.mismatches += match tally.bins[NAN_BIN] {
            nans if nans == 0 || !limit.equal_nan => nans,
            _ => {
                let pairs = left.iter().zip(right).map(|(&a, &b)| Pair::of(a, b, limit));
                pairs.map(|pair| u64::from(pair.has_nan & !pair.is_equal)).sum()
            }
        };
        tally
    }
}

/// Notes each pair's bin, counts those with no NaN that are beyond the limit, and keeps the greatest distance.
#[inline(always)]
fn note<T: Stepped, const PARTS: usize>(
    left: &[[T; PARTS]],
    right: &[[T; PARTS]],
    limit: Limit<T>,
    bins: &mut [u8],
    (beyond, most): (&mut T::Steps, &mut T::Steps),
) {
    for ((&a, &b), bin) in left.iter().zip(right).zip(bins) {
        let pair = Pair::of(a, b, limit);
        (*beyond, *most) = (*beyond + (pair.steps > limit.steps).into(), pair.steps.max(*most));
        *bin = if pair.has_nan { u8::MAX } else { T::bin_of(pair.steps) };
    }
}

pub(super) fn compare<T: Stepped, const PARTS: usize>(
    workers: &Workers,
    inputs: &[&[u8]],
    tolerance: Tolerance,
) -> Comparison {
    let ([left, right], limit) = (elements::<T, PARTS>(inputs), Limit::from(tolerance));
    let pieces = workers.map_ranges(left.len(), |range| {
        with_vectors!(|simd| Tally::of(simd, &left[range.clone()], &right[range], limit))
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
