//! [`Ordering`] on signed words of the keys' own size, of which a vector holds the most.

use std::hint::select_unpredictable;
use std::ops::{Add, BitAnd, BitXor};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Ordering;
use crate::number::Number;
use crate::simd::vectorized;
use crate::workers::{GRAIN, Workers};

pub(super) trait Word:
    Number + Ord + From<bool> + Add<Output = Self> + Into<i64> + BitAnd<Output = Self> + BitXor<Output = Self>
{
}
impl Word for i8 {}
impl Word for i16 {}
impl Word for i32 {}
impl Word for i64 {}

pub(super) fn with_bits<K: Number>(bits: u64) -> K {
    let bytes = bits.to_ne_bytes();
    let low = if cfg!(target_endian = "little") { 0 } else { 8 - size_of::<K>() };
    bytemuck::pod_read_unaligned(&bytes[low..][..size_of::<K>()])
}

#[derive(Clone, Copy)]
pub(super) struct Coding<W> {
    flip: W,
    /// Flipped as well in a key with its sign bit.
    flip_if_signed: W,
    infinity: W,
    is_bool: bool,
}

impl<W: Word> Coding<W> {
    pub fn new(Ordering { flips, sign, infinity, ceiling, .. }: Ordering) -> Self {
        let [flip, flip_if_signed, infinity] =
            [flips[0] ^ sign, flips[0] ^ flips[1], infinity & !sign].map(with_bits);
        Self { flip, flip_if_signed, infinity, is_bool: ceiling == 1 }
    }

    pub fn has_nans(self) -> bool {
        self.infinity < W::GREATEST
    }

    #[inline(always)]
    pub fn is_nan(self, key: W) -> bool {
        key & W::GREATEST > self.infinity
    }

    #[inline(always)]
    fn by_sign(self, word: W) -> W {
        if word < W::zeroed() { word ^ self.flip_if_signed } else { word }
    }

    /// Every NaN has the greatest code.
    #[inline(always)]
    pub fn encoded(self, key: W) -> W {
        let key = if size_of::<W>() == 1 && self.is_bool { W::from(key != W::zeroed()) } else { key };
        select_unpredictable(self.is_nan(key), W::GREATEST, self.by_sign(key) ^ self.flip)
    }

    /// Turns the sorted codes of numbers back into keys.
    pub fn decode(self, workers: &Workers, codes: &mut [W]) {
        let zero = W::zeroed();
        // In a rising sort, integers and positive floats are their own codes.
        let changed = match [self.flip, self.flip_if_signed].map(|flip| flip != zero) {
            [true, _] => codes.len(),
            [false, true] => codes.partition_point(|&code| code < zero),
            [false, false] => 0,
        };
        workers.each_run(&mut codes[..changed], |_, piece| {
            vectorized(
                #[inline(always)]
                || piece.iter_mut().for_each(|word| *word = self.by_sign(*word ^ self.flip)),
            )
        });
    }

    /// Whether the keys are in order. Once a fall is found, no further range is read.
    pub fn is_sorted(self, workers: &Workers, keys: &[W]) -> bool {
        if keys.len() <= GRAIN {
            return keys.is_empty() || !self.falls(keys);
        }
        let has_fall = AtomicBool::new(false);
        workers.map_ranges(keys.len(), |range| {
            if !has_fall.load(Relaxed) && self.falls(&keys[range.start.saturating_sub(1)..range.end]) {
                has_fall.store(true, Relaxed);
            }
        });
        !has_fall.into_inner()
    }

    fn falls(self, keys: &[W]) -> bool {
        // With no early end, and in the keys' own width, so that it is vectorised.
        let falls = vectorized(
            #[inline(always)]
            move || {
                let mut falls = W::zeroed();
                for (&key, &next) in keys.iter().zip(&keys[1..]) {
                    falls = falls.max(W::from(self.encoded(key) > self.encoded(next)));
                }
                falls
            },
        );
        falls != W::zeroed()
    }
}

/// The least and the greatest value of the keys for which there is one. With none, the least is the greater.
pub(super) fn ends<W: Word>(workers: &Workers, keys: &[W], value: impl Fn(W) -> Option<W> + Sync) -> [W; 2] {
    let parts = workers.map_ranges(keys.len(), |range| {
        vectorized(
            #[inline(always)]
            || {
                let (mut least, mut greatest) = (W::GREATEST, W::LEAST);
                for &key in &keys[range] {
                    least = least.min(value(key).unwrap_or(W::GREATEST));
                    greatest = greatest.max(value(key).unwrap_or(W::LEAST));
                }
                (least, greatest)
            },
        )
    });
    parts
        .iter()
        .fold([W::GREATEST, W::LEAST], |[least, greatest], own| [least.min(own.0), greatest.max(own.1)])
}
