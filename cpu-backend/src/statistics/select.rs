//! Order statistics by radix selection, which neither moves nor copies a large input.

use crate::float::Float;
use crate::workers::Workers;

const DIGIT_BITS: u32 = 16;
const DIGITS: usize = 1 << DIGIT_BITS;
/// Below this, sorting a copy costs less than clearing the histograms.
const SORTED_UP_TO: usize = 1 << 15;

/// The values at these ranks among those that are not NaN.
pub(super) fn by_rank<T: Float>(workers: &Workers, values: &[T], ranks: &[u64]) -> Vec<f64> {
    let keys = if values.len() <= SORTED_UP_TO {
        let mut keys: Vec<u64> = keys(values).collect();
        keys.sort_unstable();
        ranks.iter().map(|&rank| keys[rank as usize]).collect()
    } else {
        by_digits(workers, values, ranks)
    };
    keys.into_iter().map(|key| T::from_sort_key(key).into()).collect()
}

fn keys<T: Float>(values: &[T]) -> impl Iterator<Item = u64> {
    values.iter().filter(|value| !value.is_missing()).map(|value| value.sort_key())
}

/// Each pass finds the next digit of every wanted key.
fn by_digits<T: Float>(workers: &Workers, values: &[T], ranks: &[u64]) -> Vec<u64> {
    // The digits found so far, and the rank among the keys that start with them.
    let mut targets: Vec<(u64, u64)> = ranks.iter().map(|&rank| (0, rank)).collect();
    for shift in (0..T::WIDTH).step_by(DIGIT_BITS as usize).rev() {
        let mut prefixes: Vec<u64> = targets.iter().map(|&(prefix, _)| prefix).collect();
        prefixes.sort_unstable();
        prefixes.dedup();
        let piece = values.len().div_ceil(workers.threads()).max(4 * DIGITS);
        let counts = workers.map(values.chunks(piece), |values| histograms(values, &prefixes, shift));
        for (prefix, rank) in &mut targets {
            let start = DIGITS * prefixes.partition_point(|other| other < prefix);
            let mut digit = 0;
            while let Some(rest) = rank.checked_sub(counts.iter().map(|counts| counts[start + digit]).sum()) {
                (*rank, digit) = (rest, digit + 1);
            }
            *prefix = *prefix << DIGIT_BITS | digit as u64;
        }
    }
    targets.into_iter().map(|(key, _)| key).collect()
}

/// For each prefix, how many keys continue it with each digit.
fn histograms<T: Float>(values: &[T], prefixes: &[u64], shift: u32) -> Vec<u64> {
    let mut counts = vec![0; DIGITS * prefixes.len()];
    for key in keys(values).map(|key| key >> shift) {
        if let Some(histogram) = prefixes.iter().position(|&prefix| prefix == key >> DIGIT_BITS) {
            counts[DIGITS * histogram + key as usize % DIGITS] += 1;
        }
    }
    counts
}
