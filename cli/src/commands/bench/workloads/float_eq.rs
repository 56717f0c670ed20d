//! Equality within 4 ULP. Each pair is made a known number of steps apart, and that is the reference.

use wavelane::{Comparison, Tolerance};

use crate::commands::bench::case::Case;
use crate::commands::bench::inputs::{self, Precision, array, scrambled};
use crate::commands::bench::job::{NO_OUTPUTS, exactly, job, worst_of};

const TOLERANCE: Tolerance = Tolerance::ulps(4);
const MOST_STEPS: u64 = 2 * TOLERANCE.ulps;

/// From 1 to 8, so no pair is the same number twice, and half are equal.
#[inline]
fn steps(index: usize) -> u64 {
    1 + scrambled(!(index as u64) >> 1) % MOST_STEPS
}

fn pairs<T: Precision>(size: usize) -> [Vec<T>; 2] {
    let left = array(size, inputs::real::<T>);
    let right = array(size, |index| T::with_bits(left[index].bits() + steps(index)));
    [left, right]
}

pub fn mask<T: Precision>(size: usize) -> Case {
    let case = Case::new::<T>("float-eq/mask", size, 3, move |engine| {
        let is_equal = |index| u8::from(steps(index) <= TOLERANCE.ulps);
        job(
            engine,
            pairs::<T>(size),
            [vec![0u8; size]],
            |engine, [left, right], [mask]| engine.equal_mask(left, right, TOLERANCE, mask),
            move |_, [mask], ()| {
                worst_of(size, |at| exactly(format_args!("the mask at {at}"), mask[at], is_equal(at)))
            },
        )
    });
    case.moving(2 * size_of::<T>() + 1)
}

pub fn summary<T: Precision>(size: usize) -> Case {
    let case = Case::new::<T>("float-eq/summary", size, 2, move |engine| {
        let expected = expected_summary(size);
        job(
            engine,
            pairs::<T>(size),
            NO_OUTPUTS,
            |engine, [left, right], []| engine.compare(left, right, TOLERANCE),
            move |_, [], found| exactly("the summary", found, &expected),
        )
    });
    case.moving(2 * size_of::<T>())
}

fn expected_summary(size: usize) -> Comparison {
    let mut apart = [0; MOST_STEPS as usize + 1];
    (0..size).for_each(|index| apart[steps(index) as usize] += 1);
    let first_from = |least: u64| (0..size).find(|&index| steps(index) >= least).map(|index| index as u64);
    let mut summary = Comparison::default();
    summary.count = size as u64;
    summary.mismatches = apart[5..].iter().sum();
    summary.first_mismatch = first_from(TOLERANCE.ulps + 1);
    summary.max_ulps = apart.iter().rposition(|&pairs| pairs > 0).unwrap_or(0) as u64;
    summary.max_ulps_index = first_from(summary.max_ulps);
    summary.histogram = vec![0, apart[1], apart[2], apart[3] + apart[4], summary.mismatches];
    while summary.histogram.pop_if(|pairs| *pairs == 0).is_some() {}
    summary
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_differs_and_about_half_by_too_much() {
        let [left, right] = pairs::<f32>(1000);
        assert!(left.iter().zip(&right).all(|(left, right)| left != right));
        assert!((450..550).contains(&expected_summary(1000).mismatches));
    }
}
