//! Sorting by the standard library's stable sort.

use rayon::prelude::*;
use wavelane_core::{ScalarType, SortOrder};

use crate::bits::Bits;

/// The indices of `keys` in order.
pub(crate) fn permutation(ty: ScalarType, keys: &[u64], order: SortOrder) -> Vec<usize> {
    let direction = if order == SortOrder::Descending { -1 } else { 1 };
    let place = |bits: u64| {
        // The zeros have one rank, and the sign parts them.
        let negative = ty.is_float() && bits & ty.sign_bit() != 0;
        ty.order(bits).map_or(i128::MAX, |rank| direction * (rank - i128::from(negative)))
    };
    let mut indices: Vec<usize> = (0..keys.len()).collect();
    indices.par_sort_by_cached_key(|&index| place(keys[index]));
    indices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_part_by_sign_and_nans_come_last_in_their_order() {
        let keys = ScalarType::F32.encode_all([f64::NAN, 0.0, -1e-45, -0.0, -f64::NAN, 0.0]);
        assert_eq!(permutation(ScalarType::F32, &keys, SortOrder::Ascending), [2, 3, 1, 5, 0, 4]);
        assert_eq!(permutation(ScalarType::F32, &keys, SortOrder::Descending), [1, 5, 3, 2, 0, 4]);
    }
}
