//! Complex arithmetic, filling, conversion and windows, each checked against the host's arithmetic.

use anyhow::Result;
use rayon::prelude::*;
use wavelane::{Buffer, Complex, Element, Engine, Real, ScalarType};
use wavelane_benches::{draw, draw_complex, tabulate};

use crate::suite::Suite;

const WINDOW_LEN: usize = 1024;

pub fn run<T: Real>(suite: &mut Suite<'_>) {
    complex::<T>(suite);
    arrays::<T>(suite);
}

fn complex<T: Real>(suite: &mut Suite<'_>) {
    let (ops, factor, z) = (suite.engine.complex(), T::nearest(1.5), draw_complex::<T>);
    let zero = T::nearest(0.0);
    macro_rules! each {
        ($($name:ident($($input:ident),*) of $draw:expr => $expected:expr;)*) => {$(
            map::<T, _, _, _>(
                suite,
                concat!("complex/", stringify!($name)),
                $draw,
                &|[$($input),*], output| ops.$name::<T>($($input,)* output),
                &|[$($input),*]| $expected,
            );
        )*};
    }
    each! {
        add(a, b) of z => a + b;
        sub(a, b) of z => a - b;
        mul(a, b) of z => a * b;
        div(a, b) of z => a / b;
        div_scaled(a, b) of z => a.div_scaled(b);
        mul_add(a, b, c) of z => a.mul_add(b, c);
        neg(a) of z => -a;
        conj(a) of z => a.conj();
        re(a) of z => a.re;
        im(a) of z => a.im;
        norm_sqr(a) of z => a.norm_sqr();
        abs(a) of z => a.abs();
        abs_scaled(a) of z => a.abs_scaled();
        from_real(re) of draw::<T> => Complex::new(re, zero);
        from_parts(re, im) of draw::<T> => Complex::new(re, im);
    }
    map::<T, _, _, _>(suite, "complex/scale", z, &|[a], output| ops.scale(a, factor, output), &|[a]| {
        a * factor
    });
    if T::TYPE.scalar() == ScalarType::F64 {
        let convert =
            |[a]: &[Buffer<Complex<T>>; 1], output: &mut Buffer<Complex<f32>>| ops.convert(a, output);
        map::<T, _, _, _>(suite, "complex/convert", z, &convert, &|[a]| a.convert());
    }
    assign::<T, _>(suite, "complex/add_assign", &|[_, b], a| ops.add_assign(a, b), &|[a, b]| a + b);
    assign::<T, _>(suite, "complex/sub_assign", &|[_, b], a| ops.sub_assign(a, b), &|[a, b]| a - b);
    assign::<T, _>(suite, "complex/mul_assign", &|[_, b], a| ops.mul_assign(a, b), &|[a, b]| a * b);
    assign::<T, _>(suite, "complex/div_assign", &|[_, b], a| ops.div_assign(a, b), &|[a, b]| a / b);
    assign::<T, _>(suite, "complex/scale_assign", &|[_], a| ops.scale_assign(a, factor), &|[a]| a * factor);
}

fn arrays<T: Real>(suite: &mut Suite<'_>) {
    let (engine, len, half) = (suite.engine, suite.len, T::nearest(0.5));
    map::<T, T, T, 0>(suite, "array/fill", draw, &|[], output| engine.fill(output, half), &|[]| half);
    let reading = |index| T::nearest(draw::<f64>(index) * 1000.0);
    let whole = |[value]: [T; 1]| Into::<f64>::into(value) as i32;
    map::<T, _, _, _>(suite, "array/convert_to_i32", reading, &|[from], to| engine.convert(from, to), &whole);

    suite.bench::<T, _>("array/iota", || Ok(engine.zeros(len)?)).moving(len * size_of::<T>()).run(
        |output| engine.iota(output, half, half),
        |output, ()| holds(engine, output, &|index| half + T::nearest(index as f64) * half),
    );

    let prepare = || {
        let upload = |len| engine.upload(&tabulate(len, draw::<T>));
        Ok((upload(len)?, upload(WINDOW_LEN)?, engine.zeros::<T>(len)?))
    };
    let windowed = |index| draw::<T>(index) * draw(index % WINDOW_LEN);
    let bytes = 2 * len * size_of::<T>();
    suite.bench::<T, _>("array/multiply_rows", prepare).moving(bytes).run(
        |(rows, window, output)| engine.multiply_rows(rows, window, output),
        |(_, _, output), ()| holds(engine, output, &windowed),
    );
    let bench = suite.bench::<T, _>("array/multiply_rows_assign", prepare).moving(bytes);
    bench.resetting(|(first, _, rows)| engine.copy(first, rows)).run(
        |(_, window, rows)| engine.multiply_rows_assign(rows, window),
        |(_, _, rows), ()| holds(engine, rows, &windowed),
    );
}

type Work<'a, I, O, const N: usize> = &'a dyn Fn(&[Buffer<I>; N], &mut Buffer<O>) -> wavelane::Result<()>;
type Expected<'a, I, O, const N: usize> = &'a (dyn Fn([I; N]) -> O + Sync);

/// From `N` inputs, which are successive stretches of the sequence `input`, to an output.
fn map<T: Real, I: Element, O: Element, const N: usize>(
    suite: &mut Suite<'_>,
    name: &str,
    input: fn(usize) -> I,
    work: Work<'_, I, O, N>,
    expected: Expected<'_, I, O, N>,
) {
    let bytes_each = N * size_of::<I>() + size_of::<O>();
    measure::<T, I, O, N>(suite, name, input, bytes_each, [&|_, _| Ok(()), work], expected);
}

/// As [`map`], but the output starts each run as a copy of the first input.
fn assign<T: Real, const N: usize>(
    suite: &mut Suite<'_>,
    name: &str,
    work: Work<'_, Complex<T>, Complex<T>, N>,
    expected: Expected<'_, Complex<T>, Complex<T>, N>,
) {
    let (engine, bytes_each) = (suite.engine, (N + 1) * size_of::<Complex<T>>());
    let reset = |inputs: &[Buffer<_>; N], output: &mut Buffer<_>| engine.copy(&inputs[0], output);
    measure::<T, _, _, N>(suite, name, draw_complex, bytes_each, [&reset, work], expected);
}

fn measure<T: Real, I: Element, O: Element, const N: usize>(
    suite: &mut Suite<'_>,
    name: &str,
    input: fn(usize) -> I,
    bytes_each: usize,
    [reset, work]: [Work<'_, I, O, N>; 2],
    expected: Expected<'_, I, O, N>,
) {
    let (engine, len) = (suite.engine, suite.len);
    let prepare = || {
        let inputs = (0..N).map(|which| engine.upload(&tabulate(len, |index| input(which * len + index))));
        let inputs: [Buffer<I>; N] =
            inputs.collect::<wavelane::Result<Vec<_>>>()?.try_into().expect("there are N");
        Ok((inputs, engine.zeros::<O>(len)?))
    };
    let expected = |index| expected(std::array::from_fn(|which| input(which * len + index)));
    let bench = suite.bench::<T, _>(name, prepare).moving(len * bytes_each);
    (bench.resetting(|(inputs, output)| reset(inputs, output)))
        .run(|(inputs, output)| work(inputs, output), |(_, output), ()| holds(engine, output, &expected));
}

/// Whether each element is the expected one: to the bit, unless the device's f32 division is not exact.
fn holds<O: Element>(
    engine: &Engine,
    output: &Buffer<O>,
    expected: &(dyn Fn(usize) -> O + Sync),
) -> Result<bool> {
    let is_exact = engine.info().capabilities.f32_exact_division || O::TYPE.scalar() != ScalarType::F32;
    let is_close = |found: O, expected: O| {
        let [found, expected] =
            [&found, &expected].map(|z| bytemuck::cast_slice::<O, f32>(std::slice::from_ref(z)));
        let size: f32 = expected.iter().map(|part| part.abs()).sum();
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 8.0 * f32::EPSILON * size)
    };
    let agrees = |(index, &found)| found == expected(index) || !is_exact && is_close(found, expected(index));
    Ok(engine.download(output)?.par_iter().enumerate().all(agrees))
}
