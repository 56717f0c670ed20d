//! Cumulative sums: in the documented order, straight from its definition, and nearly exact.

use std::ops::Add;

use qd::Quad;
use rayon::prelude::*;
use wavelane_core::ScalarType;

use super::sum;
use crate::bits::Bits;

/// Each value, after the blocks that the binary digits of its index stand for, from the largest.
pub(crate) fn in_order<S: Copy + Add<Output = S> + Send + Sync>(values: &[S]) -> Vec<S> {
    let paired =
        |level: &[S]| level.par_chunks_exact(2).with_min_len(1 << 12).map(|pair| pair[0] + pair[1]).collect();
    let above: Vec<Vec<S>> = std::iter::successors(Some(paired(values)), |level: &Vec<S>| {
        (level.len() > 1).then(|| paired(level))
    })
    .collect();
    let levels = Vec::from_iter([values].into_iter().chain(above.iter().map(Vec::as_slice)));
    let at = |(index, &value): (usize, &S)| {
        let digits = (0..levels.len()).rev().filter(|digit| index >> digit & 1 == 1);
        digits
            .map(|digit| levels[digit][(index >> digit) - 1])
            .reduce(S::add)
            .map_or(value, |before| before + value)
    };
    values.par_iter().with_min_len(1 << 12).enumerate().map(at).collect()
}

/// The bits that a line of these must give, in its type's `cumsum_type`.
pub(crate) fn cumsum(ty: ScalarType, line: &[u64]) -> Vec<u64> {
    if !ty.is_float() {
        let add = |total: &mut i128, &bits: &u64| {
            *total += ty.rank(bits);
            Some(*total as u64)
        };
        return line.iter().scan(0, add).collect();
    }
    let values = line.iter().map(|&bits| ty.decode(bits));
    let sums = match ty {
        ScalarType::F64 => in_order(&Vec::from_iter(values)),
        _ => in_order(&Vec::from_iter(values.map(|value| value as f32))).into_iter().map(f64::from).collect(),
    };
    let infinity = ty.ends()[1];
    let quiet_nan = infinity | infinity >> 1;
    sums.into_iter().map(|sum| if sum.is_nan() { quiet_nan } else { ty.encode(sum) }).collect()
}

/// The greatest error of `sums` relative to the sum of the magnitudes so far, and where it is. A NaN is infinitely wrong.
pub(crate) fn worst_error(pairs: impl Iterator<Item = [f64; 2]>) -> (f64, usize) {
    let (mut exact, mut magnitude, mut worst) = (Quad::ZERO, 0.0, (0.0, 0));
    for (index, [value, obtained]) in pairs.enumerate() {
        (exact, magnitude) = (sum(exact, value.into()), magnitude + value.abs());
        let error = ((obtained - exact.0) - exact.1).abs();
        if error.is_nan() || error > worst.0 * magnitude {
            worst = (if error.is_nan() { f64::INFINITY } else { error / magnitude }, index);
        }
    }
    worst
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_summed_pairwise_and_added_from_the_largest() {
        // At 2²⁴ a lone 1 is lost, and a pair is not.
        const BIG: f32 = 16_777_216.0;
        let sums = in_order(&[BIG, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0]);
        assert_eq!(
            sums.iter().map(|sum| sum - BIG).collect::<Vec<_>>(),
            [0.0, 0.0, 0.0, 0.0, 2.0, 2.0, 4.0, 4.0, 4.0]
        );
        assert_eq!(worst_error([[1.0, 1.0], [-3.0, -1.0], [4.0, 2.0]].into_iter()), (0.25, 1));
    }
}
