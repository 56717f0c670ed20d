//! A stable radix sort, from the lowest byte up. A payload is gathered by its keys' sorted indices.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use wavelane_core::{Checked, Result, ScalarType, Sort, SortOrder, SortRequest};

use crate::CpuBackend;
use crate::memory::{Span, Temporary, borrow};
use crate::number::Number;
use crate::partition::Partition;
use crate::workers::{GRAIN, Workers};

/// Up to this many keys, comparing them costs less than counting their bytes.
const COMPARED_UP_TO: usize = 512;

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

    /// `spare` is as long as `items`.
    fn sort<T: Pod + Send + Sync>(
        self,
        workers: &Workers,
        items: &mut [T],
        spare: &mut [T],
        bits: impl Fn(&T) -> u64 + Sync,
    ) {
        if items.len() <= COMPARED_UP_TO {
            return items.sort_by_key(|item| self.of(bits(item)));
        }
        let (mut from, mut to, mut is_in_spare) = (items, spare, false);
        for byte in 0..self.bytes {
            let bits = &bits;
            let digit = move |item: &T| usize::from((self.of(bits(item)) >> (8 * byte)) as u8);
            let partition = Partition::count(workers, from, 256, digit);
            if partition.size_of(digit(&from[0])) < from.len() {
                partition.scatter(workers, (from, from), to, digit);
                (from, to, is_in_spare) = (to, from, !is_in_spare);
            }
        }
        if is_in_spare {
            workers.copy(cast_slice(from), cast_slice_mut(to));
        }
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
        match (has_payload, ordering.bytes) {
            (false, 1) => self.sort_keys::<u8>(ordering, inputs[0], outputs[0]),
            (false, 2) => self.sort_keys::<u16>(ordering, inputs[0], outputs[0]),
            (false, 4) => self.sort_keys::<u32>(ordering, inputs[0], outputs[0]),
            (false, _) => self.sort_keys::<u64>(ordering, inputs[0], outputs[0]),
            (true, ..=4) if u32::try_from(len).is_ok() => {
                self.sort_pairs::<u32>(ordering, len, inputs, outputs)
            }
            (true, _) => self.sort_pairs::<u64>(ordering, len, inputs, outputs),
        }
    }

    /// An empty input is the output.
    fn sort_keys<K: Number>(&self, ordering: Ordering, keys: &[u8], sorted: &mut [u8]) -> Result<()> {
        let mut spare = Temporary::new(sorted.len(), &self.budget)?;
        if !keys.is_empty() {
            self.workers.copy(keys, sorted);
        }
        ordering.sort::<K>(&self.workers, cast_slice_mut(sorted), spare.get_mut(), |key| key.bits());
        Ok(())
    }

    /// Sorts each key's bits and its index, as two words of the type `W`.
    fn sort_pairs<W: Number + TryFrom<u64>>(
        &self,
        ordering: Ordering,
        len: usize,
        inputs: &[&[u8]],
        outputs: &mut [&mut [u8]],
    ) -> Result<()> {
        let workers = &*self.workers;
        let Some((moved, sorted)) = outputs.split_last_mut() else { return Ok(()) };
        let bytes = len * size_of::<[W; 2]>();
        let mut pairs = Temporary::new(bytes, &self.budget)?;
        // Afterwards this keeps values that are sorted in place.
        let mut spare = Temporary::new(bytes.max(moved.len()), &self.budget)?;

        let pairs: &mut [[W; 2]] = pairs.get_mut();
        let keys = if inputs[0].is_empty() { &*sorted[0] } else { inputs[0] };
        workers.map(pairs.chunks_mut(GRAIN).enumerate(), |(piece, pairs)| {
            for (index, pair) in (piece * GRAIN..).zip(pairs) {
                *pair = [word_at(keys, ordering.bytes, index), index as u64]
                    .map(|word| W::try_from(word).unwrap_or(W::GREATEST));
            }
        });
        ordering
            .sort(workers, pairs, cast_slice_mut(&mut spare.get_mut::<u8>()[..bytes]), |pair| pair[0].bits());

        let pairs = &*pairs;
        sorted.iter_mut().for_each(|sorted| fill(workers, sorted, len, |place| pairs[place][0].bits()));
        let Some(&values) = inputs.get(1) else {
            fill(workers, moved, len, |place| pairs[place][1].bits());
            return Ok(());
        };
        let kept = &mut spare.get_mut::<u8>()[..moved.len()];
        if values.is_empty() {
            workers.copy(moved, kept);
        }
        let (values, size) = (if values.is_empty() { &*kept } else { values }, moved.len() / len);
        let index = |place: usize| pairs[place][1].bits() as usize;
        match size {
            ..=8 => fill(workers, moved, len, |place| word_at(values, size, index(place))),
            _ => fill(workers, moved, 2 * len, |half| word_at(values, 8, 2 * index(half / 2) + half % 2)),
        }
        Ok(())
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
