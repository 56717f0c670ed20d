//! Transforms with known answers, and the inputs on which other libraries went wrong.

use num_complex::Complex64;
use wavelane_core::{Complex, DftShape, DftStorage, Direction, Layout, Normalization, Real};

use super::rig::{Mode, Rig};
use crate::Level;
use crate::checks::Test;
use crate::context::Context;
use crate::failure::{Verdict, ensure, expect_eq};
use crate::number::is_single;
use crate::oracle::dft::{dft_error_bound, relative_error, to_f64};
use crate::oracle::widen;

pub(super) fn tests<T: Real>() -> Vec<Test> {
    let mut tests = vec![
        Test::of::<T>("dft/known/eleven", eleven::<T>),
        Test::of::<T>("dft/known/length_one", length_one::<T>),
        Test::of::<T>("dft/known/typed_plans", typed_plans::<T>),
    ];
    for (name, storage) in [("interleaved", DftStorage::Interleaved), ("split", DftStorage::Split)] {
        let fast = move |context: &Context| unit_square::<T>(context, DftShape::new([32_768]), storage);
        tests.push(Test::of::<T>(&format!("dft/hat/{name}"), fast).needs_len(32_768));
        let direct =
            move |context: &Context| unit_square::<T>(context, DftShape::new([32_768]).direct(), storage);
        tests.push(
            Test::of::<T>(&format!("dft/hat/direct_{name}"), direct)
                .large::<Complex<T>>(2, 32_768)
                .needs_len(1 << 22),
        );
    }
    // Past 46,341 points, j·k overflows 32 bits: signed here, and unsigned past 65,536.
    for (len, level) in
        [(46_441, if is_single::<T>() { Level::Quick } else { Level::Standard }), (65_599, Level::Standard)]
    {
        let body = move |context: &Context| {
            unit_square::<T>(context, DftShape::new([len]).direct(), DftStorage::Interleaved)
        };
        // Its N² terms take as long as a fast transform of millions.
        tests.push(Test { level, ..Test::of::<T>(&format!("dft/direct/{len}"), body).needs_len(1 << 23) });
    }
    tests
}

fn numbers<T: Real>(values: &[(f64, f64)]) -> Vec<Complex<T>> {
    values.iter().map(|&(re, im)| Complex::new(T::nearest(re), T::nearest(im))).collect()
}

fn expect_near<T: Real>(what: &str, obtained: &[Complex<T>], expected: &[(f64, f64)]) -> Verdict {
    let pairs =
        obtained.iter().zip(expected).map(|(&z, &(re, im))| (to_f64(z), widen(Complex64::new(re, im))));
    let error = relative_error(pairs);
    ensure!(
        obtained.len() == expected.len() && error <= dft_error_bound::<T>(expected.len()),
        "{what}: expected {expected:?}, obtained {obtained:?}"
    );
    Ok(())
}

fn eleven<T: Real>(context: &Context) -> Verdict {
    let engine = context.engine;
    let signal = engine.upload(&numbers::<T>(&(0..11).map(|k| (0.0, f64::from(k))).collect::<Vec<_>>()))?;
    let mut spectrum = engine.zeros(11)?;
    engine.plan_dft::<T>(DftShape::new([11]))?.forward(&signal, &mut spectrum)?;
    // X[1] is −18.73128… − 5.5i.
    let first = -5.5 / (std::f64::consts::PI / 11.0).tan();
    expect_near("bins 0 and 1 of k·i", &engine.download(&spectrum)?[..2], &[(0.0, 55.0), (first, -5.5)])
}

fn length_one<T: Real>(context: &Context) -> Verdict {
    let (engine, values) = (context.engine, numbers::<T>(&[(0.1, -2.0), (3.0, 0.7)]));
    let mut spectrum = engine.zeros(2)?;
    engine.plan_dft::<T>(DftShape::new([1]).batch(2))?.forward(&engine.upload(&values)?, &mut spectrum)?;
    expect_eq("two transforms of length 1", engine.download(&spectrum)?, values)
}

/// Each typed plan, with its arguments in parts of one buffer, on sums of two terms.
fn typed_plans<T: Real>(context: &Context) -> Verdict {
    let engine = context.engine;
    let (signal, spectrum) = ([(1.0, 2.0), (3.0, -4.0)], [(4.0, -2.0), (-2.0, 6.0)]);

    let mut both =
        engine.upload(&numbers::<T>(&[signal[0], (9.0, 9.0), signal[1], (0.0, 0.0), (0.0, 0.0)]))?;
    let (front, mut back) = both.split_at_mut(3)?;
    let shape = DftShape::new([2]).signal_layout(Layout::new([2], 0)).normalization(Normalization::Forward);
    engine.plan_dft::<T>(shape)?.forward(&front, &mut back)?;
    expect_near("a strided transform divided by N", &engine.download(&back)?, &[(2.0, -1.0), (-1.0, 3.0)])?;

    let mut parts = engine.upload(&[4.0, -2.0, -2.0, 6.0].map(T::nearest))?;
    let (mut re, mut im) = parts.split_at_mut(2)?;
    engine.plan_split_dft::<T>(DftShape::new([2]))?.inverse_in_place(&mut re, &mut im)?;
    let joined: Vec<_> = engine
        .download(&re)?
        .into_iter()
        .zip(engine.download(&im)?)
        .map(|(re, im)| Complex::new(re, im))
        .collect();
    expect_near(&format!("the split inverse of {spectrum:?}"), &joined, &signal)?;

    let mut rows = engine.zeros::<Complex<T>>(4)?;
    engine.write(&[1.0, 3.0, 9.0, 9.0, 2.0, -4.0, 9.0, 9.0].map(T::nearest), &mut rows.components_mut())?;
    engine.plan_real_dft::<T>(DftShape::new([2]).batch(2))?.forward_in_place(&mut rows)?;
    expect_near(
        "real rows in place",
        &engine.download(&rows)?,
        &[(4.0, 0.0), (-2.0, 0.0), (-2.0, 0.0), (6.0, 0.0)],
    )
}

/// The input of OpenJDK HAT's example: uniform in [0, 1), so that a plain sum loses digits.
fn unit_square<T: Real>(context: &Context, shape: DftShape, storage: DftStorage) -> Verdict {
    let (rig, mut rng) = (Rig::<T>::new(context.engine, &shape, storage)?, context.rng());
    let input: Vec<_> = (0..rig.oracle.points()).map(|_| Complex64::new(rng.f64(), rng.f64())).collect();
    let input = rig.representable(Direction::Forward, &input);
    let output = rig.run(Direction::Forward, Mode::OutOfPlace, &input, &mut rng)?;
    rig.expect_close(Direction::Forward, &output, &rig.oracle.transform(Direction::Forward, &input), 1.0)
        .map(drop)
}
