//! A stable radix sort, in which no group waits for another. `pass.h` describes a pass.

mod shuttle;
pub(crate) mod source;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wavelane_core::{
    Allocation, Argument, Checked, Kernel, Result, ScalarType, Sort, SortOrder, SortRequest,
};

pub(crate) use self::shuttle::Column;
use self::shuttle::Shuttle;
use self::source::{Tile, Widths};
use crate::DeviceBackend;
use crate::runtime::Runtime;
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

pub(crate) struct Kernels {
    count: Arc<Kernel>,
    sum: Arc<Kernel>,
    scatter: Arc<Kernel>,
    pub(crate) tile: Tile,
}

impl Kernels {
    pub(crate) fn new(runtime: &Runtime, widths: Widths) -> Result<Self> {
        let scatter = runtime.kernel(&widths, source::scatter_source)?;
        let tile = Tile::new(widths, scatter.group_size(), &runtime.capabilities);
        let count = runtime.kernel(&(widths.key, tile), source::count_source)?;
        Ok(Self { count, sum: runtime.kernel(&(), source::sum_source)?, scatter, tile })
    }
}

/// Says that `u32` keys in ascending order are the ids of buckets. Only the digits that they need are sorted.
#[derive(Clone, Copy)]
pub(crate) struct Buckets<'a> {
    /// Not 0. Keys that are not below this all tie for last.
    pub(crate) count: u32,
    /// Receives a `u64` for where each bucket starts, and one for where the last ends.
    pub(crate) starts: &'a Allocation,
}

/// A sort of one or more keys.
pub(crate) struct Sorting<'a> {
    pub(crate) keys: Run<'a>,
    pub(crate) scalar: ScalarType,
    pub(crate) buckets: Option<Buckets<'a>>,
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
        coding.last_code = self.buckets.map_or(coding.last_code, |buckets| u64::from(buckets.count) - 1);
        let bits = self.buckets.map_or(8 * widths.key as u32, |buckets| buckets.count.ilog2() + 1);
        let (len, tile_len, radix) = (self.keys.len, tile.len(), 1u32 << tile.digit_bits);
        let tiles = len.div_ceil(tile_len.into());
        let counting_groups = 2 * scan::filling(source::GROUP_SIZE, &runtime.capabilities);
        let batch_tiles: u64 =
            1 << tiles.div_ceil(counting_groups).min(MOST_PER_GROUP / u64::from(tile_len)).ilog2();
        let (batches, passes) = (tiles.div_ceil(batch_tiles), bits.div_ceil(tile.digit_bits));
        // Even digits make the longest runs to write. Any spare bit goes to the last, which may write no keys.
        let early_bits =
            ((bits - 1) / passes).max(bits.saturating_sub(tile.digit_bits).div_ceil((passes - 1).max(1)));

        let keys = Column { element_size: widths.key, input: Some(self.keys), output: self.sorted };
        let keys = Shuttle::new(runtime, keys, len, passes)?;
        let payload = self.payload.map(|payload| Shuttle::new(runtime, payload, len, passes)).transpose()?;
        let before_tile = runtime.scratch(tiles as usize * radix as usize * 4)?;
        // A row for each batch, one of totals, and the total of those.
        let before_batch = runtime.scratch(((batches as usize + 1) * radix as usize + 1) * 8)?;
        let tables = [Argument::Memory(&before_tile), Argument::Memory(&before_batch)];

        for place in 0..passes {
            let is_last = place + 1 == passes;
            let (from, to) = (keys.read_by(place).unwrap_or(self.keys), keys.written_by(place));
            let values = payload.as_ref().and_then(|payload| payload.read_by(place));
            let moved = payload.as_ref().and_then(|payload| payload.written_by(place));
            let pass = Pass {
                len,
                tiles,
                batches,
                batch_shift: batch_tiles.ilog2().into(),
                tile_len,
                shift: place * early_bits,
                digit_mask: (1 << if is_last { tile.digit_bits } else { early_bits }) - 1,
                is_first: (place == 0).into(),
                is_last: is_last.into(),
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
            if let Some(buckets) = self.buckets.filter(|_| is_last) {
                let find = runtime.kernel(&tile, source::starts_source)?;
                let arguments = [&pass[..], &tables, &runs[0], &[Argument::Memory(buckets.starts)]].concat();
                let groups = runtime.groups_for(&find, 1 << (place * early_bits));
                // SAFETY: the arguments are those of `starts.h`, which writes one more start than there are buckets.
                unsafe { runtime.launch(&find, groups, &arguments) }?;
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
        Sorting { keys, scalar, buckets: None, order: request.order, sorted, payload }.run(&self.runtime)
    }
}
