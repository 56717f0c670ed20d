//! Keys with no payload, where those that tie have the same bits, so that no order among them can be seen.

use bytemuck::{cast_slice, cast_slice_mut};

use super::coding::{Coding, Word, ends, with_bits};
use super::quick::Key;
use super::{Ordering, parallel};
use crate::number::Number;
use crate::simd::vectorized;
use crate::workers::{GRAIN, Workers};

/// Says whether it could. If not, nothing is written. Empty `keys` are the output.
pub(super) fn sort(workers: &Workers, ordering: Ordering, keys: &[u8], sorted: &mut [u8]) -> bool {
    match ordering.bytes {
        1 => count::<u8>(workers, ordering, cast_slice(keys), cast_slice_mut(sorted)),
        2 => count::<u16>(workers, ordering, cast_slice(keys), cast_slice_mut(sorted)),
        4 => compare::<i32>(workers, ordering, cast_slice(keys), cast_slice_mut(sorted)),
        _ => compare::<i64>(workers, ordering, cast_slice(keys), cast_slice_mut(sorted)),
    }
}

/// Counts each value, and writes it out so many times.
fn count<K: Number>(workers: &Workers, ordering: Ordering, keys: &[K], sorted: &mut [K]) -> bool {
    let (keys, values) = (if keys.is_empty() { &*sorted } else { keys }, 1usize << (8 * size_of::<K>()));
    if keys.len() < values / 2 {
        return false;
    }
    let tallies = workers.map(keys.chunks(keys.len().div_ceil(workers.threads()).max(4 * GRAIN)), |keys| {
        // Two counts of each, since a run of one value would wait for its own stores.
        let (mut counts, (pairs, last)) = (vec![[0usize; 2]; values], keys.as_chunks::<2>());
        for [first, second] in pairs {
            counts[first.bits() as usize][0] += 1;
            counts[second.bits() as usize][1] += 1;
        }
        last.iter().for_each(|key| counts[key.bits() as usize][0] += 1);
        counts
    });
    let run = |bits: usize| (bits as u64, tallies.iter().flat_map(|counts| counts[bits]).sum::<usize>());
    let mut runs = Vec::from_iter((0..values).map(run).filter(|&(_, count)| count > 0));
    runs.sort_by_key(|&(bits, _)| ordering.of(bits));
    if runs.windows(2).any(|pair| ordering.of(pair[0].0) == ordering.of(pair[1].0)) {
        return false;
    }
    runs.iter_mut().fold(0, |start, (_, end)| {
        *end += start;
        *end
    });
    workers.each_run(sorted, |start, piece| {
        let (mut at, first) = (0, runs.partition_point(|&(_, end)| end <= start));
        for &(bits, end) in &runs[first..] {
            let stop = (end - start).min(piece.len());
            piece[at..stop].fill(with_bits(bits));
            if stop == piece.len() {
                break;
            }
            at = stop;
        }
    });
    true
}

fn compare<W: Word + Key>(workers: &Workers, ordering: Ordering, keys: &[W], sorted: &mut [W]) -> bool {
    let (coding, given) = (Coding::<W>::new(ordering), if keys.is_empty() { &*sorted } else { keys });
    if coding.is_sorted(workers, given) {
        keys.first().into_iter().for_each(|_| workers.copy(cast_slice(keys), cast_slice_mut(sorted)));
        return true;
    }
    let floats = if coding.has_nans() { given } else { &[] };
    let [nan, other_nan] = ends(workers, floats, move |key| coding.is_nan(key).then_some(key));
    if nan < other_nan {
        return false;
    }
    workers.each_run(sorted, |start, piece| {
        vectorized(
            #[inline(always)]
            || match keys.get(start..start + piece.len()) {
                Some(keys) => piece.iter_mut().zip(keys).for_each(|(word, &key)| *word = coding.encoded(key)),
                None => piece.iter_mut().for_each(|word| *word = coding.encoded(*word)),
            },
        )
    });
    parallel::sort(workers, sorted);
    let numbers = if nan == other_nan { sorted.partition_point(|&word| word < W::MAX) } else { sorted.len() };
    let (numbers, nans) = sorted.split_at_mut(numbers);
    nans.fill(nan);
    coding.decode(workers, numbers);
    true
}
