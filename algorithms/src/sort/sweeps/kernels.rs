//! The sweeps' kernels, and the shape of a tile on a device.

use bytemuck::NoUninit;
use wavelane_core::{ElementType, KernelSource, Result};

use crate::kernel::{Any, Compiled, Kernels, Ptr, PtrMut, Slice, SliceMut, blank, kernels, shared};
use crate::primitives::{COUNTERS, Counter, include_group, plain_source};
use crate::sort::Digits;
use crate::sort::shape::{Group, Widths, include_digits};
use crate::tuning::Machine;

shared! {
    #[derive(NoUninit)]
    pub(super) struct Pass {
        /// Each row's keys, and its tiles.
        len: u64,
        tiles: u32,
        /// A portion is 2 to this power of tiles.
        portion_shift: u32,
        /// Its digit's place, from the lowest.
        number: u32,
        /// A bit for each place that gets a pass whatever the keys are.
        forced: u32,
        is_in_place: u32,
        writes_keys: u32,
        /// The payload is each key's index in its row.
        numbers_payload: u32,
        widens: u32,
        polls: u32,
        tile_len: u32,
        /// Tiles between a group's own and the one that it prefetches.
        lookahead: u64,
    }
}

kernels! {
    /// Each row's table has a counter for each place and digit, and then one with a bit for each place that varies.
    pub(super) kernel count_digits: CountDigits<Counting> {
        digits: Digits,
        rows: u64,
        len: u64,
        shares: u64,
        share_len: u64,
        keys: Slice<Any> as stored | RESTRICT,
        tables: PtrMut<Counter>,
        statuses: PtrMut<u32>,
        status_words: u64,
    }
    source = count_source;
    variants = |element, machine| Vec::from_iter(Widths::of(element, machine).map(|widths| Counting { key_bytes: widths.key, digit_bits: digit_bits(machine) }));

    /// The passes write the spare and the output in turn, so as to end with the output.
    pub(super) kernel scatter: Scatter<Tile> {
        digits: Digits,
        pass: Pass,
        tables: Ptr<Counter> | RESTRICT,
        statuses: PtrMut<u32>,
        keys: Slice<Any> as stored,
        spare_keys: PtrMut<Any> as stored,
        sorted: SliceMut<Any> as stored,
        values: Slice<Any> as payload,
        spare_values: PtrMut<Any> as payload,
        moved: SliceMut<Any> as payload,
        first_tile: u32,
    }
    source = scatter_source;
    variants = Tile::all,
    samples = |_| [Tile { widths: Widths { key: 8, payload: 16 }, is_short: false }];

    /// A variant is the bits of a digit.
    pub(super) kernel find_starts: FindStarts<u32> {
        digits: Digits,
        pass: Pass,
        tables: Ptr<Counter> | RESTRICT,
        statuses: PtrMut<u32>,
        keys: Slice<Any> as stored | RESTRICT,
        starts: PtrMut<u64>,
    }
    source = starts_source;
    variants = |element, machine| Widths::of(element, machine).last().map(|_| digit_bits(machine));
}

fn scatter_group(threads: u32, machine: &Machine) -> Group {
    Group::new(threads.min(machine.tuning.sort.group_size), machine)
}

fn digit_bits(machine: &Machine) -> u32 {
    scatter_group(machine.max_group_size, machine).digit_bits
}

#[derive(Clone, Copy, Hash)]
pub(crate) struct Counting {
    pub(super) key_bytes: usize,
    pub(super) digit_bits: u32,
}

impl Counting {
    /// Loads that a thread has in flight.
    pub(super) fn depth(self) -> u32 {
        64 / self.key_bytes.max(4) as u32
    }
}

#[derive(Clone, Copy, Hash)]
pub(crate) struct Tile {
    widths: Widths,
    /// For keys too few to fill the device with long ones.
    is_short: bool,
}

impl Tile {
    fn all(element: ElementType, machine: &Machine) -> Vec<Self> {
        let both = |widths| [true, false].map(|is_short| Self { widths, is_short });
        Widths::of(element, machine).flat_map(both).collect()
    }

    /// Keys for each thread.
    fn depth(self, group: Group, machine: &Machine) -> u32 {
        let (Widths { key, payload }, tuning) = (self.widths, &machine.tuning.sort);
        let fitting = group.free_bytes(8, machine) / (group.threads * key.max(payload) as u32);
        let is_roomy =
            machine.unit_local_memory_bytes.max(machine.local_memory_bytes) >= tuning.roomy_local_bytes;
        let thread_bytes =
            if is_roomy { tuning.roomy_thread_bytes } else { tuning.thread_bytes[usize::from(payload > 0)] };
        let in_registers = thread_bytes / key.max(payload).max(4) as u32;
        let depth = fitting.min(in_registers).min(if self.is_short { tuning.short_depth } else { u32::MAX });
        // Other depths than multiples of 8 measure slower.
        if depth >= 8 { depth & !7 } else { depth.max(1) }
    }
}

fn count_source(&counting: &Counting, machine: &Machine) -> Result<KernelSource> {
    let source = plain_source(machine);
    let source = include_group(source, machine).include(COUNTERS);
    Ok(include_digits(source, counting.key_bytes, counting.digit_bits, counting.depth())?
        .include(include_str!("count.h")))
}

fn starts_source(&digit_bits: &u32, machine: &Machine) -> Result<KernelSource> {
    Ok(include_digits(plain_source(machine).include(COUNTERS), size_of::<u32>(), digit_bits, 1)?
        .include(concat!(include_str!("statuses.h"), include_str!("starts.h"))))
}

fn scatter_source(&tile: &Tile, machine: &Machine) -> Result<KernelSource> {
    let (Widths { key, payload }, group) = (tile.widths, scatter_group(machine.max_group_size, machine));
    let (depth, mut source) = (tile.depth(group, machine), blank(group.threads));
    let thread_bytes = depth as usize * (key.max(payload).max(4) + if payload > 0 { 3 } else { 0 });
    source.resident_groups = if thread_bytes > machine.tuning.sort.three_groups_thread_bytes { 2 } else { 3 };
    source.pool_bytes = (group.threads * depth * key.max(payload) as u32).max(group.count_bytes());
    Ok(group
        .include(include_group(source, machine).include(COUNTERS).define("tally", "u32"), tile.widths, depth)?
        .define("TILE", group.threads * depth)
        .include(concat!(include_str!("statuses.h"), include_str!("look_back.h"), include_str!("scatter.h"))))
}

/// The scatter for so many keys, with its group and the length of its tile.
pub(super) fn scatter_for(
    kernels: &Kernels,
    widths: Widths,
    keys: u64,
) -> Result<(Compiled<Scatter>, Group, u32)> {
    let machine = &kernels.machine;
    let (long, group) = (Tile { widths, is_short: false }, scatter_group(machine.max_group_size, machine));
    let long_tiles = keys / u64::from(group.threads * long.depth(group, machine));
    let tile = Tile { widths, is_short: 3 * long_tiles < 2 * u64::from(machine.compute_units) };
    let scatter = kernels.get(&tile)?;
    // The compiler may have lowered the group size.
    let group = scatter_group(scatter.group_size(), machine);
    Ok((scatter, group, group.threads * tile.depth(group, machine)))
}
