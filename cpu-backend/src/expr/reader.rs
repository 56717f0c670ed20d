//! An expression's elements in order, from inputs of any layout.

use std::ops::Range;

use wavelane_core::{Fused, RawView, Result};

use super::evaluator::{Block, Evaluator};
use super::walk::Walk;
use crate::CpuBackend;
use crate::memory::{Span, borrow};
use crate::simd::prefetch_after;

/// Calls `work` with the bytes of each of the expression's arrays in turn, and with those of `outputs`.
pub(crate) fn with_inputs<'a, R>(
    backend: &CpuBackend,
    values: &'a Fused,
    outputs: impl IntoIterator<Item = &'a RawView>,
    work: impl FnOnce(&[&[u8]], &mut [&mut [u8]]) -> R,
) -> Result<R> {
    let inputs = Span::of_views(backend.owner, values.operands.iter().flat_map(|own| &own.memory))?;
    Ok(borrow(&inputs, &Span::of_views(backend.owner, outputs)?, work))
}

struct Input<'a> {
    /// `None` for a position. Empty if it is the output.
    memory: Option<&'a [u8]>,
    size: usize,
    /// For elements that do not lie side by side.
    gathered: Block,
}

pub(crate) struct Reader<'a> {
    /// Each input's places, which a caller may change.
    pub walks: Vec<Walk>,
    inputs: Vec<Input<'a>>,
    evaluator: Evaluator,
    size: usize,
}

impl<'a> Reader<'a> {
    /// `memories` are as [`with_inputs`] gives them.
    pub fn new(values: &Fused, memories: &[&'a [u8]]) -> Self {
        let (formula, mut memories) = (&values.expression.formula, memories.iter().copied());
        let inputs = values.operands.iter().zip(&formula.inputs).map(|(own, element)| Input {
            memory: own.memory.as_ref().and_then(|_| memories.next()),
            size: element.size(),
            gathered: Block::default(),
        });
        Self {
            walks: values.operands.iter().map(|own| Walk::of(own, &values.lengths)).collect(),
            inputs: inputs.collect(),
            evaluator: Evaluator::new(&values.expression, &formula.results, values.count()),
            size: values.element.size(),
        }
    }

    /// Fills `to` with the elements from `start` on.
    pub fn read(&mut self, start: usize, to: &mut [u8]) {
        let len = to.len() / self.size;
        self.write(start..start + len, &Walk::new(start.wrapping_neg(), [(isize::MAX as usize, 1)]), to);
    }

    /// Stores these elements at their places in `output`.
    pub fn write(&mut self, elements: Range<usize>, target: &Walk, output: &mut [u8]) {
        let (block, size, mut results) = (self.evaluator.block_len(), self.size, Block::default());
        let mut direct = vec![None; self.inputs.len()];
        for start in elements.clone().step_by(block) {
            let len = block.min(elements.end - start);
            for ((input, walk), direct) in self.inputs.iter_mut().zip(&self.walks).zip(&mut direct) {
                *direct = None;
                let bytes = len * input.size;
                match (input.memory, walk.stretch(start, len)) {
                    (None, _) => walk.positions(start, input.gathered.first_mut(bytes)),
                    (Some([]), _) => target.gather(size, output, start, input.gathered.first_mut(bytes)),
                    (Some(memory), Some(place)) => *direct = Some(&memory[place * input.size..][..bytes]),
                    (Some(memory), None) => {
                        walk.gather(input.size, memory, start, input.gathered.first_mut(bytes))
                    }
                }
                direct.iter().for_each(|bytes| prefetch_after(bytes));
            }
            let input =
                |position: usize| direct[position].unwrap_or_else(|| self.inputs[position].gathered.all());
            if let Some(place) = target.stretch(start, len) {
                let output = &mut output[place * size..][..len * size];
                prefetch_after(output);
                self.evaluator.run(len, &input, output);
            } else {
                self.evaluator.run(len, &input, results.first_mut(len * size));
                target.scatter(size, output, start, results.first_mut(len * size));
            }
        }
    }
}
