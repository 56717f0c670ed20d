//! The indices that sort some keys. A word has a key above its index, so no two tie and any sort of them is stable.

use bytemuck::cast_slice;

use super::coding::{Coding, Word, ends};
use super::frequent::Frequent;
use super::{Ordering, parallel};
use crate::partition::{FindBins, Partition, each_key};
use crate::simd::vectorized;
use crate::workers::{GRAIN, Workers};

/// Keys within so many bits of each other are moved straight to their places, if there are several for each value.
const COUNTED_BITS: u32 = 16;
const KEYS_FOR_A_VALUE: usize = 4;

pub(super) fn sort(workers: &Workers, ordering: Ordering, keys: &[u8], indices: &mut [i64]) {
    match ordering.bytes {
        1 => sort_of::<i8>(workers, ordering, cast_slice(keys), indices),
        2 => sort_of::<i16>(workers, ordering, cast_slice(keys), indices),
        4 => sort_of::<i32>(workers, ordering, cast_slice(keys), indices),
        _ => sort_of::<i64>(workers, ordering, cast_slice(keys), indices),
    }
}

fn sort_of<K: Word>(workers: &Workers, ordering: Ordering, keys: &[K], indices: &mut [i64]) {
    let coding = Coding::<K>::new(ordering);
    if coding.is_sorted(workers, keys) {
        return workers.each_run(indices, |start, piece| {
            vectorized(
                #[inline(always)]
                || piece.iter_mut().enumerate().for_each(|(at, index)| *index = (start + at) as i64),
            )
        });
    }
    let [least, greatest] = ends(workers, keys, move |key| Some(coding.encoded(key))).map(Into::<i64>::into);
    let code = move |key: &K| coding.encoded(*key).into().wrapping_sub(least) as u64;
    let span = greatest.abs_diff(least);
    let bits = u64::BITS - span.leading_zeros();
    let words = Words { workers, keys, code, index_bits: keys.len().next_power_of_two().ilog2() };

    if bits <= COUNTED_BITS && keys.len() > KEYS_FOR_A_VALUE * span as usize {
        distribute(workers, keys, indices, span as usize + 1, each_key(move |key| code(key) as u32));
    } else if let Some(frequent) = Frequent::among(keys, coding) {
        let partition =
            distribute(workers, keys, indices, frequent.bins(), |keys, bins| frequent.find_bins(keys, bins));
        let mut rest = indices;
        let bins =
            (0..frequent.bins()).map(|bin| rest.split_off_mut(..partition.size_of(bin)).unwrap_or_default());
        workers.map(bins.enumerate().filter(|(bin, _)| bin % 2 == 0), |(_, between)| {
            words.sort_by_lowest(between, bits)
        });
    } else {
        workers.each_run(indices, |start, piece| {
            let pairs = piece.iter_mut().zip(&keys[start..]).zip(start..);
            vectorized(
                #[inline(always)]
                || pairs.for_each(|((word, key), index)| *word = words.word(key, index, bits)),
            );
        });
        words.sort(indices, words.left_out(bits));
    }
}

/// Writes each key's index to its bin.
fn distribute<K: Sync>(
    workers: &Workers,
    keys: &[K],
    indices: &mut [i64],
    bins: usize,
    find_bins: impl FindBins<K>,
) -> Partition {
    let partition = Partition::count(workers, keys, bins, &find_bins);
    partition.scatter(workers, keys, |at| at as i64, indices, &find_bins);
    partition
}

struct Words<'a, K, C> {
    workers: &'a Workers,
    keys: &'a [K],
    code: C,
    index_bits: u32,
}

impl<K: Sync, C: Fn(&K) -> u64 + Sync> Words<'_, K, C> {
    fn index_mask(&self) -> i64 {
        (1 << self.index_bits) - 1
    }

    /// The lowest of a code's `bits`, for which a word has no room.
    #[inline(always)]
    fn left_out(&self, bits: u32) -> u32 {
        bits.saturating_sub(i64::BITS - 1 - self.index_bits)
    }

    /// With the highest that fit of the code's lowest `bits`.
    #[inline(always)]
    fn word(&self, key: &K, index: usize, bits: u32) -> i64 {
        let code = (self.code)(key) & (u64::MAX >> (u64::BITS - bits));
        (code >> self.left_out(bits) << self.index_bits) as i64 | index as i64
    }

    /// Sorts the indices in some words by their codes' lowest `bits`, and leaves only the indices.
    fn sort_by_lowest(&self, words: &mut [i64], bits: u32) {
        self.workers.each_run(words, |_, piece| {
            for word in piece {
                let index = (*word & self.index_mask()) as usize;
                *word = self.word(&self.keys[index], index, bits);
            }
        });
        self.sort(words, self.left_out(bits));
    }

    /// Sorts words that leave out the codes' `lower` bits, and leaves only their indices.
    fn sort(&self, words: &mut [i64], lower: u32) {
        let (mask, ties) = (self.index_mask(), |a: &i64, b: &i64| (a ^ b) >> self.index_bits == 0);
        if !words.is_sorted() {
            parallel::sort(self.workers, words);
        }
        if lower == 0 {
            return self.workers.each_run(words, |_, piece| piece.iter_mut().for_each(|word| *word &= mask));
        }
        let mut rest = words;
        let pieces = std::iter::from_fn(|| {
            let last = *rest.get(GRAIN).or(rest.last())?;
            rest.split_off_mut(..rest.partition_point(|&word| word <= last | mask))
        });
        self.workers.map(pieces, |piece| {
            for run in piece.chunk_by_mut(ties) {
                match run {
                    [alone] => *alone &= mask,
                    run => self.sort_by_lowest(run, lower),
                }
            }
        });
    }
}
