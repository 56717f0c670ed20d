//! The seven statistics, judged by selection and by two passes of compensated sums.

use rayon::prelude::*;
use wavelane::Summary;

use crate::commands::bench::case::Case;
use crate::commands::bench::inputs::{self, Precision, array};
use crate::commands::bench::job::{NO_OUTPUTS, Verdict, exactly, job, within};

/// The documented bounds.
const MEAN_LIMIT: f64 = 1e-13;
const DEVIATION_LIMIT: f64 = 1e-10;
/// For the rounding of an interpolation, on the device and here.
const QUARTILE_LIMIT: f64 = 4.0 * f64::EPSILON;

/// One statistic, what its error is relative to, and the most that the error may be.
struct Expected {
    value: f64,
    scale: f64,
    limit: f64,
}

pub fn describe<T: Precision>(size: usize) -> Case {
    let case = Case::new::<T>("stats/describe", size, 2, move |engine| {
        let expected = reference(array(size, inputs::real::<T>));
        job(
            engine,
            [array(size, inputs::real::<T>)],
            NO_OUTPUTS,
            |engine, [values], []| engine.describe(values),
            move |_, [], found| judge(found, size, &expected),
        )
    });
    case.moving(size_of::<T>())
}

/// In the order of [`judge`].
fn reference<T: Precision>(mut values: Vec<T>) -> [Expected; 7] {
    let mean = average(&values, |value| value);
    let magnitude = average(&values, f64::abs);
    let deviation = average(&values, |value| (value - mean) * (value - mean)).sqrt();
    let last = values.len() - 1;
    // Each selection leaves the greater values after it, so the next need look only at those.
    let mut start = 0;
    let [min, q1, median, q3, max] = [0, 1, 2, 3, 4].map(|quarters: usize| {
        let (rank, fraction) = (last * quarters / 4, (last * quarters % 4) as f64 / 4.0);
        let order = |a: &T, b: &T| f64::total_cmp(&(*a).into(), &(*b).into());
        let (_, &mut below, greater) = values[start..].select_nth_unstable_by(rank - start, order);
        start = rank;
        let below: f64 = below.into();
        if fraction == 0.0 {
            return Expected { value: below, scale: below.abs(), limit: 0.0 };
        }
        let above = greater.par_iter().map(|&value| value.into()).reduce(|| f64::INFINITY, f64::min);
        let scale = below.abs().max(above.abs());
        Expected { value: below + (above - below) * fraction, scale, limit: QUARTILE_LIMIT }
    });
    let mean = Expected { value: mean, scale: magnitude, limit: MEAN_LIMIT };
    [min, q1, median, q3, max, mean, Expected { value: deviation, scale: deviation, limit: DEVIATION_LIMIT }]
}

fn average<T: Precision>(values: &[T], term: impl Fn(f64) -> f64 + Sync) -> f64 {
    let part = |part: &[T]| compensated_sum(part.iter().map(|&value| term(value.into())));
    let parts: Vec<f64> = values.par_chunks(1 << 16).map(part).collect();
    compensated_sum(parts.into_iter()) / values.len() as f64
}

/// Keeps what each addition rounds away, by Knuth's two-sum.
fn compensated_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (sum, lost) = terms.fold((0.0, 0.0), |(sum, lost): (f64, f64), term| {
        let total = sum + term;
        let added = total - sum;
        (total, lost + ((sum - (total - added)) + (term - added)))
    });
    sum + lost
}

fn judge(found: &Summary, count: usize, expected: &[Expected; 7]) -> Verdict {
    exactly("the count, with the missing", (found.count, found.missing), (count as u64, 0))?;
    let obtained = [
        ("the minimum", found.min),
        ("the first quartile", found.q1),
        ("the median", found.median),
        ("the third quartile", found.q3),
        ("the maximum", found.max),
        ("the mean", found.mean),
        ("the deviation", found.std),
    ];
    obtained.into_iter().zip(expected).try_fold(0.0, |worst, ((what, obtained), expected)| {
        let error =
            if obtained == expected.value { 0.0 } else { (obtained - expected.value).abs() / expected.scale };
        Ok(within(what, error, expected.limit)?.max(worst))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_textbook_sample_has_its_statistics_and_a_small_error_in_any_is_wrong() {
        let values = vec![9.0, 2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0];
        let engine = wavelane::open("cpu").unwrap();
        let found = engine.describe(&engine.upload(&values).unwrap()).unwrap();
        let mut expected = reference::<f64>(values);
        assert_eq!(expected.each_ref().map(|expected| expected.value), [2.0, 4.0, 4.5, 5.5, 9.0, 5.0, 2.0]);
        assert!(judge(&found, 8, &expected).is_ok() && judge(&found, 9, &expected).is_err());
        for (statistic, error) in [1e-15, 1e-14, 1e-14, 1e-14, 1e-15, 1e-12, 1e-9].into_iter().enumerate() {
            let right = expected[statistic].value;
            expected[statistic].value *= 1.0 + error;
            assert!(judge(&found, 8, &expected).is_err(), "statistic {statistic}");
            expected[statistic].value = right;
        }
    }
}
