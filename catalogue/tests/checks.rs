//! Every check passes a right result, and fails a wrong one.

use std::collections::HashSet;

use wavelane_catalogue::fft::{Batch, Transform};
use wavelane_catalogue::{Job, all, data, float_eq};
use wavelane_core::{Complex, Engine};
use wavelane_cpu_backend::CpuBackend;

fn engine() -> Engine {
    Engine::new(CpuBackend::new().unwrap())
}

#[test]
fn every_check_fails_on_a_device_that_loses_its_input() {
    // These have no input on the device.
    const WITHOUT: [&str; 8] = ["zeros", "allocate", "upload", "write", "fill", "iota", "plan", "_host"];
    let (engine, mut names) = (engine(), HashSet::new());
    for benchmark in all(4096) {
        let name = format!("{}/{}", benchmark.name, benchmark.element);
        let verdict = |mut job: Job| job.time(benchmark.clock).map(|_| job.verify()).unwrap();
        assert_eq!(verdict(benchmark.load(&engine).unwrap()).err(), None, "{name}");
        let lost = verdict(benchmark.prepare(&engine).unwrap());
        assert_eq!(lost.is_ok(), WITHOUT.iter().any(|word| name.contains(word)), "{name}: {lost:?}");
        assert!(names.insert(name), "{} is there twice", benchmark.name);
    }
}

#[test]
fn a_small_error_anywhere_in_a_batch_and_a_misplaced_transform_are_wrong() {
    // The spectrum of (1, 0) is (1, 1).
    let batch = Batch::<f32>::of(Transform::new(&[2], 8), |scalar| (scalar == 0).into());
    let right: Vec<_> =
        batch.input.values().chunks(4).flat_map(|signal| [Complex::from(signal[0]); 2]).collect();
    let judge = |change: &dyn Fn(&mut [Complex<f32>])| {
        let mut spectra = right.clone();
        change(&mut spectra);
        batch.judge(0, bytemuck::cast_slice(&spectra), 1.0).map_err(|failure| failure.to_string())
    };
    assert_eq!(judge(&|_| ()), Ok(0.0));
    assert!(judge(&|spectra| spectra[7].im = f32::EPSILON).unwrap() > 0.0);
    assert!(judge(&|spectra| spectra[7].im = 3.0 * f32::EPSILON).unwrap_err().starts_with("transform 3:"));
    assert!(judge(&|spectra| spectra.copy_within(..2, 8)).unwrap_err().starts_with("transform 4:"));
    assert_eq!(batch.judge(5, bytemuck::cast_slice(&right[10..]), 1.0), Ok(0.0));
}

#[test]
fn some_pairs_are_equal_and_some_are_not() {
    let left = data::uniform::<f32>(1000);
    let equal =
        |right| float_eq::right_mask(&[left.clone(), right]).into_iter().map(usize::from).sum::<usize>();
    assert!((450..550).contains(&equal(data::stepped(&left))));
    assert!((750..870).contains(&equal(data::nudged(&left))));
}
