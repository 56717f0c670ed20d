//! How rows are divided among threads.

use wavelane_core::Strategy;

use crate::kernel::shared;
use crate::primitives::MOST_PER_GROUP;
use crate::tuning::ExtremaTuning;

shared! {
    /// What a launch does with each part's winners.
    pub(super) enum Stage {
        /// They are the row's, and go to the outputs.
        Final,
        /// They become the next launch's input.
        Partial,
        /// They replace their row's holders, if they are better.
        Atomic,
        /// There is no search: the holders go to the outputs.
        Collect,
    }
}

/// What the planner knows of a kernel and its device.
#[derive(Clone, Copy)]
pub(super) struct Divider {
    pub(super) group_size: u32,
    /// Elements that a thread loads at once.
    pub(super) per_thread: u64,
    /// Groups that fill the device.
    pub(super) filling: u64,
    pub(super) tuning: ExtremaTuning,
}

/// One launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Division {
    pub(super) stage: Stage,
    /// Threads that share a part: a power of two.
    pub(super) team: u32,
    pub(super) parts: u64,
    pub(super) part_len: u64,
}

impl Division {
    pub(super) const COLLECT: Self = Self { stage: Stage::Collect, team: 1, parts: 1, part_len: 1 };
}

impl Divider {
    /// The first launch for `rows` rows of `len` elements, neither of them 0.
    pub(super) fn divide(self, rows: u64, len: u64, strategy: Strategy) -> Division {
        let shares = len.div_ceil(self.per_thread);
        let together = shares.next_power_of_two().min(self.group_size.into()) as u32;
        let (team, parts) = match strategy {
            Strategy::SingleGroup => (together, 1),
            Strategy::Tree | Strategy::Atomic => (together, (self.filling / rows).max(2)),
            Strategy::Chunks => (1, (self.filling * u64::from(self.group_size)).div_ceil(rows)),
            _ if shares <= self.tuning.single_group_tiles * u64::from(self.group_size) => {
                (if self.tuning.prefers_chunks { 1 } else { together }, 1)
            }
            _ if self.tuning.prefers_chunks => return self.divide(rows, len, Strategy::Chunks),
            _ => (together, (self.filling / rows).max(1)),
        };
        let tile = u64::from(team) * self.per_thread;
        let part_len = len.div_ceil(parts).next_multiple_of(tile).min(MOST_PER_GROUP);
        let parts = len.div_ceil(part_len);
        let stage = match strategy {
            // A holder has 32 bits.
            Strategy::Atomic if len < u32::MAX.into() => Stage::Atomic,
            _ if parts == 1 => Stage::Final,
            _ => Stage::Partial,
        };
        Division { stage, team, parts, part_len }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TUNING: ExtremaTuning = ExtremaTuning { single_group_tiles: 4, prefers_chunks: false };
    const GPU: Divider = Divider { group_size: 256, per_thread: 32, filling: 512, tuning: TUNING };

    fn shape(divider: Divider, rows: u64, len: u64, strategy: Strategy) -> (Stage, u32, u64) {
        let Division { stage, team, parts, part_len } = divider.divide(rows, len, strategy);
        assert!((parts - 1) * part_len < len && len <= parts * part_len && part_len <= MOST_PER_GROUP);
        (stage, team, parts)
    }

    #[test]
    fn the_automatic_choice_follows_the_size_and_the_device() {
        assert_eq!(shape(GPU, 1, 18_732, Strategy::Automatic), (Stage::Final, 256, 1));
        assert_eq!(shape(GPU, 1, 1 << 28, Strategy::Automatic), (Stage::Partial, 256, 512));
        assert_eq!(shape(GPU, 1 << 20, 100, Strategy::Automatic), (Stage::Final, 4, 1));
        assert_eq!(shape(GPU, 1000, 1 << 20, Strategy::Automatic), (Stage::Final, 256, 1));
        let cpu = Divider { filling: 8, tuning: ExtremaTuning { prefers_chunks: true, ..TUNING }, ..GPU };
        assert_eq!(shape(cpu, 1, 1 << 28, Strategy::Automatic), (Stage::Partial, 1, 2048));
    }

    #[test]
    fn a_forced_strategy_holds_as_far_as_its_indices_reach() {
        assert_eq!(shape(GPU, 1, 1 << 28, Strategy::SingleGroup), (Stage::Final, 256, 1));
        assert_eq!(shape(GPU, 1, 1 << 33, Strategy::SingleGroup), (Stage::Partial, 256, 4));
        assert_eq!(shape(GPU, 1, 18_732, Strategy::Tree), (Stage::Partial, 256, 3));
        assert_eq!(shape(GPU, 1, 18_732, Strategy::Atomic), (Stage::Atomic, 256, 3));
        assert_eq!(shape(GPU, 1, 1 << 33, Strategy::Atomic), (Stage::Partial, 256, 512));
        assert_eq!(shape(GPU, 1, 4096, Strategy::Chunks), (Stage::Partial, 1, 128));
    }
}
