//! Results that have one right value: extrema, an order, and the distances between floats.

use rayon::prelude::*;
use wavelane_core::{
    Closeness, Comparison, Differences, Element, NanPolicy, Real, Scalar, SortOrder, Tolerance,
};

use crate::bits::{Bits, unpack_element};
use crate::number::to_bits;
use crate::oracle;
use crate::oracle::extrema::{Rank, min_max};
use crate::oracle::sort::permutation;
use crate::oracle::ulp::{self, Pair};

/// The first index of the least `key`, and of the greatest. NaN is skipped.
pub fn extrema<E: Element, K: Element>(values: &[E], key: impl Fn(E) -> K + Sync) -> Option<[usize; 2]> {
    const PIECE: usize = 1 << 16;
    let rank = |index: usize| -> Rank {
        let [first, second] = unpack_element(key(values[index])).map(|bits| K::TYPE.scalar().order(bits));
        Some([first?, second?, 0])
    };
    let of_piece = |first: usize| {
        let found = min_max((first..values.len().min(first + PIECE)).map(rank), NanPolicy::Skip)?;
        Some(found.map(|index| first + index))
    };
    let pieces = (0..values.len()).into_par_iter().step_by(PIECE);
    let winners = pieces.filter_map(of_piece).collect::<Vec<_>>().concat();
    min_max(winners.iter().copied().map(rank), NanPolicy::Skip).map(|found| found.map(|place| winners[place]))
}

/// The indices of `keys` as a stable ascending sort leaves them.
pub fn ascending_order<T: Scalar>(keys: &[T]) -> Vec<usize> {
    let bits: Vec<u64> = keys.par_iter().map(|&key| to_bits(key)).collect();
    permutation(T::TYPE.scalar(), &bits, SortOrder::Ascending)
}

/// The first `k` indices of a stable sort of `keys`.
pub fn top_k<T: Scalar>(keys: &[T], k: usize, order: SortOrder) -> Vec<usize> {
    const PIECE: usize = 1 << 16;
    let first_of = |indices: Vec<usize>| {
        let bits = Vec::from_iter(indices.iter().map(|&index| to_bits(keys[index])));
        Vec::from_iter(
            permutation(T::TYPE.scalar(), &bits, order).into_iter().take(k).map(|place| indices[place]),
        )
    };
    let pieces = (0..keys.len()).into_par_iter().step_by(PIECE);
    first_of(
        pieces.flat_map_iter(|first| first_of((first..keys.len().min(first + PIECE)).collect())).collect(),
    )
}

fn pair<T: Real>((left, right): (&T, &T), tolerance: Tolerance) -> Pair {
    ulp::pair(T::TYPE.scalar(), &[to_bits(*left)], &[to_bits(*right)], tolerance)
}

/// `keep` of each pair's distance, which is `u64::MAX` for a NaN, and of whether the pair is equal.
///
/// # Panics
///
/// If the lengths differ.
pub fn distances<T: Real, R: Send>(
    [left, right]: [&[T]; 2],
    tolerance: Tolerance,
    keep: impl Fn(u64, bool) -> R + Sync,
) -> Vec<R> {
    let pairs = left.par_iter().zip_eq(right).map(|both| pair(both, tolerance));
    pairs.map(|pair| keep(pair.distance.unwrap_or(u64::MAX), pair.equal)).collect()
}

/// The summary of all the pairs.
///
/// # Panics
///
/// If the lengths differ.
pub fn comparison<T: Real>([left, right]: [&[T]; 2], tolerance: Tolerance) -> Comparison {
    assert_eq!(left.len(), right.len());
    ulp::summary(left.iter().zip(right).map(|both| pair(both, tolerance)))
}

/// How two lists differ.
///
/// # Panics
///
/// If the lengths differ.
pub fn differences<T: Element, U: Element>(left: &[T], right: &[U], closeness: Closeness) -> Differences {
    assert_eq!(left.len(), right.len());
    let pairs = left.iter().zip(right).map(|(&a, &b)| [unpack_element(a), unpack_element(b)]);
    oracle::differences::differences([T::TYPE, U::TYPE], pairs, closeness, &[left.len()])
}
