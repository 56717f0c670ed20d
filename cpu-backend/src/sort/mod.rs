//! The stable sort: of keys alone by value, and otherwise through the indices that sort them.

mod coding;
mod frequent;
mod indices;
mod keys;
#[cfg(target_arch = "x86_64")]
mod lanes;
#[cfg(target_arch = "x86_64")]
mod network;
mod parallel;
mod quick;
#[cfg(target_arch = "x86_64")]
mod vector;

use bytemuck::cast_slice_mut;
use wavelane_core::{Checked, Result, ScalarType, Sort, SortOrder, SortRequest};

use crate::CpuBackend;
use crate::memory::{Span, Temporary, borrow};
use crate::workers::{GRAIN, Workers};

/// Maps a key's bits to an integer that rises in the wanted order.
#[derive(Clone, Copy)]
pub(crate) struct Ordering {
    /// The bits to flip in a key without its sign bit, and in one with it.
    flips: [u64; 2],
    sign: u64,
    /// Magnitudes above this are NaN.
    infinity: u64,
    /// Bits above this count as this, so that all true bytes tie.
    ceiling: u64,
    bytes: usize,
}

impl Ordering {
    pub fn new(scalar: ScalarType, order: SortOrder) -> Self {
        let sign = 1u64 << (8 * scalar.size() - 1);
        let all = sign | (sign - 1);
        let (flips, infinity) = match (scalar.is_float(), scalar.is_signed()) {
            (true, _) => ([sign, all], scalar.bits_of_rank(scalar.last_rank())),
            (false, is_signed) => ([if is_signed { sign } else { 0 }; 2], all),
        };
        let flips = flips.map(|flip| if order == SortOrder::Descending { flip ^ all } else { flip });
        let ceiling = if scalar == ScalarType::Bool { 1 } else { all };
        Self { flips, sign, infinity, ceiling, bytes: scalar.size() }
    }

    #[inline(always)]
    pub fn of(self, bits: u64) -> u64 {
        let bits = bits.min(self.ceiling);
        let nan = 0u64.wrapping_sub((bits & !self.sign > self.infinity).into());
        (bits ^ if bits & self.sign == 0 { self.flips[0] } else { self.flips[1] }) | nan
    }
}

impl Sort for CpuBackend {
    fn sort(&self, request: &Checked<SortRequest>) -> Result<()> {
        let _timed = self.workers.kernel("sort");
        let SortRequest { keys, sorted, payload, order, .. } = &**request;
        let values = payload.as_ref().and_then(|payload| payload.input.as_ref());
        let inputs = Span::of_views(self.owner, [keys].into_iter().chain(values))?;
        let outputs =
            Span::of_views(self.owner, sorted.iter().chain(payload.iter().map(|payload| &payload.output)))?;
        if keys.is_empty() || outputs.is_empty() {
            return Ok(());
        }
        let ordering = Ordering::new(keys.element().scalar(), *order);
        borrow(&inputs, &outputs, |inputs, outputs| {
            self.sort_bytes(ordering, keys.len(), payload.is_some(), inputs, outputs)
        })
    }
}

impl CpuBackend {
    /// Sorts `len` keys, which are the first input. A payload is the last output, and the second input unless it is indices.
    pub(crate) fn sort_bytes(
        &self,
        ordering: Ordering,
        len: usize,
        has_payload: bool,
        inputs: &[&[u8]],
        outputs: &mut [&mut [u8]],
    ) -> Result<()> {
        let workers = &*self.workers;
        if !has_payload && keys::sort(workers, ordering, inputs[0], outputs[0]) {
            return Ok(());
        }
        let (sorted, moved) = match (has_payload, outputs) {
            (true, [sorted, moved]) => (Some(sorted), Some(moved)),
            (true, [moved]) => (None, Some(moved)),
            (_, outputs) => (outputs.first_mut(), None),
        };
        // All memory is had before anything is written, so a refusal loses nothing.
        let (values, bytes) = (inputs.get(1).copied(), len * size_of::<i64>());
        let has_room = values.is_none() && moved.as_ref().is_some_and(|moved| moved.len() == bytes);
        let mut own = Temporary::new(if has_room { 0 } else { bytes }, &self.budget)?;
        let in_place = [(inputs[0].is_empty(), &sorted), (values.is_some_and(<[u8]>::is_empty), &moved)];
        let kept = in_place.iter().filter_map(|(is_so, output)| output.as_ref().filter(|_| *is_so));
        let mut spare = Temporary::new(kept.map(|output| output.len()).max().unwrap_or(0), &self.budget)?;

        let (indices, moved) = match moved {
            Some(moved) if has_room => (cast_slice_mut(moved), None),
            moved => (own.get_mut(), moved),
        };
        let given = sorted.as_ref().filter(|_| inputs[0].is_empty()).map_or(inputs[0], |sorted| sorted);
        indices::sort(workers, ordering, given, indices);
        if let Some(sorted) = sorted
            && !(has_payload && keys::sort(workers, ordering, inputs[0], sorted))
        {
            gather(workers, indices, inputs[0], sorted, spare.get_mut());
        }
        match (values, moved) {
            (Some(values), Some(moved)) => gather(workers, indices, values, moved, spare.get_mut()),
            (None, Some(moved)) => fill(workers, moved, len, |place| indices[place] as u64),
            _ => {}
        }
        Ok(())
    }
}

/// Empty `values` are the output, and are first copied to `spare`.
fn gather(workers: &Workers, indices: &[i64], values: &[u8], output: &mut [u8], spare: &mut [u8]) {
    let (len, size) = (indices.len(), output.len() / indices.len());
    let values = if values.is_empty() {
        workers.copy(output, &mut spare[..output.len()]);
        spare
    } else {
        values
    };
    let index = |place: usize| indices[place] as usize;
    match size {
        ..=8 => fill(workers, output, len, |place| word_at(values, size, index(place))),
        _ => fill(workers, output, 2 * len, |half| word_at(values, 8, 2 * index(half / 2) + half % 2)),
    }
}

#[inline(always)]
pub(crate) fn word_at(words: &[u8], size: usize, index: usize) -> u64 {
    let word = &words[index * size..][..size];
    match size {
        1 => word[0].into(),
        2 => bytemuck::pod_read_unaligned::<u16>(word).into(),
        4 => bytemuck::pod_read_unaligned::<u32>(word).into(),
        _ => bytemuck::pod_read_unaligned(word),
    }
}

/// Writes the low bytes of `word(place)` to each of the `len` words of `output`.
fn fill(workers: &Workers, output: &mut [u8], len: usize, word: impl Fn(usize) -> u64 + Sync) {
    let size = output.len() / len;
    workers.each_piece(output, GRAIN * size, &|piece, output| {
        for (place, slot) in (piece * GRAIN..).zip(output.chunks_exact_mut(size)) {
            match size {
                1 => slot[0] = word(place) as u8,
                2 => slot.copy_from_slice(&(word(place) as u16).to_ne_bytes()),
                4 => slot.copy_from_slice(&(word(place) as u32).to_ne_bytes()),
                _ => slot.copy_from_slice(&word(place).to_ne_bytes()),
            }
        }
    });
}
