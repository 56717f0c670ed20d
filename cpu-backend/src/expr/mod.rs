//! Expressions, a step at a time over a block of elements that stays in the first cache.

mod evaluator;
mod loops;
mod reader;
mod walk;

use wavelane_core::{EvaluateRequest, Result};

pub(crate) use self::evaluator::{Block, Evaluator};
pub(crate) use self::reader::{Reader, with_inputs};
pub(crate) use self::walk::Walk;
use crate::CpuBackend;
use crate::workers::GRAIN;

pub(crate) fn evaluate(
    backend: &CpuBackend,
    EvaluateRequest { values, output }: &EvaluateRequest,
) -> Result<()> {
    let (count, size, target) = (values.count(), values.element.size(), Walk::of(output, &values.lengths));
    let share = count.div_ceil(backend.workers.pieces(count)).next_multiple_of(GRAIN.min(count));
    with_inputs(backend, values, output.memory.iter(), |inputs, memory| {
        // The output's places rise, so each share of the elements has a stretch of its own.
        let mut rest = &mut *memory[0];
        let shares = (0..count).step_by(share).rev().map(|start| {
            let base = target.place_of(start);
            let (before, own) = std::mem::take(&mut rest).split_at_mut(base * size);
            rest = before;
            (start..count.min(start + share), target.moved(base.wrapping_neg()), own)
        });
        backend.workers.map(Vec::from_iter(shares).into_iter().rev(), |(elements, target, own)| {
            Reader::new(values, inputs).write(elements, &target, own);
        });
    })
}
