//! The scalars that Rust has no plain type for: half floats, and a truth value that any byte is valid for.

use std::cmp::Ordering;
use std::fmt;

use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};

/// A truth value in one byte, as NumPy and PyTorch store it. Zero is false, and any other byte is true.
///
/// Operations take it as 0 or 1.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Bool(pub u8);

impl Bool {
    /// The byte 0.
    pub const FALSE: Self = Self(0);
    /// The byte 1.
    pub const TRUE: Self = Self(1);

    /// Whether it is true.
    #[inline]
    pub const fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Bool {
    #[inline]
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl From<Bool> for bool {
    #[inline]
    fn from(value: Bool) -> Self {
        value.get()
    }
}

impl PartialEq for Bool {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl Eq for Bool {}

impl PartialOrd for Bool {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.get().partial_cmp(&other.get())
    }
}

impl fmt::Debug for Bool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// `value`, rounded once to the nearest `f16`, with ties to even. `f16::from_f64` may round twice.
#[inline]
pub fn nearest_f16(value: f64) -> f16 {
    f16::from_f32(rounded_to_odd(value))
}

/// `value`, rounded once to the nearest `bf16`, with ties to even. `bf16::from_f64` ignores the last 32 bits.
#[inline]
pub fn nearest_bf16(value: f64) -> bf16 {
    bf16::from_f32(rounded_to_odd(value))
}

/// Cuts towards zero, and sets the last bit if anything was lost, so that a later rounding sees no false tie.
#[inline]
fn rounded_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let (is_beyond, is_short) =
        (f64::from(nearest).abs() > value.abs(), f64::from(nearest).abs() < value.abs());
    f32::from_bits((nearest.to_bits() - u32::from(is_beyond)) | u32::from(is_beyond | is_short))
}

#[cfg(test)]
mod tests {
    use crate::ScalarType::{BF16, F16};

    #[test]
    fn the_least_step_off_a_tie_decides_the_rounding() {
        for half in [F16, BF16] {
            let infinity = half.bits_of(f64::INFINITY);
            for below in 0..infinity {
                let low = half.value_of(below);
                let gap = if below + 1 < infinity {
                    half.value_of(below + 1) - low
                } else {
                    low - half.value_of(below - 1)
                };
                let tie = low + gap / 2.0;
                let (values, wanted) = (
                    [low, tie.next_down(), tie, tie.next_up()],
                    [below, below, below + below % 2, below + 1],
                );
                assert_eq!(values.map(|value| half.bits_of(value)), wanted);
                assert_eq!(values.map(|value| half.bits_of(-value)), wanted.map(|bits| bits | 0x8000));
            }
            assert_eq!([1e300, 1e-300].map(|value| half.bits_of(value)), [infinity, 0]);
            assert!(half.value_of(half.bits_of(f64::NAN)).is_nan());
        }
    }
}
