//! What the calls refuse, what they give for nothing, and their expressions and graphs on inputs with exact results.

use wavelane_core::ConvolutionMode::{Circular, Full, Valid};
use wavelane_core::ScalarType::F32;
use wavelane_core::{Array, Complex, Convolution, Element, Error, Expr, Frames, Transform, Window, f16};

use crate::checks::Test;
use crate::context::Context;
use crate::failure::{Verdict, ensure, ensure_refused, expect_eq};

pub(super) fn tests() -> Vec<Test> {
    vec![
        Test::new("signal/misuse", misuse),
        Test::on(F32, "signal/empty", empty).essential(false),
        Test::on(F32, "signal/expressions", expressions).essential(false),
        Test::on(F32, "signal/graph", graph).essential(false),
        Test::on(F32, "signal/shift", shift).essential(false),
    ]
}

fn expect_near(context: &Context, what: &str, obtained: &Array, expected: &[f32]) -> Verdict {
    let obtained = context.engine.arrays().download::<f32>(obtained)?;
    let is_near =
        obtained.len() == expected.len() && obtained.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-4);
    ensure!(is_near, "{what}: expected {expected:?}, obtained {obtained:?}");
    Ok(())
}

fn misuse(context: &Context) -> Verdict {
    let engine = context.engine;
    let zeros = |shape: &[usize]| engine.arrays().zeros(f32::TYPE, shape);
    let (matrix, complex, fft) =
        (zeros(&[4, 6])?, engine.arrays().zeros(Complex::<f32>::TYPE, &[4, 6])?, Transform::fft);
    for transform in [
        fft().axes([2]),
        fft().axes([1, 1]),
        fft().axes([]),
        fft().lengths([0]),
        fft().lengths([4, 4, 4]),
        fft().axes([0]).lengths([4, 4]),
        fft().store(Expr::value() * zeros(&[5])?),
        fft().store(Expr::index(2)),
        Transform::dct(1).lengths([1]),
        Transform::dst(5),
    ] {
        ensure_refused!(engine.transform(&matrix, &transform), Error::InvalidArgument(_));
    }
    ensure_refused!(engine.transform(zeros(&[])?, &fft()), Error::InvalidArgument(_));
    ensure_refused!(engine.transform(&complex, &Transform::rfft()), Error::WrongType { .. });
    ensure_refused!(engine.transform(&matrix, &fft().lengths([usize::MAX])), Error::TooLarge { .. });
    let plan = engine.plan_transform(fft())?;
    ensure_refused!(plan.run_into(&complex, &matrix), Error::InvalidArgument(_));
    ensure_refused!(plan.run_into(&complex, &complex.transpose()), Error::InvalidArgument(_));
    ensure_refused!(plan.run_into(&complex, &complex.step(0, -1)?), Error::Overlap { .. });

    let convolve =
        |filter: &[usize], options: Convolution| engine.convolve(&matrix, zeros(filter)?, &options);
    ensure_refused!(convolve(&[0], Convolution::new(Full)), Error::InvalidArgument(_));
    ensure_refused!(convolve(&[7], Convolution::new(Circular)), Error::InvalidArgument(_));
    ensure_refused!(convolve(&[3, 2], Convolution::new(Full)), Error::InvalidArgument(_));
    ensure_refused!(convolve(&[5, 2], Convolution::new(Valid).axes([0, 1])), Error::InvalidArgument(_));
    ensure_refused!(convolve(&[2], Convolution::new(Full).axes([])), Error::InvalidArgument(_));
    ensure_refused!(
        engine.convolve(zeros(&[0])?, &matrix, &Convolution::new(Full)),
        Error::InvalidArgument(_)
    );
    let plan = engine.plan_convolution((f32::TYPE, &[4, 6]), zeros(&[2])?, &Convolution::new(Circular))?;
    ensure_refused!(plan.run(zeros(&[4, 5])?), Error::InvalidArgument(_));
    ensure_refused!(plan.run(&complex), Error::WrongType { .. });
    ensure_refused!(plan.run_into(&matrix, &matrix), Error::Overlap { .. });
    ensure_refused!(
        engine.filter_stream((f32::TYPE, &[3]), zeros(&[2])?)?.push(&matrix),
        Error::InvalidArgument(_)
    );

    let (frames, window) = (|| Frames::new(4), |weights: &[f64]| Window::Custom(weights.into()));
    for frames in [
        Frames::new(0),
        frames().hop(0),
        frames().fft_length(3),
        frames().sample_rate(0.0),
        frames().window(window(&[1.0; 3])),
        frames().window(window(&[f64::NAN; 4])),
    ] {
        ensure_refused!(engine.plan_stft::<f32>(frames), Error::InvalidArgument(_));
    }
    ensure_refused!(engine.plan_stft::<f32>(frames().hop(usize::MAX)), Error::TooLarge { .. });
    let plan = |frames| engine.plan_stft::<f32>(frames);
    ensure_refused!(plan(Frames::new(7))?.forward(&matrix), Error::InvalidArgument(_));
    ensure_refused!(plan(frames())?.welch(zeros(&[0])?), Error::InvalidArgument(_));
    ensure_refused!(plan(frames().axis(2))?.spectrogram(&matrix), Error::InvalidArgument(_));
    ensure_refused!(
        plan(frames().window(window(&[0.0; 4])))?.spectrogram(&matrix),
        Error::InvalidArgument(_)
    );
    // A Hann window gives no weight to its first sample.
    ensure_refused!(plan(frames().hop(4))?.inverse(zeros(&[3, 5])?), Error::InvalidArgument(_));
    ensure_refused!(plan(frames())?.inverse(zeros(&[2, 5])?), Error::InvalidArgument(_));
    ensure_refused!(plan(frames())?.inverse(zeros(&[3, 0])?), Error::InvalidArgument(_));
    ensure_refused!(plan(frames())?.inverse(zeros(&[3])?), Error::InvalidArgument(_));
    Ok(())
}

fn empty(context: &Context) -> Verdict {
    let engine = context.engine;
    let zeros = |shape: &[usize]| engine.arrays().zeros(f32::TYPE, shape);
    let (none, plan) = (zeros(&[0, 8])?, engine.plan_stft::<f32>(Frames::new(4))?);
    expect_eq("a transform", engine.transform(&none, &Transform::rfft())?.shape(), &[0, 5])?;
    expect_eq(
        "a convolution",
        engine.convolve(&none, zeros(&[3])?, &Convolution::new(Full))?.shape(),
        &[0, 10],
    )?;
    expect_eq("a spectrogram", plan.spectrogram(&none)?.shape(), &[0, 3, 3])?;
    expect_eq("a mean spectrum", plan.welch(&none)?.shape(), &[0, 3])?;
    expect_eq("an inverse", plan.inverse(plan.forward(&none)?)?.shape(), &[0, 8])?;
    let padded = Transform::dct(2).lengths([2, 2]).store(Expr::value() + 1);
    expect_near(
        context,
        "a transform of padding alone",
        &engine.transform(zeros(&[0, 0])?, &padded)?,
        &[1.0; 4],
    )
}

fn expressions(context: &Context) -> Verdict {
    let engine = context.engine;
    let samples: Array = engine.upload(&[10i16, 0, 0, 0, 100, 0, 0, 0])?.shaped([2, 4])?;
    let decibels =
        Transform::rfft().store(Expr::value().norm_sqr().log10() * 10.0 + Expr::index(1).cast(f32::TYPE));
    let levels = engine.transform(samples.expr().cast(f32::TYPE), &decibels)?;
    expect_near(context, "decibels", &levels, &[20.0, 21.0, 22.0, 40.0, 41.0, 42.0])?;

    // The second array is the output, in every bin of which a result is added once.
    let (ramp, sums) = (samples.expr().cast(f32::TYPE) + Expr::flat_index().cast(f32::TYPE), levels);
    engine.plan_transform(Transform::rfft().store(Expr::value().re() + &sums))?.run_into(ramp, &sums)?;
    expect_near(context, "sums", &sums, &[36.0, 29.0, 30.0, 162.0, 139.0, 140.0])?;

    let half = |re: f32, im: f32| Complex::new(f16::from_f32(re), f16::from_f32(im));
    // In halves, 2048 + 1 would lose the 1 before the other 1 came.
    let halves: Array =
        engine.upload(&[half(2048.0, 0.0), half(1.0, 0.0), half(1.0, 0.0), half(0.0, 0.0)])?.into();
    engine.plan_transform(Transform::fft())?.run_into(&halves, &halves)?;
    let expected = vec![half(2050.0, 0.0), half(2047.0, -1.0), half(2048.0, 0.0), half(2047.0, 1.0)];
    expect_eq("halves", engine.arrays().download(&halves)?, expected)
}

/// Cold calls are recorded, and what they return is written at each replay.
fn graph(context: &Context) -> Verdict {
    let (engine, mut results) = (context.engine, Vec::new());
    let (signal, taps): (Array, Array) =
        (engine.zeros::<f32>(4)?.into(), engine.upload(&[1f32, 10.0])?.into());
    let (mut stream, frames) =
        (engine.filter_stream((f32::TYPE, &[]), &taps)?, Frames::new(2).window(Window::Rectangular));
    let graph = engine.record(|| {
        let plan = engine.plan_stft::<f32>(frames)?;
        let cosines =
            engine.transform(engine.transform(&signal, &Transform::dct(2))?, &Transform::dct(2).inverse())?;
        results.extend([
            cosines,
            plan.inverse(plan.forward(&signal)?)?,
            plan.welch(&signal)?,
            stream.push(&signal)?,
        ]);
        Ok(())
    })?;
    for (scale, carried) in [(1.0, 0.0), (2.0, 40.0)] {
        let samples = [1f32, 2.0, 3.0, 4.0].map(|sample| sample * scale);
        engine.arrays().write(bytemuck::cast_slice(&samples), &signal)?;
        graph.replay()?;
        expect_near(context, "a cosine transform and its inverse", &results[0], &samples)?;
        expect_near(context, "a short-time transform and its inverse", &results[1], &samples)?;
        expect_near(context, "the mean density", &results[2], &[0.0, 0.5 * scale * scale])?;
        expect_near(
            context,
            "a stream",
            &results[3],
            &[scale + carried, 12.0 * scale, 23.0 * scale, 34.0 * scale],
        )?;
    }
    Ok(())
}

fn shift(context: &Context) -> Verdict {
    let (engine, bins) = (context.engine, [0f32, 1.0, 2.0, 3.0, 4.0, 5.0]);
    let matrix = engine.upload(&bins)?.shaped([2, 3])?;
    expect_near(context, "one axis", &engine.fftshift(&matrix, 1)?, &[2.0, 0.0, 1.0, 5.0, 3.0, 4.0])?;
    let shifted = engine.fftshift(&matrix, ..)?;
    expect_near(context, "both axes", &shifted, &[5.0, 3.0, 4.0, 2.0, 0.0, 1.0])?;
    expect_near(context, "back again", &engine.ifftshift(&shifted, ..)?, &bins)?;
    for (least, is_real) in [(0, true), (1, false), (1021, true), (1021, false), (100_003, true)] {
        let len = engine.next_fast_len::<f32>(least, is_real)?;
        let is_smooth = (210u128.pow(16) * 4).is_multiple_of(len as u128);
        ensure!(
            is_smooth && (least.max(1)..=least.next_power_of_two()).contains(&len),
            "{len} is no fast length from {least}"
        );
    }
    Ok(())
}
