//! Numbers of any scalar type as the low bits of a `u64`, so that one check serves every type.

use wavelane_core::Element;
use wavelane_core::ScalarType::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

pub(crate) const FLOATS: [ScalarType; 2] = [F32, F64];
pub(crate) const SCALARS: [ScalarType; 10] = [F32, F64, I32, U32, I64, U64, I8, U8, I16, U16];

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
            _ => value as i64 as u64 & self.all_ones(),
        }
    }

    #[inline]
    fn decode(self, bits: u64) -> f64 {
        match self {
            F32 => f32::from_bits(bits as u32).into(),
            F64 => f64::from_bits(bits),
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
