//! Statistics by sorting, and by two passes in double-double.

use qd::Quad;

use super::{exponent, times_power_of_two};

/// The values that are not NaN, in order. There is at least one.
pub(crate) struct Sorted(Vec<f64>);

pub(crate) struct Moments {
    pub mean: f64,
    pub mean_magnitude: f64,
    pub std: f64,
}

impl Sorted {
    pub fn new(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        (!values.is_empty()).then_some(Self(values))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The quantile at `q`, and the larger magnitude of the two values that it lies strictly
    /// between, which is 0 where nothing is rounded.
    pub fn quantile(&self, q: f64) -> (f64, f64) {
        let position = (self.0.len() - 1) as f64 * q;
        let (below, above) = (self.0[position.floor() as usize], self.0[position.ceil() as usize]);
        let magnitude = below.abs().max(above.abs());
        if below == above {
            return (below, 0.0);
        } else if magnitude.is_infinite() {
            return (below + above, 0.0);
        }
        let exponent = exponent(magnitude);
        let part = |value, weight: f64| Quad::from(times_power_of_two(value, -exponent)) * Quad::from(weight);
        let mixed = part(below, 1.0 - position.fract()) + part(above, position.fract());
        (times_power_of_two(mixed.0, exponent), magnitude)
    }

    pub fn moments(&self) -> Moments {
        let (least, greatest) = (self.0[0], self.0[self.0.len() - 1]);
        let magnitude = least.abs().max(greatest.abs());
        if magnitude.is_infinite() {
            let mean = self.0.iter().filter(|value| value.is_infinite()).sum();
            return Moments { mean, mean_magnitude: 0.0, std: f64::NAN };
        }
        let exponent = exponent(magnitude);
        let scaled: Vec<f64> = self.0.iter().map(|&value| times_power_of_two(value, -exponent)).collect();
        let average = |term: &dyn Fn(Quad) -> Quad| {
            let sum = scaled.iter().fold(Quad::ZERO, |sum, &value| sum.add_accurate(term(value.into())));
            sum / Quad::from(scaled.len() as f64)
        };
        let middle = Quad::from(scaled[scaled.len() / 2]);
        let shift = average(&|value| value - middle);
        let variance = average(&|value| (value - middle - shift) * (value - middle - shift));
        let unscaled = |value: Quad| times_power_of_two(value.0, exponent);
        Moments {
            mean: unscaled(middle + shift),
            mean_magnitude: unscaled(average(&Quad::abs)),
            std: unscaled(variance.sqrt()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_textbook_sample_has_its_statistics_at_any_scale() {
        for scale in [f64::from_bits(2), 1.0, 2f64.powi(1020)] {
            let values = [9.0, 2.0, 4.0, f64::NAN, 4.0, 4.0, 5.0, 5.0, 7.0].map(|value| value * scale);
            let sorted = Sorted::new(values.into_iter()).unwrap();
            let Moments { mean, std, .. } = sorted.moments();
            assert_eq!((sorted.count(), mean, std), (8, 5.0 * scale, 2.0 * scale));
            assert_eq!(
                [0.25, 0.5, 0.75].map(|q| sorted.quantile(q).0),
                [4.0, 4.5, 5.5].map(|value| value * scale)
            );
        }
    }
}
