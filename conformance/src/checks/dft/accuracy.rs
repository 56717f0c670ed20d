//! One shape against the oracle.

use fastrand::Rng;
use num_complex::Complex64;
use wavelane_core::{DftShape, DftStorage, Direction, Engine, Real};

use super::rig::Rig;
use crate::context::Context;
use crate::failure::Verdict;
use crate::generate::signed_unit;
use crate::number::epsilon;
use crate::oracle::dft::dft_error_bound;
use crate::report::Scope;
use crate::{Failure, TransformError};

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
    let rig = Rig::<T>::new(engine, shape, storage)?;
    Ok(measure(&rig, shape, storage, BOTH, seed)?.0 / rig.oracle.bound::<T>())
}

const BOTH: &[Direction] = &[Direction::Forward, Direction::Inverse];

/// As [`check_dft`], and notes the error and the bits in the test's findings.
pub(super) fn check_shape<T: Real>(context: &Context, shape: &DftShape, storage: DftStorage) -> Verdict {
    check_directions::<T>(context, shape, storage, BOTH)
}

pub(super) fn check_directions<T: Real>(
    context: &Context,
    shape: &DftShape,
    storage: DftStorage,
    directions: &[Direction],
) -> Verdict {
    let rig = Rig::<T>::new(context.engine, shape, storage)?;
    let (error, digest) = measure(&rig, shape, storage, directions, context.seed)?;
    context.note_bits(Scope::SameModel, [digest]);
    if !rig.problem.direct {
        note_error::<T>(context, rig.oracle.points(), error);
    }
    Ok(())
}

pub(super) fn note_error<T: Real>(context: &Context, points: usize, error: f64) {
    let in_epsilons = |error: f64| (error / epsilon::<T>() * 1000.0).round() / 1000.0;
    let (epsilons, bound) = (in_epsilons(error), in_epsilons(dft_error_bound::<T>(points)));
    context.record().findings.transforms.push(TransformError { points: points as u64, epsilons, bound });
}

/// The worst error, and a digest of every output.
fn measure<T: Real>(
    rig: &Rig<T>,
    shape: &DftShape,
    storage: DftStorage,
    directions: &[Direction],
    seed: u64,
) -> Verdict<(f64, u64)> {
    let (mut rng, mut worst, mut digest) = (Rng::with_seed(seed), 0f64, 0);
    for &direction in directions {
        for signal in [Signal::Impulse, Signal::Constant, Signal::Random] {
            let input = make(rig, direction, signal, &mut rng);
            let error = rig.check(direction, &input, &mut rng, &mut digest).map_err(|failure| {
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
    Ok((worst, digest))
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
