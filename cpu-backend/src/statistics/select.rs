//! Order statistics by counting, which neither moves nor copies a large input.
//!
//! Each pass divides the ranges that hold a wanted position into buckets, and keeps the buckets
//! that hold one. A bucket knows its least and greatest rank, so repeated values end the search
//! early. Once few values are left, they are copied and selected among.

use std::sync::Arc;

use wavelane_core::{Error, Moments, Result, ScalarType};

use super::thresholds::{Thresholds, shift_for};
use super::values::{BATCH, Values};
use crate::budget::Budget;
use crate::simd::vectorized;
use crate::workers::{GRAIN, Workers};

const BUCKETS: usize = 1 << 13;
/// Up to this many values are copied at once.
const FEW: u64 = 1 << 13;
/// With more positions than this, counting would keep most of the values.
const MOST_COUNTED_POSITIONS: usize = BUCKETS / 16;

#[derive(Clone, Copy)]
struct Bucket {
    count: u64,
    least: u64,
    greatest: u64,
}

impl Bucket {
    const EMPTY: Self = Self { count: 0, least: u64::MAX, greatest: 0 };

    #[inline(always)]
    fn add(&mut self, other: Self) {
        *self = Self {
            count: self.count + other.count,
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
        };
    }
}

pub(super) struct Selection<'a> {
    pub workers: &'a Workers,
    pub budget: &'a Arc<Budget>,
    pub values: Values<'a>,
}

impl Selection<'_> {
    /// The ranks at `positions` among the sorted values. The positions rise, and there is a value at each.
    pub fn ranks_at(&self, moments: &Moments, positions: &[u64]) -> Result<Vec<u64>> {
        match self.all_at_once(moments, positions) {
            // Fewer at a time need no copy of the values.
            Err(Error::OutOfMemory { .. }) if positions.len() > MOST_COUNTED_POSITIONS => {
                let batches =
                    positions.chunks(MOST_COUNTED_POSITIONS).map(|batch| self.all_at_once(moments, batch));
                Ok(batches.collect::<Result<Vec<_>>>()?.concat())
            }
            outcome => outcome,
        }
    }

    fn all_at_once(&self, moments: &Moments, positions: &[u64]) -> Result<Vec<u64>> {
        let [least, greatest] = moments.ranks().unwrap_or_default();
        let mut found = vec![least; positions.len()];
        let mut open = vec![Bucket { count: moments.count(), least, greatest }];
        // Each unsettled answer, and its position among the values of the open buckets.
        let mut sought: Vec<(usize, u64)> =
            positions.iter().copied().enumerate().filter(|_| least < greatest).collect();
        let mut is_first = true;
        while !sought.is_empty() {
            let left: u64 = open.iter().map(|bucket| bucket.count).sum();
            if left <= FEW.max(moments.count() / 32) || sought.len() > MOST_COUNTED_POSITIONS {
                let _reserved = (left > FEW).then(|| self.budget.reserve(2 * 8 * left)).transpose()?;
                select(&mut self.gather(&open, left), 0, &sought, &mut found);
                break;
            }
            let by_value = std::mem::take(&mut is_first).then(|| self.count_by_value(moments)).flatten();
            let buckets = by_value.unwrap_or_else(|| self.count_by_rank(&open));
            let (mut passed, mut kept) = (0, 0);
            let mut waiting = std::mem::take(&mut sought).into_iter().peekable();
            open.clear();
            for bucket in buckets {
                let before = sought.len();
                while let Some((answer, position)) =
                    waiting.next_if(|&(_, position)| position < passed + bucket.count)
                {
                    found[answer] = bucket.least;
                    sought.extend(
                        (bucket.least < bucket.greatest).then_some((answer, position - passed + kept)),
                    );
                }
                if sought.len() > before {
                    open.push(bucket);
                    kept += bucket.count;
                }
                passed += bucket.count;
            }
        }
        Ok(found)
    }

    fn pieces(&self) -> impl Iterator<Item = Values<'_>> {
        self.values.chunks(self.values.len().div_ceil(self.workers.threads()).max(2 * GRAIN))
    }

    fn bucket_count(&self) -> usize {
        (self.values.len() / 16).clamp(2, BUCKETS)
    }

    /// `bucket_of` never falls as the rank rises. It gives `count` or more for a rank to leave out.
    fn count(&self, count: usize, bucket_of: impl Fn(u64) -> usize + Sync) -> Vec<Bucket> {
        let pieces = self.workers.map(self.pieces(), |values| {
            let mut buckets = vec![Bucket::EMPTY; count];
            let mut places = [0; BATCH];
            values.for_ranks(|ranks| {
                vectorized(
                    #[inline(always)]
                    || places.iter_mut().zip(ranks).for_each(|(place, &rank)| *place = bucket_of(rank)),
                );
                for (&place, &rank) in places.iter().zip(ranks) {
                    let Some(bucket) = buckets.get_mut(place) else { continue };
                    bucket.count += 1;
                    // This soon becomes rare, and spares two stores.
                    if (rank < bucket.least) | (rank > bucket.greatest) {
                        bucket.add(Bucket { count: 0, least: rank, greatest: rank });
                    }
                }
            });
            buckets
        });
        let merge = |mut all: Vec<Bucket>, piece: Vec<Bucket>| {
            all.iter_mut().zip(piece).for_each(|(all, piece)| all.add(piece));
            all
        };
        pieces.into_iter().reduce(merge).unwrap_or_default()
    }

    /// Buckets of equal width. The ranks of floats that reach near zero are mostly of tiny numbers.
    fn count_by_value(&self, moments: &Moments) -> Option<Vec<Bucket>> {
        let (count, min) = (self.bucket_count(), moments.min());
        let scale = Some((count - 1) as f64 / (moments.max() - min)).filter(|scale| scale.is_normal())?;
        // Adding 2⁵² leaves a whole number in the low bits.
        let whole = (1u64 << 52) as f64;
        let bucket_of = move |scalar: ScalarType, rank: u64| {
            let bits = scalar.bits_of_rank(rank);
            let value = if scalar == ScalarType::F32 {
                f32::from_bits(bits as u32).into()
            } else {
                f64::from_bits(bits)
            };
            if rank > scalar.last_rank() {
                count
            } else {
                ((value - min) * scale + whole).to_bits() as u32 as usize
            }
        };
        match self.values.kind.scalar {
            ScalarType::F32 => Some(self.count(count, move |rank| bucket_of(ScalarType::F32, rank))),
            ScalarType::F64 => Some(self.count(count, move |rank| bucket_of(ScalarType::F64, rank))),
            _ => None,
        }
    }

    fn count_by_rank(&self, open: &[Bucket]) -> Vec<Bucket> {
        let parts = (self.bucket_count() / open.len()).max(16);
        let shifts: Vec<u32> =
            open.iter().map(|range| shift_for(range.greatest - range.least, parts)).collect();
        let bounds = bounds_of(open);
        let bounds = Thresholds::new(&bounds, self.values.len());
        self.count(parts * open.len(), |rank| match bounds.place_of(rank) {
            place if place % 2 == 1 => {
                place / 2 * parts + ((rank - open[place / 2].least) >> shifts[place / 2]) as usize
            }
            _ => usize::MAX,
        })
    }

    /// The ranks that lie in the open buckets, of which there are `count`.
    fn gather(&self, open: &[Bucket], count: u64) -> Vec<u64> {
        let mut all = Vec::with_capacity(count as usize);
        if let [only] = open
            && 2 * count > self.values.len() as u64
        {
            self.values.for_ranks(|ranks| {
                all.extend(ranks.iter().filter(|rank| (only.least..=only.greatest).contains(rank)))
            });
            return all;
        }
        let bounds = bounds_of(open);
        let bounds = Thresholds::new(&bounds, self.values.len());
        let pieces = self.workers.map(self.pieces(), |values| {
            let mut kept: Vec<u64> = Vec::new();
            values
                .for_ranks(|ranks| kept.extend(ranks.iter().filter(|&&rank| bounds.place_of(rank) % 2 == 1)));
            kept
        });
        pieces.into_iter().for_each(|piece| all.extend(piece));
        all
    }
}

/// Thresholds among which a rank has an odd place if it lies in one of `ranges`.
fn bounds_of(ranges: &[Bucket]) -> Vec<u64> {
    ranges.iter().flat_map(|range| [Some(range.least), range.greatest.checked_add(1)]).flatten().collect()
}

/// `ranks` holds the positions from `first` on, in no order.
pub(super) fn select(ranks: &mut [u64], first: u64, sought: &[(usize, u64)], found: &mut [u64]) {
    let (earlier, [(answer, position), later @ ..]) = sought.split_at(sought.len() / 2) else { return };
    let (lower, &mut rank, higher) = ranks.select_nth_unstable((position - first) as usize);
    found[*answer] = rank;
    select(lower, first, earlier, found);
    select(higher, position + 1, later, found);
}
