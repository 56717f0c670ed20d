//! The exact moments of one block of integers, each type in the narrowest sums that a block allows.

use wavelane_core::Moments;

use crate::number::Number;
use crate::simd::{RUN_BYTES, opaque, prefetch_after, widest};

const ROWS_AT_ONCE: usize = 4;
const ROW_BYTES: usize = RUN_BYTES / ROWS_AT_ONCE;

/// Sums of ranks and of their squares. Each word of a sum has 32 bits more weight than the last.
#[repr(C, align(64))]
struct Lanes<T, const LANES: usize> {
    ends: [[T; LANES]; 2],
    /// The sum of 8 or 16 bits, and the squares of 8.
    narrow: [[u32; LANES]; 2],
    sums: [[u64; LANES]; 2],
    squares: [[u64; LANES]; 4],
}

impl<T: Number, const LANES: usize> Lanes<T, LANES> {
    #[inline(always)]
    fn add<const COUNT: usize>(&mut self, lane: usize, values: [T; COUNT]) {
        let (mut least, mut greatest) = (self.ends[0][lane], self.ends[1][lane]);
        let (mut narrow, mut sums, mut squares) = ([0; 2], [0; 2], [0; 4]);
        for value in values {
            (least, greatest) = (least.or_less(value), greatest.or_greater(value));
            let (low, high) = halves(value.rank());
            if size_of::<T>() == 1 {
                narrow = [narrow[0] + low as u32, narrow[1] + u32::from(low as u16 * low as u16)];
            } else if size_of::<T>() == 2 {
                narrow[0] += low as u32;
                squares[0] += u64::from(low as u32 * low as u32);
            } else {
                let (lows, cross, highs) = (halves(low * low), halves(low * high), halves(high * high));
                sums = [sums[0] + low, sums[1] + high];
                squares[0] += lows.0;
                squares[1] += lows.1 + 2 * cross.0;
                squares[2] += 2 * cross.1 + highs.0;
                squares[3] += highs.1;
            }
        }
        (self.ends[0][lane], self.ends[1][lane]) = (least, greatest);
        for word in 0..2 {
            self.narrow[word][lane] += narrow[word];
            self.sums[word][lane] += sums[word];
            self.squares[word][lane] += squares[word];
            self.squares[word + 2][lane] += squares[word + 2];
        }
    }

    #[inline(always)]
    fn moments(block: &[T]) -> Moments {
        let ends = [[T::GREATEST; LANES], [T::LEAST; LANES]];
        let mut lanes =
            Self { ends, narrow: [[0; LANES]; 2], sums: [[0; LANES]; 2], squares: [[0; LANES]; 4] };
        let (runs, count) = (block.as_chunks::<LANES>().0.as_chunks::<ROWS_AT_ONCE>().0, opaque(LANES));
        for run @ [a, b, c, d] in runs {
            prefetch_after(run);
            for lane in 0..count {
                lanes.add(lane, [a[lane], b[lane], c[lane], d[lane]]);
            }
        }
        for &value in &block[runs.len() * ROWS_AT_ONCE * LANES..] {
            lanes.add(0, [value]);
        }

        let narrow = lanes.narrow.map(|words| words.into_iter().map(u128::from).sum::<u128>());
        let joined = |words: &[[u64; LANES]]| {
            words.iter().rev().fold(0, |all, words| (all << 32) + u128::from(words.iter().sum::<u64>()))
        };
        let low = joined(&lanes.squares[..2]) + narrow[1];
        let high = joined(&lanes.squares[2..]) + (low >> 64);
        let least = lanes.ends[0].into_iter().fold(T::GREATEST, T::or_less);
        let greatest = lanes.ends[1].into_iter().fold(T::LEAST, T::or_greater);
        let (sum, squares) =
            (joined(&lanes.sums) + narrow[0], [low as u64, high as u64, (high >> 64) as u64]);
        Moments::of_integers(T::SCALAR, block.len() as u64, [least.rank(), greatest.rank()], sum, squares)
    }
}

pub(super) fn of_block<T: Number>(block: &[T]) -> Moments {
    widest(
        #[inline(always)]
        || match const { size_of::<T>() } {
            1 => Lanes::<T, ROW_BYTES>::moments(block),
            2 => Lanes::<T, { ROW_BYTES / 2 }>::moments(block),
            4 => Lanes::<T, { ROW_BYTES / 4 }>::moments(block),
            _ => Lanes::<T, { ROW_BYTES / 8 }>::moments(block),
        },
    )
}

#[inline(always)]
fn halves(word: u64) -> (u64, u64) {
    (word & 0xffff_ffff, word >> 32)
}
