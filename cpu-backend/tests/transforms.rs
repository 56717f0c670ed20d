//! Planning is cheap here, so this backend can try far more shapes than the suite does.

use bytemuck::cast_slice;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rayon::prelude::*;
use wavelane_conformance::check_dft;
use wavelane_conformance::exact::Dft;
use wavelane_core::DftStorage::{Interleaved, Real, Split};
use wavelane_core::{Complex, DftShape, Direction, Engine, Layout};
use wavelane_cpu_backend::{CpuBackend, CpuLimits};

fn engine() -> Engine {
    Engine::new(CpuBackend::with_limits(CpuLimits::default().threads(3)).unwrap())
}

fn assert_accurate(lengths: Vec<usize>) {
    let cpu = engine();
    let of_length = |len: usize| {
        let shape = DftShape::new([len]).batch(if len < 300 { 8 } else { 2 });
        let both = |storage| {
            [check_dft::<f32>, check_dft::<f64>].map(|check| check(&cpu, &shape, storage, len as u64))
        };
        [Interleaved, Real].into_iter().flat_map(both).map(|outcome| (len, outcome)).collect::<Vec<_>>()
    };
    let outcomes: Vec<_> = lengths.into_par_iter().flat_map_iter(of_length).collect();
    let failures: String = outcomes
        .iter()
        .filter_map(|(len, outcome)| Some(format!("{len}: {}\n", outcome.as_ref().err()?)))
        .collect();
    assert!(failures.is_empty(), "{failures}");
    println!(
        "the worst error is {:.2} of the bound",
        outcomes.into_iter().flat_map(|(_, outcome)| outcome).fold(0.0, f64::max)
    );
}

#[test]
fn every_short_length_is_within_the_bound() {
    assert_accurate((1..=200).collect());
}

#[test]
#[ignore = "takes minutes"]
fn every_length_to_4096_and_a_sample_above_is_within_the_bound() {
    assert_accurate((201..=4096).chain((4097..70_000).step_by(1009)).collect());
}

#[test]
fn lengths_at_which_rustfft_misses_the_bound_are_within_it() {
    assert_accurate(vec![1361, 2 * 1361, 3 * 1361]);
}

/// RustFFT's Bluestein misses the bound at these lengths for a few positions only.
#[test]
fn every_impulse_is_within_the_bound() {
    let cpu = engine();
    for len in [107, 167, 437, 443, 739] {
        let impulse = |at| (0..len).map(move |j| Complex::from(f64::from(j == at)));
        let signals: Vec<Complex<f64>> = (0..len).flat_map(impulse).collect();
        let mut spectra = cpu.upload(&signals).unwrap();
        cpu.plan_dft(DftShape::new([len]).batch(len)).unwrap().forward_in_place(&mut spectra).unwrap();
        let spectra = cpu.download(&spectra).unwrap();
        let judge = |(signal, spectrum): (&[Complex<f64>], &[Complex<f64>])| {
            let (shape, signal) = (DftShape::new([len]), cast_slice::<_, f64>(signal));
            let exact = Dft::of(&shape, Interleaved, Direction::Forward, signal)?;
            exact.judge::<f64>(cast_slice(spectrum), 1.0).map(drop)
        };
        assert_eq!(
            signals.par_chunks(len).zip_eq(spectra.par_chunks(len)).try_for_each(judge),
            Ok(()),
            "{len}"
        );
    }
}

#[test]
fn work_divided_among_threads_and_stages_is_whole() {
    let strided = Layout::new([2], 2003);
    for (storage, shape) in [
        (Interleaved, DftShape::new([16]).batch(10_001)),
        (
            Interleaved,
            DftShape::new([1000]).batch(70).signal_layout(strided.clone()).spectrum_layout(strided),
        ),
        (Split, DftShape::new([3, 64, 301]).axes([1]).batch(2)),
        (Real, DftShape::new([16, 16]).batch(7500)),
    ] {
        check_dft::<f64>(&engine(), &shape, storage, 0).unwrap();
    }
}

#[test]
fn the_direct_method_is_within_its_bound_around_each_block_size() {
    for len in (1..=40).chain([127, 128, 129, 255, 256, 257, 640, 3000]) {
        check_dft::<f64>(&engine(), &DftShape::new([len]).batch(6).direct(), Interleaved, 0).unwrap();
    }
}

/// The axes nested in any order, each with a gap after it.
fn layout(lens: &[usize], nesting: &[(u8, usize)]) -> Layout {
    let mut order: Vec<usize> = (0..lens.len()).collect();
    order.sort_by_key(|&axis| nesting[axis].0);
    let (mut strides, mut extent) = (vec![0; lens.len()], 1);
    for axis in order {
        strides[axis] = extent + nesting[axis].1;
        extent = strides[axis] * lens[axis];
    }
    Layout::new(&strides[1..], strides[0])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_layout_of_any_axes_is_right(
        lens in prop::collection::vec(1..7usize, 2..5),
        axes in Just(vec![0, 1, 2]).prop_shuffle(),
        transformed in 1..4usize,
        storage in prop::sample::select(vec![Interleaved, Split, Real]),
        nestings in prop::array::uniform2(prop::option::of(prop::array::uniform4((any::<u8>(), 0..2usize)))),
    ) {
        let axes: Vec<usize> = axes.into_iter().filter(|&axis| axis + 1 < lens.len()).take(transformed).collect();
        let shape = DftShape::new(&lens[1..]).batch(lens[0]).axes(axes);
        let [signal, spectrum] = nestings.map(|nesting| nesting.map(|nesting| layout(&lens, &nesting)));
        let shape = signal.into_iter().fold(shape, DftShape::signal_layout);
        let shape = spectrum.into_iter().fold(shape, DftShape::spectrum_layout);
        let cpu = Engine::new(CpuBackend::with_limits(CpuLimits::default().threads(1)).unwrap());
        check_dft::<f64>(&cpu, &shape, storage, 0)?;
    }
}
