//! A stable radix sort, in which no group waits for another. `pass.h` describes a pass.

pub(crate) mod coding;
mod double_buffer;
pub(crate) mod kernels;

use wavelane_core::{Checked, Payload, Result, ScalarType, Sort, SortOrder, SortRequest};

use self::coding::Coding;
pub(crate) use self::double_buffer::Column;
use self::double_buffer::DoubleBuffer;
use self::kernels::{CountDigits, FEW_ROWS, FindStarts, Pass, Scatter, SumCounts, Tile, Widths};
use crate::executor::Executor;
use crate::kernel::{Any, Compiled, Kernels, PtrMut, Slice, SliceMut};
use crate::primitives::MOST_PER_GROUP;
use crate::program::Program;

/// Says that `u32` keys in ascending order are the ids of buckets. Only the digits that they need are sorted.
#[derive(Clone, Copy)]
pub(crate) struct Buckets {
    /// Not 0. Keys that are not below this all tie for last.
    pub(crate) count: u32,
    /// Receives where each bucket starts, and where the last ends.
    pub(crate) starts: PtrMut<u64>,
}

/// A sort of one or more keys. Every slice is as long as the keys.
pub(crate) struct Sorting {
    pub(crate) keys: Slice<Any>,
    /// How many rows of one length the keys make. Each is sorted alone. With buckets, it is 1.
    pub(crate) rows: u64,
    pub(crate) scalar: ScalarType,
    pub(crate) buckets: Option<Buckets>,
    pub(crate) order: SortOrder,
    pub(crate) sorted: Option<SliceMut<Any>>,
    pub(crate) payload: Option<Column>,
}

impl Sorting {
    pub(crate) fn plan(&self, program: &mut Program, kernels: &Kernels) -> Result<()> {
        program.scope(|program| self.plan_passes(program, kernels))
    }

    /// The last pass's kernel and output, if `u64` indices can travel as `u32` until then.
    fn widening(&self, kernels: &Kernels) -> Result<Option<(Compiled<Scatter>, SliceMut<Any>)>> {
        let Some(Column { element_size: 8, input: None, output: Some(output) }) = self.payload else {
            return Ok(None);
        };
        if self.keys.len / self.rows > 1 << 32 {
            return Ok(None);
        }
        let scatter =
            |widens| kernels.get::<Scatter>(&Widths { key: self.scalar.size(), payload: 4, widens });
        let last = scatter(true)?;
        // All passes share a tile, and a compiler may have lowered one kernel's group size.
        Ok((last.group_size() == scatter(false)?.group_size()).then_some((last, output)))
    }

    fn plan_passes(&self, program: &mut Program, kernels: &Kernels) -> Result<()> {
        let machine = &kernels.machine;
        let widening = self.widening(kernels)?;
        let narrow = Column { element_size: size_of::<u32>(), input: None, output: None };
        let carried = if widening.is_some() { Some(narrow) } else { self.payload };
        let payload_size = carried.map_or(0, |payload| payload.element_size);
        let widths = Widths { key: self.scalar.size(), payload: payload_size, widens: false };
        let scatter = kernels.get(&widths)?;
        let tile = Tile::new(widths, scatter.group_size(), machine);
        let (count, sum) = (kernels.get(&(widths.key, tile))?, kernels.get(&())?);

        let mut coding = Coding::new(self.scalar, self.order)?;
        coding.last_code = self.buckets.map_or(coding.last_code, |buckets| u64::from(buckets.count) - 1);
        let bits =
            self.buckets.map_or(self.scalar.last_rank().ilog2() + 1, |buckets| buckets.count.ilog2() + 1);
        let (rows, len, tile_len, radix) =
            (self.rows, self.keys.len / self.rows, tile.len(), 1u32 << tile.digit_bits);
        let tiles = len.div_ceil(tile_len.into());
        let counting_groups =
            machine.tuning.sort.counting_fillings * machine.filling(machine.tuning.sort.group_size);
        let batch_shift =
            (rows * tiles).div_ceil(counting_groups).min(MOST_PER_GROUP / u64::from(tile_len)).ilog2();
        let (batches, passes) = (tiles.div_ceil(1 << batch_shift), bits.div_ceil(tile.digit_bits));
        // Even digits make the longest runs to write. Any spare bit goes to the last, which may write no keys.
        let early_bits =
            ((bits - 1) / passes).max(bits.saturating_sub(tile.digit_bits).div_ceil((passes - 1).max(1)));

        let keys = Column { element_size: widths.key, input: Some(self.keys), output: self.sorted };
        let key_buffers = DoubleBuffer::new(program, keys, self.keys.len, passes);
        let payload = carried.map(|payload| DoubleBuffer::new(program, payload, self.keys.len, passes));
        // Counts for each tile. Then for each row of keys: counts for each batch, their totals, and the total of those.
        let (tile_table, batch_counts) =
            (program.scratch(rows * tiles * u64::from(radix)), batches * u64::from(radix));
        let table_len = batch_counts + u64::from(radix) + 1;
        let batch_table = program.scratch(rows * table_len);
        let (before_tile, before_batch) = (tile_table.read_only(), batch_table.read_only());

        for place in 0..passes {
            let is_last = place + 1 == passes;
            let (keys, sorted) =
                (key_buffers.read_by(place).unwrap_or(self.keys), key_buffers.written_by(place));
            let values = payload.as_ref().and_then(|payload| payload.read_by(place));
            let moved = payload.as_ref().and_then(|payload| payload.written_by(place)).unwrap_or_default();
            let last = widening.as_ref().filter(|_| is_last);
            let (scatter, moved) = last.map_or((&scatter, moved), |(kernel, output)| (kernel, *output));
            let pass = Pass {
                coding,
                rows,
                len,
                table_len,
                tiles,
                batches,
                batch_shift: batch_shift.into(),
                tile_len,
                shift: place * early_bits,
                digit_mask: coding.significant
                    & ((1 << if is_last { tile.digit_bits } else { early_bits }) - 1),
                is_first: (place == 0).into(),
                is_last: is_last.into(),
                writes_keys: sorted.is_some().into(),
                numbers_payload: values.is_none().into(),
            };
            let (sorted, values) = (sorted.unwrap_or_default(), values.unwrap_or_default());
            // SAFETY: the tables have a row for each tile and batch. The scatter reads the very keys that were
            // counted, since a program is submitted whole, so its places are a permutation of their indices.
            unsafe {
                program.launch(
                    &count,
                    rows * batches,
                    CountDigits { pass, keys, before_tile: tile_table, in_batch: batch_table },
                );
                for (start, height, width) in [(0, batches as u32, radix), (batch_counts, radix, 1)] {
                    let (tables, all_columns) =
                        (batch_table.slice(start, rows * table_len - start), rows * u64::from(width));
                    let groups = if height <= FEW_ROWS { sum.tiles(all_columns, 1) } else { all_columns };
                    program.launch(
                        &sum,
                        groups,
                        SumCounts { tables, table_len, all_columns, rows: height, columns: width },
                    );
                }
                for first_tile in (0..rows * tiles).step_by(scatter.groups_for(rows * tiles) as usize) {
                    let arguments =
                        Scatter { pass, before_tile, before_batch, keys, sorted, values, moved, first_tile };
                    program.launch(scatter, rows * tiles - first_tile, arguments);
                }
            }
            if let Some(Buckets { starts, .. }) = self.buckets.filter(|_| is_last) {
                let (find, arguments) =
                    (kernels.get(&tile)?, FindStarts { pass, before_tile, before_batch, keys, starts });
                // SAFETY: it writes one more start than there are buckets.
                unsafe { program.launch(&find, 1 << pass.shift, arguments) };
            }
        }
        [&key_buffers].into_iter().chain(&payload).for_each(|buffers| buffers.finish(program));
        Ok(())
    }
}

fn plan(kernels: &Kernels, SortRequest { keys, sorted, payload, order }: &SortRequest) -> Result<Program> {
    let mut program = Program::default();
    if keys.is_empty() {
        return Ok(program);
    }
    let payload = payload.as_ref().map(|Payload { input, output }| Column {
        element_size: output.element().size(),
        input: input.as_ref().map(|input| program.input(input)),
        output: Some(program.output(output)),
    });
    let (scalar, sorted) = (keys.element().scalar(), sorted.as_ref().map(|sorted| program.output(sorted)));
    Sorting { keys: program.input(keys), rows: 1, scalar, buckets: None, order: *order, sorted, payload }
        .plan(&mut program, kernels)?;
    Ok(program)
}

impl Sort for Executor {
    fn sort(&self, request: &Checked<SortRequest>) -> Result<()> {
        self.submit(plan(&self.kernels, request)?)
    }
}
