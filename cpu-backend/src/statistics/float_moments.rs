//! The moments of one block of floats, with the bits of [`Moments::of`]: each of its lanes is a
//! vector's lane here.

use std::hint::black_box;

use bytemuck::cast_slice;
use wavelane_core::{FloatSums, Moments, ScalarType};

use crate::number::Number;
use crate::simd::vectors::{Vectors, load, store, with_vectors};
use crate::simd::{LINE, prefetch_after};

const LANES: usize = Moments::LANES;
/// Rows added between one load of the sums and their store.
const ROWS_AT_ONCE: usize = 4;

/// With fewer, setting up the vectors takes longer than they save.
const FEWEST_LANES: usize = 4;

type Strip<T> = [[T; LANES]; ROWS_AT_ONCE];

#[repr(C, align(64))]
struct Lanes<T> {
    centres: [f64; LANES],
    offsets: [f64; LANES],
    squares: [f64; LANES],
    sums: [f64; LANES],
    missing: [u64; LANES],
    least: [T; LANES],
    greatest: [T; LANES],
    /// How many lanes the block has.
    used: usize,
}

impl<T: Number> Lanes<T> {
    #[inline(always)]
    fn new(centres: [f64; LANES], used: usize) -> Self {
        let (zeros, least, greatest) = ([0.0; LANES], [T::GREATEST; LANES], [T::LEAST; LANES]);
        Self {
            centres,
            offsets: zeros,
            squares: zeros,
            sums: zeros,
            missing: [0; LANES],
            least,
            greatest,
            used,
        }
    }

    /// Extends the ends of the lanes from `first` on, as many as a vector of `T` has.
    #[inline(always)]
    fn survey<S: Vectors>(&mut self, simd: S, first: usize, rows: &[[T; LANES]]) {
        let mut ends = [load(&self.least[first..]), load(&self.greatest[first..])];
        for row in rows {
            ends = simd.reaching::<T>(ends, load(&row[first..]));
        }
        store(&mut self.least[first..], ends[0]);
        store(&mut self.greatest[first..], ends[1]);
    }

    /// Adds to the lanes from `first` on, as many as a vector of `f64` has. No sum is ever −0, so
    /// adding 0 for a NaN changes no bit.
    #[inline(always)]
    fn add<S: Vectors, const SKIPS_NAN: bool>(&mut self, simd: S, first: usize, rows: &[[T; LANES]]) {
        let (centres, mut missing) = (load(&self.centres[first..]), load(&self.missing[first..]));
        let (mut offsets, mut squares, mut sums) =
            (load(&self.offsets[first..]), load(&self.squares[first..]), load(&self.sums[first..]));
        for row in rows {
            let row = &row[first..];
            let values = if T::SCALAR == ScalarType::F32 { simd.widened(cast_slice(row)) } else { load(row) };
            let (mut offset, mut sum) = (simd.sub_f64s(values, centres), simd.add_f64s(sums, values));
            if SKIPS_NAN {
                let is_number = simd.equal_f64s(values, values);
                offset = simd.select_f64s(is_number, offset, simd.splat_f64s(0.0));
                sum = simd.select_f64s(is_number, sum, sums);
                missing = simd.select_u64s(is_number, missing, simd.add_u64s(missing, simd.splat_u64s(1)));
            }
            offsets = simd.add_f64s(offsets, offset);
            squares = simd.add_f64s(squares, simd.mul_f64s(offset, offset));
            sums = sum;
        }
        if T::SCALAR == ScalarType::F64 {
            store(&mut self.offsets[first..], offsets);
        }
        store(&mut self.squares[first..], squares);
        store(&mut self.sums[first..], sums);
        if SKIPS_NAN {
            store(&mut self.missing[first..], missing);
        }
    }

    #[inline(always)]
    fn add_strips<S: Vectors, const SKIPS_NAN: bool>(&mut self, simd: S, strips: &[Strip<T>]) {
        let line_lanes = LINE / size_of::<T>();
        for strip in strips {
            // If it sees that the two read the same values, the compiler pieces each vector together.
            let again = black_box(strip);
            for line in 0..self.used.div_ceil(line_lanes) {
                let lanes = line * line_lanes..(line + 1) * line_lanes;
                prefetch_after(&strip.as_flattened()[lanes.start * ROWS_AT_ONCE..lanes.end * ROWS_AT_ONCE]);
                for first in lanes.clone().step_by(size_of::<S::u64s>() / size_of::<T>()) {
                    self.survey(simd, first, again);
                }
                for first in lanes.step_by(S::F64_LANES) {
                    self.add::<S, SKIPS_NAN>(simd, first, strip);
                }
            }
        }
    }

    #[inline(always)]
    fn count_of(&self, rows: u64, lane: usize) -> f64 {
        // From 32 bits it converts as a vector.
        f64::from((rows - self.missing[lane]) as i32)
    }

    #[inline(always)]
    fn magnitude_of(&self, lane: usize) -> f64 {
        (-self.least[lane].nearest_f64()).or_greater(self.greatest[lane].nearest_f64())
    }

    /// Whether every lane has values, and none needs scaling.
    #[inline(always)]
    fn are_plain(&self, rows: u64) -> bool {
        let is_unscaled =
            |lane| T::SCALAR == ScalarType::F32 || FloatSums::scale_for(self.magnitude_of(lane)) == 0;
        (0..self.used).fold(true, |all, lane| all & (self.missing[lane] < rows) & is_unscaled(lane))
    }

    /// The operations of [`FloatSums::merged`] for plain lanes. One by one they would take a third of the time.
    #[inline(always)]
    fn merged_as_vectors(&mut self, rows: u64) -> FloatSums {
        let (mut counts, mut errors) = ([0.0; LANES], [0.0; LANES]);
        for (lane, count) in counts[..self.used].iter_mut().enumerate() {
            *count = self.count_of(rows, lane);
        }
        let Self { centres, offsets, squares, sums, used, .. } = self;
        for half in halves(*used) {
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

    fn merged(&self, block: &[T], rows: u64) -> FloatSums {
        let mut lanes = Vec::from_iter((0..self.used).map(|lane| self.sums_of(block, rows, lane)));
        for half in halves(self.used) {
            (0..half).for_each(|lane| lanes[lane] = lanes[lane].merged(lanes[lane + half]));
        }
        lanes[0]
    }

    fn sums_of(&self, block: &[T], rows: u64, lane: usize) -> FloatSums {
        let mut sums = FloatSums::default();
        sums.count = rows - self.missing[lane];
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
fn halves(lanes: usize) -> impl Iterator<Item = usize> {
    (0..lanes.min(LANES).ilog2()).rev().map(|round| 1 << round)
}

fn lane_of<T: Number>(block: &[T], lane: usize) -> impl Iterator<Item = f64> {
    block[lane..].iter().step_by(Moments::lanes_in(block.len())).map(|value| value.nearest_f64())
}

/// `expects_nan` tells whether the block before had a NaN, which spares a first try without them.
pub(super) fn of_block<T: Number>(block: &[T], expects_nan: bool) -> Moments {
    if Moments::lanes_in(block.len()) < FEWEST_LANES {
        return Moments::of(block);
    }
    with_vectors!(|simd| of_block_with(simd, block, expects_nan))
}

#[inline(always)]
pub(super) fn of_block_with<T: Number, S: Vectors>(simd: S, block: &[T], expects_nan: bool) -> Moments {
    let used = Moments::lanes_in(block.len());
    // A short block's rows do not fill a strip's, so they all go the way of the rest.
    let (strips, _) =
        if used == LANES { block } else { &[] }.as_chunks::<LANES>().0.as_chunks::<ROWS_AT_ONCE>();
    let mut lanes = Lanes::new([0.0; LANES], used);
    lanes.centres.iter_mut().zip(&block[..used]).for_each(|(centre, first)| *centre = first.nearest_f64());
    if !expects_nan {
        lanes.add_strips::<S, false>(simd, strips);
    }
    if expects_nan || strips.is_empty() || lanes.sums.iter().fold(false, |any, sum| any | sum.is_nan()) {
        if !expects_nan && !strips.is_empty() {
            lanes = Lanes::new(lanes.centres, used);
        }
        for (lane, centre) in
            lanes.centres[..used].iter_mut().enumerate().filter(|(_, centre)| centre.is_nan())
        {
            *centre = lane_of(block, lane).find(|value| !value.is_nan()).unwrap_or(0.0);
        }
        lanes.add_strips::<S, true>(simd, strips);
    }
    let rest = &block[strips.len() * ROWS_AT_ONCE * LANES..];
    if !rest.is_empty() {
        // With every bit set, a float is a NaN.
        let nan = load(&[u8::MAX; 8]);
        let mut padded = [[nan; LANES]; ROWS_AT_ONCE];
        for strip in rest.chunks(ROWS_AT_ONCE * used) {
            let mut rows = strip.chunks(used);
            for padded in &mut padded {
                let row = rows.next().unwrap_or_default();
                padded[..row.len()].copy_from_slice(row);
                padded[row.len()..used].fill(nan);
            }
            lanes.add_strips::<S, true>(simd, std::slice::from_ref(&padded));
        }
    }
    let rows = block.len().div_ceil(used).next_multiple_of(ROWS_AT_ONCE) as u64;
    if T::SCALAR == ScalarType::F32 {
        for lane in 0..used {
            lanes.offsets[lane] = lanes.sums[lane] - lanes.count_of(rows, lane) * lanes.centres[lane];
        }
    }

    let sums = if lanes.are_plain(rows) { lanes.merged_as_vectors(rows) } else { lanes.merged(block, rows) };
    for half in halves(used) {
        for lane in 0..half {
            lanes.least[lane] = lanes.least[lane].or_less(lanes.least[lane + half]);
            lanes.greatest[lane] = lanes.greatest[lane].or_greater(lanes.greatest[lane + half]);
        }
    }
    Moments::of_floats(T::SCALAR, block.len() as u64, [lanes.least[0].rank(), lanes.greatest[0].rank()], sums)
}
