//! Filling, strided copies and expressions.

use bytemuck::{Pod, cast_slice_mut};
use wavelane_core::{ArrayOps, Checked, CopyRequest, EvaluateRequest, FillRequest, Result};

use crate::memory::{Span, borrow};
use crate::workers::GRAIN;
use crate::{CpuBackend, expr, strided};

/// Fills `output`, whose first element has the index `start`.
fn fill(request: &FillRequest, start: usize, output: &mut [u8]) {
    fn each<T: Pod>(output: &mut [u8], start: usize, value: impl Fn(u64) -> T) {
        cast_slice_mut(output).iter_mut().zip(start as u64..).for_each(|(to, index)| *to = value(index));
    }
    let (element, first, step) = (request.output.element(), request.first, request.step.unwrap_or_default());
    let integer = |index: u64| first.get::<u64>().wrapping_add(index.wrapping_mul(step.get()));
    match (request.step.is_some() && element.scalar().is_float(), element.size()) {
        (true, 2) => {
            let half = element.scalar();
            let [first, step] = [first, step].map(|value| half.value_of(value.get::<u16>().into()) as f32);
            each(output, start, |index| half.bits_of((first + index as f32 * step).into()) as u16);
        }
        (true, 4) => each(output, start, |index| first.get::<f32>() + index as f32 * step.get::<f32>()),
        (true, _) => each(output, start, |index| first.get::<f64>() + index as f64 * step.get::<f64>()),
        (_, 1) => each(output, start, |index| integer(index) as u8),
        (_, 2) => each(output, start, |index| integer(index) as u16),
        (_, 4) => each(output, start, |index| integer(index) as u32),
        (_, 8) => each(output, start, integer),
        _ => each(output, start, |_| first.get::<[u64; 2]>()),
    }
}

impl ArrayOps for CpuBackend {
    fn fill(&self, request: &Checked<FillRequest>) -> Result<()> {
        let (_timed, size) = (self.workers.kernel("fill"), request.output.element().size());
        borrow(&[], &Span::of_views(self.owner, [&request.output])?, |_, output| {
            self.workers
                .each_piece(output[0], GRAIN * size, &|piece, output| fill(request, piece * GRAIN, output));
        });
        Ok(())
    }

    fn copy_strided(&self, request: &Checked<CopyRequest>) -> Result<()> {
        let _timed = self.workers.kernel("strided copy");
        let input = Span::of_views(self.owner, [&request.input])?;
        borrow(&input, &Span::of_views(self.owner, [&request.output])?, |input, output| {
            strided::copy(&self.workers, request, input[0], output[0]);
        });
        Ok(())
    }

    fn evaluate(&self, request: &Checked<EvaluateRequest>) -> Result<()> {
        let _timed = self.workers.kernel("expression");
        expr::evaluate(self, request)
    }
}
