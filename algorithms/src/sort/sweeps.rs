//! The sort of long rows: one counting read, and then one sweep for each digit at which the keys differ.

use bytemuck::NoUninit;
use wavelane_core::{ElementType, KernelSource, Result};

use super::shape::{Group, Widths, include_digits};
use super::{Buckets, Column, Digits, Sorting};
use crate::kernel::{Any, Compiled, Kernels, Ptr, PtrMut, Slice, SliceMut, blank, kernels, shared};
use crate::primitives::{COUNTERS, Counter, MOST_PER_GROUP, include_group, plain_source};
use crate::program::Program;
use crate::tuning::Machine;

/// What the count of a status holds.
const MOST_IN_PORTION: u32 = (1 << 30) - 1;

shared! {
    #[derive(NoUninit)]
    struct Pass {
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
    kernel count_digits: CountDigits<Counting> {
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
    kernel scatter: Scatter<Tile> {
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
    kernel find_starts: FindStarts<u32> {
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
struct Counting {
    key_bytes: usize,
    digit_bits: u32,
}

impl Counting {
    /// Loads that a thread has in flight.
    fn depth(self) -> u32 {
        64 / self.key_bytes.max(4) as u32
    }
}

#[derive(Clone, Copy, Hash)]
struct Tile {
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

/// The buffers between which a column moves.
#[derive(Clone, Copy, Default)]
struct Buffers {
    input: Slice<Any>,
    spare: SliceMut<Any>,
    /// The output, or scratch that stands in for it.
    last: SliceMut<Any>,
    is_in_place: bool,
    /// Where `last` must be copied, and the size of an element.
    copied: Option<(SliceMut<Any>, usize)>,
}

impl Buffers {
    /// Elements travel as `size` bytes.
    fn new(
        program: &mut Program,
        Column { input, output, .. }: Column,
        size: usize,
        len: u64,
        places: u32,
    ) -> Self {
        let same = |(a, b): (Slice<Any>, SliceMut<Any>)| (a.base.0, a.start) == (b.base.0, b.start);
        let is_in_place = input.zip(output).is_some_and(same);
        // In place, the first pass cannot write the output, so an odd number of passes must end elsewhere.
        let copied = output.filter(|_| is_in_place && places % 2 == 1).map(|output| (output, size));
        let mut scratch =
            |is_used| if is_used { program.scratch_elements(size, len) } else { SliceMut::default() };
        let spare = scratch(places > 1);
        let last =
            output.filter(|_| copied.is_none()).unwrap_or_else(|| scratch(copied.is_some() || places > 2));
        Self {
            input: input.unwrap_or_default(),
            spare,
            last,
            is_in_place: is_in_place && copied.is_none(),
            copied,
        }
    }
}

/// The scatter for so many keys, with its group and the length of its tile.
fn scatter_for(kernels: &Kernels, widths: Widths, keys: u64) -> Result<(Compiled<Scatter>, Group, u32)> {
    let machine = &kernels.machine;
    let (long, group) = (Tile { widths, is_short: false }, scatter_group(machine.max_group_size, machine));
    let long_tiles = keys / u64::from(group.threads * long.depth(group, machine));
    let tile = Tile { widths, is_short: 3 * long_tiles < 2 * u64::from(machine.compute_units) };
    let scatter = kernels.get(&tile)?;
    // The compiler may have lowered the group size.
    let group = scatter_group(scatter.group_size(), machine);
    Ok((scatter, group, group.threads * tile.depth(group, machine)))
}

pub(super) fn plan(sorting: &Sorting, program: &mut Program, kernels: &Kernels) -> Result<()> {
    let (machine, widths, rows, len) = (&kernels.machine, sorting.widths(), sorting.rows, sorting.row_len());
    let (scatter, group, tile_len) = scatter_for(kernels, widths, sorting.keys.len)?;
    let counting = Counting { key_bytes: widths.key, digit_bits: group.digit_bits };
    let (count, digits) = (kernels.get::<CountDigits>(&counting)?, sorting.digits(group.digit_bits)?);

    let mut buffers = |column, size| Buffers::new(program, column, size, sorting.keys.len, digits.places);
    let keys = Column { element_size: widths.key, input: Some(sorting.keys), output: sorting.sorted };
    let keys = buffers(keys, widths.key);
    let values = sorting.payload.map(|payload| buffers(payload, widths.payload)).unwrap_or_default();
    let tiles = len.div_ceil(tile_len.into());
    let status_words = (rows * tiles) << group.digit_bits;
    let statuses = program.scratch(status_words);
    let tables = program.zeros(rows * ((u64::from(digits.places) << group.digit_bits) + 1));

    let chunk = u64::from(count.group_size() * counting.depth());
    let groups = machine.tuning.sort.counting_fillings * machine.filling(count.group_size());
    let share_len = sorting.keys.len.div_ceil(groups).next_multiple_of(chunk).min(MOST_PER_GROUP);
    let shares = len.div_ceil(share_len);
    let arguments = CountDigits {
        digits,
        rows,
        len,
        shares,
        share_len,
        keys: sorting.keys,
        tables,
        statuses,
        status_words,
    };
    // SAFETY: there is a table for each row, and so many statuses.
    unsafe { program.launch(&count, rows * shares, arguments) };

    let most_tiles = scatter.groups_for(u64::MAX);
    let pass = Pass {
        len,
        tiles: tiles as u32,
        portion_shift: (MOST_IN_PORTION / tile_len).min(most_tiles).ilog2(),
        number: digits.places - 1,
        // The buckets' starts come from the top digit's pass.
        forced: if sorting.buckets.is_some() { (1 << digits.places) - 1 } else { 0 },
        is_in_place: (keys.is_in_place || values.is_in_place).into(),
        writes_keys: sorting.sorted.is_some().into(),
        numbers_payload: sorting.numbers_payload().into(),
        widens: sorting.widens().into(),
        polls: machine.tuning.sort.polls,
        tile_len,
        lookahead: machine.compute_units.div_ceil(2).into(),
    };
    let (tables, portion_tiles) = (tables.read_only(), 1 << pass.portion_shift);
    for number in 0..digits.places {
        let mut next = 0;
        while next < rows * tiles {
            // A portion reads the totals of the earlier ones, so their launch must be over.
            let most = if tiles > portion_tiles {
                portion_tiles.min(tiles - next % tiles)
            } else {
                most_tiles.into()
            };
            let arguments = Scatter {
                digits,
                pass: Pass { number, ..pass },
                tables,
                statuses,
                keys: keys.input,
                spare_keys: keys.spare.base,
                sorted: keys.last,
                values: values.input,
                spare_values: values.spare.base,
                moved: values.last,
                first_tile: next as u32,
            };
            // SAFETY: the passes move the very keys that were counted, since a program is submitted whole, so their
            // places are a permutation of their indices.
            unsafe { program.launch(&scatter, most.min(rows * tiles - next), arguments) };
            next += most;
        }
    }
    if let Some(Buckets { starts, .. }) = sorting.buckets {
        let keys = if digits.places > 1 { keys.spare.read_only() } else { keys.input };
        let arguments = FindStarts { digits, pass, tables, statuses, keys, starts };
        // SAFETY: it writes one more start than there are buckets.
        unsafe {
            program.launch(
                &kernels.get(&group.digit_bits)?,
                1 << (pass.number * digits.early_bits),
                arguments,
            )
        };
    }
    for Buffers { last, copied, .. } in [keys, values] {
        if let Some((output, size)) = copied {
            program.copy(last.read_only(), output, size);
        }
    }
    Ok(())
}
