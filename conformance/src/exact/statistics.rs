//! Holds statistics to their documented bounds.

use rayon::prelude::*;
use wavelane_core::{DescribeOptions, QuantileMethod, Scalar, ScalarType, Summary};

use crate::failure::{Verdict, difference, ensure, expect_eq};
use crate::number::{from_bits, to_bits};
use crate::oracle::statistics::{self as oracle, Sorted};

/// Relative to the mean magnitude.
const MEAN_ERROR: f64 = 1e-13;
const DEVIATION_ERROR: f64 = 1e-10;
/// A subnormal result may be this far off.
const STEP: f64 = f64::from_bits(1);

/// The exact extrema, mean and deviation of some values.
#[derive(Clone, Debug)]
pub struct Moments {
    len: u64,
    /// `None` if every value is NaN.
    exact: Option<oracle::Moments>,
}

impl Moments {
    /// Takes a few passes over the values, and no copy.
    pub fn of<T: Scalar>(values: &[T]) -> Self {
        Self {
            len: values.len() as u64,
            exact: oracle::Moments::of(values, |value| (T::TYPE.scalar(), to_bits(value))),
        }
    }

    pub(crate) fn of_bits(ty: ScalarType, values: &[u64]) -> Self {
        Self { len: values.len() as u64, exact: oracle::Moments::of(values, |bits| (ty, bits)) }
    }

    /// The distance of `mean` from the exact one, relative to the mean magnitude.
    pub fn error_of_mean(&self, mean: f64) -> f64 {
        self.exact.as_ref().map_or(f64::NAN, |exact| relative(mean, exact.mean, exact.mean_magnitude))
    }

    /// The error of the sum of some finite values, relative to the sum of their magnitudes.
    ///
    /// # Errors
    ///
    /// Says so if it is outside its bound.
    pub fn judge_sum(&self, sum: f64) -> Verdict<f64> {
        let [exact, magnitude] = self
            .exact
            .as_ref()
            .map_or([0.0; 2], |own| [own.mean, own.mean_magnitude].map(|mean| mean * own.count as f64));
        expect_within("sum", sum, exact, MEAN_ERROR * magnitude).map(|()| relative(sum, exact, magnitude))
    }

    /// The greater error of the mean and the deviation. The bounds hold however the values were
    /// divided and merged.
    ///
    /// # Errors
    ///
    /// Names the first statistic that is outside its bound.
    pub fn judge(&self, found: &wavelane_core::Moments, ddof: u64) -> Verdict<f64> {
        if let Some(sum) = self.exact.as_ref().and_then(|exact| exact.integer_sum) {
            expect_eq("the integer sum", found.integer_sum(), Some(sum))?;
        }
        let figures =
            [found.min(), found.max(), found.sum(), found.mean(), found.variance(ddof), found.std(ddof)];
        self.judge_figures([found.count(), found.missing()], figures, ddof)
    }

    /// The same for the count and the missing, and the minimum, maximum, sum, mean, variance and deviation.
    ///
    /// # Errors
    ///
    /// Names the first figure that is wrong.
    pub fn judge_figures(&self, counts: [u64; 2], figures: [f64; 6], ddof: u64) -> Verdict<f64> {
        let [min, max, sum, mean, variance, std] = figures;
        let count = self.exact.as_ref().map_or(0, |exact| exact.count);
        expect_eq("the count and the missing", counts, [count, self.len - count])?;
        let Some(exact) = &self.exact else {
            ensure!(
                [min, max, mean, std].iter().all(|x| x.is_nan()) && sum == 0.0,
                "no values gave {figures:?}"
            );
            return Ok(0.0);
        };
        expect_within("min", min, exact.ends[0], 0.0)?;
        expect_within("max", max, exact.ends[1], 0.0)?;
        let (count, allowed) = (count as f64, MEAN_ERROR * exact.mean_magnitude + STEP);
        expect_within("mean", mean, exact.mean, allowed)?;
        ensure!(
            mean.is_nan() || (min..=max).contains(&mean),
            "the mean {mean:e} is outside {min:e}..{max:e}"
        );
        if (exact.mean_magnitude * count).is_finite() {
            expect_within("sum", sum, exact.mean * count, allowed * count)?;
        }
        let widening = if count > ddof as f64 { (count / (count - ddof as f64)).sqrt() } else { f64::NAN };
        let half = exact.std / 2.0 * widening;
        let (exact, step) =
            (exact.std * widening, if exact.std == 0.0 && min == max { 0.0 } else { STEP * widening.ceil() });
        if exact.is_infinite() && std.is_finite() {
            // The widening's own rounding can overflow a deviation that is just finite.
            expect_within("half the deviation", std / 2.0, half, DEVIATION_ERROR * half)?;
        } else {
            expect_within("deviation", std, exact, DEVIATION_ERROR * exact + step)?;
        }
        expect_within("variance", variance, exact * exact, 2.0 * DEVIATION_ERROR * exact * exact + step)?;
        Ok(self.error_of_mean(mean).max(relative(std, exact, exact)))
    }
}

/// The exact moments of some values, and the values in order, at 8 bytes each.
#[derive(Clone, Debug)]
pub struct Statistics {
    moments: Moments,
    pub(crate) sorted: Option<Sorted>,
}

impl Statistics {
    /// Sorts a copy of the values.
    pub fn of<T: Scalar>(values: &[T]) -> Self {
        let bits = values.par_iter().with_min_len(1 << 16).map(|&value| to_bits(value)).collect();
        Self { moments: Moments::of(values), sorted: Sorted::new(T::TYPE.scalar(), bits) }
    }

    pub(crate) fn of_bits(ty: ScalarType, values: Vec<u64>) -> Self {
        Self { moments: Moments::of_bits(ty, &values), sorted: Sorted::new(ty, values) }
    }

    /// The extrema, the mean and the deviation.
    pub fn moments(&self) -> &Moments {
        &self.moments
    }

    /// The values that are not NaN, in ascending order. `T` is their type.
    pub fn sorted<T: Scalar>(&self) -> Vec<T> {
        self.bits().par_iter().map(|&bits| from_bits(bits)).collect()
    }

    /// The two values beside a quantile, unless there are no values.
    pub fn neighbours<T: Scalar>(&self, quantile: f64) -> Option<[T; 2]> {
        Some(self.sorted.as_ref()?.neighbours(quantile).0.map(|position| from_bits(self.bits()[position])))
    }

    /// How many values lie below the first of these rising edges, in each bin, and above the last.
    pub fn histogram(&self, edges: &[f64]) -> Vec<u64> {
        let ty = self.sorted.as_ref().map_or(ScalarType::F64, |sorted| sorted.ty);
        oracle::histogram(ty, self.bits(), edges)[..=edges.len()].to_vec()
    }

    fn bits(&self) -> &[u64] {
        self.sorted.as_ref().map_or(&[], |sorted| &sorted.values)
    }

    /// The worst error in a summary that was made with these options.
    ///
    /// # Errors
    ///
    /// Names the first statistic that is outside its bound.
    pub fn judge(&self, found: &Summary, options: &DescribeOptions) -> Verdict<f64> {
        let Summary { count, missing, min, max, sum, mean, variance, std, q1, median, q3, .. } = *found;
        let figures = [min, max, sum, mean, variance, std];
        let moments = self.moments.judge_figures([count, missing], figures, options.ddof)?;
        let quartiles = self.judge_quantiles(&[0.25, 0.5, 0.75], options.method, &[q1, median, q3])?;
        let others = self.judge_quantiles(&options.quantiles, options.method, &found.quantiles)?;
        Ok(moments.max(quartiles).max(others))
    }

    /// Only an interpolation may have an error, which is that of its rounding.
    ///
    /// # Errors
    ///
    /// Names the first quantile that is wrong.
    pub fn judge_quantiles(&self, quantiles: &[f64], method: QuantileMethod, found: &[f64]) -> Verdict<f64> {
        expect_eq("the number of quantiles", found.len(), quantiles.len())?;
        quantiles.iter().zip(found).try_fold(0.0, |worst, (&q, &obtained)| {
            let (exact, between) =
                self.sorted.as_ref().map_or((f64::NAN, 0.0), |sorted| sorted.quantile(q, method));
            let rounding = if between > 0.0 { 2.0 * f64::EPSILON * between + STEP } else { 0.0 };
            expect_within(if q == 0.5 { "median" } else { "quantile" }, obtained, exact, rounding)
                .map_err(|failure| failure.within(format!("{method:?} at {q}")))?;
            Ok(relative(obtained, exact, between).max(worst))
        })
    }
}

fn relative(obtained: f64, exact: f64, scale: f64) -> f64 {
    if obtained == exact { 0.0 } else { (obtained - exact).abs() / scale }
}

fn expect_within(what: &str, obtained: f64, exact: f64, allowed: f64) -> Verdict {
    ensure!(
        obtained == exact
            || obtained.is_nan() && exact.is_nan()
            || allowed.is_finite() && (obtained - exact).abs() <= allowed,
        "{what}: {}, where an error of {allowed:.1e} is allowed",
        difference(ScalarType::F64, obtained.to_bits(), exact.to_bits())
    );
    // Only a sum that underflows has a sign to keep.
    ensure!(obtained != 0.0 || obtained.is_sign_positive() || what == "sum", "{what} is −0");
    Ok(())
}
