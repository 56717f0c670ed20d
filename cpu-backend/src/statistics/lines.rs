//! Walks the lines of an expression in pieces, so that each piece lies side by side in the cache.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use wavelane_core::{Lines, Operand, RawView, Result};

use crate::expr::{Reader, Walk, with_inputs};
use crate::simd::LINE;
use crate::{CpuBackend, strided};

/// What a task takes at once, unless the fewest lines that it can have are more.
const TILE_BYTES: usize = 256 << 10;
const MOST_TILE_BYTES: usize = 8 << 20;

pub(super) struct Reduction<'a, P> {
    pub lines: &'a Lines,
    /// A line is cut into pieces of this many values.
    pub piece_len: usize,
    pub of_piece: &'a (dyn Fn(&[u8]) -> P + Sync),
    /// Takes the results of a line's pieces, and the line's place in some parts of the outputs.
    #[allow(clippy::type_complexity, reason = "it is written once")]
    pub finish: &'a (dyn Fn(&[P], usize, &mut [&mut [u8]]) -> Result<()> + Sync),
}

impl<P: Send> Reduction<'_, P> {
    /// Each of `outputs` has the same number of bytes for each line.
    pub fn run(&self, backend: &CpuBackend, outputs: &[&RawView]) -> Result<()> {
        let (lines, size) = (self.lines, self.lines.values.element.size());
        let (len, count) = (lines.line_len(), lines.count());
        let piece_bytes = len.min(self.piece_len) * size;
        let fewest =
            if lines.are_columns() { (2 * LINE / size).min(MOST_TILE_BYTES / piece_bytes) } else { 1 };
        let width = if len > self.piece_len {
            fewest.max(1)
        } else {
            (TILE_BYTES / piece_bytes).max(fewest).clamp(1, 4096)
        };
        backend.budget.expect_room(
            (len.div_ceil(self.piece_len) * width.min(count)).saturating_mul(size_of::<P>()) as u64,
        )?;

        with_inputs(backend, &lines.values, outputs.iter().copied(), |inputs, outputs| {
            let mut parts =
                Vec::from_iter(outputs.iter_mut().map(|all| all.chunks_mut(all.len() / count * width)));
            let tiles = (0..count)
                .step_by(width)
                .map(|first| (first, Vec::from_iter(parts.iter_mut().flat_map(Iterator::next))));
            let outcomes = backend.workers.map(tiles, |(first, mut outputs)| {
                let tile = first..count.min(first + width);
                let pieces =
                    (0..len).step_by(self.piece_len).map(|start| start..len.min(start + self.piece_len));
                let pieces = backend
                    .workers
                    .map(pieces, |piece| self.of_tile(inputs, tile.clone(), piece).into_iter());
                let (mut pieces, mut own) = (pieces, Vec::new());
                (0..tile.len()).try_for_each(|place| {
                    own.clear();
                    own.extend(pieces.iter_mut().flat_map(Iterator::next));
                    (self.finish)(&own, place, &mut outputs)
                })
            });
            outcomes.into_iter().collect()
        })?
    }

    /// The result of this piece of each of these lines.
    fn of_tile(&self, inputs: &[&[u8]], tile: Range<usize>, piece: Range<usize>) -> Vec<P> {
        let (Lines { values, inner }, len) = (self.lines, self.lines.line_len());
        let (size, mut reader) = (values.element.size(), Reader::new(values, inputs));
        let bytes = piece.len() * size;
        let stretch = |line: usize| {
            let place = values
                .plain()
                .filter(|_| inputs.len() == 1)
                .and(reader.walks.first())?
                .stretch(line * len + piece.start, piece.len())?;
            Some((self.of_piece)(&inputs[0][place * size..][..bytes]))
        };
        if let Some(results) = tile.clone().map(stretch).collect() {
            return results;
        }
        let mut room =
            vec![0u64; (tile.len() * bytes).div_ceil(8) * (1 + usize::from(self.lines.are_columns()))];
        let (rows, turned) = room.split_at_mut((tile.len() * bytes).div_ceil(8));
        let (rows, turned) =
            (&mut cast_slice_mut(rows)[..tile.len() * bytes], cast_slice_mut::<u64, u8>(turned));
        if !self.lines.are_columns() {
            // Whole lines follow each other, and a tile of longer ones has just one.
            reader.read(tile.start * len + piece.start, rows);
            return rows.chunks(bytes).map(self.of_piece).collect();
        }
        // Neighbouring columns are read across, as they lie, and then turned.
        let mut line = tile.start;
        while line < tile.end {
            let beside = (tile.end - line).min(values.lengths[*inner] - line % values.lengths[*inner]);
            let across = |own: &Operand| {
                let along = values.lengths.iter().copied().zip(own.strides.iter().copied()).take(*inner);
                Walk::new(
                    Walk::of(own, &values.lengths).place_of(line * len),
                    [(beside, own.strides[*inner])].into_iter().chain(along),
                )
            };
            reader.walks = values.operands.iter().map(across).collect();
            let turned = &mut turned[..beside * bytes];
            reader.read(piece.start * beside, turned);
            strided::transpose(size, [piece.len(), beside], turned, &mut rows[(line - tile.start) * bytes..]);
            line += beside;
        }
        rows.chunks(bytes).map(self.of_piece).collect()
    }
}
