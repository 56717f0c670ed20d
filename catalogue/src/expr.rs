//! Expressions, written to an array or summed as they are read.

use wavelane_conformance::exact;
use wavelane_core::{Array, Element, Engine, Expr, Input, Real, Result, bf16};

use crate::benchmark::Benchmark;
use crate::check::{same_elements, worst_of};
use crate::data::{Data, draw, tabulate};
use crate::job::Rig;

/// Each expression on arrays of `len` elements, a multiple of 1,024.
pub fn all(len: usize) -> Vec<Benchmark> {
    let (a, b) = (Data::of(len, draw::<f32>), Data::of(len, move |index| draw::<f32>(len + index)));
    let halves = [&a, &b].map(|data| {
        let data = data.clone();
        Data::of(len, move |index| bf16::from_f32(data.values()[index]))
    });
    vec![
        arithmetic([&a, &b], |value| value, |value| value),
        arithmetic(halves.each_ref(), bf16::to_f32, bf16::from_f32),
        functions([&a, &b]),
        standardized(&a),
        squared_error([&a, &b]),
    ]
}

/// The text of [`arithmetic`], which Python reads too.
pub const ARITHMETIC: &str = "(a * b + 0.5) * (a - b) + (a * a - b * 0.25) * 3";

fn on_host<T: Real>(a: T, b: T) -> T {
    (a * b + T::nearest(0.5)) * (a - b) + (a * a - b * T::nearest(0.25)) * T::nearest(3.0)
}

/// `text` of the arrays `a` and `b`. Where `b` is shorter it is one row, and `a` has rows of that length.
fn stored<T: Element>(
    name: &str,
    text: &'static str,
    [a, b]: [&Data<T>; 2],
    judge: impl Fn(&[T], &[T], &[T]) -> exact::Judgement + 'static,
) -> Benchmark {
    let (inputs, len) = ([a.clone(), b.clone()], a.count());
    let set_up = move |rig: &mut Rig| {
        let shape = [len / inputs[1].count(), inputs[1].count()];
        let (a, b) = (rig.input(&inputs[0])?.shaped(shape)?, rig.input(&inputs[1])?);
        let (expr, output) =
            (Expr::parse(text, &[("a", a.expr()), ("b", b.expr())])?, rig.output::<T>(len)?.shaped(shape)?);
        Ok(move |engine: &Engine| engine.evaluate_into(&expr, &output))
    };
    let arrays = if b.count() == len { 3 } else { 2 };
    Benchmark::new::<T, _, _>(format!("expression/{name}"), len, set_up, move |rig, ()| {
        judge(rig.given(0), rig.given(1), rig.result(0))
    })
    .moving(arrays * size_of::<T>())
}

/// Ten operations on two arrays, whose elements are computed as `W`.
pub fn arithmetic<T: Element, W: Real>(
    inputs: [&Data<T>; 2],
    widen: fn(T) -> W,
    round: fn(W) -> T,
) -> Benchmark {
    stored("arithmetic", ARITHMETIC, inputs, move |a, b, obtained| {
        same_elements(obtained, &tabulate(a.len(), |index| round(on_host(widen(a[index]), widen(b[index])))))
    })
}

/// `exp(a) * tanh(b)`, within the sum of their bounds and the product's rounding.
pub fn functions(inputs: [&Data<f32>; 2]) -> Benchmark {
    stored("functions", "exp(a) * tanh(b)", inputs, |a, b, obtained| {
        worst_of("element", a.len(), |index| {
            let exact = f64::from(a[index]).exp() * f64::from(b[index]).tanh();
            let error = (f64::from(obtained[index]) - exact).abs() / exact.abs().max(f64::MIN_POSITIVE);
            match error <= 8.5 * f64::from(f32::EPSILON) {
                true => Ok(error),
                false => {
                    Err(wavelane_conformance::Failure::Wrong(format!("{} is not {exact}", obtained[index])))
                }
            }
        })
    })
}

/// Rows of 1,024, less one row and scaled.
pub fn standardized(values: &Data<f32>) -> Benchmark {
    stored("broadcast", "(a - b) * 4", [values, &Data::of(1024, draw::<f32>)], |a, b, obtained| {
        same_elements(obtained, &tabulate(a.len(), |index| (a[index] - b[index % b.len()]) * 4.0))
    })
}

/// Σ (|a − b| / 2)², left on the device.
pub fn squared_error(inputs: [&Data<f32>; 2]) -> Benchmark {
    let (inputs, len) = (inputs.map(Data::clone), inputs[0].count());
    let set_up = move |rig: &mut Rig| {
        let (a, b) = (rig.input(&inputs[0])?, rig.input(&inputs[1])?);
        Ok(move |engine: &Engine| -> Result<Array> {
            engine.sum_along(((a.expr() - b.array()).abs() / 2).square(), ..)
        })
    };
    let judge = move |rig: &Rig, sum: &Array| {
        let (a, b) = (rig.given::<f32>(0), rig.given::<f32>(1));
        let exact = exact::Moments::of(&tabulate(len, |index| ((a[index] - b[index]) / 2.0).powi(2)));
        exact.judge_sum(rig.engine.arrays().download(sum)?[0])
    };
    Benchmark::new::<f32, _, _>("expression/squared_error", len, set_up, judge).moving(2 * size_of::<f32>())
}
