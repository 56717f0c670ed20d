//! How a device's groups hold keys and their payload.

use wavelane_core::{ElementType, KernelSource, Result, ScalarType};

use super::coding;
use crate::kernel::word;
use crate::primitives::{COLUMN, rank};
use crate::tuning::Machine;

/// The sizes that a sort moves. Its keys' type matters no further.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Widths {
    pub(super) key: usize,
    /// 0 for no payload.
    pub(super) payload: usize,
}

impl Widths {
    /// Keys alone, keys with indices, and group ids with values.
    pub(super) fn of(element: ElementType, machine: &Machine) -> impl Iterator<Item = Self> {
        let all = |scalar: ScalarType| [(scalar.size(), 0), (scalar.size(), 4), (4, scalar.size())];
        rank::number(element, machine).into_iter().flat_map(all).map(|(key, payload)| Self { key, payload })
    }

    /// Adds `payload.h`.
    pub(super) fn include_payload(self, source: KernelSource) -> KernelSource {
        let of_index = if self.payload == 16 { "make_u64x2(index, 0)" } else { "(payload)(index)" };
        source
            .define("PAYLOAD_BYTES", self.payload)
            .define("payload", word(self.payload.max(1)))
            .define("PAYLOAD_OF_INDEX(index)", of_index)
            .include(include_str!("payload.h"))
    }
}

/// Adds `digits.h`, and what loads `depth` keys a thread.
pub(super) fn include_digits(
    source: KernelSource,
    key_bytes: usize,
    digit_bits: u32,
    depth: u32,
) -> Result<KernelSource> {
    Ok(coding::include(source, key_bytes)?
        .define("DIGIT_BITS", digit_bits)
        .define("MOST_PLACES", 8 * key_bytes as u32 / digit_bits)
        .define("DEPTH", depth)
        .include(COLUMN)
        .include(include_str!("digits.h")))
}

/// A group that ranks keys.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub(super) threads: u32,
    pub(super) digit_bits: u32,
    waves: u32,
}

impl Group {
    /// Of at most `threads`.
    pub(super) fn new(threads: u32, machine: &Machine) -> Self {
        let threads = 1 << threads.max(1).ilog2();
        // Each wave has a count for each digit, so waves of one thread need fewer digits.
        let (threads, digit_bits) =
            if machine.wave_lanes(threads) > 1 { (threads, 8) } else { (threads.min(64), 4) };
        Self { threads, digit_bits, waves: threads / machine.wave_lanes(threads) }
    }

    /// Of the counts that `slots.h` takes.
    pub(super) fn count_bytes(self) -> u32 {
        (4 * self.waves) << self.digit_bits
    }

    /// The local memory that is left beside the slots, and a table of `digit_bytes` for each digit.
    pub(super) fn free_bytes(self, digit_bytes: u32, machine: &Machine) -> u32 {
        let tables = ((2 * self.waves.max(2) + 2 + digit_bytes) << self.digit_bits) + 4 * self.waves + 160;
        machine.local_memory_bytes.saturating_sub(tables)
    }

    /// Adds `slots.h`, and all that it needs.
    pub(super) fn include(self, source: KernelSource, widths: Widths, depth: u32) -> Result<KernelSource> {
        let source = include_digits(source, widths.key, self.digit_bits, depth)?;
        Ok(widths.include_payload(source).include(include_str!("slots.h")))
    }
}
