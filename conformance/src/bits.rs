//! Numbers of any scalar type as the low bits of a `u64`, so that one check serves every type.

use std::cmp::Ordering::{Equal, Greater, Less};

use wavelane_core::Element;
use wavelane_core::ScalarType::{self, BF16, Bool, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

pub(crate) const FLOATS: [ScalarType; 2] = [F32, F64];
pub(crate) const SCALARS: [ScalarType; 10] = [F32, F64, I32, U32, I64, U64, I8, U8, I16, U16];
pub(crate) const HALVES: [ScalarType; 2] = [F16, BF16];
/// The types that Rust has no primitive for.
pub(crate) const NARROW: [ScalarType; 3] = [F16, BF16, Bool];

/// The bits in a float's fraction.
pub(crate) fn fraction_bits(ty: ScalarType) -> i32 {
    match ty {
        BF16 => 7,
        F16 => 10,
        F32 => 23,
        _ => 52,
    }
}

/// A half's bits of fraction, the exponent of its least normal number, and the bits of its infinity.
fn format_of(half: ScalarType) -> (i32, i32, u64) {
    if half == F16 { (10, -14, 0x7c00) } else { (7, -126, 0x7f80) }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

fn encode_half(half: ScalarType, value: f64) -> u64 {
    let (fraction, least, infinity) = format_of(half);
    let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(least, 128);
    let units = (value.abs() / power_of_two(exponent - fraction)).round_ties_even() as u32;
    let steps = (((exponent - least) as u64) << fraction) + u64::from(units);
    u64::from(value.is_sign_negative()) << 15 | if value.is_nan() { 0x7fff } else { steps.min(infinity) }
}

fn decode_half(half: ScalarType, bits: u64) -> f64 {
    let ((fraction, least, infinity), steps) = (format_of(half), bits & 0x7fff);
    let binade = (steps >> fraction).saturating_sub(1);
    let magnitude = match steps.cmp(&infinity) {
        Less => (steps - (binade << fraction)) as f64 * power_of_two(least + binade as i32 - fraction),
        Equal => f64::INFINITY,
        Greater => f64::NAN,
    };
    if bits > 0x7fff { -magnitude } else { magnitude }
}

pub(crate) trait Bits: Copy {
    fn sign_bit(self) -> u64;
    fn all_ones(self) -> u64;
    /// A float is rounded; an integer is truncated and wraps.
    fn encode(self, value: f64) -> u64;
    /// Rounds only integers of more than 53 bits.
    fn decode(self, bits: u64) -> f64;
    /// An integer's value, or a float's steps from zero.
    fn rank(self, bits: u64) -> i128;
    fn is_nan(self, bits: u64) -> bool;
    /// The least and the greatest value.
    fn ends(self) -> [u64; 2];
    fn show(self, bits: u64) -> String;

    /// The rank of a number, in which the two zeros tie; `None` for a NaN.
    fn order(self, bits: u64) -> Option<i128> {
        (!self.is_nan(bits)).then(|| self.rank(bits))
    }

    /// The steps from `a` to `b`; `None` if either is NaN.
    fn steps(self, a: u64, b: u64) -> Option<u64> {
        (!self.is_nan(a) && !self.is_nan(b)).then(|| self.rank(a).abs_diff(self.rank(b)) as u64)
    }

    fn encode_all(self, values: impl IntoIterator<Item = f64>) -> Vec<u64> {
        values.into_iter().map(|value| self.encode(value)).collect()
    }

    fn round(self, value: f64) -> f64 {
        self.decode(self.encode(value))
    }
}

impl Bits for ScalarType {
    #[inline]
    fn sign_bit(self) -> u64 {
        1 << (8 * self.size() - 1)
    }

    #[inline]
    fn all_ones(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size())
    }

    #[inline]
    fn encode(self, value: f64) -> u64 {
        match self {
            F32 => (value as f32).to_bits().into(),
            F64 => value.to_bits(),
            F16 | BF16 => encode_half(self, value),
            Bool => (value != 0.0).into(),
            _ => value as i64 as u64 & self.all_ones(),
        }
    }

    #[inline]
    fn decode(self, bits: u64) -> f64 {
        match self {
            F32 => f32::from_bits(bits as u32).into(),
            F64 => f64::from_bits(bits),
            F16 | BF16 => decode_half(self, bits),
            Bool => bits.min(1) as f64,
            _ if self.is_signed() => self.rank(bits) as i64 as f64,
            _ => bits as f64,
        }
    }

    #[inline]
    fn rank(self, bits: u64) -> i128 {
        let (sign, rest) = (i128::from(bits & self.sign_bit()), i128::from(bits & (self.sign_bit() - 1)));
        match (self.is_float(), self.is_signed()) {
            (true, _) if sign > 0 => -rest,
            (_, true) => rest - sign,
            _ if self == Bool => (bits != 0).into(),
            (_, false) => rest + sign,
        }
    }

    #[inline]
    fn is_nan(self, bits: u64) -> bool {
        self.is_float() && self.decode(bits).is_nan()
    }

    fn ends(self) -> [u64; 2] {
        match (self.is_float(), self.is_signed()) {
            (true, _) => [f64::NEG_INFINITY, f64::INFINITY].map(|end| self.encode(end)),
            (_, true) => [self.sign_bit(), self.sign_bit() - 1],
            (_, false) => [0, self.all_ones()],
        }
    }

    fn show(self, bits: u64) -> String {
        match self {
            F32 => format!("{:?}", f32::from_bits(bits as u32)),
            F64 => format!("{:?}", f64::from_bits(bits)),
            F16 | BF16 => format!("{:?}", self.decode(bits) as f32),
            _ => self.rank(bits).to_string(),
        }
    }
}

/// The numbers as they lie in memory.
pub(crate) fn pack(ty: ScalarType, values: &[u64]) -> Vec<u8> {
    match ty.size() {
        1 => values.iter().map(|&bits| bits as u8).collect(),
        2 => values.iter().flat_map(|&bits| (bits as u16).to_ne_bytes()).collect(),
        4 => values.iter().flat_map(|&bits| (bits as u32).to_ne_bytes()).collect(),
        _ => bytemuck::cast_slice(values).to_vec(),
    }
}

pub(crate) fn unpack(ty: ScalarType, bytes: &[u8]) -> Vec<u64> {
    match ty.size() {
        1 => bytes.iter().map(|&byte| byte.into()).collect(),
        2 => bytes.as_chunks().0.iter().map(|&bytes| u16::from_ne_bytes(bytes).into()).collect(),
        4 => bytes.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes).into()).collect(),
        _ => bytemuck::pod_collect_to_vec(bytes),
    }
}

/// An element's one or two scalars. A second that it lacks is 0.
pub(crate) fn unpack_element<E: Element>(element: E) -> [u64; 2] {
    let (size, mut scalars) = (E::TYPE.scalar().size(), [[0; 8]; 2]);
    let start = if cfg!(target_endian = "little") { 0 } else { 8 - size };
    for (scalar, bytes) in scalars.iter_mut().zip(bytemuck::bytes_of(&element).chunks(size)) {
        scalar[start..][..size].copy_from_slice(bytes);
    }
    scalars.map(u64::from_ne_bytes)
}

/// An array, or the start of a long one, for a failure's message.
pub(crate) fn preview(ty: ScalarType, values: &[u64]) -> String {
    const SHOWN: usize = 12;
    let start: Vec<String> = values.iter().take(SHOWN).map(|&bits| ty.show(bits)).collect();
    let length = if values.len() > SHOWN {
        format!("{} {} values from", values.len(), ty.name())
    } else {
        ty.name().into()
    };
    format!("{length} [{}]", start.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_have_their_published_values() {
        assert_eq!(F16.encode_all([1.0, -65504.0, 65520.0, 6e-8, 0.1]), [0x3c00, 0xfbff, 0x7c00, 1, 0x2e66]);
        assert_eq!(BF16.encode_all([1.0, -2.0, f32::MAX.into(), 0.1]), [0x3f80, 0xc000, 0x7f80, 0x3dcd]);
        for half in HALVES {
            assert!((0..1 << 16).all(|bits| half.is_nan(bits) || half.encode(half.decode(bits)) == bits));
        }
    }

    #[test]
    fn ranks_are_values_for_integers_and_steps_for_floats() {
        assert_eq!(I8.ends().map(|end| I8.rank(end)), [-128, 127]);
        assert_eq!(U64.ends().map(|end| U64.rank(end)), [0, u64::MAX.into()]);
        assert_eq!(I16.decode(I16.encode(-3.9)), -3.0);
        assert_eq!(F32.steps(F32.encode(2.0), F32.encode(-2.0)), Some(1 << 31));
        assert_eq!([-0.0, f64::NAN].map(|value| F64.order(F64.encode(value))), [Some(0), None]);
        for ty in SCALARS {
            assert_eq!(unpack(ty, &pack(ty, &ty.ends())), ty.ends());
        }
    }
}
