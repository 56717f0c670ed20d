//! The moments of one block of floats, with the bits of [`Moments::of`]: each of its lanes is a
//! vector's lane here.

use wavelane_core::{FloatSums, Moments, ScalarType};

use crate::number::Number;
use crate::simd::{prefetch_after, widest};

const LANES: usize = Moments::LANES;
/// Rows added between one load of the sums and their store.
const ROWS_AT_ONCE: usize = 4;
/// Lanes between two requests for more memory.
const RUN: usize = 32;

#[repr(align(64))]
struct Lanes<T> {
    centres: [f64; LANES],
    offsets: [f64; LANES],
    squares: [f64; LANES],
    sums: [f64; LANES],
    missing: [u64; LANES],
    least: [T; LANES],
    greatest: [T; LANES],
}

impl<T: Number> Lanes<T> {
    #[inline(always)]
    fn new(centres: [f64; LANES]) -> Self {
        let (zeros, least, greatest) = ([0.0; LANES], [T::GREATEST; LANES], [T::LEAST; LANES]);
        Self { centres, offsets: zeros, squares: zeros, sums: zeros, missing: [0; LANES], least, greatest }
    }

    /// No sum is ever −0, so adding 0 for a NaN changes no bit.
    #[inline(always)]
    fn add<const SKIPS_NAN: bool>(&mut self, lane: usize, values: impl Iterator<Item = T>) {
        let (mut offsets, mut squares, mut sum) = (self.offsets[lane], self.squares[lane], self.sums[lane]);
        let (mut least, mut greatest, mut missing) = (self.least[lane], self.greatest[lane], 0);
        for value in values {
            (least, greatest) = (least.or_less(value), greatest.or_greater(value));
            let value = value.nearest_f64();
            let is_skipped = SKIPS_NAN && value.is_nan();
            let (offset, value) = if is_skipped { (0.0, 0.0) } else { (value - self.centres[lane], value) };
            offsets += offset;
            squares += offset * offset;
            sum += value;
            missing += u64::from(is_skipped);
        }
        (self.offsets[lane], self.squares[lane], self.sums[lane]) = (offsets, squares, sum);
        (self.least[lane], self.greatest[lane]) = (least, greatest);
        self.missing[lane] += missing;
    }

    #[inline(always)]
    fn add_strips<const SKIPS_NAN: bool>(&mut self, strips: &[[[T; LANES]; ROWS_AT_ONCE]]) {
        for strip in strips {
            for (run, ahead) in
                strip.as_flattened().chunks_exact(RUN * ROWS_AT_ONCE).enumerate().take(LANES / RUN)
            {
                prefetch_after(ahead);
                for lane in run * RUN..(run + 1) * RUN {
                    self.add::<SKIPS_NAN>(lane, strip.iter().map(|row| row[lane]));
                }
            }
        }
    }

    fn sums_of(&self, block: &[T], lane: usize) -> FloatSums {
        let mut sums = FloatSums::default();
        sums.count = (block.len() - lane).div_ceil(LANES) as u64 - self.missing[lane];
        (sums.centre, sums.offsets) = (self.centres[lane], self.offsets[lane]);
        (sums.squares, sums.sum) = (self.squares[lane], self.sums[lane]);
        if T::SCALAR == ScalarType::F64 && sums.count > 0 {
            let magnitude = (-self.least[lane].nearest_f64()).or_greater(self.greatest[lane].nearest_f64());
            sums.scale = FloatSums::scale_for(magnitude);
            // Scaling changes no zero.
            if sums.scale != 0 && magnitude != 0.0 {
                return FloatSums::of_lane(lane_of(block, lane), sums.scale);
            }
        }
        sums
    }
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
                let first_number = |lane| lane_of(block, lane).find(|value| !value.is_nan()).unwrap_or(0.0);
                lanes = Lanes::new(std::array::from_fn(first_number));
                lanes.add_strips::<true>(strips);
            }
            for row in block[strips.len() * ROWS_AT_ONCE * LANES..].chunks(LANES) {
                for (lane, &value) in (0..LANES).zip(row) {
                    lanes.add::<true>(lane, [value].into_iter());
                }
            }

            let mut merged: [FloatSums; LANES / 2] = std::array::from_fn(|lane| {
                lanes.sums_of(block, lane).merged(lanes.sums_of(block, lane + LANES / 2))
            });
            for half in (0..LANES.ilog2() - 1).rev().map(|level| 1 << level) {
                for lane in 0..half {
                    merged[lane] = merged[lane].merged(merged[lane + half]);
                }
            }
            let least = lanes.least.into_iter().fold(T::GREATEST, T::or_less);
            let greatest = lanes.greatest.into_iter().fold(T::LEAST, T::or_greater);
            Moments::of_floats(T::SCALAR, block.len() as u64, [least.rank(), greatest.rank()], merged[0])
        },
    )
}
