//! NumPy's rules for the type in which two numbers meet, with `bf16` placed as PyTorch and JAX place it.

use crate::ScalarType::{self, *};

/// The type that arithmetic on `scalar` is done in.
pub(super) fn working(scalar: ScalarType) -> ScalarType {
    if scalar.is_half() { F32 } else { scalar }
}

/// The least and the greatest value of an integer type or of `bool`.
pub(super) fn range(scalar: ScalarType) -> [i128; 2] {
    if scalar == Bool { [0, 1] } else { [0, scalar.last_rank()].map(|rank| scalar.integer_of_rank(rank)) }
}

/// The float that a function such as `sqrt` gives for `scalar`.
pub(super) fn float_for(scalar: ScalarType) -> ScalarType {
    if scalar.is_float() { scalar } else { promoted(scalar, F16) }
}

/// The least type that holds every value of both, or else `f64`.
pub(crate) fn promoted(a: ScalarType, b: ScalarType) -> ScalarType {
    let holds = |wide: ScalarType, narrow: ScalarType| match (wide.is_float(), narrow.is_float()) {
        (true, _) => wide == narrow || wide.size() > narrow.size(),
        (false, true) => false,
        (false, false) => range(wide)[0] <= range(narrow)[0] && range(narrow)[1] <= range(wide)[1],
    };
    [a, b, I16, I32, I64, F32].into_iter().find(|&wide| holds(wide, a) && holds(wide, b)).unwrap_or(F64)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `numpy.result_type` gives, by kind and size.
    #[test]
    fn promotion_is_numpys() {
        let types = [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64];
        let table = "
            b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8
            i1 i1 i2 i2 i4 i4 i8 i8 f8 f2 f4 f8
            u1 i2 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8
            i2 i2 i2 i2 i4 i4 i8 i8 f8 f4 f4 f8
            u2 i4 u2 i4 u2 i4 u4 i8 u8 f4 f4 f8
            i4 i4 i4 i4 i4 i4 i8 i8 f8 f8 f8 f8
            u4 i8 u4 i8 u4 i8 u4 i8 u8 f8 f8 f8
            i8 i8 i8 i8 i8 i8 i8 i8 f8 f8 f8 f8
            u8 f8 u8 f8 u8 f8 u8 f8 u8 f8 f8 f8
            f2 f2 f2 f4 f4 f8 f8 f8 f8 f2 f4 f8
            f4 f4 f4 f4 f4 f8 f8 f8 f8 f4 f4 f8
            f8 f8 f8 f8 f8 f8 f8 f8 f8 f8 f8 f8";
        let code = |scalar: ScalarType| format!("{}{}", &scalar.name()[..1], scalar.size());
        let obtained = types.iter().flat_map(|&a| types.map(|b| code(promoted(a, b))));
        assert_eq!(Vec::from_iter(obtained), Vec::from_iter(table.split_whitespace()));
        assert_eq!([U8, I16, F16, F32].map(|other| promoted(BF16, other)), [BF16, F32, F32, F32]);
    }
}
