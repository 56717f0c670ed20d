//! Distances between floats, in integers too wide to overflow.

use wavelane_core::{Comparison, ScalarType, Tolerance};

use crate::bits::Bits;

/// What is known of two elements, each given as its one or two parts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    /// `None` if any part is NaN.
    pub distance: Option<u64>,
    pub equal: bool,
}

pub(crate) fn pair(ty: ScalarType, left: &[u64], right: &[u64], tolerance: Tolerance) -> Pair {
    left.iter().zip(right).fold(Pair { distance: Some(0), equal: true }, |so_far, (&a, &b)| {
        let steps = ty.steps(a, b);
        let equal = steps
            .map_or(tolerance.equal_nan && ty.is_nan(a) && ty.is_nan(b), |steps| steps <= tolerance.ulps);
        Pair { distance: so_far.distance.zip(steps).map(|(a, b)| a.max(b)), equal: so_far.equal && equal }
    })
}

pub(crate) fn summary(pairs: impl Iterator<Item = Pair>) -> Comparison {
    let mut summary = Comparison::default();
    for (index, pair) in (0..).zip(pairs) {
        summary.count += 1;
        summary.mismatches += u64::from(!pair.equal);
        summary.first_mismatch = summary.first_mismatch.or((!pair.equal).then_some(index));
        let Some(distance) = pair.distance else {
            summary.nans += 1;
            continue;
        };
        if summary.max_ulps_index.is_none() || distance > summary.max_ulps {
            (summary.max_ulps, summary.max_ulps_index) = (distance, Some(index));
        }
        let bin =
            if distance == 0 { 0 } else { 1 + u128::from(distance).next_power_of_two().ilog2() as usize };
        summary.histogram.resize(summary.histogram.len().max(bin + 1), 0);
        summary.histogram[bin] += 1;
    }
    summary
}
