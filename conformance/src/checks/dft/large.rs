//! The standard level's transforms: very long ones, very large batches, and every short length.

use num_complex::Complex64;
use qd::Quad;
use rayon::prelude::*;
use wavelane_core::{Buffer, Complex, DeviceKind, DftShape, DftStorage, Real};

use super::accuracy::{check_shape, note_error};
use crate::Level;
use crate::checks::Test;
use crate::checks::large::filled;
use crate::context::Context;
use crate::failure::{Verdict, ensure};
use crate::generate::signed_unit;
use crate::oracle::dft::to_f64;
use crate::oracle::dft::{ExactSpectrum, dft_error_bound};
use crate::oracle::roots::Roots;
use crate::oracle::{Wide, ZERO, widen};

const SEVEN_TO_THE_NINTH: usize = 40_353_607;
const SWEEP_END: usize = 2048;
const SWEEP_PIECE: usize = 32;

pub(super) fn tests<T: Real>() -> Vec<Test> {
    let mut tests = Vec::new();
    for (name, storage, lengths) in [
        ("2^20", DftStorage::Interleaved, vec![1 << 20]),
        ("1000003", DftStorage::Interleaved, vec![1_000_003]),
        ("real_2^20", DftStorage::Real, vec![1 << 20]),
        ("2d", DftStorage::Interleaved, vec![1024, 1024]),
        ("3d_real", DftStorage::Real, vec![128, 96, 128]),
    ] {
        let (len, shape) = (lengths.iter().product(), DftShape::new(lengths));
        let body = move |context: &Context| check_shape::<T>(context, &shape, storage);
        tests.push(Test::of::<T>(&format!("dft/large/{name}"), body).large::<Complex<T>>(2, len));
    }
    for (name, len) in [("2^24", 1 << 24), ("2^27", 1 << 27)] {
        let body = move |context: &Context| impulses::<T>(context, len);
        tests.push(Test::of::<T>(&format!("dft/large/{name}"), body).large::<Complex<T>>(4, len));
    }
    let rows = ((1u64 << 32) / size_of::<Complex<T>>() as u64 / 1024) as usize + 3;
    tests.extend([
        Test::of::<T>("dft/large/7^9", ones::<T>).large::<Complex<T>>(4, SEVEN_TO_THE_NINTH),
        Test::of::<T>("dft/large/over_4_gib", move |context| far_rows::<T>(context, rows))
            .large::<Complex<T>>(2, rows * 1024),
    ]);

    tests.extend(sweeps::<T>());
    tests
}

/// Compiling takes the time, so the lengths come in pieces that processes can share out.
fn sweeps<T: Real>() -> impl Iterator<Item = Test> {
    let every = (1..=SWEEP_END).step_by(SWEEP_PIECE).map(|first| {
        let last = first + SWEEP_PIECE - 1;
        let body = move |context: &Context| sweep::<T>(context, (first..=last).collect());
        Test::of::<T>(&format!("dft/sweep/{first}-{last}"), body).needs_len(3 * last)
    });
    let seeded = (1..=12).map(|piece| {
        let body = |context: &Context| {
            let mut rng = context.rng();
            sweep::<T>(context, (0..4).map(|_| libm::exp2(11.0 + 9.0 * rng.f64()) as usize).collect())
        };
        // A length with a large prime factor is padded, so its scratch is several times its data.
        Test {
            buffer_bytes: 128 << 20,
            ..Test::of::<T>(&format!("dft/sweep/seeded_{piece}"), body).needs_len(1 << 20)
        }
    });
    every
        .chain(seeded)
        .map(|test| Test { level: Level::Standard, ..test }.only_on(|device| device.kind == DeviceKind::Gpu))
}

fn sweep<T: Real>(context: &Context, lengths: Vec<usize>) -> Verdict {
    context.engine.info().require(T::TYPE)?;
    let failure = |len: usize| {
        let shape = DftShape::new([len]).batch(if len <= SWEEP_END { 3 } else { 1 });
        check_shape::<T>(context, &shape, DftStorage::Interleaved).err().map(|failure| (len, failure))
    };
    let (failed, failures): (Vec<_>, Vec<_>) = lengths.into_iter().filter_map(failure).unzip();
    ensure!(failed.is_empty(), "lengths {failed:?} failed; the first: {}", failures[0]);
    Ok(())
}

/// Holds a buffer to a closed form, a piece at a time.
fn expect_close<T: Real>(
    context: &Context,
    what: &str,
    buffer: &Buffer<Complex<T>>,
    bounds: f64,
    exact: impl Fn(usize) -> Wide + Sync,
) -> Verdict {
    const PIECE: usize = 1 << 22;
    let square = |z: Wide| z.re.0 * z.re.0 + z.im.0 * z.im.0;
    let mut sums = Complex64::default();
    for start in (0..buffer.len()).step_by(PIECE) {
        let piece = context.engine.download(&buffer.slice(start..buffer.len().min(start + PIECE))?)?;
        let error_and_norm = |(index, &z): (usize, &Complex<T>)| {
            let exact = exact(start + index);
            Complex64::new(square(widen(to_f64(z)) - exact), square(exact))
        };
        sums += piece.par_iter().enumerate().map(error_and_norm).sum::<Complex64>();
    }
    let (error, allowed) = ((sums.re / sums.im).sqrt(), bounds * dft_error_bound::<T>(buffer.len()));
    ensure!(error <= allowed, "{what} has a relative error of {error:.2e}, and {allowed:.2e} is allowed");
    if bounds == 1.0 {
        note_error::<T>(context, buffer.len(), error);
    }
    Ok(())
}

fn one<T: Real>() -> Complex<T> {
    Complex::new(T::nearest(1.0), T::zeroed())
}

fn ones<T: Real>(context: &Context) -> Verdict {
    let engine = context.engine;
    let plan = engine.plan_dft::<T>(DftShape::new([SEVEN_TO_THE_NINTH]))?;
    let mut data = filled(engine, one(), SEVEN_TO_THE_NINTH)?;
    plan.forward_in_place(&mut data)?;
    let total = Wide::new(Quad::from(SEVEN_TO_THE_NINTH as f64), Quad::ZERO);
    expect_close(context, "the spectrum of ones", &data, 1.0, |k| if k == 0 { total } else { ZERO })
}

/// Two impulses give a dense spectrum with a closed form, whose inverse gives them back.
fn impulses<T: Real>(context: &Context, len: usize) -> Verdict {
    let engine = context.engine;
    let plan = engine.plan_dft::<T>(DftShape::new([len]))?;
    let (places, roots) = ([1, context.rng().usize(len / 2..len) | 1], Roots::new(len));
    let (mut signal, mut spectrum) = (engine.zeros(len)?, engine.zeros(len)?);
    places
        .iter()
        .try_for_each(|&place| engine.write(&[one::<T>()], &mut signal.slice_mut(place..=place)?))?;
    plan.forward(&signal, &mut spectrum)?;
    let bin = |k: usize| places.iter().fold(ZERO, |sum, &place| sum + roots.get(place as u64 * k as u64));
    expect_close(context, "the spectrum of two impulses", &spectrum, 1.0, bin)?;
    plan.inverse_in_place(&mut spectrum)?;
    let sample = |j| if places.contains(&j) { Wide::new(Quad::ONE, Quad::ZERO) } else { ZERO };
    expect_close(context, "their round trip", &spectrum, 2.0, sample)
}

/// Rows at the start, in the middle and on both sides of the 4 GiB mark.
fn far_rows<T: Real>(context: &Context, rows: usize) -> Verdict {
    const LEN: usize = 1024;
    let (engine, mut rng) = (context.engine, context.rng());
    let plan = engine.plan_dft::<T>(DftShape::new([LEN]).batch(rows))?;
    let (mut signal, mut spectrum) = (engine.zeros(rows * LEN)?, engine.zeros(rows * LEN)?);
    let mut planted = Vec::new();
    for row in [0, 2, rows / 2, rows - 4, rows - 3, rows - 1] {
        let mut part = || T::nearest(signed_unit(&mut rng));
        let values: Vec<_> = (0..LEN).map(|_| Complex::new(part(), part())).collect();
        engine.write(&values, &mut signal.slice_mut(row * LEN..(row + 1) * LEN)?)?;
        planted.push((row, ExactSpectrum::of(&values)));
    }
    plan.forward(&signal, &mut spectrum)?;
    plan.forward_in_place(&mut signal)?;
    for (mode, output) in [("out of place", &spectrum), ("in place", &signal)] {
        for (row, exact) in &planted {
            let error = exact.relative_error(&engine.download(&output.slice(row * LEN..(row + 1) * LEN)?)?);
            ensure!(
                error <= dft_error_bound::<T>(LEN),
                "{mode}, row {row} of {rows} has a relative error of {error:.2e}"
            );
        }
    }
    Ok(())
}
