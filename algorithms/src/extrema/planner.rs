//! How rows are divided among threads.

use wavelane_core::Strategy;

use crate::scan::MOST_PER_GROUP;

/// Tiles of a row that one group searches sooner than a second launch could start.
const SINGLE_GROUP_TILES: u64 = 4;

/// What a launch does with each part's winners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// They are the row's, and go to the outputs.
    Publish,
    /// They become the next launch's input.
    Nominate,
    /// They compete for their row's holders.
    Compete,
    /// There is no search: the holders go to the outputs.
    Collect,
}

impl Stage {
    pub(super) const ALL: [Self; 4] = [Self::Publish, Self::Nominate, Self::Compete, Self::Collect];
}

/// What the planner knows of a kernel and its device.
#[derive(Clone, Copy)]
pub(super) struct Machine {
    pub(super) group_size: u32,
    /// Elements that a thread loads at once.
    pub(super) per_thread: u64,
    /// Groups that fill the device.
    pub(super) filling: u64,
    pub(super) is_cpu: bool,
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

impl Machine {
    /// The first launch for `rows` rows of `len` elements, neither of them 0.
    pub(super) fn divide(self, rows: u64, len: u64, strategy: Strategy) -> Division {
        let shares = len.div_ceil(self.per_thread);
        let together = shares.next_power_of_two().min(self.group_size.into()) as u32;
        let (team, parts) = match strategy {
            Strategy::SingleGroup => (together, 1),
            Strategy::Tree | Strategy::Atomic => (together, (self.filling / rows).max(2)),
            Strategy::Chunks => (1, (self.filling * u64::from(self.group_size)).div_ceil(rows)),
            _ if shares <= SINGLE_GROUP_TILES * u64::from(self.group_size) => {
                (if self.is_cpu { 1 } else { together }, 1)
            }
            _ if self.is_cpu => return self.divide(rows, len, Strategy::Chunks),
            _ => (together, (self.filling / rows).max(1)),
        };
        let tile = u64::from(team) * self.per_thread;
        let part_len = len.div_ceil(parts).next_multiple_of(tile).min(MOST_PER_GROUP);
        let parts = len.div_ceil(part_len);
        let stage = match strategy {
            // A holder has 32 bits.
            Strategy::Atomic if len < u32::MAX.into() => Stage::Compete,
            _ if parts == 1 => Stage::Publish,
            _ => Stage::Nominate,
        };
        Division { stage, team, parts, part_len }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GPU: Machine = Machine { group_size: 256, per_thread: 32, filling: 512, is_cpu: false };

    fn shape(machine: Machine, rows: u64, len: u64, strategy: Strategy) -> (Stage, u32, u64) {
        let Division { stage, team, parts, part_len } = machine.divide(rows, len, strategy);
        assert!((parts - 1) * part_len < len && len <= parts * part_len && part_len <= MOST_PER_GROUP);
        (stage, team, parts)
    }

    #[test]
    fn the_automatic_choice_follows_the_size_and_the_device() {
        assert_eq!(shape(GPU, 1, 18_732, Strategy::Automatic), (Stage::Publish, 256, 1));
        assert_eq!(shape(GPU, 1, 1 << 28, Strategy::Automatic), (Stage::Nominate, 256, 512));
        assert_eq!(shape(GPU, 1 << 20, 100, Strategy::Automatic), (Stage::Publish, 4, 1));
        assert_eq!(shape(GPU, 1000, 1 << 20, Strategy::Automatic), (Stage::Publish, 256, 1));
        let cpu = Machine { filling: 8, is_cpu: true, ..GPU };
        assert_eq!(shape(cpu, 1, 1 << 28, Strategy::Automatic), (Stage::Nominate, 1, 2048));
    }

    #[test]
    fn a_forced_strategy_holds_as_far_as_its_indices_reach() {
        assert_eq!(shape(GPU, 1, 1 << 28, Strategy::SingleGroup), (Stage::Publish, 256, 1));
        assert_eq!(shape(GPU, 1, 1 << 33, Strategy::SingleGroup), (Stage::Nominate, 256, 4));
        assert_eq!(shape(GPU, 1, 18_732, Strategy::Tree), (Stage::Nominate, 256, 3));
        assert_eq!(shape(GPU, 1, 18_732, Strategy::Atomic), (Stage::Compete, 256, 3));
        assert_eq!(shape(GPU, 1, 1 << 33, Strategy::Atomic), (Stage::Nominate, 256, 512));
        assert_eq!(shape(GPU, 1, 4096, Strategy::Chunks), (Stage::Nominate, 1, 128));
    }
}
