//! Each route to the quantiles of a large input, told apart by the kernels that ran.

use wavelane_core::{
    Activity, DescribeOptions, Engine, Moments, QuantileMethod, QuantilePosition, Scalar, bf16, f16,
};

use crate::{limited, random};

/// Enough for the sampled route on this device.
fn len(engine: &Engine) -> usize {
    (engine.info().capabilities.compute_units as usize * (1 << 15)).max(1 << 20) + 12_345
}

/// Checks the moments, and the quantiles against a sort, and returns how many times the host waited for an answer.
fn waits<T: Scalar>(engine: &Engine, values: Vec<T>, quantiles: &[f64], kernel: &str) -> usize {
    let (buffer, mut found) = (engine.upload(&values).unwrap(), None);
    let spans =
        engine.profile(|| engine.quantile_bounds(&buffer, quantiles).map(|bounds| found = bounds)).unwrap();
    assert!(spans.iter().any(|span| span.name == kernel), "{spans:?}");

    let (summary, moments) = (engine.describe(&buffer).unwrap(), Moments::of(&values));
    assert_eq!((summary.count, summary.mean, summary.std), (moments.count(), moments.mean(), moments.std(0)));

    let mut sorted: Vec<T> = values.into_iter().filter(|value| value.partial_cmp(value).is_some()).collect();
    sorted.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap());
    let positions = quantiles.iter().map(|&quantile| QuantilePosition::new(sorted.len() as u64, quantile));
    assert_eq!(found, Some(positions.map(|at| [at.lower, at.upper].map(|at| sorted[at as usize])).collect()));
    spans.iter().filter(|span| span.activity == Activity::Transfer).count()
}

const FILTER: &str = "moments_and_filter";
const TALLY: &str = "moments_and_tally";
const QUARTILES: [f64; 3] = [0.25, 0.5, 0.75];

#[test]
#[ignore = "needs an OpenCL device"]
fn a_fair_sample_finds_them_in_one_go() {
    let engine = limited(|_| ());
    let each = || 0..len(&engine);
    let scattered = || each().map(|index| (random(index) >> 48) as f32 - 30_000.0);
    let mostly_missing =
        scattered().zip(each()).map(|(value, index)| if index % 3 == 0 { value } else { f32::NAN });
    assert_eq!(waits::<f32>(&engine, scattered().collect(), &QUARTILES, FILTER), 1);
    assert_eq!(waits(&engine, each().map(|index| (index / 8) as f32).collect(), &QUARTILES, FILTER), 1);
    assert_eq!(waits(&engine, scattered().collect(), &[0.0, 1.0], FILTER), 1);
    assert_eq!(waits(&engine, mostly_missing.collect(), &QUARTILES, FILTER), 1);
    // These magnitudes make each lane be read again, scaled.
    assert_eq!(
        waits(&engine, scattered().map(|value| f64::from(value) * 1e200).collect(), &QUARTILES, FILTER),
        1
    );
    assert_eq!(
        waits(&engine, each().map(|index| random(index) as u16).collect(), &[0.0, 0.5, 1.0], TALLY),
        1
    );
    waits(&engine, each().map(|index| random(index) as i64).collect(), &[0.001, 0.5, 0.5, 1.0], FILTER);
}

#[test]
#[ignore = "needs an OpenCL device"]
fn values_that_tie_with_a_bracket_s_ends_take_no_second_read() {
    let engine = limited(|_| ());
    let drawn = |value: fn(u64) -> f32| Vec::from_iter((0..len(&engine)).map(|index| value(random(index))));
    // The last quartile lies among the zeros, at their end, and past them.
    let rainfall: [fn(u64) -> f32; 3] = [
        |bits| if bits % 10 < 9 { 0.0 } else { (bits >> 48) as f32 },
        |bits| if bits % 4 < 3 { 0.0 } else { (bits >> 48) as f32 },
        |bits| if bits % 10 < 6 { -0.0 } else { (bits >> 48) as f32 },
    ];
    for values in rainfall.into_iter().chain([(|bits| (bits % 2) as f32) as fn(u64) -> f32]).map(drawn) {
        assert_eq!(
            waits(
                &engine,
                Vec::from_iter(values.iter().map(|&value| f64::from(value))),
                &[0.0, 0.1, 0.5],
                FILTER
            ),
            1
        );
        assert_eq!(waits(&engine, values, &QUARTILES, FILTER), 1);
    }
    // Each quartile lies between two of sixteen values, so all six ends tie.
    let few_valued = drawn(|bits| (bits % 16) as f32 * 0.3);
    let buffer = engine.upload(&few_valued).unwrap();
    let spans = engine.profile(|| engine.describe(&buffer).map(drop)).unwrap();
    // A lost target would have the selection start again, with a step that follows a transfer.
    assert!(!spans.windows(2).any(|pair| pair[0].activity == Activity::Transfer && pair[1].name == "narrow"));
    waits(&engine, few_valued, &QUARTILES, FILTER);
}

#[test]
#[ignore = "needs an OpenCL device"]
fn brackets_may_overlap_and_come_in_any_order() {
    let engine = limited(|_| ());
    // With no ties, with light ones beside a heavy one, and with ties at the type's ends.
    let kinds: [fn(u64) -> u16; 3] = [
        |bits| bits as u16,
        |bits| if bits % 4 == 0 { 0 } else { (bits >> 53) as u16 },
        |bits| [0, 1, u16::MAX - 1, u16::MAX][bits as usize % 4],
    ];
    for kind in kinds {
        for quantiles in [[0.75, 0.1, 0.5], [0.503, 0.1, 0.5], [1.0, -0.0, 0.251]] {
            let values = || (0..len(&engine)).map(|index| kind(random(index)));
            assert_eq!(waits(&engine, values().collect(), &quantiles, TALLY), 1);
            let stretched = values().map(|own| u64::from(own) * 0x0001_0001_0001_0001);
            waits(&engine, stretched.collect(), &quantiles, FILTER);
            let subnormal = values().map(|own| f32::from_bits(own.into()) - f32::from_bits(1000));
            assert_eq!(waits(&engine, subnormal.collect(), &quantiles, FILTER), 1);
        }
    }
}

#[test]
#[ignore = "needs an OpenCL device"]
fn sixteen_bits_are_classed_rightly_on_every_page() {
    let engine = limited(|_| ());
    let patterns: [fn(u64) -> u16; 6] = [
        |bits| bits as u16,
        // The median lies on one of many sparse pages.
        |bits| if bits % 200 == 0 { (bits >> 50) as u16 } else { bits as u16 & 0x80ff | 0x7000 },
        // Both zeros, with numbers on one side or both.
        |bits| if bits % 5 < 4 { bits as u16 & 0x8000 } else { (bits >> 50) as u16 },
        |bits| if bits % 4 < 2 { bits as u16 & 0x8000 } else { (bits >> 48) as u16 },
        // Sixteen values at the ends of pages, and a few beside the lowest NaNs of each type.
        |bits| (bits % 8 * 0x1100 + bits / 8 % 2 * 255) as u16,
        |bits| [0xfbf0, 0xff70][bits as usize % 2] + (bits >> 59) as u16,
    ];
    for (pattern, quantiles) in
        patterns.into_iter().flat_map(|own| [(own, QUARTILES), (own, [0.0, 0.3, 1.0])])
    {
        let bits = || (0..len(&engine)).map(|index| pattern(random(index)));
        // An infinity would leave no deviation to compare.
        let halves = bits().map(f16::from_bits).map(|own| if own.is_infinite() { f16::NAN } else { own });
        let brains = bits().map(bf16::from_bits).map(|own| if own.is_infinite() { bf16::NAN } else { own });
        assert_eq!(waits(&engine, halves.collect(), &quantiles, TALLY), 1);
        assert_eq!(waits(&engine, brains.collect(), &quantiles, TALLY), 1);
        assert_eq!(waits(&engine, bits().map(u16::cast_signed).collect(), &quantiles, TALLY), 1);
    }
}

#[test]
#[ignore = "needs an OpenCL device"]
fn with_no_room_for_tallies_halves_are_filtered() {
    let engine = limited(|limits| limits.local_memory_bytes = 16 << 10);
    for zeros in [0, 3] {
        let value = |bits: u64| if bits % 5 < zeros { -0.0 } else { f32::from((bits >> 48) as i16) };
        let values = (0..len(&engine)).map(|index| f16::from_f32(value(random(index))));
        assert_eq!(waits(&engine, values.collect(), &QUARTILES, FILTER), 1);
    }
}

#[test]
#[ignore = "needs an OpenCL device"]
fn few_values_take_a_group_for_each_quantile() {
    let engine = limited(|_| ());
    // More than one launch takes.
    let quantiles: Vec<f64> = (0..=20).map(|step| f64::from(step) / 20.0).collect();
    let indices = || 0..18_732;
    // Spread over many of the first read's bins, over two, and within one; with ties and without.
    for (first, step, values) in
        [(-5e3, 0.01, 1 << 20), (-2.0, 0.1, 40), (287.0, 1e-4, 20_000), (290.0, 0.5, 7)]
    {
        let value = |bits: u64| first + step * ((bits >> 8) % values) as f32;
        let readings = indices().map(random).map(|bits| if bits % 9 == 0 { f32::NAN } else { value(bits) });
        assert_eq!(waits(&engine, readings.collect(), &quantiles, "describe_block"), 1);
    }
    let tied = indices().map(|index| i64::from(random(index).trailing_zeros()));
    assert_eq!(waits(&engine, tied.collect(), &quantiles, "describe_block"), 1);
}

#[test]
#[ignore = "needs an OpenCL device"]
fn bytes_are_counted_outright() {
    let engine = limited(|_| ());
    let quantiles = [0.0, 0.3, 0.5, 0.77, 1.0];
    waits(&engine, (0..200_003).map(|index| random(index) as i8).collect(), &quantiles, "count_values");
    waits(
        &engine,
        (0..200_003).map(|index| random(index).trailing_zeros() as u8 + 9).collect(),
        &quantiles,
        "count_values",
    );
}

#[test]
#[ignore = "needs an OpenCL device"]
fn a_misleading_sample_costs_only_time() {
    let engine = limited(|_| ());
    let len = len(&engine);
    // The elements that `sample.h` takes, and no others, run from `first` in steps of `step`.
    let (each, samples) = (2048, (len >> 15).clamp(64, 128));
    let stretch = len / each;
    for (first, step) in [(-1e7, 1.0), (1e7, 1.0), (-5e4, 2e2)] {
        let mut values: Vec<f32> = (0..len).map(|index| (random(index) >> 44) as f32).collect();
        for sample in 0..samples * each {
            let mixed = (sample as u32).wrapping_mul(0x9e37_79b9);
            let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b);
            let mixed = (mixed ^ mixed >> 13).wrapping_mul(0xc2b2_ae35);
            values[sample % each * stretch + ((mixed as usize * stretch) >> 32)] =
                first + step * sample as f32;
        }
        let brains = values.iter().map(|&value| bf16::from_f32(value));
        assert!(waits(&engine, brains.collect(), &[0.0005, 0.5], TALLY) > 1);
        assert!(waits(&engine, values, &[0.0005, 0.5], FILTER) > 1);
    }
}

#[test]
#[ignore = "needs an OpenCL device"]
fn many_quantiles_come_from_a_sorted_copy() {
    let (engine, quantiles) =
        (limited(|_| ()), Vec::from_iter((0..=200).map(|step| f64::from(step) / 200.0)));
    waits(&engine, (0..20_000).map(|index| random(index) as i16).collect(), &quantiles, "scatter");
}

#[test]
#[ignore = "needs an OpenCL device"]
fn a_group_too_long_for_one_group_of_threads_takes_the_device() {
    let engine = limited(|_| ());
    let options = DescribeOptions::default().method(QuantileMethod::Midpoint);
    let ids: Vec<u32> = (0..300_000).map(|index| u32::from(index % 10 != 0)).collect();
    let values: Vec<f32> = (0..ids.len()).map(|index| random(index) as i32 as f32).collect();
    let (mut found, buffers) = (Vec::new(), (engine.upload(&values).unwrap(), engine.upload(&ids).unwrap()));
    let spans =
        engine.profile(|| engine.describe_groups(&buffers.0, &buffers.1, 2, &options).map(|all| found = all));
    assert!(spans.unwrap().iter().any(|span| span.name == "narrow"));
    assert_eq!(found.len(), 2);
    for (group, summary) in (0..).zip(found) {
        let own: Vec<f32> =
            values.iter().zip(&ids).filter(|(_, id)| **id == group).map(|(value, _)| *value).collect();
        assert_eq!(summary, engine.describe_host(&own, &options).unwrap());
    }
}
