//! The little number theory that planning needs.

/// The prime factors of `n` up to `largest`, ascending and with repeats; `None` if it has others.
pub(super) fn smooth_factors(mut n: usize, largest: usize) -> Option<Vec<usize>> {
    let mut primes = Vec::new();
    for candidate in 2..=largest.min(n) {
        while n.is_multiple_of(candidate) {
            primes.push(candidate);
            n /= candidate;
        }
    }
    (n == 1).then_some(primes)
}

/// Every divisor of the product of `primes`, ascending.
pub(super) fn divisors(primes: &[usize]) -> Vec<usize> {
    let mut divisors = vec![1];
    for powers in primes.chunk_by(|a, b| a == b) {
        let known = divisors.len();
        for index in 0..known * powers.len() {
            divisors.push(divisors[index] * powers[0]);
        }
    }
    divisors.sort_unstable();
    divisors
}

/// Every way to write `n` as at most `count` factors from 2 to `largest`, each list descending.
pub(super) fn factorizations(n: usize, largest: usize, count: u32) -> Vec<Vec<usize>> {
    if n == 1 {
        return vec![Vec::new()];
    }
    let leading = (2..=largest.min(n)).rev().take_while(|factor| factor.saturating_pow(count) >= n);
    leading
        .filter(|&factor| n.is_multiple_of(factor))
        .flat_map(|factor| {
            factorizations(n / factor, factor, count - 1)
                .into_iter()
                .map(move |rest| [&[factor], &rest[..]].concat())
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_cases() {
        assert_eq!(smooth_factors(60, 5), Some(vec![2, 2, 3, 5]));
        assert_eq!(smooth_factors(74, 31), None);
        assert_eq!(divisors(&[2, 2, 3]), [1, 2, 3, 4, 6, 12]);
        assert_eq!(factorizations(64, 16, 2), [vec![16, 4], vec![8, 8]]);
        assert!(factorizations(17, 16, 3).is_empty());
    }
}
