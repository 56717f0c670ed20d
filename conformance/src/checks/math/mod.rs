//! The device's own math library, measured against true values and held to documented limits.

mod behaviour;
pub(crate) mod inputs;
mod limits;
mod screen;
mod source;
mod tally;

use rayon::prelude::*;
use wavelane_core::ScalarType::{self, F32, F64};
use wavelane_core::{DeviceKind, ElementType};

use self::source::{has_library, source_with};
use self::tally::{Tally, Trial};
use super::Test;
use crate::Level;
use crate::array::Array;
use crate::bits::Bits;
use crate::checks::launch;
use crate::context::Context;
use crate::failure::{Verdict, ensure};
use crate::oracle::math::Function;
use crate::report::Scope;

/// The most inputs in one launch of `evaluate`.
const BATCH: usize = 1 << 18;

pub(super) fn tests() -> Vec<Test> {
    let test = |ty, function: Function| {
        Test::on(ty, &format!("math/{}", function.name()), move |context| measure(context, ty, function))
    };
    let singles = Function::ALL.map(|function| test(F32, function));
    let doubles =
        Function::ALL.into_iter().filter(|function| function.has_f64()).map(|function| test(F64, function));
    let all = behaviour::tests().into_iter().chain(singles).chain(doubles);
    all.map(|test| test.only_on(has_library)).collect()
}

/// Calls the function on the device.
fn evaluate(context: &Context, ty: ScalarType, function: Function, inputs: &[[f64; 3]]) -> Verdict<Vec<u64>> {
    let source = source_with(context, "evaluate", &[ty])
        .define("real", ty.name())
        .define("apply", format!("apply_{}", ty.name()))
        .include(include_str!("evaluate.h"));
    let scalars: Vec<u64> = inputs.as_flattened().iter().map(|&argument| ty.encode(argument)).collect();
    let input = Array::of(context.engine, ty, &scalars, 0)?;
    // The two runs start from different contents, so they agree only on what the kernel wrote.
    let poisoned = Array::poisoned(context.engine, ElementType::Scalar(ty), inputs.len(), 1)?;
    let zeroed = Array::of(context.engine, ty, &vec![0; inputs.len()], 0)?;
    // SAFETY: the kernel has these parameters, and reads three scalars and writes one an item.
    let run =
        |output| unsafe { launch::map(context, &source, [&input, output], inputs.len(), function as u32) };
    let (first, second) = (run(&poisoned)?, run(&zeroed)?);
    for ((&first, second), arguments) in first.iter().zip(second).zip(inputs) {
        let shown = || tally::call(ty, function, *arguments);
        ensure!(first == second, "{} gave {first:#x} once and then {second:#x}", shown());
    }
    context.note_bits(Scope::SameModel, first.iter().copied());
    Ok(first)
}

fn measure(context: &Context, ty: ScalarType, function: Function) -> Verdict {
    let (device, level) = (context.engine.info(), context.options.level);
    device.require(ElementType::Scalar(ty))?;
    let mut tally = Tally::new(device, ty, function);
    if context.is_replay() {
        let inputs =
            Vec::from_iter(context.replayed::<[u64; 3]>(0).map(|bits| bits.map(|bits| ty.decode(bits))));
        try_inputs(context, &mut tally, &inputs)?;
        return tally.conclude(context);
    }
    let (mut rng, is_gpu) = (context.rng(), device.kind == DeviceKind::Gpu);
    let wanted = context.capped(level.pick([1 << 13, 1 << 18, if ty == F32 { 1 << 22 } else { 1 << 20 }]));
    for start in (0..wanted).step_by(BATCH) {
        try_inputs(context, &mut tally, &inputs::draw(function, ty, BATCH.min(wanted - start), &mut rng))?;
    }
    if ty == F32 && function.arity() == 1 {
        let power = level.pick(if is_gpu { [24, 28, 32] } else { [15, 20, 32] });
        let power = context.options.max_len.map_or(power, |cap| power.min(cap.max(64).ilog2()));
        if device.capabilities.fp64 {
            screen::sweep(context, &mut tally, power)?;
        } else if level == Level::Exhaustive {
            sweep_on_host(context, &mut tally, power)?;
        }
        tally.inputs = tally.inputs.min(1 << 32);
    }
    tally.conclude(context)
}

fn try_inputs(context: &Context, tally: &mut Tally, inputs: &[[f64; 3]]) -> Verdict {
    let (ty, function) = (tally.ty, tally.function);
    let results = evaluate(context, ty, function, inputs)?;
    let mut pairs: Vec<_> = inputs.iter().copied().zip(results).collect();
    if ty == F64 {
        pairs = most_suspect(function, pairs, context.options.level.pick([128, 2048, 2048]));
    }
    let trials: Vec<Trial> =
        pairs.into_par_iter().map(|(arguments, bits)| tally.trial(arguments, bits)).collect();
    trials.iter().for_each(|trial| tally.add(trial));
    tally.inputs += inputs.len() as u64;
    Ok(())
}

/// A true f64 value is slow to find, so it is found for the `count` results that are furthest
/// from the host's own f64 ones, and for as many again spread over the rest.
fn most_suspect(function: Function, mut pairs: Vec<([f64; 3], u64)>, count: usize) -> Vec<([f64; 3], u64)> {
    pairs.sort_by_cached_key(|&(arguments, bits)| {
        let host = function.approximate(arguments);
        let unlike = if F64.is_nan(bits) == host.is_nan() { 0 } else { u64::MAX };
        let wrong_zero = host == 0.0 && bits != host.to_bits();
        std::cmp::Reverse(F64.steps(bits, host.to_bits()).unwrap_or(unlike).max(2 * u64::from(wrong_zero)))
    });
    let rest = pairs.split_off(count.min(pairs.len()));
    pairs.extend(rest.iter().step_by(rest.len() / count + 1));
    pairs
}

/// For a device with no f64 to screen with.
fn sweep_on_host(context: &Context, tally: &mut Tally, power: u32) -> Verdict {
    (0..1u64 << power).step_by(BATCH).try_for_each(|start| {
        let indices = start..(start + BATCH as u64).min(1 << power);
        let inputs: Vec<_> = indices.map(|index| [F32.decode(index << (32 - power)), 0.0, 0.0]).collect();
        try_inputs(context, tally, &inputs)
    })
}
