//! Complex arithmetic, filling, conversion and windows.

use wavelane_conformance::exact::{Judgement, judge_complex};
use wavelane_core::{Buffer, Complex, ComplexOp, Element, Engine, Real, Result, ScalarType};

use crate::benchmark::Benchmark;
use crate::check::same_elements;
use crate::data::{Data, draw, tabulate, uniform};
use crate::job::Rig;

const FACTOR: f64 = 1.5;
const WINDOW_LEN: usize = 1024;

type Call<I, O> = fn(&Engine, &[Buffer<I>], &mut Buffer<O>) -> Result<()>;

/// Each complex operation on `len` numbers.
pub fn complex<T: Real>(len: usize) -> Vec<Benchmark> {
    macro_rules! each {
        ($($op:ident: $call:ident($($input:literal),*)),*) => {vec![$(
            of_op::<T, _, _>(stringify!($call), ComplexOp::$op, len, |engine, inputs, output| {
                engine.complex().$call::<T>($(&inputs[$input],)* output)
            })
        ),*]};
    }
    macro_rules! each_in_place {
        ($($op:ident: $call:ident),*) => {[$(
            of_op::<T, Complex<T>, _>(stringify!($call), ComplexOp::$op, len, |engine, inputs, a| {
                engine.complex().$call::<T>(a, &inputs[1])
            })
        ),*]};
    }
    let mut all = each! {
        Add: add(0, 1), Sub: sub(0, 1), Mul: mul(0, 1), Div: div(0, 1), DivScaled: div_scaled(0, 1),
        MulAdd: mul_add(0, 1, 2), Neg: neg(0), Conj: conj(0), Re: re(0), Im: im(0), NormSqr: norm_sqr(0),
        Abs: abs(0), AbsScaled: abs_scaled(0), FromReal: from_real(0), FromParts: from_parts(0, 1)
    };
    all.extend(each_in_place!(Add: add_assign, Sub: sub_assign, Mul: mul_assign, Div: div_assign));
    let scale: Call<Complex<T>, _> =
        |engine, a, output| engine.complex().scale(&a[0], T::nearest(FACTOR), output);
    let scale_assign: Call<Complex<T>, _> =
        |engine, _, a| engine.complex().scale_assign(a, T::nearest(FACTOR));
    all.push(of_op::<T, _, _>("scale", ComplexOp::Scale, len, scale));
    all.push(of_op::<T, _, _>("scale_assign", ComplexOp::Scale, len, scale_assign));
    if T::TYPE.scalar() == ScalarType::F64 {
        let narrow: Call<Complex<T>, Complex<f32>> =
            |engine, a, output| engine.complex().convert(&a[0], output);
        all.push(of_op::<T, _, _>("convert", ComplexOp::Convert, len, narrow));
    }
    all
}

/// The inputs are successive stretches of one sequence.
fn of_op<T: Real, I: Element, O: Element>(
    name: &str,
    op: ComplexOp,
    len: usize,
    call: Call<I, O>,
) -> Benchmark {
    let scalars = len * I::TYPE.components();
    let stretch = |input| Data::of(scalars, move |index| draw::<T>(input * scalars + index));
    let data: Vec<_> = (0..op.arity()).map(stretch).collect();
    let judge = move |rig: &Rig, (): &()| {
        let (device, inputs) =
            (&rig.engine.info().capabilities, (0..op.arity()).map(|input| rig.given(input)));
        match O::TYPE.scalar() {
            ScalarType::F32 => {
                judge_complex::<T, f32>(device, op, &Vec::from_iter(inputs), FACTOR, rig.result(0))
            }
            _ => judge_complex::<T, f64>(device, op, &Vec::from_iter(inputs), FACTOR, rig.result(0)),
        }
    };
    let bytes_each = op.arity() * size_of::<I>() + size_of::<O>();
    mapping(format!("complex/{name}"), data, len, call, judge).moving(bytes_each)
}

/// Filling, conversion and a window. The definition of each is one operation of the host's.
pub fn arrays<T: Real>(values: &Data<T>) -> Vec<Benchmark> {
    let (len, window) = (values.count(), uniform::<T>(WINDOW_LEN));
    let (readings, rows) =
        (Data::of(len, |index| T::nearest(draw::<f64>(index) * 1000.0)), [values.clone(), window]);
    let windowed = |inputs: &[&[T]], at: usize| inputs[0][at] * inputs[1][at % WINDOW_LEN];
    vec![
        of_array::<T, T>(
            "fill",
            &[],
            len,
            |engine, _, to| engine.fill(to, T::nearest(0.5)),
            |_, _| T::nearest(0.5),
        ),
        of_array::<T, T>(
            "iota",
            &[],
            len,
            |engine, _, to| engine.iota(to, T::nearest(0.5), T::nearest(0.5)),
            |_, at| T::nearest(0.5) + T::nearest(at as f64) * T::nearest(0.5),
        ),
        of_array::<T, i32>(
            "convert_to_i32",
            &[readings],
            len,
            |engine, from, to| engine.convert(&from[0], to),
            |from, at| Into::<f64>::into(from[0][at]) as i32,
        ),
        of_array(
            "multiply_rows",
            &rows,
            len,
            |engine, a, to| engine.multiply_rows(&a[0], &a[1], to),
            windowed,
        ),
        of_array(
            "multiply_rows_assign",
            &rows,
            len,
            |engine, a, to| engine.multiply_rows_assign(to, &a[1]),
            windowed,
        ),
    ]
}

fn of_array<T: Real, O: Element>(
    name: &str,
    data: &[Data<T>],
    len: usize,
    call: Call<T, O>,
    expected: fn(&[&[T]], usize) -> O,
) -> Benchmark {
    let inputs = data.len();
    let judge = move |rig: &Rig, (): &()| {
        let given: Vec<&[T]> = (0..inputs).map(|input| rig.given(input)).collect();
        same_elements(rig.result(0), &tabulate(len, |at| expected(&given, at)))
    };
    let bytes_each = inputs.min(1) * size_of::<T>() + size_of::<O>();
    mapping(format!("array/{name}"), data.to_vec(), len, call, judge).moving(bytes_each)
}

/// From `data` to one output, which for a call named `…_assign` starts as the first input.
fn mapping<T: Real, I: Element, O: Element>(
    name: String,
    data: Vec<Data<T>>,
    len: usize,
    call: Call<I, O>,
    judge: impl Fn(&Rig, &()) -> Judgement + 'static,
) -> Benchmark {
    let is_in_place = name.ends_with("_assign");
    let set_up = move |rig: &mut Rig| {
        let inputs = data.iter().map(|data| rig.input_as(data)).collect::<Result<Vec<_>>>()?;
        let mut output = rig.output(len)?;
        if is_in_place {
            rig.restore(&inputs[0], &output);
        }
        Ok(move |engine: &Engine| call(engine, &inputs, &mut output))
    };
    Benchmark::new::<T, _, _>(name, len, set_up, judge)
}
