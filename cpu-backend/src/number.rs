//! What this crate needs of every integer and float.

use wavelane_core::{Bool, Scalar, ScalarType, bf16, f16};

pub(crate) trait Number: Scalar {
    const SCALAR: ScalarType = Self::TYPE.scalar();
    const LEAST: Self;
    const GREATEST: Self;

    fn bits(self) -> u64;

    #[inline(always)]
    fn is_missing(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    /// See [`ScalarType::rank_of`].
    #[inline(always)]
    fn rank(self) -> u64 {
        Self::SCALAR.rank_of(self.bits())
    }

    /// The lesser, or `self` if `other` is NaN. This is one vector instruction.
    #[inline(always)]
    fn or_less(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    #[inline(always)]
    fn or_greater(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

macro_rules! numbers {
    ($least:ident, $greatest:ident: $($number:ty as $bits:ty),*) => {$(
        impl Number for $number {
            const LEAST: Self = Self::$least;
            const GREATEST: Self = Self::$greatest;

            #[inline(always)]
            fn bits(self) -> u64 {
                bytemuck::cast::<Self, $bits>(self).into()
            }
        }
    )*};
}

numbers!(MIN, MAX: i8 as u8, u8 as u8, i16 as u16, u16 as u16, i32 as u32, u32 as u32, i64 as u64, u64 as u64);
numbers!(NEG_INFINITY, INFINITY: f32 as u32, f64 as u64, f16 as u16, bf16 as u16);
numbers!(FALSE, TRUE: Bool as u8);

/// The bits of the number at this place among those of `size` bytes.
#[inline]
pub(crate) fn bits_at(numbers: &[u8], size: usize, place: usize) -> u64 {
    match size {
        1 => numbers[place].into(),
        2 => u16::from_ne_bytes(numbers.as_chunks().0[place]).into(),
        4 => u32::from_ne_bytes(numbers.as_chunks().0[place]).into(),
        _ => u64::from_ne_bytes(numbers.as_chunks().0[place]),
    }
}
