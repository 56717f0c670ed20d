//! Quicksort of signed words, in place. What it needs of a key, and its pivots.

use bytemuck::Pod;

/// From this many keys, a better pivot repays a larger sample.
const SAMPLED_FROM: usize = 8192;

pub(super) trait Key: Pod + Ord + Send + Sync {
    const MIN: Self;
    const MAX: Self;

    /// This key plus 1 or −1.
    fn beside(self, step: i8) -> Self;
    fn sort(keys: &mut [Self], bounds: Bounds<Self>);
    /// Moves the keys below `pivot` to the front, and counts them.
    fn partition(keys: &mut [Self], pivot: Self) -> usize;
}

/// Any other closure is called through a shim, which is not inlined and so lacks the vector instructions.
#[cfg(target_arch = "x86_64")]
fn once<R, F: FnOnce() -> R>(work: F) -> F {
    work
}

macro_rules! with_vectors {
    (|$simd:ident| $work:expr) => {
        #[cfg(target_arch = "x86_64")]
        if let Some($simd) = pulp::x86::V4::try_new() {
            return $simd.vectorize(once(
                #[inline(always)]
                || $work,
            ));
        } else if let Some($simd) = pulp::x86::V3::try_new() {
            return $simd.vectorize(once(
                #[inline(always)]
                || $work,
            ));
        }
    };
}

macro_rules! keys {
    ($($key:ty),*) => {$(
        impl Key for $key {
            const MIN: Self = Self::MIN;
            const MAX: Self = Self::MAX;

            fn beside(self, step: i8) -> Self {
                self + Self::from(step)
            }

            fn sort(keys: &mut [Self], bounds: Bounds<Self>) {
                with_vectors!(|simd| super::vector::sort(simd, keys, bounds));
                if !bounds.are_tight() {
                    keys.sort_unstable();
                }
            }

            fn partition(keys: &mut [Self], pivot: Self) -> usize {
                with_vectors!(|simd| super::vector::partition(simd, keys, pivot));
                partition_singly(keys, pivot)
            }
        }
    )*};
}
keys!(i32, i64);

/// Lomuto's, with no branch.
fn partition_singly<K: Key>(keys: &mut [K], pivot: K) -> usize {
    (0..keys.len()).fold(0, |below, at| {
        keys.swap(below, at);
        below + usize::from(keys[below] < pivot)
    })
}

/// What is known of some keys.
#[derive(Clone, Copy)]
pub(super) struct Bounds<K> {
    least: K,
    greatest: K,
    /// The partitions that may still be tried. Past them the pivots have been bad, and another sort takes over.
    tries: u32,
}

impl<K: Key> Bounds<K> {
    pub fn of_any(len: usize) -> Self {
        Self { least: K::MIN, greatest: K::MAX, tries: 2 * len.max(1).ilog2() + 4 }
    }

    /// Whether the keys are all equal.
    pub fn are_tight(self) -> bool {
        self.least == self.greatest
    }

    pub fn is_out_of_luck(self) -> bool {
        self.tries == 0
    }

    /// Those of the keys below `pivot`, and of the others.
    pub fn split(self, pivot: K) -> [Self; 2] {
        let tries = self.tries - 1;
        [Self { greatest: pivot.beside(-1), tries, ..self }, Self { least: pivot, tries, ..self }]
    }
}

/// The keys at steps of the golden ratio, which no period of the data follows.
#[inline(always)]
pub(super) fn sample<K: Copy>(keys: &[K], number: usize) -> K {
    let fraction = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    keys[((u128::from(fraction) * keys.len() as u128) >> 64) as usize]
}

/// A key near the median, and above the least. So a value that repeats is set apart by two partitions.
#[inline(always)]
pub(super) fn pivot<K: Key>(keys: &[K], bounds: Bounds<K>) -> K {
    let sample = |number: usize| sample(keys, number);
    let middle = |[a, b, c]: [K; 3]| a.min(b).max(a.max(b).min(c));
    let median = match keys.len() {
        ..SAMPLED_FROM => middle([0, 3, 6].map(|first| middle([0, 1, 2].map(|next| sample(first + next))))),
        _ => *std::array::from_fn::<K, 63, _>(sample).select_nth_unstable(31).1,
    };
    if median == bounds.least { median.beside(1) } else { median }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every length about each size of network and of run, with distinct keys and with the ends of the range repeated.
    fn each_input<K: Key>(key: fn(u64) -> K, mut test: impl FnMut(Vec<K>)) {
        let noise =
            |at: u64| (at.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 7;
        for len in (0..600).chain([9001]) {
            test((len..2 * len).map(noise).map(key).collect());
            test((len..2 * len).map(|at| [K::MIN, K::MAX, key(5)][noise(at) as usize % 3]).collect());
        }
    }

    fn holds<K: Key>(
        key: fn(u64) -> K,
        sort: impl Fn(&mut [K], Bounds<K>),
        partition: impl Fn(&mut [K], K) -> usize,
    ) {
        each_input(key, |mut keys| {
            let (mut expected, pivot) = (keys.clone(), keys.first().copied().unwrap_or(K::MIN));
            expected.sort_unstable();
            let (mut split, bounds) = (keys.clone(), Bounds::of_any(keys.len()));
            let below = partition(&mut split, pivot);
            split[..below].sort_unstable();
            sort(&mut split[below..], Bounds { tries: 1, ..bounds });
            sort(&mut keys, bounds);
            assert!(
                keys == expected
                    && split == expected
                    && below == expected.partition_point(|&own| own < pivot)
            );
        });
    }

    #[test]
    fn the_widest_vectors_and_single_keys_sort() {
        holds(|bits| bits as i32, Key::sort, Key::partition);
        holds(|bits| (bits << 7) as i64, Key::sort, Key::partition);
        holds(|bits| bits as i32, Key::sort, partition_singly);
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    fn avx2_sorts() {
        use super::super::vector::{partition, sort};
        let simd = pulp::x86::V3::try_new().expect("the tests need AVX2");
        holds(
            |bits| bits as i32,
            |keys, bounds| sort(simd, keys, bounds),
            |keys, at| partition(simd, keys, at),
        );
        holds(
            |bits| (bits << 7) as i64,
            |keys, bounds| sort(simd, keys, bounds),
            |keys, at| partition(simd, keys, at),
        );
    }
}
