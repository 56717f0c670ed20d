//! One shape against the oracle.

use fastrand::Rng;
use num_complex::Complex64;
use wavelane_core::{DftShape, DftStorage, Direction, Engine, Real};

use super::rig::Rig;
use crate::Failure;
use crate::failure::Verdict;
use crate::generate::signed_unit;

#[derive(Clone, Copy, Debug)]
enum Signal {
    Impulse,
    Constant,
    Random,
}

/// Holds one shape of transform to the oracle, and returns its worst error as a fraction of the
/// bound.
///
/// Each direction is tried on its own with impulse, constant and random input, out of place and,
/// where the shape allows, in place. The input and all memory around the output must be left as
/// they were. The shape's layouts must allow writing in both directions.
pub fn check_dft<T: Real>(
    engine: &Engine,
    shape: &DftShape,
    storage: DftStorage,
    seed: u64,
) -> Result<f64, Failure> {
    check_directions::<T>(engine, shape, storage, &[Direction::Forward, Direction::Inverse], seed)
}

pub(super) fn check_directions<T: Real>(
    engine: &Engine,
    shape: &DftShape,
    storage: DftStorage,
    directions: &[Direction],
    seed: u64,
) -> Verdict<f64> {
    let (rig, mut rng) = (Rig::<T>::new(engine, shape, storage)?, Rng::with_seed(seed));
    let mut worst = 0f64;
    for &direction in directions {
        for signal in [Signal::Impulse, Signal::Constant, Signal::Random] {
            let input = make(&rig, direction, signal, &mut rng);
            let error = rig.check(direction, &input, &mut rng).map_err(|failure| {
                let place = format!("{signal:?} input");
                match failure.within(place) {
                    Failure::Wrong(what) => {
                        Failure::Wrong(format!("{what}\n{storage:?} {shape:?}\n{}", rig.plan.summary()))
                    }
                    error => error,
                }
            })?;
            worst = worst.max(error);
        }
    }
    Ok(worst / rig.bound())
}

/// The first transform gets the textbook signal, a 1 at index 1 or everywhere; the rest vary it.
fn make<T: Real>(rig: &Rig<T>, direction: Direction, signal: Signal, rng: &mut Rng) -> Vec<Complex64> {
    let mut input = vec![Complex64::default(); rig.input_len(direction)];
    let (starts, elements) = rig.transforms_of_input(direction);
    for (transform, start) in starts.into_iter().enumerate().filter(|_| !elements.is_empty()) {
        let (value, position) = match transform {
            0 => (Complex64::from(1.0), 1 % elements.len()),
            _ => (Complex64::new(0.5 + rng.f64(), signed_unit(rng)), rng.usize(..elements.len())),
        };
        match signal {
            Signal::Impulse => input[start + elements[position]] = value,
            Signal::Constant => elements.iter().for_each(|element| input[start + element] = value),
            Signal::Random => return rig.random_input(direction, rng),
        }
    }
    rig.representable(direction, &input)
}
