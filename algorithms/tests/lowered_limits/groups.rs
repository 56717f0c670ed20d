//! Where groups start after each number of passes, and their quantiles among ties.

use wavelane_core::{DescribeOptions, Error, QuantileMethod};

use crate::{limited, random};

#[test]
#[ignore = "needs an OpenCL device"]
fn groups_part_rightly_on_both_sides_of_a_digit() {
    const LEN: usize = 30_000;
    let engine = limited(|_| ());
    for groups in [1, 15, 16, 17, 255, 256, 257, 511, 4096] {
        let mut ids: Vec<u32> = (0..LEN).map(|index| (random(index) % groups as u64) as u32).collect();
        let mut sums = vec![0; groups];
        (0..).zip(&ids).for_each(|(index, &id)| sums[id as usize] += index);
        let values = engine.upload(&Vec::from_iter(0..LEN as u32)).unwrap();
        let moments = |ids: &[u32]| engine.moments_of_groups(&values, &engine.upload(ids)?, groups);
        let found = moments(&ids).unwrap().into_iter().map(|moments| moments.integer_sum().unwrap());
        assert_eq!(Vec::from_iter(found), sums, "{groups} groups");

        // The last two have the digits of a group.
        for stray in [groups as u32, u32::MAX, 1 << 20, (1 << 31) + groups as u32 - 1] {
            ids[LEN / 3] = stray;
            assert!(matches!(moments(&ids), Err(Error::InvalidArgument(_))), "{stray} of {groups}");
        }
    }
}

#[test]
#[ignore = "needs an OpenCL device"]
fn quantiles_among_ties_have_the_right_neighbours() {
    const EACH: usize = 6001;
    let engine = limited(|_| ());
    // The ties round the quantiles overfill local memory, fit in it, or end at a quantile's very position.
    let groups: [fn(usize) -> f32; 4] = [
        |index| (random(index) % 3) as f32 * 0.1,
        |index| (random(index) % 300) as f32 * 0.1 - 11.0,
        |index| (index / 25) as f32 * 0.001 - if index == 0 { 1e30 } else { -1.0 },
        |index| (index * 7 % EACH).div_ceil(600) as f32,
    ];
    let quantiles = [0.0, 1e-320, 0.1, 599.5 / 6000.0, 600.5 / 6000.0, 1024.5 / 6000.0, 0.9, 1.0];
    let values: Vec<f32> = (0..EACH).flat_map(|index| groups.map(|value| value(index))).collect();
    let ids: Vec<u32> = (0..4).cycle().take(values.len()).collect();
    let (values, ids) = (engine.upload(&values).unwrap(), engine.upload(&ids).unwrap());
    for (method, round) in
        [(QuantileMethod::Lower, f64::floor as fn(_) -> _), (QuantileMethod::Higher, f64::ceil)]
    {
        let options = DescribeOptions::default().quantiles(quantiles).method(method);
        let summaries = engine.describe_groups(&values, &ids, 4, &options).unwrap();
        assert_eq!(summaries.len(), groups.len());
        for (summary, value) in summaries.iter().zip(groups) {
            let mut sorted: Vec<f32> = (0..EACH).map(value).collect();
            sorted.sort_by(f32::total_cmp);
            let at = |quantile: f64| f64::from(sorted[round((EACH - 1) as f64 * quantile) as usize]);
            assert_eq!(summary.quantiles, quantiles.map(at), "{method:?}");
            assert_eq!([summary.q1, summary.median, summary.q3], [0.25, 0.5, 0.75].map(at), "{method:?}");
        }
    }
}
