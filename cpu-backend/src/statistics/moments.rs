//! Mean and deviation in one pass.
//!
//! The sums are taken about the median. It lies within one deviation of the mean, so taking the
//! squared mean from the mean square cancels at most one bit, whatever the level or the outliers.

use wavelane_core::Summary;

use crate::float::{CompensatedSum, Float};
use crate::workers::{Workers, vectorized};

const LANES: usize = 16;
/// Each lane adds 64 terms plainly, which costs at most 64 half-ε.
const BLOCK: usize = 64 * LANES;

/// `known` has the count, the median and the extrema, which are finite.
pub(super) fn mean_and_std<T: Float>(workers: &Workers, values: &[T], known: &Summary) -> (f64, f64) {
    // A power of two that brings the largest value near 1, so that no square leaves the range.
    let magnitude = known.min.abs().max(known.max.abs());
    let unit = f64::from_bits((magnitude.to_bits() >> 52).clamp(1, 2045) << 52);
    let (scale, centre) = (unit.recip(), known.median / unit);

    let pieces = workers.map_ranges(values.len(), |range| {
        vectorized(
            #[inline(always)]
            || sums(&values[range], scale, centre),
        )
    });
    let [shift, mean_square] = [0, 1].map(|power| {
        let mut sum = CompensatedSum::default();
        pieces.iter().for_each(|piece| sum.add(piece[power]));
        sum.total() / known.count as f64
    });
    let std = (mean_square - shift * shift).max(0.0).sqrt() * unit;
    (((centre + shift) * unit).clamp(known.min, known.max), std.min(magnitude))
}

/// The sums of the scaled distances from `centre` and of their squares.
#[inline(always)]
fn sums<T: Float>(values: &[T], scale: f64, centre: f64) -> [f64; 2] {
    let distance = |value: T| if value.is_missing() { 0.0 } else { value.into() * scale - centre };
    let mut totals = [CompensatedSum::default(); 2];
    for block in values.chunks(BLOCK) {
        let (mut plain, mut squares) = ([0.0; LANES], [0.0; LANES]);
        let (rows, rest) = block.as_chunks::<LANES>();
        let mut add = |lane: usize, value: T| {
            plain[lane] += distance(value);
            squares[lane] += distance(value) * distance(value);
        };
        for row in rows {
            (0..LANES).for_each(|lane| add(lane, row[lane]));
        }
        rest.iter().enumerate().for_each(|(lane, &value)| add(lane, value));
        totals[0].add(plain.iter().sum());
        totals[1].add(squares.iter().sum());
    }
    totals.map(CompensatedSum::total)
}
