//! The cumulative sum's tree of tiles, whether or not the earlier groups have run.

use wavelane_algorithms::DeviceBackend;
use wavelane_conformance::exact;
use wavelane_core::{Engine, Real};

use crate::child::Child;

fn sums_have_the_documented_bits<T: Real>(engine: &Engine, rows: usize, len: usize) {
    let values = Vec::from_iter((0..rows * len).map(|index| T::nearest((index as f64).sin())));
    let matrix = engine.upload(&values).unwrap().shaped([rows, len]).unwrap();
    let mut sums = None;
    let profile = engine.profile(|| engine.cumsum(&matrix, 1).map(|found| sums = Some(found))).unwrap();
    assert!(profile.iter().any(|span| span.name == "scan_rows"), "{profile:?}");
    let expected = Vec::from_iter(values.chunks(len).flat_map(exact::cumsum));
    assert!(engine.arrays().download::<T>(&sums.unwrap()).unwrap() == expected, "{}", engine.info().name);
}

#[test]
fn three_levels_of_tiles_are_summed_in_any_order_of_groups() {
    let child = Child::running(|| {
        for card in 0..4 {
            // Tiles of 4,096 f32 or 2,048 f64, in several launches.
            let engine =
                Engine::new(DeviceBackend::limited(wavelane_hip_sys_wrap::open(card).unwrap(), |own| {
                    (own.max_group_size, own.local_memory_bytes, own.max_groups) = (128, 32 << 10, 700);
                }));
            sums_have_the_documented_bits::<f32>(&engine, 1, 4096 * 1100 + 5);
            sums_have_the_documented_bits::<f64>(&engine, 2, 2048 * 70 + 5);
        }
    });
    child.command().with("WAVELANE_EMULATOR_CARDS", "32:forward,32:reversed,32:shuffled,64:shuffled").run();
}
