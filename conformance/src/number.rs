//! The bits and limits of any scalar type.

use wavelane_core::{Real, Scalar, ScalarType};

pub(crate) fn is_single<T: Scalar>() -> bool {
    T::TYPE.scalar() == ScalarType::F32
}

/// The number whose bits are the low bits of `bits`.
pub(crate) fn from_bits<T: Scalar>(bits: u64) -> T {
    let start = if cfg!(target_endian = "little") { 0 } else { 8 - size_of::<T>() };
    bytemuck::pod_read_unaligned(&bits.to_ne_bytes()[start..][..size_of::<T>()])
}

pub(crate) fn to_bits<T: Scalar>(value: T) -> u64 {
    let start = if cfg!(target_endian = "little") { 0 } else { 8 - size_of::<T>() };
    let mut bytes = [0; 8];
    bytes[start..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
    u64::from_ne_bytes(bytes)
}

pub(crate) fn is_nan<T: Scalar>(value: T) -> bool {
    value.partial_cmp(&value).is_none()
}

pub(crate) fn epsilon<T: Real>() -> f64 {
    if is_single::<T>() { f32::EPSILON.into() } else { f64::EPSILON }
}

pub(crate) fn smallest_normal<T: Real>() -> f64 {
    if is_single::<T>() { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE }
}

pub(crate) fn smallest_subnormal<T: Real>() -> f64 {
    from_bits::<T>(1).into()
}

pub(crate) fn largest<T: Real>() -> f64 {
    if is_single::<T>() { f32::MAX.into() } else { f64::MAX }
}

pub(crate) fn typed<T: Scalar>(values: &[u64]) -> Vec<T> {
    values.iter().map(|&bits| from_bits(bits)).collect()
}
