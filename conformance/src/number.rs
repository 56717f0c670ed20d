//! The bits and limits of any scalar type.

use wavelane_core::{Real, Scalar, ScalarType};

pub(crate) fn name<T: Scalar>() -> &'static str {
    T::TYPE.scalar().name()
}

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

/// A float is rounded; an integer is truncated and wraps.
pub(crate) fn from_f64<T: Scalar>(value: f64) -> T {
    from_bits(match T::TYPE.scalar() {
        ScalarType::F32 => (value as f32).to_bits().into(),
        ScalarType::F64 => value.to_bits(),
        _ => value as i64 as u64,
    })
}

pub(crate) fn sign_bit<T: Scalar>() -> u64 {
    1 << (8 * size_of::<T>() - 1)
}

/// The least and the greatest value.
pub(crate) fn ends<T: Scalar>() -> [T; 2] {
    match T::TYPE.scalar() {
        scalar if scalar.is_float() => [f64::NEG_INFINITY, f64::INFINITY].map(from_f64),
        scalar if scalar.is_signed() => [sign_bit::<T>(), sign_bit::<T>() - 1].map(from_bits),
        _ => [0, u64::MAX].map(from_bits),
    }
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

/// The value `steps` above `value`, or below it, found by the standard library's own stepping.
pub(crate) fn step<T: Real>(value: T, steps: i32) -> T {
    let one = |x: f64, _| match (is_single::<T>(), steps > 0) {
        (true, true) => (x as f32).next_up().into(),
        (true, false) => (x as f32).next_down().into(),
        (false, true) => x.next_up(),
        (false, false) => x.next_down(),
    };
    T::nearest((0..steps.abs()).fold(value.into(), one))
}
