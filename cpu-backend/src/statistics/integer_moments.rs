//! The exact moments of one block of integers, each type in the narrowest sums that a block allows.

use bytemuck::{Zeroable, cast};
use wavelane_core::Moments;

use crate::number::Number;
use crate::simd::vectors::{Vectors, from_lanes, lanes, load, with_vectors};
use crate::simd::{LINE, prefetch_after};

/// Sums of 64-bit lanes, with no carries to pass on: a wrapping sum, and that of the high halves alone.
#[derive(Clone, Copy)]
struct Halves<S: Vectors>([S::u64s; 2]);

impl<S: Vectors> Halves<S> {
    #[inline(always)]
    fn add(&mut self, simd: S, words: S::u64s) {
        self.0 = [simd.add_u64s(self.0[0], words), simd.add_u64s(self.0[1], simd.high_halves(words))];
    }

    /// The sums of the low halves and of the high.
    #[inline(always)]
    fn totals(self) -> [u128; 2] {
        let [wrapped, high] =
            self.0.map(|sums| lanes::<u64, _>(&sums).iter().fold(0, |all, &sum| sum.wrapping_add(all)));
        [wrapped.wrapping_sub(high << 32).into(), high.into()]
    }

    /// The sum of the 32-bit lanes that were added.
    #[inline(always)]
    fn of_halves(self) -> u128 {
        self.totals().into_iter().sum()
    }

    /// The sum of the 64-bit lanes that were added.
    #[inline(always)]
    fn of_words(self) -> u128 {
        let [low, high] = self.totals();
        low + (high << 32)
    }
}

struct Sums<S: Vectors> {
    /// In 32-bit lanes: the sum of 8 or 16 bits, and the squares of 8.
    narrow: [S::u32s; 2],
    sum: Halves<S>,
    /// For 64 bits: of the low halves, of low times high, and of the high halves.
    squares: [Halves<S>; 3],
}

impl<S: Vectors> Sums<S> {
    /// Adds ranks, except for 16 bits, which multiply only as signed: a rank less 2¹⁵.
    #[inline(always)]
    fn add<T: Number>(&mut self, simd: S, values: S::u64s) {
        let sign_bits = cast(match size_of::<T>() {
            1 => simd.splat_u64s(0x8080_8080_8080_8080),
            2 => simd.splat_u64s(0x8000_8000_8000_8000),
            4 => simd.splat_u64s(0x8000_0000_8000_0000),
            _ => simd.splat_u64s(1 << 63),
        });
        let is_flipped = (T::LEAST.bits() != 0) != (size_of::<T>() == 2);
        let (terms, ones) =
            (if is_flipped { simd.xor_u64s(values, sign_bits) } else { values }, cast(simd.splat_u16s(1)));
        match size_of::<T>() {
            1 => {
                let shifted = cast(simd.wrapping_dyn_shr_u32s(cast(terms), simd.splat_u32s(8)));
                let (even, odd) = (
                    simd.and_u64s(terms, cast(simd.splat_u16s(0xff))),
                    simd.and_u64s(shifted, cast(simd.splat_u16s(0xff))),
                );
                self.add_narrow(simd, 0, simd.paired_products(simd.add_u64s(even, odd), ones));
                self.add_narrow(simd, 1, simd.paired_products(even, even));
                self.add_narrow(simd, 1, simd.paired_products(odd, odd));
            }
            2 => {
                self.add_narrow(simd, 0, simd.paired_products(terms, ones));
                self.squares[0].add(simd, simd.paired_products(terms, terms));
            }
            size => {
                let high = simd.high_halves(terms);
                self.sum.add(simd, terms);
                self.squares[0].add(simd, simd.low_products(terms, terms));
                self.squares[2].add(simd, simd.low_products(high, high));
                if size == 8 {
                    self.squares[1].add(simd, simd.low_products(terms, high));
                }
            }
        }
    }

    #[inline(always)]
    fn add_narrow(&mut self, simd: S, which: usize, terms: S::u64s) {
        self.narrow[which] = simd.add_u32s(self.narrow[which], cast(terms));
    }

    /// The sum of the `count` ranks added, and that of their squares, its lowest word first.
    #[inline(always)]
    fn totals<T: Number>(&self, count: usize) -> (u128, [u64; 3]) {
        let narrow =
            self.narrow.map(|sums| lanes::<i32, _>(&sums).iter().map(|&sum| i64::from(sum)).sum::<i64>());
        let (sum, squares) = match size_of::<T>() {
            1 => (narrow[0] as u128, narrow[1] as u128),
            2 => {
                let count = count as i64;
                let squares = self.squares[0].of_halves() as i64 + (narrow[0] << 16) + (count << 30);
                ((narrow[0] + (count << 15)) as u128, squares as u128)
            }
            4 => (self.sum.of_halves(), self.squares[0].of_words() + self.squares[2].of_words()),
            _ => {
                let [lows, cross, highs] = self.squares.map(Halves::of_words);
                let low = lows + (cross << 33);
                let high = highs + (low >> 64);
                return (self.sum.of_words(), [low as u64, high as u64, (high >> 64) as u64]);
            }
        };
        (sum, [squares as u64, (squares >> 64) as u64, 0])
    }
}

#[inline(always)]
pub(super) fn of_block_with<T: Number, S: Vectors>(simd: S, block: &[T]) -> Moments {
    let (width, zeros) = (size_of::<S::u64s>() / size_of::<T>(), Halves([Zeroable::zeroed(); 2]));
    let mut sums = Sums::<S> { narrow: [Zeroable::zeroed(); 2], sum: zeros, squares: [zeros; 3] };
    let mut ends = [from_lanes(|_| T::GREATEST), from_lanes(|_| T::LEAST)];
    let lines = block.chunks_exact(LINE / size_of::<T>());
    let rest = lines.remainder();
    for line in lines {
        prefetch_after(line);
        for values in line.chunks_exact(width) {
            ends = simd.reaching::<T>(ends, load(values));
            sums.add::<T>(simd, load(values));
        }
    }
    // The least value has rank 0, and so adds nothing as padding.
    for values in rest.chunks(width) {
        ends = simd.reaching::<T>(ends, from_lanes(|lane| *values.get(lane).unwrap_or(&values[0])));
        sums.add::<T>(simd, from_lanes(|lane| *values.get(lane).unwrap_or(&T::LEAST)));
    }
    let least = lanes(&ends[0]).iter().copied().fold(T::GREATEST, T::or_less);
    let greatest = lanes(&ends[1]).iter().copied().fold(T::LEAST, T::or_greater);
    let (sum, squares) = sums.totals::<T>(block.len().next_multiple_of(width));
    Moments::of_integers(T::SCALAR, block.len() as u64, [least.rank(), greatest.rank()], sum, squares)
}

pub(super) fn of_block<T: Number>(block: &[T]) -> Moments {
    with_vectors!(|simd| of_block_with(simd, block))
}
