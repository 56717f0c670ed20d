//! Chooses how one axis is split into passes, and whether it becomes a convolution.

use super::Planner;
use super::job::Job;
use crate::dft::factors::{divisors, smooth_factors};
use crate::dft::limits::MAX_RADIX;
use crate::dft::pass::Symmetry;
use crate::dft::tile::{Decimation, Joining, Role};

/// Convolutions are padded to lengths whose butterflies are cheap.
const LARGEST_PADDING_PRIME: usize = 7;

/// A longer one in one kernel would take seconds to compile.
const LONGEST_CONVOLUTION: usize = 16_384;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Strategy {
    /// By Bluestein's method, with a convolution of the product of the factors.
    pub(super) convolves: bool,
    /// The length of each pass.
    pub(super) factors: Vec<usize>,
    /// Of its only pass.
    pub(super) decimation: Option<Decimation>,
    pub(super) cost: f64,
}

pub(super) fn cheapest(strategies: impl IntoIterator<Item = Strategy>) -> Option<Strategy> {
    strategies.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost))
}

const COLUMNS: Role = Role {
    chirps: false,
    load_across: true,
    store_across: true,
    joining: Joining::Before,
    convolves: false,
    mirrors: false,
    untangles: false,
    tangles: false,
    unpacks: false,
    folds: false,
    outer: [0; 2],
    share: 0,
    sums: false,
    decimation: None,
};

impl Planner {
    /// `whole` is the role that the transform would have as a single pass.
    pub(super) fn strategy(&mut self, length: usize, whole: Role) -> Strategy {
        let primes = self.primes(length);
        let mut best: Option<Strategy> = None;
        for count in 1.. {
            let trips = if primes.is_some() { count } else { 4 * count - 3 };
            if best.as_ref().is_some_and(|best| best.cost <= f64::from(trips)) {
                break;
            }
            let found = match &primes {
                Some(primes) => self.split(length, &divisors(primes), count, whole),
                None => self.convolve(length, count, whole),
            };
            best = cheapest(best.into_iter().chain(found));
        }
        best.expect("the search ends only with a strategy")
    }

    /// The strategy of one pass, for a length that has a tile in this role.
    pub(super) fn alone(&mut self, length: usize, role: Role) -> Strategy {
        let cost = self.tile(length << u8::from(role.unpacks), role).1;
        Strategy { convolves: false, factors: vec![length], decimation: None, cost }
    }

    /// Whether a group can transform all the job's axes, and no units idle for long while it does.
    pub(super) fn suits_a_group(&self, job: &Job) -> bool {
        let (role, limits) = (self.whole_role(job), &self.limits);
        let is_brief = job.length * limits.element_bytes() <= limits.tuning.lone_tile_bytes;
        let longest =
            if job.symmetry == Symmetry::Tangled { limits.longest() } else { self.longest(1, role) };
        job.length <= longest
            && self.primes(job.length).is_some()
            && (is_brief || 2 * job.transforms() >= limits.compute_units)
    }

    /// A strategy in which one group has the whole line, if it fits one.
    pub(super) fn in_one_pass(&mut self, length: usize, whole: Role) -> Option<Strategy> {
        match self.primes(length) {
            Some(primes) => self.split(length, &divisors(&primes), 1, whole),
            None => self.convolve(length, 1, whole).filter(|_| !whole.untangles),
        }
    }

    /// The cheapest way to transform, filter and transform back: columns, the rows' convolution, and columns again.
    ///
    /// A length that Bluestein's method would take has none, nor has one that mirrors and does not fit a group.
    pub(super) fn filtering(&mut self, length: usize, whole: Role) -> Option<Strategy> {
        let divisors = divisors(&self.primes(length)?);
        let alone = self.split(length, &divisors, 1, Role { convolves: true, ..whole });
        if whole.mirrors || alone.as_ref().is_some_and(|alone| alone.cost < 3.0) {
            return alone;
        }
        let longest = self.limits.longest();
        let rows = divisors.iter().rev().filter(|&&row| row <= longest && (2..length).contains(&row));
        let apart = rows.take(8).map(|&row| {
            let mut strategy = self.strategy(length / row, COLUMNS);
            strategy.cost =
                2.0 * strategy.cost + self.tile(row, Role { convolves: true, ..Role::default() }).1;
            strategy.factors.push(row);
            strategy
        });
        cheapest(apart.chain(alone))
    }

    /// `None` if one of them is too large for a butterfly.
    fn primes(&self, length: usize) -> Option<Vec<usize>> {
        smooth_factors(length, MAX_RADIX.min(self.limits.longest()))
    }

    /// The longest pass among `count`.
    fn longest(&self, count: u32, role: Role) -> usize {
        match count {
            1 if role.unpacks => self.limits.longest() / 2,
            1 if !role.pairs_bins() => self.limits.longest_alone(),
            _ => self.limits.longest(),
        }
    }

    /// The cheapest of the nearly even splits of `length` into at most `count` passes. Where the last of several
    /// untangles, it may be left a factor of 1.
    fn split(&mut self, length: usize, divisors: &[usize], count: u32, first: Role) -> Option<Strategy> {
        let longest = self.longest(count, first);
        if longest.saturating_pow(count) < length {
            return None;
        }
        if count == 1 || length <= self.longest(1, first).min(2) {
            return Some(self.alone(length, first));
        }
        let unpacks = first.untangles || first.unpacks;
        let even = ((length << u8::from(unpacks)) as f64).powf(f64::from(count).recip());
        let mut choices: Vec<usize> =
            divisors.iter().copied().filter(|&d| d > 1 && d <= longest && length.is_multiple_of(d)).collect();
        choices.sort_by_key(|&d| (d as f64 / even).max(even / d as f64).to_bits());
        choices.truncate(if count > 3 { 2 } else { 6 });
        cheapest(choices.into_iter().filter_map(|factor| {
            if factor == length && (!unpacks || length <= self.longest(1, first)) {
                return self.split(length, divisors, 1, first);
            }
            let mut rest = self.split(length / factor, divisors, count - 1, Role { unpacks, ..COLUMNS })?;
            rest.factors.insert(0, factor);
            rest.cost += self
                .tile(
                    factor,
                    Role { load_across: true, untangles: false, tangles: false, unpacks: false, ..first },
                )
                .1;
            Some(rest)
        }))
    }

    /// The cheapest convolution whose length is `count − 1` equal columns times a row.
    fn convolve(&mut self, length: usize, count: u32, whole: Role) -> Option<Strategy> {
        // The chirp is symmetric, so its two furthest terms can share a place.
        let needed = 2 * length - 2;
        let whole = Role { untangles: false, tangles: false, ..whole };
        let longest = self.longest(count, whole).min(LONGEST_CONVOLUTION);
        let columns: Vec<usize> = match count {
            1 => vec![1],
            _ => (1..9).flat_map(|shift| [1 << shift, 3 << shift, 5 << shift]).chain([512, 1024]).collect(),
        };
        let middle = Role { convolves: true, ..if count == 1 { whole } else { Role::default() } };
        let mut found = Vec::new();
        for column in columns.into_iter().filter(|&column| column <= longest) {
            let rows = column.saturating_pow(count - 1);
            let shortest = needed.div_ceil(rows);
            // Rows of 4 to 256 columns' length hold the best, and trying the others takes time.
            let proportioned = ((4 * column).min(longest / 2)..=256 * column).contains(&shortest);
            if shortest > longest || (count > 1 && !proportioned) {
                continue;
            }
            // Whole cache lines in each row keep the columns' accesses aligned.
            let grain = if count == 1 || longest < 64 { 2 } else { 16 };
            let lengths = (shortest.next_multiple_of(grain)..=longest).step_by(grain);
            let lengths = lengths.filter(|&row| is_cheap(row));
            for row in lengths.take(if count == 1 { 12 } else { 3 }) {
                let mut cost = self.tile(row, middle).1;
                if count > 1 {
                    // The outermost two passes move only half their data on one side.
                    cost += (2.0 * f64::from(count) - 2.4) * self.tile(column, COLUMNS).1;
                }
                let mut factors = vec![column; count as usize - 1];
                factors.push(row);
                found.push(Strategy {
                    convolves: true,
                    factors,
                    decimation: None,
                    cost: cost * (rows * row) as f64 / length as f64,
                });
            }
        }
        cheapest(found)
    }
}

fn is_cheap(mut length: usize) -> bool {
    for prime in 2..=LARGEST_PADDING_PRIME {
        while length.is_multiple_of(prime) {
            length /= prime;
        }
    }
    length == 1
}
