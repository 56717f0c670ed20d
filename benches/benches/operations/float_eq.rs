//! Float equality, on pairs whose distance is known from how they were made.

use wavelane::{Comparison, Real, Tolerance};
use wavelane_benches::{nudged, tabulate, uniform};

use crate::suite::Suite;

const ULPS: u64 = 4;

pub fn run<T: Real>(suite: &mut Suite<'_>) {
    let (engine, len, tolerance) = (suite.engine, suite.len, Tolerance::ulps(ULPS));
    let pairs = || {
        let left = uniform::<T>(len);
        let right = nudged(&left);
        // Only the lowest byte differs.
        let lowest = |values: &[T], index: usize| bytemuck::bytes_of(&values[index])[0];
        let distances =
            tabulate(len, |index| u64::from(lowest(&left, index).abs_diff(lowest(&right, index))));
        anyhow::Ok((engine.upload(&left)?, engine.upload(&right)?, distances))
    };
    let read = 2 * len * size_of::<T>();

    suite.bench::<T, _>("float_eq/equal_mask", || Ok((pairs()?, engine.zeros(len)?))).moving(read + len).run(
        |((left, right, _), mask)| engine.equal_mask(left, right, tolerance, mask),
        |((_, _, distances), mask), ()| {
            Ok(engine.download(mask)? == tabulate(len, |index| u8::from(distances[index] <= ULPS)))
        },
    );
    let bench = suite.bench::<T, _>("float_eq/ulp_distances", || Ok((pairs()?, engine.zeros(len)?)));
    bench.moving(read + len * size_of::<u64>()).run(
        |((left, right, _), output)| engine.ulp_distances(left, right, output),
        |((_, _, distances), output), ()| Ok(engine.download(output)? == *distances),
    );
    suite.bench::<T, _>("float_eq/compare", pairs).moving(read).run(
        |(left, right, _)| engine.compare(left, right, tolerance),
        |(_, _, distances), found| {
            let mut histogram = vec![0; found.histogram.len()];
            distances.iter().for_each(|&distance| histogram[Comparison::bin_of(distance)] += 1);
            let mismatches = distances.iter().filter(|&&distance| distance > ULPS).count() as u64;
            Ok((found.mismatches, Some(&found.max_ulps), found.histogram)
                == (mismatches, distances.iter().max(), histogram))
        },
    );
}
