//! The exact moments of one block of integers, each type in the narrowest sums that a block allows.

use wavelane_core::Moments;

use crate::number::Number;
use crate::simd::{prefetch_after, widest};

/// Bytes between two requests for more memory.
const RUN_BYTES: usize = 2048;

pub(super) fn of_block<T: Number>(block: &[T]) -> Moments {
    widest(
        #[inline(always)]
        || {
            let (mut least, mut greatest) = (T::GREATEST, T::LEAST);
            // Of the ranks and of their squares. Each word has 32 bits more weight than the last.
            let (mut sum, mut squares) = ([0u64; 2], [0u64; 4]);
            for run in block.chunks(RUN_BYTES / size_of::<T>()) {
                prefetch_after(run);
                let mut narrow = [0u32; 2];
                for &value in run {
                    (least, greatest) = (least.or_less(value), greatest.or_greater(value));
                    let (low, high) = halves(value.rank());
                    if size_of::<T>() == 1 {
                        narrow = [narrow[0] + low as u32, narrow[1] + u32::from(low as u16 * low as u16)];
                    } else if size_of::<T>() == 2 {
                        narrow[0] += low as u32;
                        squares[0] += u64::from(low as u32 * low as u32);
                    } else {
                        let (lows, cross, highs) =
                            (halves(low * low), halves(low * high), halves(high * high));
                        sum = [sum[0] + low, sum[1] + high];
                        squares[0] += lows.0;
                        squares[1] += lows.1 + 2 * cross.0;
                        squares[2] += 2 * cross.1 + highs.0;
                        squares[3] += highs.1;
                    }
                }
                sum[0] += u64::from(narrow[0]);
                squares[0] += u64::from(narrow[1]);
            }
            let joined = |low: u64, high: u64| u128::from(low) + (u128::from(high) << 32);
            let low = joined(squares[0], squares[1]);
            let high = joined(squares[2], squares[3]) + (low >> 64);
            let squares = [low as u64, high as u64, (high >> 64) as u64];
            let ranks = [least.rank(), greatest.rank()];
            Moments::of_integers(T::SCALAR, block.len() as u64, ranks, joined(sum[0], sum[1]), squares)
        },
    )
}

#[inline(always)]
fn halves(word: u64) -> (u64, u64) {
    (word & 0xffff_ffff, word >> 32)
}
