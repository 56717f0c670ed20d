//! Count, extrema, sum, mean and deviation, in a form that merges.

use super::FloatSums;
use crate::rank::rank_of;
use crate::{Error, Result, Scalar, ScalarType};

/// All the statistics but the quantiles, of the values that are not NaN. Those of several chunks,
/// devices or hosts [`merge`](Self::merge), and travel as [bytes](Self::to_bytes).
///
/// # The same bits everywhere
///
/// Integers are summed exactly, and halves as `f32`. Floats are summed in a tree that their indices alone fix:
///
/// 1. The input is cut into blocks of [`BLOCK`](Self::BLOCK) elements.
/// 2. A block has `n` lanes, as [`lanes_in`](Self::lanes_in) says. Element `i` belongs to lane `i % n`, which is
///    summed by [`FloatSums::of_lane`], or [`FloatSums::of_f32_lane`].
/// 3. Lane `j` is [merged](FloatSums::merged) with lane `j + n/2`, then with `j + n/4`, and so on.
/// 4. The blocks are merged by [`merge_tree`](Self::merge_tree).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments {
    pub(super) scalar: ScalarType,
    pub(super) missing: u64,
    /// Of the least and the greatest value; `NO_RANKS` where there is none.
    pub(super) ranks: [u64; 2],
    pub(super) sums: Sums,
}

const NO_RANKS: [u64; 2] = [u64::MAX, 0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sums {
    Floats(FloatSums),
    /// Of the ranks, which are never negative.
    Integers {
        count: u64,
        sum: u128,
        squares: Wide,
    },
}

/// A 256-bit number: its low half, then its high.
type Wide = (u128, u128);

fn wide_sum(a: Wide, b: Wide) -> Wide {
    let (low, carry) = a.0.overflowing_add(b.0);
    (low, a.1.carrying_add(b.1, carry).0)
}

/// `count·squares − sum²`, rounded only at the end.
fn exact_spread(count: u64, sum: u128, squares: Wide) -> f64 {
    let ((low, carry), subtrahend) = (squares.0.carrying_mul(count.into(), 0), sum.carrying_mul(sum, 0));
    let (low, borrow) = low.overflowing_sub(subtrahend.0);
    let high = squares.1.carrying_mul(count.into(), carry).0.borrowing_sub(subtrahend.1, borrow).0;
    high as f64 * u128::MAX as f64 + low as f64
}

impl Moments {
    /// Lanes in a whole block.
    pub const LANES: usize = 256;
    /// Elements in a block.
    pub const BLOCK: usize = 1 << 16;

    /// The lanes in a block of `len` elements: one for each 32 up to four, and then one for each 128 up to
    /// [`LANES`](Self::LANES), rounded up to a power of two.
    ///
    /// A lane costs as much as twenty additions, so lanes are long. But with under four, a GPU reads rows slowly.
    #[inline]
    pub fn lanes_in(len: usize) -> usize {
        len.div_ceil(32).min(4).max(len.div_ceil(128)).min(Self::LANES).next_power_of_two()
    }

    /// The moments of no values of this type.
    pub fn empty(scalar: ScalarType) -> Self {
        if scalar.is_float() {
            return Self::of_floats(scalar, 0, NO_RANKS, FloatSums::default());
        }
        Self::of_integers(scalar, 0, NO_RANKS, 0, [0; 3])
    }

    /// For a backend: the moments of `len` floats, of which those that are not NaN have these
    /// least and greatest [ranks](ScalarType::rank_of) and these sums.
    #[inline]
    pub fn of_floats(scalar: ScalarType, len: u64, ranks: [u64; 2], mut sums: FloatSums) -> Self {
        let ranks = if sums.count == 0 { NO_RANKS } else { ranks };
        // With an infinity the sums are NaNs, whose bits differ between devices.
        if sums.count == 0 || ranks[0] == 0 || ranks[1] == scalar.last_rank() {
            sums = FloatSums { count: sums.count, ..FloatSums::default() };
        }
        Self { scalar, missing: len.saturating_sub(sums.count), ranks, sums: Sums::Floats(sums) }
    }

    /// For a backend: the moments of `count` integers whose [ranks](ScalarType::rank_of) have this
    /// least and greatest, this sum, and this sum of squares, its lowest word first.
    pub fn of_integers(
        scalar: ScalarType,
        count: u64,
        ranks: [u64; 2],
        sum: u128,
        squares: [u64; 3],
    ) -> Self {
        let squares = (u128::from(squares[1]) << 64 | u128::from(squares[0]), squares[2].into());
        let ranks = if count == 0 { NO_RANKS } else { ranks };
        Self { scalar, missing: 0, ranks, sums: Sums::Integers { count, sum, squares } }
    }

    /// For a backend: the moments of halves or of truth values, from those of the same values as `f32` or `u8`.
    #[must_use]
    pub fn narrowed(self, scalar: ScalarType) -> Self {
        let narrow = |rank| scalar.rank_of(scalar.bits_of(self.scalar.value_of_rank(rank)));
        Self { scalar, ranks: self.ranks().map_or(NO_RANKS, |ranks| ranks.map(narrow)), ..self }
    }

    /// The moments of `values`, computed plainly on this thread. Every backend gives these bits.
    pub fn of<T: Scalar>(values: &[T]) -> Self {
        let blocks: Vec<Self> = values.chunks(Self::BLOCK).map(Self::of_block).collect();
        Self::merge_tree(&blocks).unwrap_or(Self::empty(T::TYPE.scalar()))
    }

    fn of_block<T: Scalar>(block: &[T]) -> Self {
        let (scalar, len) = (T::TYPE.scalar(), block.len() as u64);
        let ranks = || block.iter().map(|&value| rank_of(value)).filter(|&rank| rank <= scalar.last_rank());
        let ends = ranks().fold(NO_RANKS, |[low, high], rank| [low.min(rank), high.max(rank)]);
        if !scalar.is_float() {
            let squares = ranks().map(|rank| (u128::from(rank).pow(2), 0)).fold((0, 0), wide_sum);
            let sums = Sums::Integers { count: len, sum: ranks().map(u128::from).sum(), squares };
            return Self { scalar, missing: 0, ranks: ends, sums };
        }
        let count = Self::lanes_in(block.len());
        let lane = |lane: usize| {
            let values = block[lane..].iter().step_by(count);
            if scalar != ScalarType::F64 {
                return FloatSums::of_f32_lane(values.map(|&value| value.nearest_f64() as f32));
            }
            let values = values.map(|&value| bytemuck::cast::<T, f64>(value));
            FloatSums::of_lane(
                values.clone(),
                FloatSums::scale_for(values.clone().map(f64::abs).fold(0.0, f64::max)),
            )
        };
        let mut lanes: Vec<FloatSums> = (0..count).map(lane).collect();
        while lanes.len() > 1 {
            let later = lanes.split_off(lanes.len() / 2);
            lanes.iter_mut().zip(later).for_each(|(lane, later)| *lane = lane.merged(later));
        }
        Self::of_floats(scalar, len, ends, lanes[0])
    }

    /// The moments of these values and those of `later`, within the same error bounds.
    /// Both must be of one element type.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if the element types differ, or there would be 2⁶³ values.
    pub fn merge(&self, later: &Self) -> Result<Self> {
        let len =
            [later.count(), later.missing, self.missing].into_iter().try_fold(self.count(), u64::checked_add);
        let len = len.filter(|len| len >> 63 == 0);
        let len =
            len.ok_or_else(|| Error::InvalidArgument("moments can cover fewer than 2^63 values".into()))?;
        let ranks = [self.ranks[0].min(later.ranks[0]), self.ranks[1].max(later.ranks[1])];
        match (self.sums, later.sums) {
            (Sums::Floats(a), Sums::Floats(b)) if self.scalar == later.scalar => {
                Ok(Self::of_floats(self.scalar, len, ranks, a.merged(b)))
            }
            (Sums::Integers { sum: a, squares: p, .. }, Sums::Integers { sum: b, squares: q, .. })
                if self.scalar == later.scalar =>
            {
                let sums = Sums::Integers { count: len, sum: a.wrapping_add(b), squares: wide_sum(p, q) };
                Ok(Self { ranks, sums, ..*self })
            }
            _ => Err(Error::InvalidArgument(format!(
                "the moments of {} values cannot merge with those of {} values",
                self.scalar.name(),
                later.scalar.name()
            ))),
        }
    }

    /// Merges neighbours in pairs until one is left. There must be one or more.
    ///
    /// If each part but the last covers one power of two of elements, [`BLOCK`](Self::BLOCK) or
    /// more, the result has the bits of the whole.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if there are none, and those of [`merge`](Self::merge).
    pub fn merge_tree(parts: &[Self]) -> Result<Self> {
        match parts {
            [] => Err(Error::InvalidArgument("there are no moments to merge".into())),
            [only] => Ok(*only),
            _ => {
                let (earlier, later) = parts.split_at(parts.len().next_power_of_two() / 2);
                Self::merge_tree(earlier)?.merge(&Self::merge_tree(later)?)
            }
        }
    }

    /// Values that are not NaN.
    #[inline]
    pub fn count(&self) -> u64 {
        match self.sums {
            Sums::Floats(FloatSums { count, .. }) | Sums::Integers { count, .. } => count,
        }
    }

    /// Values that are NaN.
    #[inline]
    pub fn missing(&self) -> u64 {
        self.missing
    }

    /// For a backend: the [ranks](ScalarType::rank_of) of the least and the greatest value.
    #[inline]
    pub fn ranks(&self) -> Option<[u64; 2]> {
        (self.count() > 0).then_some(self.ranks)
    }

    /// The least value, or NaN if there is none. A zero is +0.
    #[inline]
    pub fn min(&self) -> f64 {
        self.ranks().map_or(f64::NAN, |[low, _]| self.scalar.value_of_rank(low))
    }

    /// The greatest value, or NaN if there is none. A zero is +0.
    #[inline]
    pub fn max(&self) -> f64 {
        self.ranks().map_or(f64::NAN, |[_, high]| self.scalar.value_of_rank(high))
    }

    /// The sum and the mean, where an infinite value decides them.
    #[inline]
    fn infinite_total(&self) -> Option<f64> {
        let Sums::Floats(_) = self.sums else { return None };
        match (self.ranks[0] == 0, self.ranks[1] == self.scalar.last_rank()) {
            (true, true) => Some(f64::NAN),
            (true, false) => Some(f64::NEG_INFINITY),
            (false, true) => Some(f64::INFINITY),
            (false, false) => None,
        }
    }

    /// The exact sum, if the values are integers.
    #[inline]
    pub fn integer_sum(&self) -> Option<i128> {
        let Sums::Integers { count, sum, .. } = self.sums else { return None };
        Some(sum.wrapping_sub(u128::from(count) * u128::from(self.scalar.zero_rank())) as i128)
    }

    /// The sum, in the sums' scale, and that scale's factor.
    #[inline]
    fn scaled_sum(&self) -> (f64, f64) {
        match self.sums {
            Sums::Floats(sums) => (sums.sum + sums.sum_error, sums.factor()),
            Sums::Integers { .. } => (self.integer_sum().unwrap_or(0) as f64, 1.0),
        }
    }

    /// The sum; 0 if there are no values.
    #[inline]
    pub fn sum(&self) -> f64 {
        let (sum, factor) = self.scaled_sum();
        self.infinite_total().unwrap_or(sum / factor)
    }

    /// The mean. For finite values it lies within the extrema. An infinite value makes it that
    /// infinity. It is NaN if both infinities occur, or no values.
    #[inline]
    pub fn mean(&self) -> f64 {
        if self.count() == 0 {
            return f64::NAN;
        }
        let (sum, factor) = self.scaled_sum();
        let mean = (sum / self.count() as f64 / factor).max(self.min()).min(self.max());
        self.infinite_total().unwrap_or(mean + 0.0)
    }

    /// The variance in the sums' scale, and that scale's factor.
    #[inline(always)]
    fn scaled_variance(&self, ddof: u64) -> Option<(f64, f64)> {
        let count = self.count();
        if count <= ddof || self.infinite_total().is_some() {
            return None;
        }
        let (spread, factor) = match self.sums {
            _ if self.ranks[0] == self.ranks[1] => (0.0, 1.0),
            Sums::Floats(sums) => {
                (sums.squares - sums.offsets * (sums.offsets / count as f64), sums.factor())
            }
            Sums::Integers { sum, squares, .. } => (exact_spread(count, sum, squares) / count as f64, 1.0),
        };
        Some((spread.max(0.0) / (count - ddof) as f64, factor))
    }

    /// The squared distances from the mean, summed and divided by `count − ddof`: 0 for a
    /// population, 1 for a sample. NaN if that leaves nothing, or a value is infinite.
    #[inline]
    pub fn variance(&self, ddof: u64) -> f64 {
        self.scaled_variance(ddof).map_or(f64::NAN, |(variance, factor)| variance / factor / factor)
    }

    /// The standard deviation. It is right even where the [variance](Self::variance) overflows.
    #[inline]
    pub fn std(&self, ddof: u64) -> f64 {
        // A population's is at most its greatest magnitude, so rounding must not overflow it.
        let most = if ddof == 0 { f64::MAX } else { f64::INFINITY };
        self.scaled_variance(ddof).map_or(f64::NAN, |(variance, factor)| (variance.sqrt() / factor).min(most))
    }
}
