//! Sweeps an f32 function on the device, whose f64 picks the inputs that the host then judges.

use std::time::{Duration, Instant};

use wavelane_core::ScalarType::{F32, F64, U32};
use wavelane_core::{Argument, ElementType};

use super::source::source_with;
use super::tally::{Tally, call};
use crate::array::Array;
use crate::bits::Bits;
use crate::context::Context;
use crate::failure::{Verdict, ensure};
use crate::kernels;
use crate::report::Scope;

/// Launches grow until one takes this long, so that a display stays usable.
const SHORT_LAUNCH: Duration = Duration::from_millis(8);
/// Bounds the first launch after a stretch of cheap inputs, such as NaNs.
const MOST_INPUTS_A_LAUNCH: u32 = 1 << 25;
/// An error, an input and a result, in each of two measures.
const RECORD_WORDS: usize = 6;

/// Tries 2^`power` inputs, evenly spread over all bit patterns.
pub(super) fn sweep(context: &Context, tally: &mut Tally, power: u32) -> Verdict {
    let (engine, flushes) = (context.engine, !context.engine.info().capabilities.f32_subnormals);
    let source = source_with(context, "screen", &[F32, F64])
        .define("FLUSHES", u8::from(flushes))
        .include(include_str!("screen.h"));
    let (kernel, device) = (context.kernels.compile(engine, &source)?, kernels::device(engine)?);
    let threads = (1u64 << power) / u64::from(source.group_size);
    let rounds = (threads >> 12).clamp(1, 256) as u32;
    let groups = (threads / u64::from(rounds)) as u32;
    let records = Array::poisoned(engine, ElementType::Scalar(U32), RECORD_WORDS * groups as usize, 0)?;
    let view = records.view();
    let (offset, spacing, scatter, function) =
        (view.offset() as u64, 32 - power, context.seed as u32, tally.function as u32);

    let (mut first, mut stride) = (0, 64);
    while first < groups {
        let (start, count) = (Instant::now(), stride.min(groups - first));
        let arguments = [
            Argument::Memory(view.allocation()),
            Argument::value(&offset),
            Argument::value(&first),
            Argument::value(&rounds),
            Argument::value(&spacing),
            Argument::value(&scatter),
            Argument::value(&function),
        ];
        // SAFETY: these are the kernel's parameters, and there is a record for each group.
        unsafe { device.launch(&kernel, count, &arguments) }?;
        engine.synchronize()?;
        first += count;
        let next = if start.elapsed() < SHORT_LAUNCH { 2 * stride } else { stride / 2 };
        // Fewer groups would leave most of a card idle, and take as long.
        stride = next
            .min(MOST_INPUTS_A_LAUNCH / (rounds * source.group_size))
            .max(4 * engine.info().capabilities.compute_units);
    }
    let records = records.read()?;
    confirm(tally, &records, (1u64 << 32) / u64::from(groups), flushes)?;
    context.note_bits(Scope::SameModel, records);
    tally.inputs += 1 << power;
    Ok(())
}

/// Every record is judged afresh, and must also show that the screen saw what the host sees.
fn confirm(tally: &mut Tally, records: &[u64], inputs_a_group: u64, flushes: bool) -> Verdict {
    for (index, &[screened, input, result]) in records.as_chunks().0.iter().enumerate() {
        let (group, screened) = (index as u64 / 2, F32.decode(screened));
        ensure!(
            screened >= 0.0 && input / inputs_a_group == group,
            "group {group} of the sweep left no record of its own"
        );
        let trial = tally.trial([F32.decode(input), 0.0, 0.0], result);
        tally.add(&trial);
        let agrees =
            (screened - trial.ulps).abs() <= 1e-3 * trial.ulps.max(1.0) || screened.min(trial.ulps) > 1e30;
        // An f64 result one step to either side of a power of two has ULPs that differ by half.
        let straddles =
            [0.5, 2.0].iter().any(|ratio| (screened * ratio - trial.ulps).abs() <= 1e-3 * trial.ulps)
                && trial.is_near_power_of_two();
        ensure!(
            index % 2 == 1 || agrees || straddles || flushes && screened == 0.0,
            "the device's f64 cannot screen: it puts {} {screened:.3} ULP off, and the host {:.3}",
            call(F32, tally.function, trial.arguments),
            trial.ulps
        );
    }
    Ok(())
}
