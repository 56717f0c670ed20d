//! The order of numbers, on their bits alone, so that no floating-point mode can change it.

use crate::{Scalar, ScalarType, bf16, f16, nearest_bf16, nearest_f16};

impl ScalarType {
    /// The rank of the number with these bits: its place among this type's values, from 0 to
    /// [`last_rank`](Self::last_rank).
    ///
    /// The two zeros share a rank, neighbouring floats are 1 apart, and every NaN ranks above the last.
    #[inline]
    pub const fn rank_of(self, bits: u64) -> u64 {
        if matches!(self, Self::Bool) {
            return (bits != 0) as u64;
        }
        let sign = self.sign_bit();
        let steps = if self.is_float() && bits >= sign { sign.wrapping_sub(bits) } else { bits };
        self.zero_rank().wrapping_add(steps) & self.all_bits()
    }

    /// The bits of the number that has this rank; of the two zeros, +0.
    #[inline]
    pub const fn bits_of_rank(self, rank: u64) -> u64 {
        let zero = self.zero_rank();
        if self.is_float() && rank < zero {
            self.sign_bit() | (zero - rank)
        } else {
            rank.wrapping_sub(zero) & self.all_bits()
        }
    }

    /// The rank of the greatest integer, or of +∞.
    #[inline]
    pub const fn last_rank(self) -> u64 {
        match self {
            Self::Bool => 1,
            _ if self.is_float() => 2 * self.zero_rank(),
            _ => self.all_bits(),
        }
    }

    #[inline]
    pub(crate) const fn zero_rank(self) -> u64 {
        match self {
            Self::F32 => f32::INFINITY.to_bits() as u64,
            Self::F64 => f64::INFINITY.to_bits(),
            Self::F16 => f16::INFINITY.to_bits() as u64,
            Self::BF16 => bf16::INFINITY.to_bits() as u64,
            _ if self.is_signed() => self.sign_bit(),
            _ => 0,
        }
    }

    #[inline]
    const fn sign_bit(self) -> u64 {
        1 << (8 * self.size() - 1)
    }

    /// A mask as wide as the type.
    #[inline]
    pub const fn all_bits(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size())
    }

    /// The integer that has this rank.
    #[inline]
    pub fn integer_of_rank(self, rank: u64) -> i128 {
        i128::from(rank) - i128::from(self.zero_rank())
    }

    /// The `f64` nearest the number with these bits.
    #[inline]
    pub fn value_of(self, bits: u64) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).nearest_f64(),
            Self::BF16 => bf16::from_bits(bits as u16).nearest_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            _ => self.integer_of_rank(self.rank_of(bits)) as f64,
        }
    }

    /// The bits that [`Engine::convert`](crate::Engine::convert) gives `value` in this type.
    #[inline]
    pub fn bits_of(self, value: f64) -> u64 {
        match self {
            Self::F16 => nearest_f16(value).to_bits().into(),
            Self::BF16 => nearest_bf16(value).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            Self::Bool => (value != 0.0).into(),
            _ => {
                let [least, greatest] = [0, self.last_rank()].map(|rank| self.integer_of_rank(rank));
                (value as i128).clamp(least, greatest) as u64 & self.all_bits()
            }
        }
    }

    /// The `f64` nearest the number that has this rank.
    #[inline]
    pub fn value_of_rank(self, rank: u64) -> f64 {
        if self.is_float() {
            self.value_of(self.bits_of_rank(rank))
        } else {
            self.integer_of_rank(rank) as f64
        }
    }

    /// The rank of the least number that is at least `bound`, or above it if `strictly`.
    /// Where there is none, it is one past the last. `bound` is finite.
    pub(crate) fn first_rank_from(self, bound: f64, strictly: bool) -> u128 {
        if !self.is_float() {
            let first =
                if strictly { (bound.floor() as i128).saturating_add(1) } else { bound.ceil() as i128 };
            let rank = first.saturating_add(self.zero_rank().into());
            return rank.clamp(0, i128::from(self.last_rank()) + 1) as u128;
        }
        let nearest = self.rank_of(self.bits_of(bound));
        let value = self.value_of_rank(nearest);
        u128::from(nearest) + u128::from(value < bound || (strictly && value == bound))
    }
}

/// The bits of one number, stored as on a device.
#[inline]
fn bits_from(bytes: &[u8]) -> u64 {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => bytemuck::pod_read_unaligned(bytes),
    }
}

#[inline]
pub(crate) fn rank_of<T: Scalar>(value: T) -> u64 {
    T::TYPE.scalar().rank_of(bits_from(bytemuck::bytes_of(&value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_run_from_the_least_value_to_the_greatest() {
        assert_eq!([i8::MIN, -1, 0, i8::MAX].map(rank_of), [0, 127, 128, 255]);
        assert_eq!([i64::MIN, i64::MAX].map(rank_of), [0, u64::MAX]);
        assert_eq!(
            [f32::NEG_INFINITY, -0.0, 0.0, f32::INFINITY].map(rank_of),
            [0, 0x7f80_0000, 0x7f80_0000, 0xff00_0000]
        );
        assert!([f32::NAN, -f32::NAN].map(rank_of).iter().all(|&rank| rank > ScalarType::F32.last_rank()));
        for &scalar in ScalarType::ALL {
            for rank in [0, 1, scalar.zero_rank(), scalar.last_rank()] {
                assert_eq!(scalar.rank_of(scalar.bits_of_rank(rank)), rank);
            }
        }
    }

    #[test]
    fn a_bound_between_two_values_gives_the_upper() {
        assert_eq!(ScalarType::F32.first_rank_from(0.1, false), u128::from(rank_of(0.1f32)));
        assert_eq!(ScalarType::F32.first_rank_from(0.7, false), u128::from(rank_of(0.7f32.next_up())));
        assert_eq!(ScalarType::F32.first_rank_from(-1e300, false), u128::from(rank_of(f32::MIN)));
        assert_eq!(ScalarType::I8.first_rank_from(-0.5, true), 128);
        assert_eq!(ScalarType::U64.first_rank_from(1e300, true), 1 << 64);
    }
}
