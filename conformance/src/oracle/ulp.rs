//! Distances between floats, in integers too wide to overflow.

use wavelane_core::{Comparison, Real, Tolerance};

use crate::number::{is_nan, sign_bit, to_bits};

/// The steps from `a` to `b`; `None` if either is NaN.
pub(crate) fn distance<T: Real>(a: T, b: T) -> Option<u64> {
    let steps_from_zero = |value: T| {
        let steps = i128::from(to_bits(value) % sign_bit::<T>());
        if value.into() < 0.0 { -steps } else { steps }
    };
    (!is_nan(a) && !is_nan(b)).then(|| steps_from_zero(a).abs_diff(steps_from_zero(b)) as u64)
}

pub(crate) fn equal<T: Real>(a: T, b: T, tolerance: Tolerance) -> bool {
    distance(a, b).map_or(tolerance.equal_nan && is_nan(a) && is_nan(b), |steps| steps <= tolerance.ulps)
}

pub(crate) fn compare<T: Real>(left: &[T], right: &[T], tolerance: Tolerance) -> Comparison {
    let pairs = || (0u64..).zip(left.iter().zip(right));
    let unequal = || pairs().filter(|&(_, (&a, &b))| !equal(a, b, tolerance)).map(|(index, _)| index);
    let distances = || pairs().filter_map(|(index, (&a, &b))| Some((index, distance(a, b)?)));
    let mut summary = Comparison::default();
    summary.count = left.len() as u64;
    summary.mismatches = unequal().count() as u64;
    summary.first_mismatch = unequal().next();
    summary.max_ulps = distances().map(|(_, steps)| steps).max().unwrap_or(0);
    summary.max_ulps_index =
        distances().find(|&(_, steps)| steps == summary.max_ulps).map(|(index, _)| index);
    summary.nans = summary.count - distances().count() as u64;
    summary
}
