//! The sort's kernels, and the shape of a tile on a device.

use bytemuck::NoUninit;
use wavelane_core::{ElementType, KernelSource, Result, ScalarType};

use super::coding::{self, Coding};
use crate::kernel::{Any, Ptr, PtrMut, Slice, SliceMut, blank, kernels, shared};
use crate::primitives::{
    CLEAR, COLUMN, include_group, include_wide_group, plain_source, rank, streaming_source,
};
use crate::tuning::Machine;

/// Rows that one thread sums sooner than a group would.
pub(super) const FEW_ROWS: u32 = 16;

shared! {
    #[derive(NoUninit)]
    pub(super) struct Pass {
        coding: Coding,
        rows: u64,
        /// Each row's keys, and then its entries in the batches' table, its tiles and its batches.
        len: u64,
        table_len: u64,
        tiles: u64,
        batches: u64,
        /// A batch is 2 to this power of tiles.
        batch_shift: u64,
        digit_mask: u64,
        tile_len: u32,
        shift: u32,
        is_first: u32,
        is_last: u32,
        writes_keys: u32,
        /// The payload is each key's index in its row.
        numbers_payload: u32,
    }
}

kernels! {
    /// A variant is the size of a key, and the scatter's tile.
    pub(super) kernel count_digits: CountDigits<(usize, Tile)> {
        pass: Pass,
        keys: Slice<Any> as stored | RESTRICT,
        before_tile: PtrMut<u32>,
        in_batch: PtrMut<u64>,
    }
    source = count_source;
    variants = |element, machine| Vec::from_iter(Widths::of(element, machine).map(|widths| (widths.key, widths.tile(machine))));

    pub(super) kernel sum_counts: SumCounts<()> {
        tables: SliceMut<u64>,
        table_len: u64,
        all_columns: u64,
        rows: u32,
        columns: u32,
    }
    source = sum_source;
    variants = |element, machine| rank::number(element, machine).map(drop);

    pub(super) kernel scatter: Scatter<Widths> {
        pass: Pass,
        before_tile: Ptr<u32> | RESTRICT,
        before_batch: Ptr<u64> | RESTRICT,
        keys: Slice<Any> as stored | RESTRICT,
        sorted: SliceMut<Any> as stored,
        values: Slice<Any> as payload | RESTRICT,
        moved: SliceMut<Any> as delivered,
        first_tile: u64,
    }
    source = scatter_source;
    variants = |element, machine| Vec::from_iter(Widths::of(element, machine)),
    samples = |_| [Widths { key: 8, payload: 16, widens: false }, Widths { key: 4, payload: 4, widens: true }];

    pub(super) kernel find_starts: FindStarts<Tile> {
        pass: Pass,
        before_tile: Ptr<u32> | RESTRICT,
        before_batch: Ptr<u64> | RESTRICT,
        keys: Slice<Any> as stored | RESTRICT,
        starts: PtrMut<u64>,
    }
    source = starts_source;
    variants = |element, machine| Widths::of(element, machine).last().map(|widths| widths.tile(machine));
}

/// The sizes that a scatter moves. Its keys' type matters no further.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Widths {
    pub(super) key: usize,
    /// 0 for no payload.
    pub(super) payload: usize,
    /// The payload is written as `u64`.
    pub(super) widens: bool,
}

impl Widths {
    /// Keys alone, keys with indices, and group ids with values.
    fn of(element: ElementType, machine: &Machine) -> impl Iterator<Item = Self> {
        let all = |scalar: ScalarType| [(scalar.size(), 0), (scalar.size(), 4), (4, scalar.size())];
        rank::number(element, machine).into_iter().flat_map(all).map(|(key, payload)| Self {
            key,
            payload,
            widens: false,
        })
    }

    fn tile(self, machine: &Machine) -> Tile {
        Tile::new(self, machine.max_group_size, machine)
    }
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
    pub(super) fn new(widths: Widths, threads: u32, machine: &Machine) -> Self {
        let tuning = &machine.tuning.sort;
        let threads = 1 << threads.clamp(1, tuning.group_size).ilog2();
        // Each wave has a count for each digit, so waves of one thread need fewer digits.
        let (threads, digit_bits) =
            if machine.wave_lanes(threads) > 1 { (threads, 8) } else { (threads.min(64), 4) };
        let waves = threads / machine.wave_lanes(threads);
        let tables = (2 * waves + 8) * (1 << digit_bits) + 4 * waves + 64;
        let bytes = (widths.key + widths.payload) as u32;
        let fitting = machine.local_memory_bytes.saturating_sub(tables) / (threads * bytes);
        let is_roomy =
            machine.unit_local_memory_bytes.max(machine.local_memory_bytes) >= tuning.roomy_local_bytes;
        let thread_bytes = if is_roomy {
            tuning.roomy_thread_bytes
        } else {
            tuning.thread_bytes[usize::from(widths.payload > 0)]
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

fn include_pass(source: KernelSource, key_bytes: usize, tile: Tile) -> Result<KernelSource> {
    Ok(coding::include(source, key_bytes)?
        .define("DIGIT_BITS", tile.digit_bits)
        .define("DEPTH", tile.depth)
        .include(CLEAR)
        .include(COLUMN)
        .include(include_str!("pass.h")))
}

fn count_source(&(key_bytes, tile): &(usize, Tile), machine: &Machine) -> Result<KernelSource> {
    Ok(include_pass(streaming_source(tile.threads, machine), key_bytes, tile)?
        .include(include_str!("count.h")))
}

fn starts_source(&tile: &Tile, machine: &Machine) -> Result<KernelSource> {
    Ok(include_pass(streaming_source(tile.threads, machine), size_of::<u32>(), tile)?
        .include(include_str!("starts.h")))
}

fn sum_source((): &(), machine: &Machine) -> Result<KernelSource> {
    Ok(include_wide_group(plain_source(machine)).define("FEW_ROWS", FEW_ROWS).include(include_str!("sum.h")))
}

fn scatter_source(&widths: &Widths, machine: &Machine) -> Result<KernelSource> {
    let tile = widths.tile(machine);
    let mut source = blank(tile.threads);
    let thread_bytes = tile.depth as usize * (widths.key.max(4) + widths.payload);
    source.resident_groups = if thread_bytes > machine.tuning.sort.three_groups_thread_bytes { 2 } else { 3 };
    let count_bytes = (4 * tile.threads / machine.wave_lanes(tile.threads)) << tile.digit_bits;
    source.pool_bytes = (tile.len() * (widths.key + widths.payload) as u32).max(count_bytes);
    let (payload, of_index) = match widths.payload {
        16 => ("u64x2".into(), "make_u64x2(index, 0)"),
        bytes => (format!("u{}", 8 * bytes.max(1)), "(payload)(index)"),
    };
    Ok(include_pass(include_group(source, machine), widths.key, tile)?
        .define("HAS_PAYLOAD", u8::from(widths.payload > 0))
        .define("payload", payload)
        .define("delivered", if widths.widens { "u64" } else { "payload" })
        .define("PAYLOAD_OF_INDEX(index)", of_index)
        .include(include_str!("scatter.h")))
}
