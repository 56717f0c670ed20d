//! The quantiles of short rows. Several are sorted at once by a network, each in one lane of the vectors.

use wavelane_core::ScalarType::{self, F64};
use wavelane_core::{QuantileMethod, QuantilePosition};

use super::values::Values;
use crate::number::Number;
use crate::simd::vectorized;

const LANES: usize = 8;

/// One key of each row.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Place<Key>([Key; LANES]);

/// The pairs of places that Batcher's merge exchange puts in order, for rows of one length.
pub(super) struct Network {
    len: usize,
    pairs: Vec<[u16; 2]>,
}

impl Network {
    /// `None` if selecting in each row is quicker. Vectors compare 64-bit integers slowly.
    pub fn for_rows(scalar: ScalarType, len: usize, rows: usize) -> Option<Self> {
        let longest = match scalar {
            F64 => 256,
            _ if scalar.size() <= 4 => 2048,
            _ => 0,
        };
        if len > longest || rows < 4 * LANES {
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
        if rows.kind.scalar == F64 {
            let key_of = |rank: u64| f64::from_bits(F64.bits_of_rank(rank.min(F64.last_rank())));
            self.quantiles_by((key_of, f64::rank), rows, (quantiles, method), output);
        } else {
            self.quantiles_by((|rank| rank as u32, u64::from), rows, (quantiles, method), output);
        }
    }

    /// Keys are in the order of the ranks, with no NaN before a number.
    fn quantiles_by<Key: Number>(
        &self,
        (key_of, rank_of): (impl Fn(u64) -> Key, impl Fn(Key) -> u64),
        rows: Values,
        (quantiles, method): (&[f64], QuantileMethod),
        output: &mut [f64],
    ) {
        let (scalar, len) = (rows.kind.scalar, self.len);
        let (mut ranks, mut places) = (vec![0; LANES * len], vec![Place([key_of(0); LANES]); len]);
        let positions =
            |count: usize| quantiles.iter().map(move |&own| QuantilePosition::new(count as u64, own));
        let (mut known, mut known_count) = (Vec::new(), 0);
        for (rows, output) in rows.chunks(LANES * len).zip(output.chunks_mut(LANES * quantiles.len())) {
            (rows.kind.ranks)(rows.bytes, &mut ranks);
            for (lane, row) in (0..LANES).zip(ranks.chunks(len)) {
                places.iter_mut().zip(row).for_each(|(place, &rank)| place.0[lane] = key_of(rank));
            }
            self.sort(&mut places);
            for (lane, (output, row)) in output.chunks_mut(quantiles.len()).zip(ranks.chunks(len)).enumerate()
            {
                let (last, greatest) = (scalar.last_rank(), rank_of(places[len - 1].0[lane]));
                let count =
                    if greatest < last { len } else { row.iter().filter(|&&rank| rank <= last).count() };
                if count == 0 {
                    output.fill(f64::NAN);
                    continue;
                }
                if std::mem::replace(&mut known_count, count) != count {
                    known.splice(.., positions(count));
                }
                for (result, position) in output.iter_mut().zip(&known) {
                    let neighbours =
                        [position.lower, position.upper].map(|at| rank_of(places[at as usize].0[lane]));
                    *result = position.resolve(method, scalar, neighbours);
                }
            }
        }
    }

    fn sort<Key: Number>(&self, places: &mut [Place<Key>]) {
        vectorized(
            #[inline(always)]
            || {
                for &pair in &self.pairs {
                    let [low, high] = pair.map(usize::from);
                    let (a, b) = (places[low].0, places[high].0);
                    places[low].0 = std::array::from_fn(|lane| a[lane].or_less(b[lane]));
                    places[high].0 = std::array::from_fn(|lane| b[lane].or_greater(a[lane]));
                }
            },
        );
    }
}
