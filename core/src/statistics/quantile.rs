//! Where a quantile lies among sorted values, so that every backend interpolates alike.

/// The point `(n − 1)·q` among `n` sorted values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QuantilePosition {
    /// The rank at or below the point, from 0.
    pub lower: u64,
    /// The rank at or above it.
    pub upper: u64,
    /// How far the point is from `lower` towards `upper`.
    pub fraction: f64,
}

impl QuantilePosition {
    /// The positions of Q1, the median and Q3 among `count` values.
    pub fn quartiles(count: u64) -> [Self; 3] {
        [1, 2, 3].map(|quarter| {
            let quarters = u128::from(count.saturating_sub(1)) * quarter;
            Self {
                lower: (quarters / 4) as u64,
                upper: quarters.div_ceil(4) as u64,
                fraction: (quarters % 4) as f64 / 4.0,
            }
        })
    }

    /// The quantile, from the values at the two ranks. It is NaN only between −∞ and +∞.
    pub fn interpolate(self, lower: f64, upper: f64) -> f64 {
        let gap = upper - lower;
        let value = if lower == upper {
            lower
        } else if gap.is_finite() {
            lower + gap * self.fraction
        } else {
            lower * (1.0 - self.fraction) + upper * self.fraction
        };
        // Turns −0 into +0.
        value + 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_even_median_lies_between_the_middle_two() {
        let [q1, median, q3] = QuantilePosition::quartiles(4);
        assert_eq!((q1.lower, q1.upper, q1.fraction), (0, 1, 0.75));
        assert_eq!((median.lower, median.upper, median.fraction), (1, 2, 0.5));
        assert_eq!((q3.lower, q3.upper, q3.fraction), (2, 3, 0.25));
    }

    #[test]
    fn interpolation_survives_infinities_and_overflow() {
        let [_, median, _] = QuantilePosition::quartiles(2);
        assert_eq!(median.interpolate(f64::INFINITY, f64::INFINITY), f64::INFINITY);
        assert_eq!(median.interpolate(3.0, f64::INFINITY), f64::INFINITY);
        assert_eq!(median.interpolate(f64::NEG_INFINITY, 3.0), f64::NEG_INFINITY);
        assert_eq!(median.interpolate(-f64::MAX, f64::MAX), 0.0);
        assert!(median.interpolate(f64::NEG_INFINITY, f64::INFINITY).is_nan());
    }
}
