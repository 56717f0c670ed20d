//! One thread's use of a segment: where it is in a line, and its expression over a run of that line.

use std::ops::Range;
use std::slice::Chunks;

use bytemuck::cast_slice_mut;
use wavelane_core::Segment;

use super::copies::{Memory, Rectangle, exchange, gather, turn};
use super::output::Output;
use crate::expr::{Block, Evaluator};
use crate::simd::Stream;
use crate::simd::prefetch_after;

/// Calls a function that is generic in an element's bytes.
macro_rules! by_size {
    ($size:expr, $function:ident($($argument:expr),*)) => {
        match $size {
            1 => $function::<u8>($($argument),*),
            2 => $function::<u16>($($argument),*),
            4 => $function::<u32>($($argument),*),
            8 => $function::<u64>($($argument),*),
            _ => $function::<[u64; 2]>($($argument),*),
        }
    };
}

/// Where a segment is in one line.
#[derive(Clone, Default)]
pub(super) struct Cursor {
    pub elements: Range<usize>,
    /// Of each operand's element 0, modulo the range.
    places: Vec<usize>,
}

impl Cursor {
    /// Whether `next` has the same elements, each one place further in the first operand.
    pub fn is_beside(&self, next: &Self) -> bool {
        self.elements == next.elements
            && self.places.first().map(|place| place.wrapping_add(1)) == next.places.first().copied()
    }
}

pub(super) struct Runner<'a> {
    segment: &'a Segment,
    memories: Vec<Memory<'a>>,
    output: &'a Output<'a>,
    evaluator: Evaluator,
    is_plain: bool,
    /// For each operand's elements, where they do not lie side by side.
    gathered: Vec<Block>,
    results: Block,
}

impl<'a> Runner<'a> {
    /// It takes the bytes of each of its arrays from `memories`, where the output's are empty. A tile has so many `lines`.
    pub fn new(
        segment: &'a Segment,
        lines: usize,
        memories: &mut impl Iterator<Item = &'a [u8]>,
        output: &'a Output<'a>,
    ) -> Self {
        let memory = |bytes: &'a [u8]| if bytes.is_empty() { Memory::Output } else { Memory::Apart(bytes) };
        let memories = segment
            .operands
            .iter()
            .map(|own| own.memory.as_ref().and_then(|_| memories.next()).map_or(Memory::Position, memory));
        Self::of(segment, lines, memories.collect(), output)
    }

    /// The same for another thread, which takes other elements of the same line.
    pub fn another(&self) -> Self {
        Self::of(self.segment, 1, self.memories.clone(), self.output)
    }

    fn of(segment: &'a Segment, lines: usize, memories: Vec<Memory<'a>>, output: &'a Output<'a>) -> Self {
        Self {
            segment,
            memories,
            output,
            evaluator: Evaluator::new(
                &segment.expression,
                &segment.expression.formula.results,
                segment.elements.len().saturating_mul(lines),
            ),
            is_plain: segment.plain().is_some(),
            gathered: segment.operands.iter().map(|_| Block::default()).collect(),
            results: Block::default(),
        }
    }

    /// Moves `cursor` to the line with these indices along the batch.
    pub fn seek(&self, indices: &[usize], cursor: &mut Cursor) {
        let reach = |steps: &[isize]| {
            indices
                .iter()
                .zip(&steps[1..])
                .fold(0isize, |sum, (&index, &step)| sum.wrapping_add(index as isize * step))
        };
        cursor.places.clear();
        cursor.places.extend(
            self.segment.operands.iter().map(|own| own.first.wrapping_add_signed(reach(&own.strides))),
        );
        let Range { mut start, mut end } = self.segment.elements;
        for limit in &self.segment.limits {
            let position = limit.first + reach(&limit.steps);
            if limit.steps[0] == 1 {
                (start, end) = (
                    start.max((-position).max(0) as usize),
                    end.min((limit.len as isize - position).max(0) as usize),
                );
            } else if !(0..limit.len as isize).contains(&position) {
                end = 0;
            }
        }
        cursor.elements = if start < end { start..end } else { 0..0 };
    }

    /// Whether the lines along the batch's first axis all have the same elements.
    pub fn is_steady(&self) -> bool {
        self.segment.limits.iter().all(|limit| limit.steps.get(1).is_none_or(|&step| step == 0))
    }

    /// Moves `cursor` to the next line along that axis, if it is steady.
    #[inline]
    pub fn advance(&self, cursor: &mut Cursor) {
        for (place, operand) in cursor.places.iter_mut().zip(&self.segment.operands) {
            *place = place.wrapping_add_signed(operand.strides[1]);
        }
    }

    #[inline]
    fn size(&self, operand: usize) -> usize {
        self.segment.operands[operand].memory.as_ref().map_or(8, |view| view.element().size())
    }

    fn place(&self, cursor: &Cursor, operand: usize, element: usize) -> (usize, isize) {
        let stride = self.segment.operands[operand].strides[0];
        (cursor.places[operand].wrapping_add_signed(element as isize * stride), stride)
    }

    /// These elements of an operand, if they lie side by side in an input.
    #[inline]
    fn direct(&self, cursor: &Cursor, operand: usize, run: &Range<usize>) -> Option<&'a [u8]> {
        let ((place, stride), size) = (self.place(cursor, operand, run.start), self.size(operand));
        let Memory::Apart(memory) = self.memories[operand] else { return None };
        (stride == 1).then(|| &memory[place * size..][..run.len() * size])
    }

    /// All the elements that it has in a line, if they need no copy.
    #[inline]
    pub fn borrowed(&self, cursor: &Cursor) -> Option<&'a [u8]> {
        (self.is_plain && !cursor.elements.is_empty())
            .then(|| self.direct(cursor, 0, &cursor.elements))
            .flatten()
    }

    /// The elements of the line that lies `columns` further on in memory, from number `first`, if they need no computing.
    pub fn beside(&self, cursor: &Cursor, columns: usize, first: usize) -> Option<Stream> {
        let base = match *self.memories.first().filter(|_| self.is_plain && !cursor.elements.is_empty())? {
            Memory::Apart(memory) => memory.as_ptr(),
            _ => self.output.address(),
        };
        let ((place, stride), size) = (self.place(cursor, 0, first), self.size(0));
        let start = base.wrapping_add(place.wrapping_add(columns).wrapping_mul(size));
        Some(Stream { start, step: stride * size as isize })
    }

    /// All the places that an output has in a line, if results need no copy to get there.
    ///
    /// # Safety
    ///
    /// While the result lives, nothing else stores that line or reads the output for it.
    #[allow(unsafe_code)]
    #[inline]
    pub unsafe fn places(&self, cursor: &Cursor) -> Option<&'a mut [u8]> {
        let ((place, stride), size) = (self.place(cursor, 0, cursor.elements.start), self.size(0));
        // SAFETY: in a checked request no other line has these elements, and the caller has this line's alone.
        (self.is_plain && stride == 1)
            .then(|| unsafe { self.output.bytes(place * size..(place + cursor.elements.len()) * size) })
    }

    fn copy(&self, cursor: &Cursor, operand: usize, first: usize, to: &mut [u8]) {
        let ((place, stride), size) = (self.place(cursor, operand, first), self.size(operand));
        match self.memories[operand] {
            Memory::Apart(memory) => by_size!(size, gather(memory, place, stride, to)),
            #[allow(unsafe_code)]
            Memory::Output if stride == 1 => {
                // SAFETY: a checked request reads only elements that the same line stores to, and one thread has each of its elements.
                to.copy_from_slice(unsafe { self.output.bytes(place * size..place * size + to.len()) })
            }
            Memory::Output => by_size!(size, exchange(self.output, (place, stride), false, to)),
            Memory::Position => (0..)
                .zip(cast_slice_mut(to))
                .for_each(|(step, to): (i64, &mut i64)| *to = place as i64 + step * stride as i64),
        }
    }

    /// Computes at most a block. An output's first input is `value`.
    fn evaluate(&mut self, cursor: &Cursor, run: Range<usize>, value: Option<&[u8]>, to: &mut [u8]) {
        let mut gathered = std::mem::take(&mut self.gathered);
        let mut inputs: [&[u8]; 32] = [value.unwrap_or_default(); 32];
        for (operand, block) in gathered.iter_mut().enumerate().skip(value.is_some().into()) {
            inputs[operand] = self
                .direct(cursor, operand, &run)
                .inspect(|bytes| prefetch_after(bytes))
                .unwrap_or_else(|| {
                    let block = block.first_mut(run.len() * self.size(operand));
                    self.copy(cursor, operand, run.start, block);
                    block
                });
        }
        self.evaluator.run(run.len(), &|input| inputs[input], to);
        self.gathered = gathered;
    }

    /// Computes an output's results for several lines of values, which have the same elements and together fit a block.
    fn evaluate_lines(&mut self, cursors: &[Cursor], size: usize, values: Chunks<u8>, to: &mut [u8]) {
        let (elements, mut gathered) = (&cursors[0].elements, std::mem::take(&mut self.gathered));
        for (operand, block) in gathered.iter_mut().enumerate() {
            let bytes = elements.len() * if operand == 0 { size } else { self.size(operand) };
            let runs = block.first_mut(cursors.len() * bytes).chunks_mut(bytes);
            for ((cursor, line), run) in cursors.iter().zip(values.clone()).zip(runs) {
                match operand {
                    0 => run.copy_from_slice(&line[elements.start * size..][..bytes]),
                    _ => self.copy(cursor, operand, elements.start, run),
                }
            }
        }
        self.evaluator.run(cursors.len() * elements.len(), &|input| gathered[input].all(), to);
        self.gathered = gathered;
    }

    fn blocks(&self, cursor: &Cursor, wanted: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        let (start, end) = (wanted.start.max(cursor.elements.start), wanted.end.min(cursor.elements.end));
        let block = if self.is_plain { usize::MAX / 2 } else { self.evaluator.block_len() };
        (start..end).step_by(block).map(move |first| first..end.min(first + block))
    }

    /// Moves all that it has of these lines at once, if they are neighbours in memory with nothing to compute.
    /// In `tile` they are `pitch` bytes apart.
    pub fn moves_columns(&self, cursors: &[Cursor], stores: bool, tile: &mut [u8], pitch: usize) -> bool {
        let elements = &cursors[0].elements;
        let are_columns = self.is_plain && cursors.len() > 1 && !elements.is_empty();
        if are_columns {
            let ((place, stride), size) = (self.place(&cursors[0], 0, elements.start), self.size(0));
            let (rectangle, tile) = (
                Rectangle { output: self.output, place, stride, width: cursors.len() },
                &mut tile[elements.start * size..],
            );
            by_size!(size, turn(self.memories[0], rectangle, stores, elements.len(), (tile, pitch)));
        }
        are_columns
    }

    /// Computes all of a tile's lines and then stores them, if they have the same elements and an expression. Short
    /// ones share a run of it, and neighbours in memory move as columns. They are `pitch` bytes apart in `tile`.
    pub fn stores_together(&mut self, cursors: &[Cursor], size: usize, tile: &[u8], pitch: usize) -> bool {
        let (elements, stored_size) = (cursors[0].elements.clone(), self.size(0));
        let reads_output = self.memories[1..].iter().any(|memory| matches!(memory, Memory::Output));
        if self.is_plain
            || reads_output
            || cursors.len() < 2
            || cursors.iter().any(|own| own.elements != elements)
        {
            return false;
        }
        let (len, mut results) = (elements.len(), std::mem::take(&mut self.results));
        let (all, row) = (results.first_mut(cursors.len() * len * stored_size), len * stored_size);
        let at_once = (self.evaluator.block_len() / len).max(1);
        for ((cursors, tile), all) in
            cursors.chunks(at_once).zip(tile.chunks(at_once * pitch)).zip(all.chunks_mut(at_once * row))
        {
            let [cursor] = cursors else {
                self.evaluate_lines(cursors, size, tile.chunks(pitch), all);
                continue;
            };
            for run in self.blocks(cursor, elements.clone()) {
                let to = &mut all[(run.start - elements.start) * stored_size..][..run.len() * stored_size];
                self.evaluate(cursor, run.clone(), Some(&tile[run.start * size..run.end * size]), to);
            }
        }
        let mut rest = &mut *all;
        for cursors in cursors.chunk_by(Cursor::is_beside) {
            let lines = rest.split_off_mut(..cursors.len() * row).unwrap_or_default();
            let (place, stride) = self.place(&cursors[0], 0, elements.start);
            if cursors.len() == 1 {
                by_size!(stored_size, exchange(self.output, (place, stride), true, lines));
            } else {
                let rectangle = Rectangle { output: self.output, place, stride, width: cursors.len() };
                by_size!(stored_size, turn(Memory::Output, rectangle, true, len, (lines, row)));
            }
        }
        self.results = results;
        true
    }

    /// Fills in what it has of the `wanted` elements, which `to` holds, at `size` bytes each.
    pub fn load(&mut self, cursor: &Cursor, wanted: Range<usize>, size: usize, to: &mut [u8]) {
        for run in self.blocks(cursor, wanted.clone()) {
            let to = &mut to[(run.start - wanted.start) * size..][..run.len() * size];
            if self.is_plain {
                self.copy(cursor, 0, run.start, to)
            } else {
                self.evaluate(cursor, run, None, to)
            }
        }
    }

    /// Stores what it has of the `wanted` results, which `from` holds, at `size` bytes each.
    #[allow(unsafe_code)]
    pub fn store(&mut self, cursor: &Cursor, wanted: Range<usize>, size: usize, from: &mut [u8]) {
        let (output, stored_size, mut results) =
            (self.output, self.size(0), std::mem::take(&mut self.results));
        let reads_output = self.memories[1..].iter().any(|memory| matches!(memory, Memory::Output));
        for run in self.blocks(cursor, wanted.clone()) {
            let (from, (place, stride)) = (
                &mut from[(run.start - wanted.start) * size..][..run.len() * size],
                self.place(cursor, 0, run.start),
            );
            let bytes = place * stored_size..(place + run.len()) * stored_size;
            if stride == 1 && !self.is_plain && !reads_output {
                // SAFETY: in a checked request no other line has these elements, and the expression reads none of them.
                self.evaluate(cursor, run, Some(from), unsafe { output.bytes(bytes) });
                continue;
            }
            let ready = if self.is_plain {
                from
            } else {
                let results = results.first_mut(bytes.len());
                self.evaluate(cursor, run, Some(from), results);
                results
            };
            if stride == 1 {
                // SAFETY: likewise, and the expression has been computed.
                unsafe { output.bytes(bytes) }.copy_from_slice(ready);
            } else {
                by_size!(stored_size, exchange(output, (place, stride), true, ready));
            }
        }
        self.results = results;
    }
}
