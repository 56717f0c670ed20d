//! The quantiles of a row that fits in the cache.
//!
//! One pass counts its ranks in buckets of equal width, another keeps those of the few buckets that hold a wanted
//! position, and only these are selected among.

use wavelane_core::{QuantileMethod, QuantilePosition};

use super::select::select;
use super::thresholds::shift_for;
use super::values::Values;
use crate::simd::widest;

/// A longer row is better counted where it lies.
pub(super) const LONGEST: usize = 1 << 17;

/// Memory that serves one row after another.
#[derive(Default)]
pub(super) struct RowSelector {
    ranks: Vec<u64>,
    buckets: Vec<u32>,
    positions: Vec<u64>,
    sought: Vec<(usize, u64)>,
    found: Vec<u64>,
}

impl RowSelector {
    pub fn quantiles(&mut self, row: Values, quantiles: &[f64], method: QuantileMethod, output: &mut [f64]) {
        let (Self { ranks, buckets, positions, sought, found }, scalar) = (self, row.kind.scalar);
        ranks.resize(row.len(), 0);
        (row.kind.ranks)(row.bytes, ranks);
        let last = scalar.last_rank();
        let (count, least, greatest) = widest(
            #[inline(always)]
            || {
                ranks.iter().fold((0, u64::MAX, 0), |(count, least, greatest): (u64, u64, u64), &rank| {
                    (
                        count + u64::from(rank <= last),
                        least.min(rank),
                        greatest.max(if rank <= last { rank } else { 0 }),
                    )
                })
            },
        );
        if count == 0 {
            return output.fill(f64::NAN);
        }
        let position = |quantile: f64| QuantilePosition::new(count, quantile);
        positions.clear();
        positions.extend(
            quantiles.iter().flat_map(|&quantile| [position(quantile).lower, position(quantile).upper]),
        );
        positions.sort_unstable();
        positions.dedup();

        // A NaN falls in the last bucket or in one more, after every value.
        let most = (ranks.len() / 2).clamp(2, 1 << 12);
        let shift = shift_for(greatest - least, most);
        let bucket_of = |rank: u64| ((rank - least) >> shift).min(most as u64) as usize;
        buckets.clear();
        buckets.resize(most + 1, 0);
        ranks.iter().for_each(|&rank| buckets[bucket_of(rank)] += 1);

        // Each count becomes whether its bucket is kept.
        let (mut passed, mut dropped) = (0, 0);
        sought.clear();
        for bucket in buckets.iter_mut() {
            let (size, before) = (u64::from(*bucket), sought.len());
            passed += size;
            while let Some(position) = positions.get(sought.len()).filter(|&&position| position < passed) {
                sought.push((sought.len(), position - dropped));
            }
            *bucket = u32::from(sought.len() > before);
            dropped += if *bucket == 0 { size } else { 0 };
        }
        let mut kept = 0;
        for place in 0..ranks.len() {
            let rank = ranks[place];
            ranks[kept] = rank;
            kept += buckets[bucket_of(rank)] as usize;
        }
        found.resize(positions.len(), 0);
        select(&mut ranks[..kept], 0, sought, found);

        for (result, position) in output.iter_mut().zip(quantiles.iter().map(|&quantile| position(quantile)))
        {
            let neighbours = [position.lower, position.upper]
                .map(|own| found[positions.partition_point(|&other| other < own)]);
            *result = position.resolve(method, scalar, neighbours);
        }
    }
}
