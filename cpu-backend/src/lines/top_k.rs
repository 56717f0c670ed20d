//! The first `k` of each row in sorted order. They all lie in the `k` blocks whose best keys come first, so only
//! those are searched, and the time does not depend on the keys.

use bytemuck::{cast_slice, cast_slice_mut};
use wavelane_core::{Result, TopKRequest};

use crate::CpuBackend;
use crate::memory::Temporary;
use crate::number::Number;
use crate::simd::widest;
use crate::sort::Ordering;
use crate::workers::GRAIN;

/// A key's code above its index or its block's, so that no two tie.
type Entry = u128;

fn entry(code: u64, index: usize) -> Entry {
    Entry::from(code) << 64 | index as Entry
}

/// The `k` least, in any order.
fn least(entries: &mut [Entry], k: usize) -> &mut [Entry] {
    entries.select_nth_unstable(k - 1);
    &mut entries[..k]
}

pub(super) fn rows<K: Number>(
    cpu: &CpuBackend,
    &TopKRequest { keys: ref view, len, k, order, .. }: &TopKRequest,
    keys: &[u8],
    values: &mut [u8],
    indices: &mut [u8],
) -> Result<()> {
    let (ordering, keys) = (Ordering::new(view.element().scalar(), order), cast_slice::<_, K>(keys));
    // As many blocks as there are keys in the chosen ones.
    let block = 1 << (len / k).isqrt().ilog2();
    let blocks = len.div_ceil(block);
    let find_bests = |keys: &[K], first: usize, bests: &mut [Entry]| {
        widest(
            #[inline(always)]
            || {
                for ((number, keys), best) in (first..).zip(keys.chunks(block)).zip(bests) {
                    *best = entry(
                        keys.iter().fold(u64::MAX, |best, key| best.min(ordering.of(key.bits()))),
                        number,
                    );
                }
            },
        );
    };

    let share = (keys.len() / len).div_ceil(cpu.workers.pieces(keys.len()));
    let outputs = cast_slice_mut::<_, K>(values)
        .chunks_mut(share * k)
        .zip(cast_slice_mut::<_, u64>(indices).chunks_mut(share * k));
    let pieces = cpu.workers.map(keys.chunks(share * len).zip(outputs), |(keys, (values, indices))| {
        let mut room = Temporary::new((blocks + k * block) * size_of::<Entry>(), &cpu.budget)?;
        let (bests, candidates) = room.get_mut::<Entry>().split_at_mut(blocks);
        for (row, (values, indices)) in keys.chunks(len).zip(values.chunks_mut(k).zip(indices.chunks_mut(k)))
        {
            if len <= GRAIN {
                find_bests(row, 0, bests);
            } else {
                let each = GRAIN.div_ceil(block);
                let parts = row.chunks(each * block).zip(bests.chunks_mut(each)).enumerate();
                cpu.workers.map(parts, |(part, (keys, bests))| find_bests(keys, part * each, bests));
            }
            let (chosen, mut count) = (least(bests, k), 0);
            // A key that is worse than every chosen block's best has `k` before it.
            let worst = (chosen[k - 1] >> 64) as u64;
            for first in chosen.iter().map(|&best| best as u64 as usize * block) {
                for (index, key) in (first..).zip(&row[first..len.min(first + block)]) {
                    let code = ordering.of(key.bits());
                    candidates[count] = entry(code, index);
                    count += usize::from(code <= worst);
                }
            }
            let winners = least(&mut candidates[..count], k);
            winners.sort_unstable();
            for ((value, index), &winner) in values.iter_mut().zip(indices).zip(&*winners) {
                (*value, *index) = (row[winner as u64 as usize], winner as u64);
            }
        }
        Ok(())
    });
    pieces.into_iter().collect()
}
