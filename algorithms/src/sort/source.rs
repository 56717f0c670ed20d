//! The sort's kernels, and the shape of a tile on a device.

use wavelane_core::{Capabilities, KernelSource, ScalarType};

use crate::scan::counters::COUNTERS;
use crate::scan::{COLUMN, PREFIX, rank, streaming_source, wave_lanes};

pub(super) const GROUP_SIZE: u32 = 256;
/// Rows that one thread sums sooner than a group would.
pub(super) const FEW_ROWS: u32 = 16;

/// The sizes that a scatter moves. Its keys' type matters no further.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Widths {
    pub(crate) key: usize,
    /// 0 for no payload.
    pub(crate) payload: usize,
}

#[derive(Clone, Copy, Hash)]
pub(crate) struct Tile {
    threads: u32,
    pub(super) digit_bits: u32,
    /// Keys for each thread.
    depth: u32,
}

impl Tile {
    /// The tile for groups of at most `threads`.
    pub(crate) fn new(widths: Widths, threads: u32, device: &Capabilities) -> Self {
        let threads = 1 << threads.clamp(1, GROUP_SIZE).ilog2();
        // Each wave has a count for each digit, so waves of one thread need fewer digits.
        let (threads, digit_bits) =
            if wave_lanes(threads, device) > 1 { (threads, 8) } else { (threads.min(64), 4) };
        let waves = threads / wave_lanes(threads, device);
        let tables = (2 * waves + 8) * (1 << digit_bits) + 4 * waves + 64;
        let bytes = (widths.key + widths.payload) as u32;
        let fitting = device.local_memory_bytes.saturating_sub(tables) / (threads * bytes);
        // A longer tile writes longer runs, which pays where a compute unit has room for two.
        let is_roomy = device.unit_local_memory_bytes.max(device.local_memory_bytes) >= 128 << 10;
        let thread_bytes = match widths.payload {
            _ if is_roomy => 192,
            0 => 96,
            _ => 128,
        };
        let in_registers = thread_bytes / (widths.key.max(4) + widths.payload.next_multiple_of(4)) as u32;
        // Other depths than multiples of 8 measure slower. An even one keeps the payload that follows the keys aligned.
        let depth = fitting.min(in_registers);
        let depth = if depth >= 8 { depth & !7 } else { (depth & !1).max(2) };
        Self { threads, digit_bits, depth }
    }

    pub(super) fn len(self) -> u32 {
        self.threads * self.depth
    }
}

fn include_pass(source: KernelSource, key_bytes: usize, digit_bits: u32, depth: u32) -> KernelSource {
    let unsigned =
        [ScalarType::U8, ScalarType::U16, ScalarType::U32, ScalarType::U64][key_bytes.ilog2() as usize];
    rank::include(source, unsigned)
        .define("DIGIT_BITS", digit_bits)
        .define("DEPTH", depth)
        .include(COUNTERS)
        .include(COLUMN)
        .include(include_str!("pass.h"))
}

pub(crate) fn count_source(&(key_bytes, tile): &(usize, Tile), device: &Capabilities) -> KernelSource {
    let source = streaming_source("count_digits", tile.threads, device);
    include_pass(source, key_bytes, tile.digit_bits, tile.depth).include(include_str!("count.h"))
}

pub(crate) fn starts_source(tile: &Tile, device: &Capabilities) -> KernelSource {
    let source = streaming_source("find_starts", tile.threads, device);
    include_pass(source, size_of::<u32>(), tile.digit_bits, tile.depth).include(include_str!("starts.h"))
}

pub(crate) fn sum_source((): &(), device: &Capabilities) -> KernelSource {
    streaming_source("sum_counts", 256, device)
        .define("FEW_ROWS", FEW_ROWS)
        .define("summand", "u64")
        .define("PREFIX_LANES", 1)
        .include(PREFIX)
        .include(include_str!("sum.h"))
}

pub(crate) fn scatter_source(&widths: &Widths, device: &Capabilities) -> KernelSource {
    let tile = Tile::new(widths, device.max_group_size, device);
    let mut source = KernelSource::new("scatter", tile.threads);
    // Three groups leave a thread 80 registers, which hold 128 bytes of a tile and no more.
    source.resident_groups =
        if tile.depth as usize * (widths.key.max(4) + widths.payload) > 128 { 2 } else { 3 };
    let lanes = wave_lanes(tile.threads, device);
    let count_bytes = (4 * tile.threads / lanes) << tile.digit_bits;
    source.pool_bytes = (tile.len() * (widths.key + widths.payload) as u32).max(count_bytes);
    let (payload, of_index) = match widths.payload {
        16 => ("u64x2".into(), "make_u64x2(index, 0)"),
        bytes => (format!("u{}", 8 * bytes.max(1)), "(payload)(index)"),
    };
    include_pass(source, widths.key, tile.digit_bits, tile.depth)
        .define("HAS_PAYLOAD", u8::from(widths.payload > 0))
        .define("payload", payload)
        .define("PAYLOAD_OF_INDEX(index)", of_index)
        .define("summand", "u32")
        .define("PREFIX_LANES", lanes)
        .include(PREFIX)
        .include(include_str!("scatter.h"))
}
