//! A sort of random keys. The result must be in order, and hold the same keys.

use rayon::prelude::*;
use wavelane::SortOrder;

use crate::commands::bench::case::Case;
use crate::commands::bench::inputs::{self, Precision, array, scrambled};
use crate::commands::bench::job::{Verdict, job, worst_of};

pub fn random_keys<T: Precision>(size: usize) -> Case {
    let case = Case::new::<T>("sort/keys", size, 3, move |engine| {
        job(
            engine,
            [array(size, inputs::real::<T>)],
            [array(size, |_| T::nearest(0.0))],
            |engine, [keys], [sorted]| engine.sort_into(keys, sorted, SortOrder::Ascending),
            |[keys], [sorted], ()| judge(keys, sorted),
        )
    });
    case.moving(2 * size_of::<T>())
}

/// The same for the same keys in any order, and for other keys only by a chance of about 2⁻⁶⁴.
fn fingerprint<T: Precision>(keys: &[T]) -> u64 {
    keys.par_iter().map(|key| scrambled(key.bits())).reduce(|| 0, u64::wrapping_add)
}

fn judge<T: Precision>(keys: &[T], sorted: &[T]) -> Verdict {
    if fingerprint(sorted) != fingerprint(keys) {
        return Err("the sorted keys are not those that were given".into());
    }
    worst_of(sorted.len() - 1, |index| match (sorted[index], sorted[index + 1]) {
        (key, next) if key <= next => Ok(0.0),
        (key, next) => Err(format!("key {index} is {key}, and the next is {next}")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_out_of_order_or_lost_are_wrong() {
        let is_right = |sorted: [f32; 3]| judge(&[3.0, -1.0, 2.0], &sorted).is_ok();
        assert_eq!(
            [[-1.0, 2.0, 3.0], [-1.0, 3.0, 2.0], [-1.0, 2.0, 2.0]].map(is_right),
            [true, false, false]
        );
    }
}
