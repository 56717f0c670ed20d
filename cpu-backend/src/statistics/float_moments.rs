//! The moments of one block of floats, with the bits of [`Moments::of`]: each of its lanes is a
//! vector's lane here.

use wavelane_core::{FloatSums, Moments, ScalarType};

use crate::number::Number;
use crate::simd::{RUN_BYTES, prefetch_after, widest};

const LANES: usize = Moments::LANES;
/// Rows added between one load of the sums and their store.
const ROWS_AT_ONCE: usize = 4;

#[repr(C, align(64))]
struct Lanes<T> {
    centres: [f64; LANES],
    offsets: [f64; LANES],
    squares: [f64; LANES],
    sums: [f64; LANES],
    missing: [u32; LANES],
    least: [T; LANES],
    greatest: [T; LANES],
}

impl<T: Number> Lanes<T> {
    #[inline(always)]
    fn new(centres: [f64; LANES]) -> Self {
        let (zeros, least, greatest) = ([0.0; LANES], [T::GREATEST; LANES], [T::LEAST; LANES]);
        Self { centres, offsets: zeros, squares: zeros, sums: zeros, missing: [0; LANES], least, greatest }
    }

    /// Apart from [`add`](Self::add), this has twice the lanes to a vector for `f32`.
    #[inline(always)]
    fn survey<const SKIPS_NAN: bool>(&mut self, lane: usize, values: impl Iterator<Item = T>) {
        let (mut least, mut greatest, mut missing) = (self.least[lane], self.greatest[lane], 0);
        for value in values {
            (least, greatest) = (least.or_less(value), greatest.or_greater(value));
            missing += u32::from(SKIPS_NAN && value.is_missing());
        }
        (self.least[lane], self.greatest[lane]) = (least, greatest);
        self.missing[lane] += missing;
    }

    /// No sum is ever −0, so adding 0 for a NaN changes no bit.
    #[inline(always)]
    fn add<const SKIPS_NAN: bool>(&mut self, lane: usize, values: impl Iterator<Item = T>) {
        let (mut offsets, mut squares, mut sum) = (self.offsets[lane], self.squares[lane], self.sums[lane]);
        for value in values.map(T::nearest_f64) {
            let is_skipped = SKIPS_NAN && value.is_nan();
            let offset = if is_skipped { 0.0 } else { value - self.centres[lane] };
            offsets += offset;
            squares += offset * offset;
            sum = if is_skipped { sum } else { sum + value };
        }
        (self.offsets[lane], self.squares[lane], self.sums[lane]) = (offsets, squares, sum);
    }

    #[inline(always)]
    fn add_strips<const SKIPS_NAN: bool>(&mut self, strips: &[[[T; LANES]; ROWS_AT_ONCE]]) {
        let run_lanes = RUN_BYTES / ROWS_AT_ONCE / size_of::<T>();
        for strip in strips {
            for first in (0..LANES).step_by(run_lanes) {
                prefetch_after(&strip.as_flattened()[first * ROWS_AT_ONCE..][..run_lanes * ROWS_AT_ONCE]);
                for lane in first..first + run_lanes {
                    self.survey::<SKIPS_NAN>(lane, strip.iter().map(|row| row[lane]));
                }
                for lane in first..first + run_lanes {
                    self.add::<SKIPS_NAN>(lane, strip.iter().map(|row| row[lane]));
                }
            }
        }
    }

    #[inline(always)]
    fn count_of(&self, len: usize, lane: usize) -> u64 {
        ((len + LANES - 1 - lane) / LANES) as u64 - u64::from(self.missing[lane])
    }

    #[inline(always)]
    fn magnitude_of(&self, lane: usize) -> f64 {
        (-self.least[lane].nearest_f64()).or_greater(self.greatest[lane].nearest_f64())
    }

    /// Whether every lane has values, and none needs scaling.
    #[inline(always)]
    fn are_plain(&self, len: usize) -> bool {
        let is_unscaled =
            |lane| T::SCALAR == ScalarType::F32 || FloatSums::scale_for(self.magnitude_of(lane)) == 0;
        (0..LANES).fold(true, |all, lane| all & (self.count_of(len, lane) > 0) & is_unscaled(lane))
    }

    /// The operations of [`FloatSums::merged`] for plain lanes. One by one they would take a third of the time.
    #[inline(always)]
    fn merged_as_vectors(&mut self, len: usize) -> FloatSums {
        let (mut counts, mut errors) = ([0.0; LANES], [0.0; LANES]);
        for (lane, count) in counts.iter_mut().enumerate() {
            *count = f64::from(self.count_of(len, lane) as i32);
        }
        let Self { centres, offsets, squares, sums, .. } = self;
        for half in halves() {
            for a in 0..half {
                let b = a + half;
                let about = |lane: usize, centre: f64| {
                    let shift = centres[lane] - centre;
                    let moved = offsets[lane] + counts[lane] * shift;
                    (moved, squares[lane] + shift * (offsets[lane] + moved))
                };
                let (count, sum) = (counts[a] + counts[b], sums[a] + sums[b]);
                let centre = centres[a] + (offsets[a] + about(b, centres[a]).0) / count;
                let (of_a, of_b, b_share) = (about(a, centre), about(b, centre), sum - sums[a]);
                errors[a] = (errors[a] + errors[b]) + ((sums[a] - (sum - b_share)) + (sums[b] - b_share));
                (counts[a], centres[a], sums[a]) = (count, centre, sum);
                (offsets[a], squares[a]) = (of_a.0 + of_b.0, of_a.1 + of_b.1);
            }
        }
        let mut all = FloatSums::default();
        (all.count, all.centre, all.offsets) = (counts[0] as u64, centres[0], offsets[0]);
        (all.squares, all.sum, all.sum_error) = (squares[0], sums[0], errors[0]);
        all
    }

    fn merged(&self, block: &[T]) -> FloatSums {
        let mut lanes: [FloatSums; LANES] = std::array::from_fn(|lane| self.sums_of(block, lane));
        for half in halves() {
            (0..half).for_each(|lane| lanes[lane] = lanes[lane].merged(lanes[lane + half]));
        }
        lanes[0]
    }

    fn sums_of(&self, block: &[T], lane: usize) -> FloatSums {
        let mut sums = FloatSums::default();
        sums.count = self.count_of(block.len(), lane);
        (sums.centre, sums.offsets) = (self.centres[lane], self.offsets[lane]);
        (sums.squares, sums.sum) = (self.squares[lane], self.sums[lane]);
        if T::SCALAR == ScalarType::F64 && sums.count > 0 {
            let magnitude = self.magnitude_of(lane);
            sums.scale = FloatSums::scale_for(magnitude);
            // Scaling changes no zero.
            if sums.scale != 0 && magnitude != 0.0 {
                return FloatSums::of_lane(lane_of(block, lane), sums.scale);
            }
        }
        sums
    }
}

/// How far apart the lanes are that each round merges.
#[inline(always)]
fn halves() -> impl Iterator<Item = usize> {
    (0..LANES.ilog2()).rev().map(|round| 1 << round)
}

fn lane_of<T: Number>(block: &[T], lane: usize) -> impl Iterator<Item = f64> {
    block[lane..].iter().step_by(LANES).map(|value| value.nearest_f64())
}

/// `expects_nan` tells whether the block before had a NaN, which spares a first try without them.
pub(super) fn of_block<T: Number>(block: &[T], expects_nan: bool) -> Moments {
    if block.len() < LANES {
        return Moments::of(block);
    }
    widest(
        #[inline(always)]
        || {
            let (strips, _) = block.as_chunks::<LANES>().0.as_chunks::<ROWS_AT_ONCE>();
            let mut lanes = Lanes::new(std::array::from_fn(|lane| block[lane].nearest_f64()));
            if !expects_nan {
                lanes.add_strips::<false>(strips);
            }
            if expects_nan
                || strips.is_empty()
                || lanes.sums.iter().fold(false, |any, sum| any | sum.is_nan())
            {
                lanes = Lanes::new(lanes.centres);
                for (lane, centre) in
                    lanes.centres.iter_mut().enumerate().filter(|(_, centre)| centre.is_nan())
                {
                    *centre = lane_of(block, lane).find(|value| !value.is_nan()).unwrap_or(0.0);
                }
                lanes.add_strips::<true>(strips);
            }
            for row in block[strips.len() * ROWS_AT_ONCE * LANES..].chunks(LANES) {
                for (lane, &value) in (0..LANES).zip(row) {
                    lanes.survey::<true>(lane, [value].into_iter());
                    lanes.add::<true>(lane, [value].into_iter());
                }
            }

            let sums = if lanes.are_plain(block.len()) {
                lanes.merged_as_vectors(block.len())
            } else {
                lanes.merged(block)
            };
            for half in halves() {
                for lane in 0..half {
                    lanes.least[lane] = lanes.least[lane].or_less(lanes.least[lane + half]);
                    lanes.greatest[lane] = lanes.greatest[lane].or_greater(lanes.greatest[lane + half]);
                }
            }
            Moments::of_floats(
                T::SCALAR,
                block.len() as u64,
                [lanes.least[0].rank(), lanes.greatest[0].rank()],
                sums,
            )
        },
    )
}
