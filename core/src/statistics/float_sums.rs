//! The sums behind the mean and deviation of floats. Every backend repeats these operations in
//! this order, each rounded to `f64`, and so gets these bits.

/// Magnitudes beyond 2 to this power, or its reciprocal, are scaled so that their squares fit.
const UNSCALED_EXPONENT: i32 = 400;
/// One step of scaling is 2 to this power.
const STEP_EXPONENT: i32 = 600;

const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// Sums of some floats, none of them NaN, each first multiplied by 2^(−600·`scale`).
///
/// The default is the sums of nothing. A backend fills one in for each lane of
/// [`Moments`](crate::Moments), as [`of_lane`](Self::of_lane) or [`of_f32_lane`](Self::of_f32_lane) does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FloatSums {
    /// How many values there are.
    pub count: u64,
    /// −1, 0 or 1. Only `f64` values need another than 0.
    pub scale: i64,
    /// A value near the mean. Measuring from it keeps a large mean from swamping a small deviation.
    pub centre: f64,
    /// Σ (value − centre).
    pub offsets: f64,
    /// Σ (value − centre)².
    pub squares: f64,
    /// Σ value.
    pub sum: f64,
    /// What merging has rounded away from `sum`.
    pub sum_error: f64,
}

impl FloatSums {
    /// The scale of a lane of `f64` whose greatest magnitude is `magnitude`.
    #[inline]
    pub fn scale_for(magnitude: f64) -> i64 {
        i64::from(magnitude >= power_of_two(UNSCALED_EXPONENT))
            - i64::from(magnitude < power_of_two(-UNSCALED_EXPONENT))
    }

    /// What the values were multiplied by.
    #[inline]
    pub(super) fn factor(&self) -> f64 {
        power_of_two(-STEP_EXPONENT * self.scale.signum() as i32)
    }

    /// Adds up `values` in order, skipping NaN. The first is the centre.
    pub fn of_lane(values: impl IntoIterator<Item = f64>, scale: i64) -> Self {
        let mut sums = Self { scale, ..Self::default() };
        let factor = sums.factor();
        for value in values.into_iter().filter(|value| !value.is_nan()).map(|value| value * factor) {
            if sums.count == 0 {
                sums.centre = value;
            }
            let offset = value - sums.centre;
            sums.count += 1;
            sums.offsets += offset;
            sums.squares += offset * offset;
            sums.sum += value;
        }
        sums
    }

    /// The same for a lane of `f32`, whose offsets follow from its sum. That sum rounds only if the
    /// values differ far more than the rounding does.
    pub fn of_f32_lane(values: impl IntoIterator<Item = f32>) -> Self {
        let sums = Self::of_lane(values.into_iter().map(f64::from), 0);
        Self { offsets: sums.sum - sums.count as f64 * sums.centre, ..sums }
    }

    #[inline]
    fn rescaled(mut self, scale: i64) -> Self {
        let step = power_of_two(-STEP_EXPONENT);
        for _ in self.scale.signum()..scale.signum() {
            self.centre *= step;
            self.offsets *= step;
            self.squares = self.squares * step * step;
            self.sum *= step;
            self.sum_error *= step;
        }
        Self { scale, ..self }
    }

    /// The offsets and the squares, measured from another centre.
    #[inline]
    fn about(&self, centre: f64) -> (f64, f64) {
        let shift = self.centre - centre;
        let offsets = self.offsets + self.count as f64 * shift;
        (offsets, self.squares + shift * (self.offsets + offsets))
    }

    /// The sums of these values and those of `later`.
    ///
    /// The new centre is the rounded mean. No value is nearer the mean than that, so the variance
    /// loses at most one bit to cancellation, however many merges there are.
    #[inline]
    #[must_use]
    pub fn merged(self, later: Self) -> Self {
        if self.count == 0 || later.count == 0 {
            return if later.count == 0 { self } else { later };
        }
        let scale = self.scale.max(later.scale);
        let (a, b) = (self.rescaled(scale), later.rescaled(scale));
        let count = a.count.wrapping_add(b.count);
        let centre = a.centre + (a.offsets + b.about(a.centre).0) / count as f64;
        let ((a_offsets, a_squares), (b_offsets, b_squares)) = (a.about(centre), b.about(centre));
        // Knuth's two-sum.
        let sum = a.sum + b.sum;
        let b_share = sum - a.sum;
        let lost = (a.sum - (sum - b_share)) + (b.sum - b_share);
        let sum_error = (a.sum_error + b.sum_error) + lost;
        Self {
            count,
            scale,
            centre,
            offsets: a_offsets + b_offsets,
            squares: a_squares + b_squares,
            sum,
            sum_error,
        }
    }
}
