//! Two elements of `PARTS` floats each. Everything stays in the floats' own width and uses `&` and
//! `|`, since a wider number or a branch would keep the loops from being vectorised.

use std::ops::Add;

use bytemuck::{Pod, cast_slice};
use wavelane_core::{Tolerance, bf16, f16};

use crate::number::Number;

pub(super) trait Stepped: Number {
    type Steps: Number + Ord + Default + From<bool> + Add<Output = Self::Steps> + Into<u64> + TryFrom<u64>;

    /// The steps between two values that are not NaN.
    fn steps_to(self, other: Self) -> Self::Steps;
    /// As [`Comparison::bin_of`](wavelane_core::Comparison::bin_of).
    fn bin_of(steps: Self::Steps) -> u8;
}

macro_rules! stepped {
    ($($float:ty: $steps:ty, $signed:ty;)*) => {$(
        impl Stepped for $float {
            type Steps = $steps;

            #[inline(always)]
            fn steps_to(self, other: Self) -> $steps {
                let from_zero = |value: Self| {
                    let steps = value.to_bits() as $signed & <$signed>::MAX;
                    if value.is_sign_negative() { -steps } else { steps }
                };
                from_zero(self).abs_diff(from_zero(other))
            }

            #[inline(always)]
            fn bin_of(steps: $steps) -> u8 {
                if steps == 0 { 0 } else { (<$steps>::BITS + 1 - (steps - 1).leading_zeros()) as u8 }
            }
        }
    )*};
}

stepped! {
    f16: u16, i16;
    bf16: u16, i16;
    f32: u32, i32;
    f64: u64, i64;
}

/// A [`Tolerance`] in a float's own width.
#[derive(Clone, Copy)]
pub(super) struct Limit<T: Stepped> {
    pub steps: T::Steps,
    pub equal_nan: bool,
}

impl<T: Stepped> From<Tolerance> for Limit<T> {
    fn from(tolerance: Tolerance) -> Self {
        Self { steps: tolerance.ulps.try_into().unwrap_or(Number::GREATEST), equal_nan: tolerance.equal_nan }
    }
}

pub(super) struct Pair<T: Stepped> {
    pub is_equal: bool,
    pub has_nan: bool,
    /// 0 where there is a NaN.
    pub steps: T::Steps,
}

impl<T: Stepped> Pair<T> {
    #[inline(always)]
    pub fn of<const PARTS: usize>(left: [T; PARTS], right: [T; PARTS], limit: Limit<T>) -> Self {
        let mut pair = Self { is_equal: true, has_nan: false, steps: T::Steps::default() };
        for part in 0..PARTS {
            let (a, b) = (left[part], right[part]);
            let (has_nan, steps) = (a.is_missing() | b.is_missing(), a.steps_to(b));
            pair.is_equal &=
                (!has_nan & (steps <= limit.steps)) | (limit.equal_nan & a.is_missing() & b.is_missing());
            pair.has_nan |= has_nan;
            pair.steps = pair.steps.max(steps);
        }
        Self { steps: if pair.has_nan { T::Steps::default() } else { pair.steps }, ..pair }
    }
}

pub(super) fn elements<'a, T: Pod, const PARTS: usize>(inputs: &[&'a [u8]]) -> [&'a [[T; PARTS]]; 2] {
    [inputs[0], inputs[1]].map(|bytes| cast_slice::<u8, T>(bytes).as_chunks().0)
}
