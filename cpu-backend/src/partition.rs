//! Moving items into bins, stably and on every thread: a counting sort, or a split by group.

use crate::simd::{prefetch, vectorized};
use crate::workers::{GRAIN, Workers};

/// Keys whose bins are found together, in vectors.
const BLOCK: usize = 512;
/// How many keys ahead a scatter asks for the memory that it will write.
const AHEAD: usize = 16;

/// Writes the bin of each of some keys.
pub(crate) trait FindBins<K>: Fn(&[K], &mut [u32]) + Sync {}
impl<K, F: Fn(&[K], &mut [u32]) + Sync> FindBins<K> for F {}

pub(crate) fn each_key<K>(bin_of: impl Fn(&K) -> u32 + Sync) -> impl FindBins<K> {
    move |keys: &[K], bins: &mut [u32]| {
        vectorized(
            #[inline(always)]
            || bins.iter_mut().zip(keys).for_each(|(bin, key)| *bin = bin_of(key)),
        )
    }
}

/// How many items of each piece of the input go to each bin.
pub(crate) struct Partition {
    piece_len: usize,
    counts: Vec<Vec<usize>>,
}

impl Partition {
    /// The most memory that a partition takes, besides its items.
    pub fn bytes(workers: &Workers, len: usize, bins: usize) -> u64 {
        (Self::pieces(workers, len, bins) * bins * size_of::<(usize, &[u8])>()) as u64
    }

    /// With many bins, a thread's own counts would outweigh its items.
    fn pieces(workers: &Workers, len: usize, bins: usize) -> usize {
        (len / GRAIN.max(4 * bins)).clamp(1, workers.threads())
    }

    /// `find_bins` gives a number below `bins` for each of `keys`.
    pub fn count<K: Sync>(workers: &Workers, keys: &[K], bins: usize, find_bins: impl FindBins<K>) -> Self {
        let piece_len = keys.len().div_ceil(Self::pieces(workers, keys.len(), bins)).max(1);
        let counts = workers.map(keys.chunks(piece_len), |keys| {
            let mut counts = vec![0; bins];
            each_block(keys, &find_bins, |_, bins| bins.iter().for_each(|&bin| counts[bin as usize] += 1));
            counts
        });
        Self { piece_len, counts }
    }

    pub fn size_of(&self, bin: usize) -> usize {
        self.counts.iter().map(|counts| counts[bin]).sum()
    }

    /// Writes the item at each key's index to the bin of that key. `keys` and `find_bins` are those that were counted.
    pub fn scatter<K: Sync, T: Copy + Send + Sync>(
        &self,
        workers: &Workers,
        keys: &[K],
        item: impl Fn(usize) -> T + Sync,
        mut output: &mut [T],
        find_bins: impl FindBins<K>,
    ) {
        let bins = self.counts.first().map_or(0, Vec::len);
        let mut slots: Vec<_> = self.counts.iter().map(|_| Vec::with_capacity(bins)).collect();
        for bin in 0..bins {
            for (slots, counts) in slots.iter_mut().zip(&self.counts) {
                slots.push(output.split_off_mut(..counts[bin]).unwrap_or_default().iter_mut());
            }
        }
        let pieces = keys.chunks(self.piece_len).zip((0..).step_by(self.piece_len));
        workers.map(pieces.zip(slots), |((keys, start), mut slots)| {
            each_block(keys, &find_bins, |first, bins| {
                for (at, &bin) in bins.iter().enumerate() {
                    if let Some(&later) = bins.get(at + AHEAD) {
                        prefetch(slots[later as usize].as_slice().as_ptr().cast());
                    }
                    if let Some(slot) = slots[bin as usize].next() {
                        *slot = item(start + first + at);
                    }
                }
            });
        });
    }
}

/// Calls `work` with the start and the bins of each block of keys.
#[inline(always)]
fn each_block<K>(keys: &[K], find_bins: impl FindBins<K>, mut work: impl FnMut(usize, &[u32])) {
    let mut bins = [0; BLOCK];
    for (first, keys) in (0..).step_by(BLOCK).zip(keys.chunks(BLOCK)) {
        find_bins(keys, &mut bins[..keys.len()]);
        work(first, &bins[..keys.len()]);
    }
}
