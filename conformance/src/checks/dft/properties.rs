//! What the transform's mathematics implies for any input.

use fastrand::Rng;
use num_complex::Complex64;
use qd::Quad;
use wavelane_core::Direction::{Forward, Inverse};
use wavelane_core::{DftShape, DftStorage, Real};

use super::rig::{Mode, Rig};
use crate::checks::Test;
use crate::context::Context;
use crate::failure::{Verdict, ensure};
use crate::generate::seed;
use crate::number::is_single;
use crate::oracle::roots::Roots;
use crate::oracle::{Wide, widen};

const BATCH: usize = 3;
const COMPLEX: &[(usize, DftStorage)] = &[
    (60, DftStorage::Interleaved),
    (127, DftStorage::Interleaved),
    (60, DftStorage::Split),
    (1024, DftStorage::Interleaved),
];
const REAL: &[(usize, DftStorage)] =
    &[(60, DftStorage::Real), (15, DftStorage::Real), (127, DftStorage::Real)];

type Property<T> = fn(&Rig<T>, Mode, &mut Rng) -> Verdict;

pub(super) fn tests<T: Real>() -> Vec<Test> {
    let all = || [COMPLEX, REAL].concat();
    let properties: [(&str, Property<T>, Vec<_>); 7] = [
        ("linearity", linearity, all()),
        ("parseval", parseval, all()),
        ("shift", shift, all()),
        ("round_trip", round_trip, all()),
        ("hermitian", hermitian, COMPLEX.to_vec()),
        ("batch_independence", batch_independence, all()),
        ("range", range, all()),
    ];
    properties
        .map(|(name, property, shapes)| {
            let body = move |context: &Context| try_on(context, &shapes, property);
            Test::of::<T>(&format!("dft/property/{name}"), body).needs_len(BATCH * 127)
        })
        .into()
}

fn try_on<T: Real>(context: &Context, shapes: &[(usize, DftStorage)], property: Property<T>) -> Verdict {
    for &(len, storage) in shapes.iter().filter(|(len, _)| context.capped(BATCH * len) == BATCH * len) {
        let rig = Rig::new(context.engine, &DftShape::new([len]).batch(BATCH), storage)?;
        let cases = (0..rig.modes().len(), seed());
        context
            .property(4, cases, |(mode, seed)| property(&rig, rig.modes()[mode], &mut Rng::with_seed(seed)))
            .map_err(|failure| failure.within(format!("{storage:?}, length {len}")))?;
    }
    Ok(())
}

fn wide(values: &[Complex64]) -> Vec<Wide> {
    values.iter().copied().map(widen).collect()
}

fn linearity<T: Real>(rig: &Rig<T>, mode: Mode, rng: &mut Rng) -> Verdict {
    // Few enough bits that the combination is exact.
    let mut coarse = || -> Vec<Complex64> {
        let cut = |part: f64| (part * 4096.0).round();
        rig.random_input(Forward, rng).iter().map(|z| Complex64::new(cut(z.re), cut(z.im))).collect()
    };
    let (x, y) = (coarse(), coarse());
    let (a, b) = (f64::from(rng.i32(1..8)), f64::from(rng.i32(-7..0)));
    let mixed: Vec<_> = x.iter().zip(&y).map(|(x, y)| a * x + b * y).collect();
    let (x, y) = (wide(&rig.run(Forward, mode, &x, rng)?), wide(&rig.run(Forward, mode, &y, rng)?));
    let expected: Vec<Wide> = x.iter().zip(&y).map(|(x, y)| x * Quad::from(a) + y * Quad::from(b)).collect();
    // Each of the three transforms has its own error.
    rig.expect_close(Forward, &rig.run(Forward, mode, &mixed, rng)?, &expected, 3.0).map(drop)
}

fn parseval<T: Real>(rig: &Rig<T>, mode: Mode, rng: &mut Rng) -> Verdict {
    let (len, signal) = (rig.oracle.points(), rig.random_input(Forward, rng));
    let spectrum = rig.run(Forward, mode, &signal, rng)?;
    for (signal, bins) in signal.chunks(len).zip(spectrum.chunks(spectrum.len() / BATCH)) {
        let energy = |at: &dyn Fn(usize) -> Complex64| {
            (0..len).fold(Quad::ZERO, |sum, k| sum + widen(at(k)).norm_sqr())
        };
        let expected = energy(&|j| signal[j]) * Quad::from(len as f64);
        let obtained = energy(&|k| bins[if k < bins.len() { k } else { len - k }]);
        // Energy is a square, so its relative error is twice the amplitude's.
        let error = ((obtained - expected) / expected).0.abs();
        ensure!(
            error <= 2.0 * rig.oracle.bound::<T>(),
            "the energy is {:e}, not {:e}",
            obtained.0,
            expected.0
        );
    }
    Ok(())
}

fn shift<T: Real>(rig: &Rig<T>, mode: Mode, rng: &mut Rng) -> Verdict {
    let (len, mut signal) = (rig.oracle.points(), rig.random_input(Forward, rng));
    let (by, roots) = (rng.usize(1..len), Roots::new(len));
    let spectrum = rig.run(Forward, mode, &signal, rng)?;
    let bins = spectrum.len() / BATCH;
    let turned = |(index, &z): (usize, &Complex64)| widen(z) * roots.get((index % bins * by) as u64);
    let expected: Vec<Wide> = spectrum.iter().enumerate().map(turned).collect();
    signal.chunks_mut(len).for_each(|signal| signal.rotate_right(by));
    rig.expect_close(Forward, &rig.run(Forward, mode, &signal, rng)?, &expected, 2.0).map(drop)
}

fn round_trip<T: Real>(rig: &Rig<T>, mode: Mode, rng: &mut Rng) -> Verdict {
    let signal = rig.random_input(Forward, rng);
    let spectrum = rig.run(Forward, mode, &signal, rng)?;
    rig.expect_close(Inverse, &rig.run(Inverse, mode, &spectrum, rng)?, &wide(&signal), 2.0).map(drop)
}

fn hermitian<T: Real>(rig: &Rig<T>, mode: Mode, rng: &mut Rng) -> Verdict {
    let len = rig.oracle.points();
    let signal: Vec<Complex64> = rig.random_input(Forward, rng).iter().map(|z| z.re.into()).collect();
    let spectrum = rig.run(Forward, mode, &signal, rng)?;
    let mirror = |index: usize| widen(spectrum[index / len * len + (len - index % len) % len].conj());
    rig.expect_close(Forward, &spectrum, &(0..spectrum.len()).map(mirror).collect::<Vec<_>>(), 2.0).map(drop)
}

fn batch_independence<T: Real>(rig: &Rig<T>, mode: Mode, rng: &mut Rng) -> Verdict {
    for direction in [Forward, Inverse] {
        let mut input = rig.random_input(direction, rng);
        let clean = rig.run(direction, mode, &input, rng)?;
        let (spoiled, len) = (rng.usize(..BATCH), input.len() / BATCH);
        input[spoiled * len + rng.usize(..len)].re = f64::NAN;
        let output = rig.run(direction, mode, &input, rng)?;
        let len = output.len() / BATCH;
        for (transform, (now, before)) in output.chunks(len).zip(clean.chunks(len)).enumerate() {
            if transform == spoiled {
                ensure!(
                    now.iter().any(|z| z.is_nan()),
                    "{direction:?}: a NaN vanished from transform {spoiled}"
                );
            } else {
                ensure!(
                    now == before,
                    "{direction:?}: a NaN in transform {spoiled} changed transform {transform}"
                );
            }
        }
    }
    Ok(())
}

/// The bound holds at both ends of its stated range, and a large transform costs its small
/// neighbour nothing.
fn range<T: Real>(rig: &Rig<T>, mode: Mode, rng: &mut Rng) -> Verdict {
    let reach = if is_single::<T>() { 59 } else { 499 };
    for direction in [Forward, Inverse] {
        let mut input = rig.random_input(direction, rng);
        let len = input.len() / BATCH;
        for (transform, exponent) in input.chunks_mut(len).zip([reach, 1 - reach, 0]) {
            transform.iter_mut().for_each(|z| *z *= 2f64.powi(exponent));
        }
        let output = rig.run(direction, mode, &input, rng)?;
        rig.expect_close(direction, &output, &rig.oracle.transform(direction, &input), 1.0)?;
    }
    Ok(())
}
