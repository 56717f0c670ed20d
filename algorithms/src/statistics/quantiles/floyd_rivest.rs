//! The quick route to the quantiles of a large input, after Floyd and Rivest: samples bracket each,
//! the read that sums the moments keeps the few values inside the brackets, and the selection goes on
//! among those.
//!
//! The counts prove the result, so a misleading sample costs time and nothing else.

use wavelane_core::{KernelSource, Result, ScalarType};

use super::brackets::{self, Sampler};
use super::radix_select::{Selector, Source};
use super::state::{self, Selection, TARGETS, TIE_SLOTS};
use crate::kernel::{Any, Compiled, Kernels, PtrMut, Slice, SliceMut, kernels};
use crate::primitives::{MOST_PER_GROUP, rank};
use crate::program::Program;
use crate::statistics::moments::{self, SumBlocks};
use crate::tuning::Machine;

/// Below this, a sample small enough to be cheap leaves brackets too wide to keep.
const LEAST_LEN: u64 = 1 << 20;
/// The share of the input that may be kept. Scratch then stays under a tenth.
const MOST_KEPT: f64 = 0.095;
/// Of a thread's stack. A lane of a block leaves about 8 values there.
const MOST_ROWS: u32 = 32;

kernels! {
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
    let (ties, lookup_bytes) = match scalar.size() {
        2 => (include_str!("filter/ties_by_table.h"), 256 * (1 + TARGETS + 3)),
        _ => (include_str!("filter/ties_by_hash.h"), 8 * TIE_SLOTS),
    };
    let mut source = moments::empty_source(scalar, machine)?;
    let row_bytes = source.group_size * scalar.size().max(4) as u32;
    let local_bytes = machine.local_memory_bytes.min(machine.tuning.statistics.filter_local_bytes);
    let other_bytes = moments::LOCAL_BYTES + (lookup_bytes + 4 * TIE_SLOTS) as u32 + 64;
    let rows = (local_bytes.saturating_sub(other_bytes) / row_bytes).clamp(1, MOST_ROWS);
    // A stack must have room for a whole column of loads, and should seldom be emptied for it.
    let depth = moments::depth(scalar, machine).min(1 << (rows / 2).max(1).ilog2());
    source.pool_bytes = rows * row_bytes;
    let source = moments::include_plain(rank::include_keys(state::include(source), machine), depth);
    let source = source.define("ROWS", rows).include(ties).include(include_str!("filter/watcher.h"));
    Ok(moments::include_block(source, scalar, machine).include(include_str!("filter/kernel.h")))
}

pub(in crate::statistics) struct Filter {
    input: Slice<Any>,
    sampler: Sampler,
    filter: Compiled<SumAndFilter>,
    kept: SliceMut<Any>,
}

impl Filter {
    /// Whether the reads saved outweigh the launches added.
    pub(in crate::statistics) fn suits(len: u64, machine: &Machine) -> bool {
        len >= (u64::from(machine.compute_units) * machine.tuning.statistics.sampled_per_unit).max(LEAST_LEN)
            && machine.max_group_size >= brackets::GROUP_SIZE
    }

    pub(in crate::statistics) fn new(
        program: &mut Program,
        kernels: &Kernels,
        input: Slice<Any>,
        scalar: ScalarType,
    ) -> Result<Self> {
        let capacity = ((input.len as f64 * MOST_KEPT) as u64).min(MOST_PER_GROUP);
        let kept = program.scratch_elements(scalar.size(), capacity);
        Ok(Self { input, sampler: Sampler::new(kernels, scalar)?, filter: kernels.get(&scalar)?, kept })
    }

    pub(in crate::statistics) fn kept(&self) -> Source {
        Source::Kept(self.kept.read_only())
    }

    /// Plans the moments and the keeping of the values round these quantiles. It says how many partials, of at
    /// most `few`, that leaves with the selector.
    pub(in crate::statistics) fn plan(
        &self,
        program: &mut Program,
        selector: &Selector,
        quantiles: &[f64],
        few: u64,
    ) -> u32 {
        let (input, kept, capacity) = (self.input, self.kept.base, self.kept.len);
        self.sampler.plan(program, selector, input, quantiles);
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
