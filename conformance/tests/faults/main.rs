//! The suite can fail: each planted fault is caught by the test meant for it.

mod backend;

use backend::{Fault, Faulty};
use wavelane_conformance::{DeviceReport, Level, Options, Status, plan, run};
use wavelane_core::{DeviceKind, Engine};

fn check(backend: Faulty, filter: &str) -> DeviceReport {
    run(&Engine::new(backend), &Options::default().filter(filter))
}

macro_rules! caught {
    ($($name:ident: $fault:ident by $test:literal saying $words:literal;)*) => {$(
        #[test]
        fn $name() {
            let sound = check(Faulty::new(Fault::None), $test);
            assert!(sound.passed() && sound.tests.len() == 1, "{sound}");
            let faulty = check(Faulty::new(Fault::$fault), $test);
            assert!(faulty.count(Status::Fail) == 1 && faulty.to_string().contains($words), "{faulty}");
        }
    )*};
}

caught! {
    a_dirty_allocation: DirtyAllocation by "memory/zeroed" saying "is not zero";
    a_componentwise_product: ComponentwiseProduct by "complex/known/f64" saying "re: 3.0, im: 8.0";
    a_fused_product: FusedProduct by "complex/mul/f64" saying "ULP distance";
    a_conjugate_that_keeps_its_sign: ConjugateKeepsSign by "complex/conj/f64" saying "element 0 of 1,";
    a_magnitude_through_f32: MagnitudeThroughF32 by "complex/abs/f64" saying "ULP distance";
    a_division_that_overflows: UnscaledDivision by "complex/div_scaled/f64" saying "ULP distance";
    a_write_past_the_end: WritesPastTheEnd by "complex/neg/f64" saying "outside a view";
    the_last_tie_winning: LastTieWins by "extrema/random/f64" saying "shrunk input";
    a_dropped_partial_group: DropsPartialGroup by "extrema/partial_groups/f64" saying "257 f64 values";
    an_exclusive_limit: ExclusiveLimit by "float_eq/four_steps/f64" saying "at distance Some(4)";
    a_limit_cut_to_32_bits: LimitCutTo32Bits by "float_eq/unrelated/f64" saying "the summary";
    a_mean_summed_in_f32: MeanSummedInF32 by "statistics/random/f64" saying "mean: expected";
    a_variance_from_raw_squares: VarianceFromRawSquares by "statistics/cancellation/f64" saying "deviation: expected";
    a_median_one_place_too_far: MedianOneTooFar by "statistics/known/f64" saying "median: expected 2.5";
    a_panic: Panics by "statistics/known/f64" saying "panicked: planted";
    a_transform_through_f32: TransformThroughF32 by "dft/smooth/60/f64" saying "relative error";
    an_error_of_ten_epsilons: TransformErrsByTenEpsilons by "dft/power_of_two/1024/f64" saying "relative error";
    an_inverse_wrong_at_one_length: InverseWrongAtOneLength by "dft/large_factor/606/f64" saying "Inverse";
    a_spoiled_input: TransformSpoilsInput by "dft/prime/17/f64" saying "of an input changed";
    filled_gaps: TransformFillsGaps by "dft/layout/padded/f64" saying "between the output's elements";
    a_nan_that_leaks: NanLeaksAcrossBatch by "dft/property/batch_independence/f64" saying "changed transform";
}

#[test]
fn a_seed_repeats_a_failure_and_another_varies_it() {
    let engine = Engine::new(Faulty::new(Fault::FusedProduct));
    let detail =
        |seed| run(&engine, &Options::default().filter("complex/mul/f64").seed(seed)).tests[0].detail.clone();
    assert_eq!(detail(1), detail(1));
    assert_ne!(detail(1), detail(2));
}

#[test]
fn without_fp64_exactly_the_tests_that_need_it_are_skipped() {
    let mut backend = Faulty::new(Fault::None);
    backend.info.capabilities.fp64 = false;
    for test in run(&Engine::new(backend), &Options::default().max_len(2000)).tests {
        let needs_it = test.name.ends_with("/f64") || test.name.contains("convert");
        assert_eq!(test.status, if needs_it { Status::Skip } else { Status::Pass }, "{test:?}");
    }
}

#[test]
fn too_little_memory_is_a_skip_and_a_run_of_skips_has_not_passed() {
    let mut backend = Faulty::new(Fault::None);
    backend.info.capabilities.memory_bytes = 1 << 30;
    let report = run(&Engine::new(backend), &Options::default().level(Level::Standard).filter("past_2^32"));
    assert_eq!((report.count(Status::Skip), report.tests.len(), report.passed()), (4, 4, false));
}

#[test]
fn a_slow_compiler_gets_the_remaining_shapes_at_the_standard_level() {
    let mut device = Faulty::new(Fault::None).info;
    let all_quick = plan(&device, &Options::default());
    device.backend = "opencl".into();
    assert!(plan(&device, &Options::default()).len() < all_quick.len());
    assert_eq!(plan(&device, &Options::default().level(Level::Standard)), all_quick);
}

#[test]
fn large_cases_and_sweeps_go_only_to_devices_that_can_finish_them() {
    let offered = |backend: &str, kind| {
        let mut device = Faulty::new(Fault::None).info;
        (device.backend, device.kind) = (backend.into(), kind);
        ["large/7^9", "sweep"].map(|filter| {
            !plan(&device, &Options::default().level(Level::Standard).filter(filter)).is_empty()
        })
    };
    assert_eq!(offered("hip", DeviceKind::Gpu), [true, true]);
    assert_eq!(offered("cpu", DeviceKind::Cpu), [true, false]);
    assert_eq!(offered("opencl", DeviceKind::Cpu), [false, false]);
    assert_eq!(offered("hip", DeviceKind::Emulator), [false, false]);
}
