//! The device's capabilities, in the terms that the FFT's planner thinks in.

use wavelane_core::{Capabilities, ScalarType};

/// The largest butterfly, and so the largest prime that needs no convolution.
pub(super) const MAX_RADIX: usize = 32;

/// 32-bit registers of one compute unit: NVIDIA's figure, and the least of AMD's.
pub(super) const UNIT_REGISTERS: usize = 64 << 10;
pub(super) const UNIT_THREADS: usize = 2048;
pub(super) const UNIT_GROUPS: usize = 32;
/// Local memory that a driver may set aside for each resident group.
const RESERVED_LOCAL_BYTES: usize = 1024;
/// The kernels divide line numbers by multiplying, which is exact below 2³¹; they also look ahead.
const MAX_LINES: usize = 1 << 30;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Limits {
    pub(super) precision: ScalarType,
    pub(super) group_size: usize,
    pub(super) wave: usize,
    pub(super) local_bytes: usize,
    pub(super) unit_local_bytes: usize,
    pub(super) compute_units: usize,
    /// The most groups of any size in one launch.
    pub(super) groups: usize,
    pub(super) allocation_bytes: usize,
    /// A launch takes longer than a short pass does.
    pub(super) launches_slowly: bool,
}

impl Limits {
    pub(super) fn new(device: &Capabilities, precision: ScalarType) -> Self {
        let group_size = device.max_group_size.clamp(1, 1024) as usize;
        Self {
            precision,
            group_size,
            // A device that names no width still does best with groups that a GPU would like.
            wave: (device.wave_width as usize).max(32).min(group_size),
            local_bytes: device.local_memory_bytes as usize,
            unit_local_bytes: device.unit_local_memory_bytes.max(device.local_memory_bytes).max(1) as usize,
            compute_units: device.compute_units.max(1) as usize,
            groups: u64::from(device.max_groups).min(device.max_threads / group_size as u64) as usize,
            allocation_bytes: usize::try_from(device.max_allocation_bytes).unwrap_or(usize::MAX),
            launches_slowly: false,
        }
    }

    /// Bytes in a complex number.
    pub(super) fn element_bytes(&self) -> usize {
        2 * self.precision.size()
    }

    /// The longest line that one group can transform in any role.
    pub(super) fn longest(&self) -> usize {
        self.longest_alone().min(self.local_bytes / self.precision.size()).max(2)
    }

    /// The longest that it can with no untangling, in pieces, each of at most two thirds. It leaves
    /// half the registers for working.
    pub(super) fn longest_alone(&self) -> usize {
        let in_registers = (UNIT_REGISTERS * 2).min(self.group_size * 256) / self.element_bytes();
        in_registers.min(self.local_bytes / self.precision.size() * 3 / 2).max(2)
    }

    /// The local memory that each of this many resident groups can have.
    pub(super) fn room_for(&self, resident_groups: usize) -> usize {
        let share = (self.unit_local_bytes / resident_groups).saturating_sub(RESERVED_LOCAL_BYTES);
        if resident_groups == 1 { self.local_bytes } else { share.min(self.local_bytes) }
    }

    /// How many groups with this much local memory fit a compute unit.
    pub(super) fn resident_with(&self, local_bytes: usize) -> usize {
        (self.unit_local_bytes / (local_bytes + RESERVED_LOCAL_BYTES)).max(1)
    }

    /// The group size of the kernels that give each thread one line.
    pub(super) fn simple_group_size(&self) -> usize {
        self.group_size.min(128)
    }

    /// The most lines in one launch, with this many to a group, and `folds` groups to each.
    pub(super) fn max_lines(&self, per_group: usize, folds: usize) -> usize {
        (self.groups / folds).saturating_mul(per_group).min(MAX_LINES / folds)
    }
}
