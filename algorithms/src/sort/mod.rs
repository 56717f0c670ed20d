//! A stable radix sort, in which no group waits for another. `pass.h` describes a pass.

pub(crate) mod source;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wavelane_core::{Argument, Checked, Kernel, Queue, Result, ScalarType, Sort, SortOrder, SortRequest};

use self::source::{Tile, Widths};
use crate::DeviceBackend;
use crate::runtime::{Runtime, Scratch};
use crate::scan::{self, MOST_PER_GROUP, Run};

/// `Pass` in `pass.h`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Pass {
    len: u64,
    tiles: u64,
    batches: u64,
    batch_shift: u64,
    flips: [u64; 2],
    lowering: u64,
    last_code: u64,
    digit_mask: u64,
    tile_len: u32,
    shift: u32,
    is_first: u32,
    is_last: u32,
    writes_keys: u32,
    numbers_payload: u32,
}

impl Pass {
    /// The fields that turn a key into its code.
    fn coding(scalar: ScalarType, order: SortOrder) -> Self {
        let (all, sign) = (u64::MAX >> (64 - 8 * scalar.size()), 1 << (8 * scalar.size() - 1));
        let (any, negative) =
            (if scalar.is_signed() { sign } else { 0 }, if scalar.is_float() { sign - 1 } else { 0 });
        // The two zeros have a code each, though they share a rank.
        let last_code = scalar.last_rank() + u64::from(scalar.is_float());
        let reversal = if order == SortOrder::Descending { all } else { 0 };
        Self {
            flips: [any ^ reversal, negative],
            lowering: (all - last_code) / 2,
            last_code,
            ..Self::default()
        }
    }
}

/// The keys, or their payload.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    pub(crate) element_size: usize,
    /// `None` for a payload of indices.
    pub(crate) input: Option<Run<'a>>,
    /// `None` for keys that are not wanted.
    pub(crate) output: Option<Run<'a>>,
}

/// The two buffers between which a column moves.
struct Shuttle<'a> {
    column: Column<'a>,
    len: u64,
    passes: u32,
    spares: Vec<Scratch<'a>>,
}

impl<'a> Shuttle<'a> {
    fn new(runtime: &'a Runtime, column: Column<'a>, len: u64, passes: u32) -> Result<Self> {
        let mut shuttle = Self { column, len, passes, spares: Vec::new() };
        let spares = match column.output {
            Some(_) => u32::from(passes > 1 || shuttle.ends_in_spare()),
            None => (passes - 1).min(2),
        };
        for _ in 0..spares {
            shuttle.spares.push(runtime.scratch(len as usize * column.element_size)?);
        }
        Ok(shuttle)
    }

    /// In place, the first pass cannot write the output, so an odd number of passes ends elsewhere.
    fn ends_in_spare(&self) -> bool {
        let same = |(a, b): (Run<'_>, Run<'_>)| std::ptr::eq(a.memory, b.memory) && a.start == b.start;
        self.passes % 2 == 1 && self.column.input.zip(self.column.output).is_some_and(same)
    }

    fn written_by(&self, pass: u32) -> Option<Run<'_>> {
        let spare = |place: u32| self.spares.get(place as usize).map(|spare| Run::first(self.len, spare));
        match self.column.output {
            Some(output) if ((self.passes - pass) % 2 == 1) != self.ends_in_spare() => Some(output),
            Some(_) => spare(0),
            None => spare(pass % 2).filter(|_| pass + 1 < self.passes),
        }
    }

    fn read_by(&self, pass: u32) -> Option<Run<'_>> {
        pass.checked_sub(1).map_or(self.column.input, |previous| self.written_by(previous))
    }

    fn finish(&self, runtime: &Runtime) -> Result<()> {
        let (Some(output), true) = (self.column.output, self.ends_in_spare()) else { return Ok(()) };
        let size = self.column.element_size;
        runtime.copy(
            &self.spares[0],
            0,
            output.memory,
            output.start as usize * size,
            self.len as usize * size,
        )
    }
}

pub(crate) struct Kernels {
    count: Arc<Kernel>,
    sum: Arc<Kernel>,
    scatter: Arc<Kernel>,
    tile: Tile,
}

impl Kernels {
    pub(crate) fn new(runtime: &Runtime, widths: Widths) -> Result<Self> {
        let scatter = runtime.kernel(&widths, source::scatter_source)?;
        let tile = Tile::new(widths, scatter.group_size(), &runtime.capabilities);
        let count = runtime.kernel(&(widths.key, tile), source::count_source)?;
        Ok(Self { count, sum: runtime.kernel(&(), source::sum_source)?, scatter, tile })
    }
}

/// A sort of one or more keys.
pub(crate) struct Sorting<'a> {
    pub(crate) keys: Run<'a>,
    pub(crate) scalar: ScalarType,
    /// For unsigned keys in ascending order: those that are not below this, which is not 0, all tie
    /// for last. Only the digits that it needs are sorted.
    pub(crate) bound: Option<u32>,
    pub(crate) order: SortOrder,
    pub(crate) sorted: Option<Run<'a>>,
    pub(crate) payload: Option<Column<'a>>,
}

impl Sorting<'_> {
    /// Queues the sort. Every run must be as long as the keys.
    pub(crate) fn run(&self, runtime: &Runtime) -> Result<()> {
        let widths = Widths {
            key: self.scalar.size(),
            payload: self.payload.map_or(0, |payload| payload.element_size),
        };
        let Kernels { count, sum, scatter, tile } = Kernels::new(runtime, widths)?;

        let mut coding = Pass::coding(self.scalar, self.order);
        coding.last_code = self.bound.map_or(coding.last_code, |bound| u64::from(bound) - 1);
        let bits = self.bound.map_or(8 * widths.key as u32, |bound| bound.ilog2() + 1);
        let (len, tile_len, radix) = (self.keys.len, tile.len(), 1u32 << tile.digit_bits);
        let tiles = len.div_ceil(tile_len.into());
        let counting_groups = 2 * scan::filling(source::GROUP_SIZE, &runtime.capabilities);
        let batch_tiles: u64 =
            1 << tiles.div_ceil(counting_groups).min(MOST_PER_GROUP / u64::from(tile_len)).ilog2();
        let (batches, passes) = (tiles.div_ceil(batch_tiles), bits.div_ceil(tile.digit_bits));
        // Digits of one width make the longest runs to write.
        let digit_bits = bits.div_ceil(passes);

        let keys = Column { element_size: widths.key, input: Some(self.keys), output: self.sorted };
        let keys = Shuttle::new(runtime, keys, len, passes)?;
        let payload = self.payload.map(|payload| Shuttle::new(runtime, payload, len, passes)).transpose()?;
        let before_tile = runtime.scratch(tiles as usize * radix as usize * 4)?;
        // A row for each batch, one of totals, and the total of those.
        let before_batch = runtime.scratch(((batches as usize + 1) * radix as usize + 1) * 8)?;
        let tables = [Argument::Memory(&before_tile), Argument::Memory(&before_batch)];

        for place in 0..passes {
            let (from, to) = (keys.read_by(place).unwrap_or(self.keys), keys.written_by(place));
            let values = payload.as_ref().and_then(|payload| payload.read_by(place));
            let moved = payload.as_ref().and_then(|payload| payload.written_by(place));
            let pass = Pass {
                len,
                tiles,
                batches,
                batch_shift: batch_tiles.ilog2().into(),
                tile_len,
                shift: place * digit_bits,
                digit_mask: (1 << digit_bits) - 1,
                is_first: (place == 0).into(),
                is_last: (place + 1 == passes).into(),
                writes_keys: to.is_some().into(),
                numbers_payload: values.is_none().into(),
                ..coding
            };
            // What a pass does not use, it never touches, so its input can stand in.
            let runs = [from, to.unwrap_or(from), values.unwrap_or(from), moved.unwrap_or(from)];
            let (pass, runs) = ([Argument::value(&pass)], runs.each_ref().map(Run::arguments));
            // SAFETY: the arguments are those of `count.h`, `sum.h` and `scatter.h`. The tables have a row
            // for each tile and batch. The places that they give are a permutation of the keys' indices.
            unsafe {
                runtime.launch(
                    &count,
                    runtime.groups_for(&count, batches),
                    &[&pass[..], &runs[0], &tables].concat(),
                )?;
                for (offset, rows, columns) in
                    [(0, batches as u32, radix), (batches * u64::from(radix), radix, 1)]
                {
                    let arguments = [
                        tables[1],
                        Argument::value(&offset),
                        Argument::value(&rows),
                        Argument::value(&columns),
                    ];
                    let groups = if rows <= source::FEW_ROWS { 1 } else { columns };
                    runtime.launch(&sum, runtime.groups_for(&sum, groups.into()), &arguments)?;
                }
                for first in (0..tiles).step_by(runtime.groups_for(&scatter, tiles) as usize) {
                    let arguments =
                        [&pass[..], &tables, runs.as_flattened(), &[Argument::value(&first)]].concat();
                    runtime.launch(&scatter, runtime.groups_for(&scatter, tiles - first), &arguments)?;
                }
            }
        }
        [&keys].into_iter().chain(&payload).try_for_each(|shuttle| shuttle.finish(runtime))
    }
}

impl Sort for DeviceBackend {
    fn sort(&self, request: &Checked<SortRequest>) -> Result<()> {
        if request.keys.is_empty() {
            return Ok(());
        }
        let scalar = request.keys.element().scalar();
        let payload = request.payload.as_ref().map(|payload| Column {
            element_size: payload.output.element().size(),
            input: payload.input.as_ref().map(Run::from),
            output: Some((&payload.output).into()),
        });
        let (keys, sorted) = ((&request.keys).into(), request.sorted.as_ref().map(Run::from));
        Sorting { keys, scalar, bound: None, order: request.order, sorted, payload }.run(&self.runtime)
    }
}
