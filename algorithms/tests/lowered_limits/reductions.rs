//! Reductions and sorting on a device with the least that Wavelane needs.

use wavelane_conformance::{Options, run};
use wavelane_core::{Activity, Error, Moments, SortOrder};

use crate::{limited, random};

#[test]
#[ignore = "needs an OpenCL device"]
fn few_small_groups_with_no_waves_and_no_doubles() {
    let engine = limited(|device| {
        (device.max_groups, device.max_group_size, device.local_memory_bytes) = (3, 16, 16 << 10);
        (device.fp64, device.wave_operations) = (false, false);
    });
    assert!(matches!(engine.describe(&engine.upload(&[1f64]).unwrap()), Err(Error::Unsupported { .. })));
    // Each test stands for its kernels, which take longer to compile than to run.
    let tests = [
        "extrema/tree",
        "extrema/atomic",
        "extrema/rows",
        "float_eq/near",
        "statistics/random",
        "statistics/groups",
        "statistics/histogram",
        "sort/indices_u32",
        "lines/sort",
        "lines/top_k",
        "lines/cumsum",
        "array/convert",
        "along/random",
    ];
    let filter = tests.map(|test| format!("{test}/f32")).join(",");
    let report = run(&engine, &Options::default().filter(filter).max_len(20_000));
    assert!(report.passed(), "{report}");
}

#[test]
#[ignore = "needs an OpenCL device"]
fn doubles_made_of_integers_have_the_hardware_s_bits() {
    let engine = limited(|device| device.fp64 = false);
    // Every finite exponent; subnormals; near neighbours of a large number, of either sign and of one.
    for (kept, set) in
        [(0xffff_ffff, 0), (0x80ff_ffff, 0), (0x8000_0007, 0x4e6e_6b28), (0x0000_0003, 0x4e6e_6b28)]
    {
        for len in [2, 257, 3000, 140_000] {
            let values = (0..len).map(|index| f32::from_bits(random(len + index) as u32 & kept | set));
            let values: Vec<f32> = values.filter(|value| !value.is_infinite()).collect();
            let found = engine.moments(&engine.upload(&values).unwrap()).unwrap();
            assert_eq!(
                found.to_bytes(),
                Moments::of(&values).to_bytes(),
                "{len} values of {kept:x}: {found:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs an OpenCL device"]
fn blocks_merge_over_two_more_launches() {
    let (engine, len) = (limited(|_| ()), Moments::BLOCK * Moments::LANES + 70_000);
    let values: Vec<f32> = (0..len).map(|index| (random(index) >> 40) as f32 / 3.0).collect();
    assert_eq!(engine.moments(&engine.upload(&values).unwrap()).unwrap(), Moments::of(&values));
}

#[test]
#[ignore = "needs an OpenCL device"]
fn a_profile_names_each_step_and_compiles_once() {
    let engine = limited(|_| ());
    let steps = || {
        let sort = || engine.sort(&mut engine.upload(&[3u8, 1, 2])?, SortOrder::Ascending);
        engine.profile(sort).unwrap().into_iter().map(|span| (span.activity, span.name)).collect::<Vec<_>>()
    };
    let (cold, warm) = (steps(), steps());
    assert!(cold.contains(&(Activity::Compile, "sort_on_chip".into())), "{cold:?}");
    // The second buffer comes from the pool.
    assert_eq!(warm[0], (Activity::Kernel, "clear".into()));
    assert_eq!(
        warm[1..],
        Vec::from_iter(cold.into_iter().filter(|(activity, _)| *activity != Activity::Compile))
    );
    assert_eq!(
        warm[1..3],
        [(Activity::Transfer, "upload".into()), (Activity::Kernel, "sort_on_chip".into())]
    );
}
