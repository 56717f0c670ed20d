//! Element types.

use wavelane::{Complex, Element, ElementType, Result, ScalarType};

use crate::status::chosen;

/// The type of a buffer's elements.
pub type wl_type = u32;
/// wl_type, from here to WL_BOOL.
pub const WL_I8: wl_type = 0;
pub const WL_U8: wl_type = 1;
pub const WL_I16: wl_type = 2;
pub const WL_U16: wl_type = 3;
pub const WL_I32: wl_type = 4;
pub const WL_U32: wl_type = 5;
pub const WL_I64: wl_type = 6;
pub const WL_U64: wl_type = 7;
pub const WL_F32: wl_type = 8;
pub const WL_F64: wl_type = 9;
pub const WL_COMPLEX_F32: wl_type = 10;
pub const WL_COMPLEX_F64: wl_type = 11;
pub const WL_F16: wl_type = 12;
pub const WL_BF16: wl_type = 13;
pub const WL_COMPLEX_F16: wl_type = 14;
/// One byte. Zero is false, and any other value true.
pub const WL_BOOL: wl_type = 15;

/// Laid out as hipFloatComplex and cuFloatComplex.
#[repr(C, align(8))]
pub struct wl_complex_f32 {
    pub x: f32,
    pub y: f32,
}

/// Laid out as hipDoubleComplex and cuDoubleComplex.
#[repr(C, align(16))]
pub struct wl_complex_f64 {
    pub x: f64,
    pub y: f64,
}

const _: () = assert!(
    align_of::<wl_complex_f32>() == align_of::<Complex<f32>>()
        && align_of::<wl_complex_f64>() == align_of::<Complex<f64>>()
);

pub(crate) fn element_of(code: wl_type) -> Result<ElementType> {
    use ScalarType::*;
    let scalars = [I8, U8, I16, U16, I32, U32, I64, U64, F32, F64].map(ElementType::Scalar);
    let narrow = [
        ElementType::Scalar(F16),
        ElementType::Scalar(BF16),
        ElementType::Complex(F16),
        ElementType::Scalar(Bool),
    ];
    chosen(&[&scalars[..], &[Complex::<f32>::TYPE, Complex::<f64>::TYPE], &narrow].concat(), code, "wl_type")
}
