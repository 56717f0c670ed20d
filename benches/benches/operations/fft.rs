//! Fourier transforms. The last of each batch is checked.

use anyhow::Result;
use rustfft::FftPlanner;
use rustfft::num_complex::Complex64;
use wavelane::{Buffer, Complex, DftShape, Element, Engine, Real};
use wavelane_benches::{draw, draw_complex, tabulate, uniform, uniform_complex};
use wavelane_conformance::{ExactSpectrum, dft_error_bound};

use crate::suite::Suite;

const LENGTH: usize = 1024;
/// Short, smooth, prime, and of several passes. A length above the suite's is left out.
const OTHER_LENGTHS: [usize; 5] = [64, 1000, 1009, 65_536, 1 << 20];

/// Which of a plan's four calls.
#[derive(Clone, Copy)]
struct Call {
    name: &'static str,
    is_inverse: bool,
    is_in_place: bool,
}

const CALLS: [Call; 4] = [
    Call { name: "forward", is_inverse: false, is_in_place: false },
    Call { name: "inverse", is_inverse: true, is_in_place: false },
    Call { name: "forward_in_place", is_inverse: false, is_in_place: true },
    Call { name: "inverse_in_place", is_inverse: true, is_in_place: true },
];

pub fn run<T: Real>(suite: &mut Suite<'_>) {
    for call in CALLS {
        interleaved::<T>(suite, call, &[LENGTH]);
        split::<T>(suite, call);
        real::<T>(suite, call);
    }
    let (len, forward) = (suite.len, CALLS[0]);
    for length in OTHER_LENGTHS.into_iter().filter(|&length| length <= len) {
        interleaved::<T>(suite, forward, &[length]);
    }
    let side = |axes: u32| 1 << (len.ilog2().min(18) / axes);
    interleaved::<T>(suite, forward, &[side(2); 2]);
    interleaved::<T>(suite, forward, &[side(3); 3]);
    direct::<T>(suite);
    planning::<T>(suite);
}

fn interleaved<T: Real>(suite: &mut Suite<'_>, call: Call, lengths: &[usize]) {
    let (engine, points) = (suite.engine, lengths.iter().product::<usize>());
    let shape: Vec<String> = lengths.iter().map(usize::to_string).collect();
    let (name, len) = (format!("fft/{}/{}", call.name, shape.join("x")), suite.len / points * points);
    let prepare = || {
        let plan = engine.plan_dft::<T>(DftShape::new(lengths).batch(len / points))?;
        Ok((plan, engine.upload(&uniform_complex::<T>(len))?, engine.zeros(len)?))
    };
    let bench = suite.bench::<T, _>(&name, prepare).counting(len);
    bench.resetting(|(_, input, output)| restore(engine, call, input, output)).run(
        |(plan, input, output)| match (call.is_inverse, call.is_in_place) {
            (false, false) => plan.forward(input, output),
            (true, false) => plan.inverse(input, output),
            (false, true) => plan.forward_in_place(output),
            (true, true) => plan.inverse_in_place(output),
        },
        |(_, input, output), ()| {
            let (input, output) = (last(engine, input, points)?, last(engine, output, points)?);
            Ok(match lengths {
                [length] => agree(call, input, output, dft_error_bound::<T>(*length)),
                _ => is_spectrum_of_array(&output, &input, lengths),
            })
        },
    );
}

fn split<T: Real>(suite: &mut Suite<'_>, call: Call) {
    let (engine, len, name) = (suite.engine, suite.len, format!("fft/split_{}/{LENGTH}", call.name));
    // Each buffer has all the real parts, then all the imaginary ones.
    let prepare = || {
        let plan = engine.plan_split_dft::<T>(DftShape::new([LENGTH]).batch(len / LENGTH))?;
        Ok((plan, engine.upload(&uniform::<T>(2 * len))?, engine.zeros::<T>(2 * len)?))
    };
    let last_row = |buffer: &Buffer<T>| -> Result<Vec<Complex<T>>> {
        let (re, im) = (engine.download(&buffer.slice(len - LENGTH..len)?)?, last(engine, buffer, LENGTH)?);
        Ok(re.into_iter().zip(im).map(|(re, im)| Complex::new(re, im)).collect())
    };
    suite
        .bench::<T, _>(&name, prepare)
        .resetting(|(_, input, output)| restore(engine, call, input, output))
        .run(
            |(plan, input, output)| {
                let (input, (mut re, mut im)) =
                    ((&input.slice(..len)?, &input.slice(len..)?), output.split_at_mut(len)?);
                match (call.is_inverse, call.is_in_place) {
                    (false, false) => plan.forward(input, (&mut re, &mut im)),
                    (true, false) => plan.inverse(input, (&mut re, &mut im)),
                    (false, true) => plan.forward_in_place(&mut re, &mut im),
                    (true, true) => plan.inverse_in_place(&mut re, &mut im),
                }
            },
            |(_, input, output), ()| {
                Ok(agree(call, last_row(input)?, last_row(output)?, dft_error_bound::<T>(LENGTH)))
            },
        );
}

fn real<T: Real>(suite: &mut Suite<'_>, call: Call) {
    const BINS: usize = LENGTH / 2 + 1;
    let (engine, len, name) = (suite.engine, suite.len, format!("fft/real_{}/{LENGTH}", call.name));
    let (batch, zero) = (len / LENGTH, T::nearest(0.0));
    // Both buffers have room for the spectra. In place, a signal starts where its spectrum does.
    let prepare = || {
        let is_real = |index: usize| call.is_inverse && [0, BINS - 1].contains(&(index % BINS));
        let input = tabulate(batch * BINS, |index| match is_real(index) {
            true => Complex::new(draw(2 * index), zero),
            false => draw_complex::<T>(index),
        });
        let plan = engine.plan_real_dft::<T>(DftShape::new([LENGTH]).batch(batch))?;
        Ok((plan, engine.upload(&input)?, engine.zeros::<Complex<T>>(batch * BINS)?))
    };
    let last_signal = |buffer: &Buffer<Complex<T>>| -> Result<Vec<Complex<T>>> {
        let start = (batch - 1) * if call.is_in_place { 2 * BINS } else { LENGTH };
        let signal = engine.download(&buffer.components().slice(start..start + LENGTH)?)?;
        Ok(signal.into_iter().map(Complex::from).collect())
    };
    let last_spectrum = |buffer: &Buffer<Complex<T>>| -> Result<Vec<Complex<T>>> {
        let bins = last(engine, buffer, BINS)?;
        Ok((0..LENGTH).map(|bin| if bin < BINS { bins[bin] } else { bins[LENGTH - bin].conj() }).collect())
    };
    suite
        .bench::<T, _>(&name, prepare)
        .resetting(|(_, input, output)| restore(engine, call, input, output))
        .run(
            |(plan, input, output)| match (call.is_inverse, call.is_in_place) {
                (false, false) => plan.forward(&input.components().slice(..len)?, output),
                (true, false) => plan.inverse(input, &mut output.components_mut().slice_mut(..len)?),
                (false, true) => plan.forward_in_place(output),
                (true, true) => plan.inverse_in_place(output),
            },
            |(_, input, output), ()| {
                let (input, output) = match call.is_inverse {
                    true => (last_spectrum(input)?, last_signal(output)?),
                    false => (last_signal(input)?, last_spectrum(output)?),
                };
                Ok(agree(call, input, output, dft_error_bound::<T>(LENGTH)))
            },
        );
}

fn direct<T: Real>(suite: &mut Suite<'_>) {
    let (engine, length) = (suite.engine, 4 * suite.len.isqrt());
    let name = format!("fft/direct/{length}");
    let bound = 3.0 * if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
    let prepare = || {
        let plan = engine.plan_dft::<T>(DftShape::new([length]).direct())?;
        Ok((plan, engine.upload(&uniform_complex::<T>(length))?, engine.zeros(length)?))
    };
    suite.bench::<T, _>(&name, prepare).counting(length * length).run(
        |(plan, signal, spectrum)| plan.forward(signal, spectrum),
        |(_, _, spectrum), ()| {
            Ok(agree(CALLS[0], uniform_complex(length), engine.download(spectrum)?, bound))
        },
    );
}

/// With its kernels already compiled.
fn planning<T: Real>(suite: &mut Suite<'_>) {
    let (engine, name) = (suite.engine, format!("fft/plan/{LENGTH}"));
    suite.bench::<T, _>(&name, || Ok(())).counting(1).on_host_clock().run(
        |()| engine.plan_dft::<T>(DftShape::new([LENGTH])),
        |(), plan| {
            let mut data = engine.upload(&uniform_complex::<T>(LENGTH))?;
            plan.forward_in_place(&mut data)?;
            Ok(agree(
                CALLS[0],
                uniform_complex(LENGTH),
                engine.download(&data)?,
                dft_error_bound::<T>(LENGTH),
            ))
        },
    );
}

fn restore<E: Element>(
    engine: &Engine,
    call: Call,
    input: &Buffer<E>,
    output: &mut Buffer<E>,
) -> wavelane::Result<()> {
    if call.is_in_place { engine.copy(input, output) } else { Ok(()) }
}

fn last<E: Element>(engine: &Engine, buffer: &Buffer<E>, len: usize) -> Result<Vec<E>> {
    Ok(engine.download(&buffer.slice(buffer.len() - len..)?)?)
}

/// Whether the one of the two that is a spectrum is that of the other.
fn agree<T: Real>(call: Call, input: Vec<Complex<T>>, output: Vec<Complex<T>>, bound: f64) -> bool {
    let (signal, spectrum) = if call.is_inverse { (output, input) } else { (input, output) };
    ExactSpectrum::of(&signal).relative_error(&spectrum) <= bound
}

/// The oracle that is public takes one axis, so this goes axis by axis with RustFFT in f64.
fn is_spectrum_of_array<T: Real>(spectrum: &[Complex<T>], signal: &[Complex<T>], lengths: &[usize]) -> bool {
    let widen = |z: &Complex<T>| Complex64::new(z.re.into(), z.im.into());
    let (points, mut array) = (signal.len(), signal.iter().map(widen).collect::<Vec<_>>());
    for &length in lengths.iter().rev() {
        FftPlanner::new().plan_fft_forward(length).process(&mut array);
        // The axis that is done goes to the front.
        let rows = points / length;
        array = tabulate(points, |index| array[index % rows * length + index / rows]);
    }
    let gap: f64 = spectrum.iter().zip(&array).map(|(z, right)| (widen(z) - right).norm_sqr()).sum();
    let energy: f64 = array.iter().map(Complex64::norm_sqr).sum();
    (gap / energy).sqrt() <= dft_error_bound::<T>(points) + dft_error_bound::<f64>(points)
}
