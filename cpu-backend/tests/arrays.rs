//! Views of arrays, and host memory that is used where it lies.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wavelane_core::{Array, Element, Engine, Error, NativeMemory, SortOrder};
use wavelane_cpu_backend::CpuBackend;

fn cpu() -> Engine {
    Engine::new(CpuBackend::new().unwrap())
}

/// Each element is its own place in memory.
fn numbered(engine: &Engine, shape: &[usize]) -> Array {
    engine
        .arrays()
        .from_host(u32::TYPE, shape, Vec::from_iter(0..shape.iter().product::<usize>() as u32))
        .unwrap()
}

#[test]
fn views_have_the_elements_that_numpy_gives() {
    let engine = cpu();
    let cube = numbered(&engine, &[2, 3, 4]);
    let cases: [(_, &[usize], &[u32]); 7] = [
        (cube.index(2, 1), &[2, 3], &[1, 5, 9, 13, 17, 21]),
        (cube.index(0, 1).and_then(|plane| plane.slice(1, 2..)), &[3, 2], &[14, 15, 18, 19, 22, 23]),
        (cube.index(1, 0).and_then(|plane| plane.step(1, -3)), &[2, 2], &[3, 0, 15, 12]),
        (
            cube.permute(&[2, 0, 1]).and_then(|view| view.index(0, 3)?.reshape(&[3, 2])),
            &[3, 2],
            &[3, 7, 11, 15, 19, 23],
        ),
        (
            cube.transpose().index(0, 0).and_then(|plane| plane.index(0, 2)?.broadcast(&[2, 2])),
            &[2, 2],
            &[8, 20, 8, 20],
        ),
        (cube.step(0, -1).and_then(|view| view.slice(0, 2..)), &[0, 3, 4], &[]),
        (cube.step(2, isize::MIN).and_then(|view| view.reshape(&[6])?.index(0, 5)), &[], &[23]),
    ];
    for (view, shape, elements) in cases {
        let view = view.unwrap();
        assert_eq!((view.shape(), &*engine.arrays().download::<u32>(&view).unwrap()), (shape, elements));
    }
    let refused = [
        cube.slice(3, ..),
        cube.slice(0, ..3),
        cube.index(0, usize::MAX),
        cube.step(0, 0),
        cube.permute(&[0, 0, 1]),
        cube.reshape(&[5]),
        cube.transpose().reshape(&[24]),
        cube.broadcast(&[4, 3, 4]),
        cube.broadcast(&[usize::MAX, 2, 3, 4]),
        Array::strided(cube.span(), 0, &[2], &[-1]),
        Array::strided(cube.span(), 23, &[2, 2], &[isize::MAX, isize::MAX]),
    ];
    assert!(refused.iter().all(Result::is_err), "{refused:?}");
}

#[test]
fn host_memory_is_not_copied_and_outlives_its_views() {
    let (engine, owner, mut values) = (cpu(), Arc::new(()), [5f32, 0.0, 3.0, 0.0, 4.0]);
    let last = NativeMemory::Pointer(values.as_mut_ptr().wrapping_add(4).cast());
    // SAFETY: the values outlive the arrays, and are not touched meanwhile.
    let wrap = || unsafe { engine.arrays().wrap(f32::TYPE, last, (&[3], &[-2]), owner.clone()) }.unwrap();
    let view = wrap().slice(0, ..).unwrap();
    assert_eq!(Arc::strong_count(&owner), 2);
    assert!(matches!(engine.arrays().copy(&wrap(), &view), Err(Error::Overlap { .. })));
    engine.arrays().sort(&view, &view, SortOrder::Descending).unwrap();
    drop(view);
    assert_eq!((values, Arc::strong_count(&owner)), ([3.0, 0.0, 4.0, 0.0, 5.0], 1));
}

fn views() -> impl Strategy<Value = Vec<(u8, usize, isize)>> {
    vec((0..3u8, 0..3usize, prop_oneof![-3..0isize, 1..4isize]), 0..5)
}

fn viewed(array: &Array, steps: Vec<(u8, usize, isize)>) -> Array {
    steps.into_iter().fold(array.clone(), |view, (kind, axis, number)| {
        let changed = match kind {
            0 => view.step(axis, number),
            1 if number < 0 => view.slice(axis, ..number.unsigned_abs()),
            1 => view.slice(axis, number as usize..),
            _ => view.permute(&[axis, (axis + 2) % 3, (axis + 1) % 3]),
        };
        changed.unwrap_or(view)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_reshaped_view_keeps_its_order_and_no_overlap_is_missed(first in views(), second in views(), parts in 1..7usize) {
        let engine = cpu();
        let cube = numbered(&engine, &[4, 6, 4]);
        let (first, second) = (viewed(&cube, first), viewed(&cube, second));
        let places = |view: &Array| engine.arrays().download::<u32>(view).unwrap();
        if let Ok(reshaped) = first.reshape(&[parts, first.len() / parts]) {
            prop_assert_eq!(places(&reshaped), places(&first));
        }
        let others = places(&second);
        prop_assert!(first.may_overlap(&second) || !places(&first).iter().any(|place| others.contains(place)));
    }
}
