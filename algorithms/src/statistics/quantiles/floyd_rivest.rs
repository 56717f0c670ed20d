//! The quick route to the quantiles of a large input, after Floyd and Rivest: a sample brackets each,
//! the read that sums the moments keeps the few values inside the brackets, and the selection goes on
//! among those.
//!
//! The counts prove the result, so a misleading sample costs time and nothing else.

use bytemuck::Zeroable;
use wavelane_core::{KernelSource, QuantilePosition, Result, ScalarType};

use super::radix_select::{Reads, Selector, Source};
use super::state::{self, BRACKETS, Command, Selection, Stage, TARGETS, TIE_SLOTS};
use crate::kernel::{Any, Compiled, Kernels, PtrMut, Slice, SliceMut, kernels};
use crate::primitives::{MOST_PER_GROUP, plain_source, rank};
use crate::program::Program;
use crate::statistics::moments::{self, SumBlocks};
use crate::tuning::Machine;

const MOST_SAMPLES: u64 = 1 << 18;
/// Below this, a sample small enough to be cheap leaves brackets too wide to keep.
const LEAST_LEN: u64 = 1 << 20;
/// A bracket reaches this many standard deviations each way, and so misses about once in 16,000.
const DEVIATIONS: f64 = 4.0;
/// The share of the input that may be kept. Scratch then stays under a tenth.
const MOST_KEPT: f64 = 0.095;
/// Of a thread's stack, unless that is under 32 values. A lane of a block leaves about 10 there.
const STACK_BYTES: u32 = 128;
/// Those of `ties_by_table.h`.
const COUNTS: u32 = (TIE_SLOTS + (2 << BRACKETS)) as u32;
const TABLE_BYTES: u32 = 256 * (1 + TARGETS as u32 + 3);

kernels! {
    kernel sample: Sample<ScalarType> {
        count: u32,
        stretch: u64,
        samples: PtrMut<Any> as stored,
        input: Slice<Any> as stored | RESTRICT,
    }
    source = |&scalar, machine| Ok(rank::include(plain_source(machine), scalar)?.include(include_str!("sample.h")));
    variants = rank::number;

    kernel moments_and_filter: SumAndFilter<ScalarType> {
        level: SumBlocks,
        selection: PtrMut<Selection>,
        kept: PtrMut<Any> as stored,
        capacity: u64,
    }
    source = filter_source;
    variants = rank::number,
    samples = |_| [ScalarType::F16, ScalarType::I16];
}

fn filter_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let (ties, table_bytes) = match scalar.size() {
        2 => (include_str!("filter/ties_by_table.h"), TABLE_BYTES),
        _ => (include_str!("filter/ties_by_hash.h"), 1),
    };
    let mut source = moments::empty_source(scalar, machine)?;
    let row_bytes = source.group_size * scalar.size() as u32;
    let local_bytes = machine.local_memory_bytes.min(machine.tuning.statistics.filter_local_bytes);
    let other_bytes = moments::LOCAL_BYTES + table_bytes + 8 * TIE_SLOTS as u32 + 4 * COUNTS + 64;
    let most_rows = (STACK_BYTES / scalar.size() as u32).max(32);
    let rows = (local_bytes.saturating_sub(other_bytes) / row_bytes).clamp(1, most_rows);
    // A stack must have room for a whole column of loads, and should seldom be emptied for it.
    let most_loads = 1 << (rows / 2).max(1).ilog2();
    source.pool_bytes = rows * row_bytes;
    let source = state::include(source)
        .define("ROWS", rows)
        .define("COUNTS", COUNTS)
        .define("TABLE_BYTES", table_bytes);
    let source = source.include(include_str!("filter/watcher.h")).include(ties);
    Ok(moments::include_block(source, scalar, most_loads, machine).include(include_str!("filter/kernel.h")))
}

pub(in crate::statistics) struct Filter {
    input: Slice<Any>,
    scalar: ScalarType,
    sample: Compiled<Sample>,
    filter: Compiled<SumAndFilter>,
    /// One sample is taken from each stretch of this many values.
    stretch: u64,
    /// It holds the sample first, and then what the filter keeps.
    kept: SliceMut<Any>,
}

impl Filter {
    /// Whether the reads saved outweigh the launches added.
    pub(in crate::statistics) fn suits(len: u64, machine: &Machine) -> bool {
        len >= (u64::from(machine.compute_units) * machine.tuning.statistics.sampled_per_unit).max(LEAST_LEN)
    }

    pub(in crate::statistics) fn new(
        program: &mut Program,
        kernels: &Kernels,
        input: Slice<Any>,
        scalar: ScalarType,
    ) -> Result<Self> {
        let stretch = input.len.div_ceil(MOST_SAMPLES).max(input.len.ilog2().into());
        let capacity = ((input.len as f64 * MOST_KEPT) as u64).clamp(input.len / stretch, MOST_PER_GROUP);
        let kept = program.scratch_elements(scalar.size(), capacity);
        Ok(Self {
            input,
            scalar,
            sample: kernels.get(&scalar)?,
            filter: kernels.get(&scalar)?,
            stretch,
            kept,
        })
    }

    pub(in crate::statistics) fn kept(&self) -> Source {
        Source::Kept(self.kept.read_only())
    }

    /// Plans the moments and the keeping of the values round these quantiles. It says how many partials, of at
    /// most `few`, that leaves with the selector.
    pub(in crate::statistics) fn plan(
        &self,
        program: &mut Program,
        selector: &mut Selector,
        quantiles: &[f64],
        few: u64,
    ) -> u32 {
        let (&Self { input, stretch, .. }, kept, capacity) = (self, self.kept.base, self.kept.len);
        let count = input.len / stretch;
        let arguments = Sample { count: count as u32, stretch, samples: kept, input };
        // SAFETY: the stretches lie within the input, and the samples fit.
        unsafe { program.launch(&self.sample, self.sample.tiles(count, 1), arguments) };

        let centres: [[u64; 2]; BRACKETS] = std::array::from_fn(|place| {
            let position = QuantilePosition::new(count, quantiles[place.min(quantiles.len() - 1)]);
            [position.lower, position.upper]
        });
        // How many samples lie below a value is binomial at worst.
        let reach = |share: f64| DEVIATIONS * ((count as f64 * share * (1.0 - share)).sqrt() + 1.0);
        let bracketing = Command {
            points: bytemuck::cast(centres),
            samples: count,
            last_rank: self.scalar.last_rank(),
            close_enough: (reach(0.5) / 8.0) as u64,
            reaches: centres.map(|[lower, _]| reach(lower as f64 / count as f64) as u64),
            most_bracketed: capacity / stretch,
            stage: Stage::Sample,
            ..Command::zeroed()
        };
        // An end that many samples tie with must be found exactly.
        selector.plan(program, bracketing, Source::Values(kept.read_only().slice(0, count)), Reads::Most);

        program.scope(|program| {
            let mut blocks = 0;
            for level in moments::levels(program, input, selector.partials(), few) {
                blocks = level.task.blocks;
                let arguments = SumAndFilter { level, selection: selector.selections, kept, capacity };
                // SAFETY: a level stays within its memory, and the filter within the capacity.
                unsafe { program.launch(&self.filter, blocks, arguments) };
            }
            blocks as u32
        })
    }
}
