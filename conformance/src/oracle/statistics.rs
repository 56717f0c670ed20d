//! Statistics by sorting, and by two passes in double-double.

use qd::Quad;
use rayon::prelude::*;
use wavelane_core::{QuantileMethod, ScalarType};

use super::{exponent, sum, times_power_of_two};
use crate::bits::Bits;

/// Values that one thread adds up by itself, so that the sums do not depend on the threads.
const PIECE: usize = 1 << 16;

/// The values that are not NaN, in order. There is at least one.
#[derive(Clone, Debug)]
pub(crate) struct Sorted {
    pub ty: ScalarType,
    pub values: Vec<u64>,
}

/// Of the values that are not NaN. There is at least one.
#[derive(Clone, Debug)]
pub(crate) struct Moments {
    pub count: u64,
    /// The least value and the greatest.
    pub ends: [f64; 2],
    pub integer_sum: Option<i128>,
    pub mean: f64,
    pub mean_magnitude: f64,
    /// The population's.
    pub std: f64,
}

/// A value with no rounding, times 2^`scale`.
#[inline]
fn exact(ty: ScalarType, bits: u64, scale: i32) -> Quad {
    let high = ty.decode(bits);
    let low = if ty.is_float() || ty.size() < 8 { 0.0 } else { (ty.rank(bits) - high as i128) as f64 };
    if scale == 0 {
        Quad(high, low)
    } else {
        Quad(times_power_of_two(high, scale), times_power_of_two(low, scale))
    }
}

/// Flipping some bits makes numbers of any type sort as unsigned integers do.
#[inline]
fn sort_key(ty: ScalarType) -> impl Fn(&u64) -> u64 + Copy + Sync {
    let sign = if ty.is_signed() { ty.sign_bit() } else { 0 };
    let negative = if ty.is_float() { ty.all_ones() } else { sign };
    move |&bits| bits ^ if bits & sign != 0 { negative } else { sign }
}

impl Sorted {
    pub fn new(ty: ScalarType, mut values: Vec<u64>) -> Option<Self> {
        // NaNs go to either end, by their signs.
        values.par_sort_unstable_by_key(sort_key(ty));
        values.truncate(values.iter().rposition(|&bits| !ty.is_nan(bits))? + 1);
        values.drain(..values.iter().position(|&bits| !ty.is_nan(bits))?);
        Some(Self { ty, values })
    }

    fn exact(&self, position: usize, scale: i32) -> Quad {
        exact(self.ty, self.values[position], scale)
    }

    /// The positions on each side of the quantile `q`, and how far it is from the first.
    pub fn neighbours(&self, q: f64) -> ([usize; 2], f64) {
        let position = (self.values.len() - 1) as f64 * q;
        ([position.floor() as usize, position.ceil() as usize], position.fract())
    }

    /// The quantile at `q`, and the larger magnitude of the two values that it lies strictly
    /// between, which is 0 where nothing is interpolated.
    pub fn quantile(&self, q: f64, method: QuantileMethod) -> (f64, f64) {
        let ([lower, upper], fraction) = self.neighbours(q);
        let [below, above] = [lower, upper].map(|position| self.exact(position, 0));
        let fraction = match method {
            _ if below == above => return (below.0, 0.0),
            QuantileMethod::Lower => return (below.0, 0.0),
            QuantileMethod::Higher => return (above.0, 0.0),
            QuantileMethod::Nearest => {
                return (self.exact((lower as f64 + fraction).round_ties_even() as usize, 0).0, 0.0);
            }
            QuantileMethod::Midpoint => 0.5,
            _ => fraction,
        };
        let magnitude = below.0.abs().max(above.0.abs());
        if magnitude.is_infinite() {
            return (below.0 + above.0, 0.0);
        }
        let exponent = exponent(magnitude);
        let [below, above] = [lower, upper].map(|position| self.exact(position, -exponent));
        (times_power_of_two((below + (above - below) * Quad::from(fraction)).0, exponent), magnitude)
    }
}

impl Moments {
    /// `bits` gives a value's type with its bits, so that a caller who knows the type has no branches.
    pub fn of<V: Copy + Sync>(values: &[V], bits: impl Fn(V) -> (ScalarType, u64) + Sync) -> Option<Self> {
        let ty = bits(*values.first()?).0;
        let present =
            |piece| <[V]>::iter(piece).map(|&value| bits(value)).filter(|&(ty, bits)| !ty.is_nan(bits));
        let join = |a: Tally, b: Tally| Tally {
            count: a.count + b.count,
            ends: [a.ends[0].min(b.ends[0]), a.ends[1].max(b.ends[1])],
            sum: a.sum + b.sum,
        };
        let tally = |(ty, bits): (ScalarType, u64)| Tally {
            count: 1,
            ends: [(sort_key(ty)(&bits), bits); 2],
            sum: if ty.is_float() { 0 } else { ty.rank(bits) },
        };
        let Tally { count, ends: [(_, least), (_, greatest)], sum: total } = values
            .par_chunks(PIECE)
            .filter_map(|piece| present(piece).map(tally).reduce(join))
            .reduce_with(join)?;
        let (ends, integer_sum) =
            ([least, greatest].map(|end| ty.decode(end)), (!ty.is_float()).then_some(total));
        let magnitude = ends[0].abs().max(ends[1].abs());
        if magnitude.is_infinite() {
            let mean = ends.into_iter().filter(|end| end.is_infinite()).sum();
            return Some(Self { count, ends, integer_sum, mean, mean_magnitude: 0.0, std: f64::NAN });
        }
        // Scaling is slow, and only the squares of very large or small numbers need it.
        let exponent = Some(exponent(magnitude)).filter(|exponent| exponent.abs() > 200).unwrap_or(0);
        let scaled = || {
            values.par_chunks(PIECE).map(|piece| present(piece).map(|(ty, bits)| exact(ty, bits, -exponent)))
        };
        // Measured from the least value, no term cancels another, and equal values have a deviation of 0.
        let origin = exact(ty, least, -exponent);
        let [shift, mean_magnitude] =
            averages(scaled(), count, |value| [sum(value, -origin), value.0.abs().into()]);
        let [variance] = averages(scaled(), count, |value| {
            let deviation = sum(sum(value, -origin), -shift);
            [deviation * deviation]
        });
        let unscaled = |value: Quad| times_power_of_two(value.0, exponent);
        let [mean, mean_magnitude, std] = [origin + shift, mean_magnitude, variance.sqrt()].map(unscaled);
        Some(Self { count, ends, integer_sum, mean, mean_magnitude, std })
    }
}

/// Some values' count, the sort key and the bits of each end, and the sum of integers.
struct Tally {
    count: u64,
    ends: [(u64, u64); 2],
    sum: i128,
}

fn averages<const N: usize>(
    pieces: impl IndexedParallelIterator<Item: Iterator<Item = Quad>>,
    count: u64,
    terms: impl Fn(Quad) -> [Quad; N] + Sync,
) -> [Quad; N] {
    let add = |sums: [Quad; N], terms: [Quad; N]| std::array::from_fn(|at| sum(sums[at], terms[at]));
    let sums: Vec<[Quad; N]> = pieces.map(|piece| piece.map(&terms).fold([Quad::ZERO; N], add)).collect();
    sums.into_iter().fold([Quad::ZERO; N], add).map(|sum| sum / Quad::from(count as f64))
}

/// How many values lie below the first edge, in each bin, above the last edge, and are NaN.
pub(crate) fn histogram(ty: ScalarType, values: &[u64], edges: &[f64]) -> Vec<u64> {
    let mut counts = vec![0; edges.len() + 2];
    for &bits in values {
        // An integer's distance from its nearest f64 settles a tie with an edge.
        let value = ty.decode(bits);
        let rest = if ty.is_float() { 0 } else { ty.rank(bits) - value as i128 };
        let passed = edges.partition_point(|&edge| edge < value || edge == value && rest >= 0);
        let is_last_edge = value == edges[edges.len() - 1] && rest == 0;
        counts[if value.is_nan() { edges.len() + 1 } else { passed - usize::from(is_last_edge) }] += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use QuantileMethod::*;
    use ScalarType::{F64, U64};

    use super::*;

    #[test]
    fn a_textbook_sample_has_its_statistics_at_any_scale() {
        for scale in [f64::from_bits(2), 1.0, 2f64.powi(1020)] {
            let values = [9.0, 2.0, 4.0, f64::NAN, 4.0, 4.0, 5.0, 5.0, 7.0].map(|value| value * scale);
            let sorted = Sorted::new(F64, F64.encode_all(values)).unwrap();
            let Moments { mean, std, .. } = Moments::of(&values, |value| (F64, value.to_bits())).unwrap();
            assert_eq!((sorted.values.len(), mean, std), (8, 5.0 * scale, 2.0 * scale));
            assert_eq!(
                [0.25, 0.5, 0.75].map(|q| sorted.quantile(q, Linear).0),
                [4.0, 4.5, 5.5].map(|value| value * scale)
            );
            assert_eq!(
                [Lower, Higher, Nearest, Midpoint].map(|method| sorted.quantile(0.75, method).0 / scale),
                [5.0, 7.0, 5.0, 6.0]
            );
        }
    }

    #[test]
    fn integers_past_2_to_the_53_stay_whole() {
        assert_eq!(Moments::of(&[u64::MAX, u64::MAX - 2], |bits| (U64, bits)).unwrap().std, 1.0);
        let edge = 1 << 60;
        assert_eq!(histogram(U64, &[0, edge - 1, edge, edge + 1], &[1.0, 2.0, edge as f64]), [1, 0, 2, 1, 0]);
    }
}
