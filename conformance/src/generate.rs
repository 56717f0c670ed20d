//! Inputs that go where faults are: special values, ties, and lengths beside a boundary.

use fastrand::Rng;
use proptest::num::usize::BinarySearch;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;
use wavelane_core::Scalar;

use crate::number::{ends, from_bits, from_f64, is_single, sign_bit, to_bits};

/// Lengths on both sides of each likely vector, wave, group and tile size.
pub(crate) fn boundary_lengths(max: usize) -> Vec<usize> {
    let mut lengths: Vec<usize> =
        (1..=22).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]).collect();
    lengths.dedup();
    lengths.retain(|&len| len <= max);
    lengths
}

/// Lengths up to `max`, which is at least 1.
pub(crate) fn length(max: usize) -> impl Strategy<Value = usize> {
    Bisected(
        prop_oneof![3 => 0..=max.min(40), 4 => select(boundary_lengths(max)), 2 => 0..=max.min(3000), 1 => 0..=max],
    )
}

/// Shrinks through every smaller length, not only those that the inner strategy could draw.
#[derive(Debug)]
struct Bisected<S>(S);

impl<S: Strategy<Value = usize>> Strategy for Bisected<S> {
    type Tree = BinarySearch;
    type Value = usize;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(BinarySearch::new(self.0.new_tree(runner)?.current()))
    }
}

/// Offsets that break every alignment up to 16 bytes.
pub(crate) fn offset() -> impl Strategy<Value = usize> {
    prop_oneof![Just(0), 0..17usize]
}

/// Values at the edges of a type. For floats they include NaNs, quiet and signalling, of each sign.
pub(crate) fn special_values<T: Scalar>() -> Vec<T> {
    let [least, greatest] = ends::<T>().map(to_bits);
    let sign = sign_bit::<T>();
    let bits = if T::TYPE.scalar().is_float() {
        let normal = if is_single::<T>() { 1 << 23 } else { 1 << 52 };
        let one = to_bits(from_f64::<T>(1.0));
        [0, one, one + 1, 1, normal - 1, normal, greatest - 1, greatest, greatest + 1, greatest + normal / 2]
            .into_iter()
            .flat_map(|bits| [bits, bits | sign])
            .collect()
    } else {
        // The last two are equal once converted to a float.
        vec![0, 1, u64::MAX, least, least + 1, greatest, greatest - 1, sign, sign / 2, sign / 2 + 1]
    };
    bits.into_iter().map(from_bits).collect()
}

pub(crate) fn value<T: Scalar>() -> impl Strategy<Value = T> {
    prop_oneof![
        (-1000..1000).prop_map(|eighths| from_f64(f64::from(eighths) / 8.0)),
        select(special_values()),
        any::<u64>().prop_map(from_bits),
    ]
}

/// Uniform in [−1, 1).
pub(crate) fn signed_unit(rng: &mut Rng) -> f64 {
    2.0 * rng.f64() - 1.0
}

/// What most of an array is made of, simplest first.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pattern {
    Constant,
    Ascending,
    Descending,
    Ties,
    /// A few hundred distinct values, as in a weather file.
    Readings,
    Uniform,
    /// Values that differ in their last bits only.
    Neighbours,
    Special,
    AnyBits,
}

impl Pattern {
    const ALL: &[Self] = &[
        Self::Constant,
        Self::Ascending,
        Self::Descending,
        Self::Ties,
        Self::Readings,
        Self::Uniform,
        Self::Neighbours,
        Self::Special,
        Self::AnyBits,
    ];

    pub fn fill<T: Scalar>(self, len: usize, rng: &mut Rng) -> Vec<T> {
        let (base, special) = (from_f64::<T>(100.0 * signed_unit(rng)), special_values::<T>());
        let element = |index: usize| match self {
            Self::Constant => base,
            Self::Ascending => from_f64(index as f64 - 20.0),
            Self::Descending => from_f64(20.0 - index as f64),
            Self::Ties => from_f64([0.0, -0.0, 1.0, 2.0][rng.usize(..4)]),
            Self::Readings => from_f64(f64::from(rng.i32(-250..400)) / 10.0),
            Self::Uniform => from_f64(100.0 * signed_unit(rng)),
            Self::Neighbours => from_bits(to_bits(base) ^ rng.u64(..64)),
            Self::Special => special[rng.usize(..special.len())],
            Self::AnyBits => from_bits(rng.u64(..)),
        };
        (0..len).map(element).collect()
    }
}

/// A recipe for an array of any length, small enough to shrink and to print.
#[derive(Clone, Debug)]
pub(crate) struct Recipe<T> {
    pattern: Pattern,
    seed: u64,
    /// Values to plant, each at a position that wraps and may count from the end.
    planted: Vec<(i32, T)>,
    pub offset: usize,
}

impl<T: Scalar> Recipe<T> {
    pub fn any() -> impl Strategy<Value = Self> {
        let planted = prop::collection::vec((prop_oneof![-3..3, any::<i32>()], value()), 0..4);
        (select(Pattern::ALL), planted, offset(), any::<u64>().no_shrink())
            .prop_map(|(pattern, planted, offset, seed)| Self { pattern, seed, planted, offset })
    }

    pub fn make(&self, len: usize) -> Vec<T> {
        let mut values = self.pattern.fill(len, &mut Rng::with_seed(self.seed));
        for &(position, value) in self.planted.iter().filter(|_| len > 0) {
            values[i64::from(position).rem_euclid(len as i64) as usize] = value;
        }
        values
    }
}

/// The start of an array, for a failure's message.
pub(crate) fn preview<T: Scalar>(values: &[T]) -> String {
    match values.get(..12).filter(|_| values.len() > 12) {
        Some(start) => format!("{} {} values from {start:?}", values.len(), T::TYPE),
        None => format!("{} {values:?}", T::TYPE),
    }
}
