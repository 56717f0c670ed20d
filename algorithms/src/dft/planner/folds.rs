//! Chooses whether several groups share each line, to spare an out-of-place job a pass.

use std::ops::RangeInclusive;

use super::Planner;
use super::job::Job;
use super::strategy::{Strategy, cheapest};
use crate::dft::tile::{Folding, Joining, Role};

/// With more, reading the line so often costs more than the pass that is spared.
const MOST_FOLDS: usize = 8;
/// A larger tile has no registers to spare, and AMD's compiler spills it if it is folded too.
const MOST_TILE_BYTES: usize = 64 << 10;
/// Folded tiles are large, so with fewer of them the units would idle at the end for longer than folding saves.
const LEAST_GROUPS_A_UNIT: usize = 4;
/// No folded pass is predicted to cost less.
const LEAST_COST: f64 = 1.3;

/// One group reads this much in less time than a slow launch takes.
const MOST_HURRIED_BYTES: usize = 512 << 10;
/// With fewer each group has too much to transform, and with more it waits too often for the cache.
const HURRIED_FOLDS: RangeInclusive<usize> = 8..=16;

impl Folding {
    pub(super) fn role(self, whole: Role) -> Role {
        Role { folding: Some(self), joining: Joining::Before, untangles: false, ..whole }
    }
}

impl Planner {
    /// A folded pass for `job`, if that is better than `plain`. `whole` is its role as a single pass.
    pub(super) fn folded(&mut self, job: &Job, whole: Role, plain: &Strategy) -> Option<Strategy> {
        let is_one_pass = plain.factors.len() == 1;
        // Folding would part the untangling from the pass.
        if job.in_place || plain.convolves || plain.cost < LEAST_COST || (is_one_pass && job.untangles) {
            return None;
        }
        let (longest, units) = (self.limits.longest_alone(), self.limits.compute_units);
        let possible = self.limits.groups.min(job.length / 2);
        let choices = |most: usize| {
            (2..=most.min(possible))
                .filter(move |&folds| job.length.is_multiple_of(folds) && job.length / folds <= longest)
        };

        // Where units are left idle, launches and the wait for memory are all the cost.
        let spares_a_launch = self.limits.launches_slowly && !is_one_pass && !whole.is_across();
        let is_short = job.length * self.limits.element_bytes() <= MOST_HURRIED_BYTES;
        let hurried = choices((units / job.transforms()).min(*HURRIED_FOLDS.end()))
            .next_back()
            .filter(|folds| spares_a_launch && is_short && HURRIED_FOLDS.contains(folds));

        // Of the cards known, only NVIDIA's report more local memory for a unit than for a group.
        let is_nvidia = self.limits.unit_local_bytes > self.limits.local_bytes;
        let most_elements =
            if is_nvidia { usize::MAX } else { MOST_TILE_BYTES / self.limits.element_bytes() };
        let mut strategy = |folding: Folding| {
            let length = job.length / folding.folds;
            let (tile, cost) = self.tile(length, folding.role(whole));
            let strategy = Strategy { convolves: false, factors: vec![length], folding: Some(folding), cost };
            let groups = job.transforms().div_ceil(tile.lines).saturating_mul(folding.folds);
            let fills = folding.hurries || groups >= LEAST_GROUPS_A_UNIT * units;
            (fills && tile.lines * length <= most_elements).then_some(strategy)
        };
        if let Some(folds) = hurried {
            return strategy(Folding { folds, hurries: true });
        }
        // Groups that share a contiguous line store parts of the same sectors, which only two can afford.
        let most = if whole.store_across { MOST_FOLDS } else { 2 };
        let all = choices(most).map(|folds| Folding { folds, hurries: false }).filter_map(strategy);
        cheapest(all).filter(|folded| folded.cost < plain.cost)
    }
}
