//! Statistics by sorting, and by two passes in double-double.

use qd::Quad;
use wavelane_core::{QuantileMethod, ScalarType};

use super::{exponent, times_power_of_two};
use crate::bits::Bits;

/// The values that are not NaN, in order. There is at least one.
pub(crate) struct Sorted {
    ty: ScalarType,
    pub values: Vec<u64>,
}

pub(crate) struct Moments {
    pub mean: f64,
    pub mean_magnitude: f64,
    /// The population's.
    pub std: f64,
}

impl Sorted {
    pub fn new(ty: ScalarType, values: &[u64]) -> Option<Self> {
        let mut values: Vec<u64> = values.iter().copied().filter(|&bits| !ty.is_nan(bits)).collect();
        // Flipping these bits makes numbers of any type sort as unsigned integers do.
        let sign = if ty.is_signed() { ty.sign_bit() } else { 0 };
        let negative = if ty.is_float() { ty.all_ones() } else { sign };
        values.sort_unstable_by_key(|&bits| bits ^ if bits & sign != 0 { negative } else { sign });
        (!values.is_empty()).then_some(Self { ty, values })
    }

    /// The value at `position` with no rounding, times 2^`scale`.
    fn exact(&self, position: usize, scale: i32) -> Quad {
        let (ty, bits) = (self.ty, self.values[position]);
        let high = ty.decode(bits);
        let low = if ty.is_float() { 0.0 } else { (ty.rank(bits) - high as i128) as f64 };
        if scale == 0 {
            Quad(high, low)
        } else {
            Quad(times_power_of_two(high, scale), times_power_of_two(low, scale))
        }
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

    pub fn moments(&self) -> Moments {
        let count = self.values.len();
        let ends = [0, count - 1].map(|position| self.exact(position, 0).0);
        let magnitude = ends[0].abs().max(ends[1].abs());
        if magnitude.is_infinite() {
            return Moments {
                mean: ends.into_iter().filter(|end| end.is_infinite()).sum(),
                mean_magnitude: 0.0,
                std: f64::NAN,
            };
        }
        // Scaling is slow, and only the squares of very large or small numbers need it.
        let exponent = Some(exponent(magnitude)).filter(|exponent| exponent.abs() > 200).unwrap_or(0);
        let scaled: Vec<Quad> = (0..count).map(|position| self.exact(position, -exponent)).collect();
        let middle = scaled[count / 2];
        let shift = average(&scaled, |value| value - middle);
        let variance = average(&scaled, |value| (value - middle - shift) * (value - middle - shift));
        let unscaled = |value: Quad| times_power_of_two(value.0, exponent);
        Moments {
            mean: unscaled(middle + shift),
            mean_magnitude: unscaled(average(&scaled, Quad::abs)),
            std: unscaled(variance.sqrt()),
        }
    }
}

fn average(values: &[Quad], term: impl Fn(Quad) -> Quad) -> Quad {
    values.iter().fold(Quad::ZERO, |sum, &value| sum.add_accurate(term(value)))
        / Quad::from(values.len() as f64)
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
            let sorted = Sorted::new(F64, &F64.encode_all(values)).unwrap();
            let Moments { mean, std, .. } = sorted.moments();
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
        assert_eq!(Sorted::new(U64, &[u64::MAX, u64::MAX - 2]).unwrap().moments().std, 1.0);
        let edge = 1 << 60;
        assert_eq!(histogram(U64, &[0, edge - 1, edge, edge + 1], &[1.0, 2.0, edge as f64]), [1, 0, 2, 1, 0]);
    }
}
