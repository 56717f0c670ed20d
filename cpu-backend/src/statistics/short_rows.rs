//! The quantiles of short rows. Several are sorted at once by a network, each in one lane of the vectors.

use wavelane_core::{QuantileMethod, QuantilePosition, ScalarType};

use super::values::Values;
use crate::simd::vectorized;

const LANES: usize = 8;

/// One rank of each row.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Place<Rank>([Rank; LANES]);

/// The pairs of places that Batcher's merge exchange puts in order, for rows of one length.
pub(super) struct Network {
    len: usize,
    pairs: Vec<[u16; 2]>,
}

impl Network {
    /// `None` if selecting in each row is quicker. Vectors compare 64-bit numbers slowly.
    pub fn for_rows(scalar: ScalarType, len: usize, rows: usize) -> Option<Self> {
        if len > if scalar.size() <= 4 { 2048 } else { 256 } || rows < 4 * LANES {
            return None;
        }
        let (mut pairs, levels) = (Vec::new(), len.next_power_of_two().ilog2());
        for level in (0..levels).rev() {
            let bit = 1 << level;
            let later = (level + 1..levels).rev().map(|upper| ((1 << upper) - bit, bit));
            for (reach, side) in [(bit, 0)].into_iter().chain(later) {
                let lows = (0..len.saturating_sub(reach)).filter(|low| low & bit == side);
                pairs.extend(lows.map(|low| [low as u16, (low + reach) as u16]));
            }
        }
        Some(Self { len, pairs })
    }

    /// `output` has each row's quantiles in turn.
    pub fn quantiles(&self, rows: Values, quantiles: &[f64], method: QuantileMethod, output: &mut [f64]) {
        if rows.kind.scalar.size() <= 4 {
            self.quantiles_as(|rank| rank as u32, rows, (quantiles, method), output);
        } else {
            self.quantiles_as(|rank| rank, rows, (quantiles, method), output);
        }
    }

    fn quantiles_as<Rank: Copy + Ord + Into<u64>>(
        &self,
        narrowed: impl Fn(u64) -> Rank,
        rows: Values,
        (quantiles, method): (&[f64], QuantileMethod),
        output: &mut [f64],
    ) {
        let (scalar, len) = (rows.kind.scalar, self.len);
        let (mut ranks, mut places) = (vec![0; LANES * len], vec![Place([narrowed(0); LANES]); len]);
        let positions = |count: usize| quantiles.iter().map(move |&own| QuantilePosition::new(count as u64, own));
        let (mut known, mut known_count) = (Vec::new(), 0);
        for (rows, output) in rows.chunks(LANES * len).zip(output.chunks_mut(LANES * quantiles.len())) {
            (rows.kind.ranks)(rows.bytes, &mut ranks);
            for (lane, row) in (0..LANES).zip(ranks.chunks(len)) {
                places.iter_mut().zip(row).for_each(|(place, &rank)| place.0[lane] = narrowed(rank));
            }
            self.sort(&mut places);
            for (lane, output) in output.chunks_mut(quantiles.len()).enumerate() {
                // The NaNs have come last.
                let is_number = |place: &Place<Rank>| place.0[lane].into() <= scalar.last_rank();
                let count = if is_number(&places[len - 1]) { len } else { places.partition_point(is_number) };
                if count == 0 {
                    output.fill(f64::NAN);
                    continue;
                }
                if std::mem::replace(&mut known_count, count) != count {
                    known.splice(.., positions(count));
                }
                for (result, position) in output.iter_mut().zip(&known) {
                    let neighbours = [position.lower, position.upper].map(|at| places[at as usize].0[lane].into());
                    *result = position.resolve(method, scalar, neighbours);
                }
            }
        }
    }

    fn sort<Rank: Copy + Ord>(&self, places: &mut [Place<Rank>]) {
        vectorized(
            #[inline(always)]
            || {
                for &pair in &self.pairs {
                    let [low, high] = pair.map(usize::from);
                    let (a, b) = (places[low].0, places[high].0);
                    places[low].0 = std::array::from_fn(|lane| a[lane].min(b[lane]));
                    places[high].0 = std::array::from_fn(|lane| a[lane].max(b[lane]));
                }
            },
        );
    }
}
