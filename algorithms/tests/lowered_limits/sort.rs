//! The sort of rows whose keys agree in some of their digits.

use wavelane_core::{ScalarType, SortOrder};

use crate::{limited, random};

/// The bits in which a row's keys differ: they leave no pass, an odd and an even number, and gaps.
const MASKS: [u32; 6] = [0, 0xf, 0xff00, 0x00f0_0f0f, 0xf000_0000, u32::MAX];

fn row(mask: u32, len: usize) -> Vec<u32> {
    (0..len).map(|index| random(index) as u32 & mask | 0x5a5a_5a5a & !mask).collect()
}

fn stable_order(keys: &[u32]) -> Vec<u64> {
    let mut order = Vec::from_iter(0..keys.len() as u64);
    order.sort_by_key(|&index| keys[index as usize]);
    order
}

#[test]
#[ignore = "needs an OpenCL device"]
fn pairs_end_in_place_however_many_passes_are_skipped() {
    // With few groups to a launch, a row has several portions.
    for engine in [limited(|_| ()), limited(|device| device.max_groups = 3)] {
        for (mask, len) in MASKS.into_iter().flat_map(|mask| [(mask, 700), (mask, 20_011)]) {
            let keys = row(mask, len);
            let order = Vec::from_iter(stable_order(&keys).into_iter().map(|index| index as u32));
            let mut pairs = [keys.clone(), (0..len as u32).collect()].map(|own| engine.upload(&own).unwrap());
            let [sorted, indices] = &mut pairs;
            engine.sort_pairs(sorted, indices, SortOrder::Ascending).unwrap();
            let expected = [order.iter().map(|&index| keys[index as usize]).collect(), order];
            assert!(pairs.map(|own| engine.download(&own).unwrap()) == expected, "{len} keys of {mask:x}");
        }
    }
}

#[test]
#[ignore = "needs an OpenCL device"]
fn each_row_skips_its_own_passes() {
    let (engine, len) = (limited(|_| ()), 20_011);
    let rows = MASKS.map(|mask| row(mask, len));
    let keys = engine.upload(&rows.concat()).unwrap().shaped([rows.len(), len]).unwrap();
    let order = engine.argsort_along(&keys, 1, SortOrder::Ascending, ScalarType::U64).unwrap();
    assert!(engine.arrays().download::<u64>(&order).unwrap() == rows.map(|row| stable_order(&row)).concat());
}
