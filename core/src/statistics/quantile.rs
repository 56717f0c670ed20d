//! Where a quantile lies among sorted values, so that every backend interpolates alike.

use crate::ScalarType;

/// What a quantile is when `(n − 1)·q` falls between two of the `n` sorted values. The names and
/// the results are NumPy's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum QuantileMethod {
    /// As far from one to the other as the point is.
    #[default]
    Linear,
    /// The lower.
    Lower,
    /// The higher.
    Higher,
    /// The nearer; halfway, the one at an even position.
    Nearest,
    /// Their mean.
    Midpoint,
}

/// The point `(n − 1)·q` among `n` sorted values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QuantilePosition {
    /// The position at or below the point, from 0.
    pub lower: u64,
    /// The position at or above it: the same, or the next.
    pub upper: u64,
    fraction: f64,
}

impl QuantilePosition {
    /// The position of `quantile`, from 0 to 1, among `count` values.
    #[inline]
    pub fn new(count: u64, quantile: f64) -> Self {
        let last = count.saturating_sub(1);
        let point = last as f64 * quantile;
        let lower = (point as u64).min(last);
        let upper = (lower + u64::from(point > lower as f64)).min(last);
        Self { lower, upper, fraction: point - lower as f64 }
    }

    /// For a backend: the quantile, from the ranks at the two positions. It is NaN only between −∞ and +∞.
    #[inline(always)]
    pub fn resolve(self, method: QuantileMethod, scalar: ScalarType, [lower, upper]: [u64; 2]) -> f64 {
        let nearer_upper = self.fraction > 0.5 || (self.fraction == 0.5 && self.upper.is_multiple_of(2));
        let fraction = match method {
            QuantileMethod::Linear if lower != upper => self.fraction,
            QuantileMethod::Midpoint if lower != upper => 0.5,
            QuantileMethod::Higher => return scalar.value_of_rank(upper),
            QuantileMethod::Nearest if nearer_upper => return scalar.value_of_rank(upper),
            _ => return scalar.value_of_rank(lower),
        };
        if !scalar.is_float() {
            // In fixed point, so that 64-bit integers are not rounded before the result is.
            let one = (1u128 << 64) as f64;
            let step = u128::from(upper.wrapping_sub(lower)) * u128::from((fraction * one) as u64);
            return (scalar.integer_of_rank(lower) + (step >> 64) as i128) as f64 + step as u64 as f64 / one;
        }
        let (lower, upper) = (scalar.value_of_rank(lower), scalar.value_of_rank(upper));
        let value = match upper - lower {
            gap if gap.is_finite() => (lower + gap * fraction).min(upper),
            _ if lower.is_infinite() && upper.is_infinite() => return f64::NAN,
            _ => lower * (1.0 - fraction) + upper * fraction,
        };
        // Turns −0 into +0.
        value + 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scalar;
    use crate::rank::rank_of;

    fn median<T: Scalar>(pair: [T; 2]) -> f64 {
        QuantilePosition::new(2, 0.5).resolve(QuantileMethod::Linear, T::TYPE.scalar(), pair.map(rank_of))
    }

    #[test]
    fn an_even_median_lies_between_the_middle_two() {
        let [q1, median, q3] = [0.25, 0.5, 0.75].map(|quantile| QuantilePosition::new(4, quantile));
        assert_eq!((q1.lower, q1.upper, q1.fraction), (0, 1, 0.75));
        assert_eq!((median.lower, median.upper, median.fraction), (1, 2, 0.5));
        assert_eq!((q3.lower, q3.upper, q3.fraction), (2, 3, 0.25));
    }

    #[test]
    fn interpolation_survives_infinities_and_overflow() {
        assert_eq!(median([f64::INFINITY, f64::INFINITY]), f64::INFINITY);
        assert_eq!(median([3.0, f64::INFINITY]), f64::INFINITY);
        assert_eq!(median([f64::NEG_INFINITY, 3.0]), f64::NEG_INFINITY);
        assert_eq!(median([-f64::MAX, f64::MAX]), 0.0);
        assert!(median([f64::NEG_INFINITY, f64::INFINITY]).is_nan());
        assert_eq!(median([i64::MIN, i64::MAX]), -0.5);
    }
}
