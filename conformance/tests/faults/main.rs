//! The suite can fail: each planted fault is caught by the test meant for it.

mod backend;
mod lines;
mod reductions;
mod replays;
mod signal;

use std::time::Duration;

use backend::{Fault, Faulty};
use wavelane_conformance::{DeviceReport, LOAD_TEST, Level, Options, Status, conformance_test, plan, run};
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
            replays::assert_repeats(&faulty.tests[0], Fault::$fault);
        }
    )*};
}

caught! {
    // HIP's complex header of 2017.
    a_componentwise_product: ComponentwiseProduct by "complex/known/f64" saying "re: 3.0, im: 8.0";
    a_conjugate_that_keeps_its_sign: ConjugateKeepsSign by "complex/conj/f64" saying "element 0 of 1,";
    a_magnitude_through_f32: MagnitudeThroughF32 by "complex/abs/f64" saying "ULP distance";
    a_multiply_add_through_f32: MultiplyAddThroughF32 by "complex/mul_add/f64" saying "ULP distance";
    // What Boost.Compute's tests look for.
    an_extremum_of_nothing: EmptyHasAnExtremum by "extrema/starting_values/i32" saying "index 0 is out of range";
    the_last_tie_winning: LastTieWins by "extrema/boost_compute/i32" saying "index: 4095";
    an_index_from_the_allocation: IndexFromTheAllocation by "extrema/boost_compute/i32" saying "index: 1000";
    an_ignored_key: KeyIgnored by "extrema/boost_compute/keys" saying "expected Some([1, 2])";
    one_wrong_strategy: OneStrategyWrong by "extrema/atomic/f32" saying "Atomic";
    // What cuSpatial's look for.
    an_exclusive_limit: ExclusiveLimit by "float_eq/four_steps/f64" saying "distance Some(4)";
    a_limit_one_too_wide: LimitOneTooWide by "float_eq/four_steps/f32" saying "distance Some(5)";
    zeros_that_differ: ZerosApart by "float_eq/distances/f64" saying "f64 [0.0] and f64 [-0.0]";
    // OpenJDK HAT's DFT.
    an_index_product_that_overflows: IndexProductOverflows by "dft/direct/46441/f32" saying "worst element is 46440";
    a_plain_f32_sum: PlainSumInF32 by "dft/direct/46441/f32" saying "worst element is 0";
    // The weather analysis.
    padding_that_leaks: PaddingLeaks by "statistics/known/f64" saying "min: expected 1.0";
    a_truncated_mean: MeanTruncatedBeforeVariance by "statistics/known/f64" saying "deviation: expected";
    a_sum_in_32_bits: SumIn32Bits by "statistics/known/i32" saying "the integer sum";
    a_median_one_place_too_far: MedianOneTooFar by "statistics/known/f64" saying "median: expected 2.5";

    a_running_sum_in_sequence: RunningSumInSequence by "lines/cumsum/f64" saying "ULP distance";
    a_top_k_that_takes_the_last_tie: TopKTakesTheLastTie by "lines/top_k/i16" saying ", index 0";
    a_stray_index_that_is_not_reported: StrayIndexUnreported by "lines/gather_out_of_range" saying "the index 3 of 3";
    a_dirty_allocation: DirtyAllocation by "memory/zeroed" saying "of a new buffer";
    a_fused_product: FusedProduct by "complex/mul/f64" saying "ULP distance";
    a_division_that_overflows: UnscaledDivision by "complex/div_scaled/f64" saying "ULP distance";
    a_write_past_the_end: WritesPastTheEnd by "complex/neg/f64" saying "outside a view";
    a_starting_value_that_leaks: StartingValueLeaks by "extrema/starting_values/f64" saying "obtained None";
    a_dropped_partial_group: DropsPartialGroup by "extrema/partial_groups/f64" saying "257 f64 values";
    a_length_that_overflows: LengthNotScaled by "extrema/key/length_of_complex/f64" saying "shrunk input";
    a_row_index_from_its_first_column: RowIndexFromTheColumns by "extrema/rows/f32" saying "column and bits";
    a_limit_cut_to_32_bits: LimitCutTo32Bits by "float_eq/unrelated/f64" saying "the summary";
    a_mean_summed_in_f32: MeanSummedInF32 by "statistics/cancellation/f64" saying "mean: expected";
    a_variance_from_raw_squares: VarianceFromRawSquares by "statistics/cancellation/f64" saying "deviation: expected";
    sums_in_another_order: SumsInAnotherOrder by "statistics/random/f64" saying "same bits everywhere";
    groups_in_another_order: GroupsInAnotherOrder by "statistics/groups/f64" saying "same bits everywhere";
    an_edge_in_the_lower_bin: EdgeInTheLowerBin by "statistics/histogram/i16" saying "count";
    a_panic: Panics by "statistics/known/f64" saying "panicked: planted";
    an_undeclared_refusal: RefusesToSort by "sort/keys/f32" saying "does not support sorting";
    an_unstable_sort: UnstableSort by "sort/indices_u32/i32" saying "from index";
    negative_nans_first: SortPutsNegativeNansFirst by "sort/known/f64" saying "obtained NaN";
    expressions_through_f32: ExpressionsThroughF32 by "expression/random" saying "ULP distance";
    means_of_lines_one_step_off: LineMeansOneStepOff by "along/random/f32" saying "the moments";
    a_conversion_that_wraps: ConversionWraps by "array/convert/i16" saying "from i16 to u8";
    a_transform_through_f32: TransformThroughF32 by "dft/smooth/60/f64" saying "relative error";
    an_error_of_ten_epsilons: TransformErrsByTenEpsilons by "dft/power_of_two/1024/f64" saying "relative error";
    an_inverse_wrong_at_one_length: InverseWrongAtOneLength by "dft/large_factor/606/f64" saying "Inverse";
    a_spoiled_input: TransformSpoilsInput by "dft/prime/17/f64" saying "of an input changed";
    filled_gaps: TransformFillsGaps by "dft/layout/padded/f64" saying "between the output's elements";
    a_nan_that_leaks: NanLeaksAcrossBatch by "dft/property/batch_independence/f64" saying "changed transform";
    a_cosine_transform_twenty_epsilons_off: LinesErrByTwentyEpsilons by "signal/transform/dct2_1024/f64" saying "the limit is";
    a_convolution_that_is_not_scaled: ConvolutionNotScaled by "signal/convolution/circular_4096/f64" saying "the limit is";
    a_density_scaled_in_f32: PowersScaledInF32 by "signal/frames/welch_1024/f64" saying "the limit is";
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
    const IN_F64: [&str; 3] = ["length_of_vector/i16", "slope_of_vector/i32", "to_f64/u64"];
    let mut backend = Faulty::new(Fault::None);
    backend.info.capabilities.fp64 = false;
    for test in run(&Engine::new(backend), &Options::default().max_len(2000)).tests {
        let needs_it = test.name.ends_with("/f64")
            || (test.name.starts_with("differences") && test.name.contains("f64"))
            || test.name.starts_with("complex/convert")
            || IN_F64.iter().any(|key| test.name.ends_with(key));
        assert_eq!(test.status, if needs_it { Status::Skip } else { Status::Pass }, "{test:?}");
    }
}

#[test]
fn too_little_memory_is_a_skip_and_a_run_of_skips_has_not_passed() {
    let mut backend = Faulty::new(Fault::None);
    backend.info.capabilities.memory_bytes = 1 << 30;
    let report = run(&Engine::new(backend), &Options::default().level(Level::Standard).filter("past_2^32"));
    assert_eq!((report.count(Status::Skip), report.tests.len(), report.passed()), (7, 7, false));
}

#[test]
fn a_slow_compiler_gets_the_remaining_shapes_at_the_standard_level() {
    let mut device = Faulty::new(Fault::None).info;
    let all_quick = plan(&device, &Options::default());
    device.backend = "another".into();
    assert!(plan(&device, &Options::default()).len() < all_quick.len());
    let standard = plan(&device, &Options::default().level(Level::Standard));
    assert!(all_quick.iter().all(|test| standard.contains(test)));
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

#[test]
fn a_cap_on_memory_leaves_out_just_the_tests_that_need_more() {
    let (device, standard) = (Faulty::new(Fault::None).info, Options::default().level(Level::Standard));
    let has = |bytes, name: &str| {
        plan(&device, &standard.clone().max_memory(bytes)).iter().any(|test| test.name == name)
    };
    assert_eq!(
        [has(1 << 30, "extrema/100_million_ties/f32"), has(1 << 30, "extrema/past_2^31/u8")],
        [true, false]
    );
    assert_eq!(plan(&device, &Options::default().max_memory(64 << 20)), plan(&device, &Options::default()));
}

#[test]
fn the_load_test_keeps_to_its_memory_and_finds_one_wrong_bit() {
    let options = Options::default().filter(LOAD_TEST).max_memory(4 << 20).duration(Duration::from_secs(1));
    let sound = run(&Engine::new(Faulty::new(Fault::None)), &options);
    assert!(sound.passed() && sound.seconds >= 1.0, "{sound}");
    assert!((3 << 20..=4 << 20).contains(&sound.tests[0].findings.loaded_bytes.unwrap()));
    let faulty = run(&Engine::new(Faulty::new(Fault::ForgetsABitNowAndThen)), &options).to_string();
    assert!(faulty.contains("as stored: 1 scalars differ") && faulty.contains("ULP distance 1"), "{faulty}");
}

conformance_test!(
    a_backend_that_takes_no_chunks_still_describes_host_data_of_any_size,
    backend = Faulty::new(Fault::None),
    Options::default().filter("statistics/streamed")
);
conformance_test!(
    the_macro_passes_a_sound_backend,
    backend = Faulty::new(Fault::None),
    Options::default().filter("memory")
);
conformance_test!(
    #[should_panic(expected = "FAIL memory/zeroed")]
    the_macro_fails_a_faulty_one,
    backend = Faulty::new(Fault::DirtyAllocation),
    Options::default().filter("memory")
);
conformance_test!(
    #[should_panic(expected = "0 passed")]
    the_macro_fails_on_no_tests,
    backend = Faulty::new(Fault::None),
    Options::default().filter("no such test")
);
