//! Extrema by one look at each element in order.

use wavelane_core::{NanPolicy, Scalar};

use crate::number::is_nan;

/// The indices of the minimum and of the maximum.
pub(crate) fn min_max<T: Scalar>(values: &[T], nan: NanPolicy) -> Option<[usize; 2]> {
    if let Some(first) = values.iter().position(|&value| is_nan(value)).filter(|_| nan == NanPolicy::Wins) {
        return Some([first; 2]);
    }
    let first = values.iter().position(|&value| !is_nan(value))?;
    Some(values.iter().enumerate().fold([first; 2], |[min, max], (index, &value)| {
        [if value < values[min] { index } else { min }, if value > values[max] { index } else { max }]
    }))
}
