//! A chain of small operations, whose time is all in launching them.

use wavelane_conformance::exact::judge_complex;
use wavelane_core::{Buffer, Complex, ComplexOp, Engine, Result};

use crate::benchmark::Benchmark;
use crate::data::{Data, draw};
use crate::job::Rig;

const LINKS: usize = 10;
const LEN: usize = 1024;

type Numbers = Buffer<Complex<f32>>;

/// Ten products and sums in turn, each of the last result and the second input.
pub fn called() -> Benchmark {
    chain("chain/called", |_, calls| Ok(calls))
}

/// The same, recorded beforehand.
pub fn replayed() -> Benchmark {
    chain("chain/replayed", |engine, mut calls| {
        let graph = engine.record(|| calls(engine))?;
        Ok(move |_: &Engine| graph.replay())
    })
}

type Calls = Box<dyn FnMut(&Engine) -> Result<()>>;

fn chain<Call: FnMut(&Engine) -> Result<()> + 'static>(
    name: &str,
    arrange: fn(&Engine, Calls) -> Result<Call>,
) -> Benchmark {
    let op = |link: usize| [ComplexOp::Mul, ComplexOp::Add][link % 2];
    let data = [0, 2 * LEN].map(|first| Data::of(2 * LEN, move |index| draw::<f32>(first + index)));
    let set_up = move |rig: &mut Rig| {
        let (mut links, other): (Vec<Numbers>, Numbers) =
            (vec![rig.input_as(&data[0])?], rig.input_as(&data[1])?);
        for _ in 0..LINKS {
            links.push(rig.output(LEN)?);
        }
        let calls = move |engine: &Engine| {
            (0..LINKS).try_for_each(|link| match (op(link), links.split_at_mut(link + 1)) {
                (ComplexOp::Mul, (done, next)) => engine.complex().mul(&done[link], &other, &mut next[0]),
                (_, (done, next)) => engine.complex().add(&done[link], &other, &mut next[0]),
            })
        };
        arrange(&rig.engine, Box::new(calls))
    };
    let judge = move |rig: &Rig, (): &()| {
        (0..LINKS).try_fold(0.0, |worst, link| {
            let inputs = [if link == 0 { rig.given(0) } else { rig.result(link - 1) }, rig.given(1)];
            let device = &rig.engine.info().capabilities;
            Ok(judge_complex::<f32, f32>(device, op(link), &inputs, 1.0, rig.result(link))?.max(worst))
        })
    };
    Benchmark::new::<f32, _, _>(name, LEN, set_up, judge).on_host_clock()
}
