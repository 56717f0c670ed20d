//! Cumulative sums of one line of floats.

use wavelane_core::Real;

use super::Judgement;
use crate::Failure;
use crate::number::epsilon;
use crate::oracle::cumsum::{in_order, worst_error};

/// The running sums of `line`, added in the documented order.
pub fn cumsum<T: Real>(line: &[T]) -> Vec<T> {
    in_order(line)
}

/// Holds running sums that were added in any order to the documented bound. The line is finite.
///
/// # Errors
///
/// [`Failure::Wrong`] if the lengths differ, or with the sum that is furthest past the bound.
pub fn judge_cumsum<T: Real>(line: &[T], sums: &[T]) -> Judgement {
    if line.len() != sums.len() {
        return Err(Failure::Wrong(format!("{} sums for {} values", sums.len(), line.len())));
    }
    let bound = f64::from(line.len().next_power_of_two().ilog2() + 1) * epsilon::<T>();
    match worst_error(line.iter().zip(sums).map(|(&value, &sum)| [value.into(), sum.into()])) {
        (error, _) if error <= bound => Ok(error),
        (error, at) => {
            Err(Failure::Wrong(format!("sum {at} is {}: an error of {error:e}, past {bound:e}", sums[at])))
        }
    }
}
