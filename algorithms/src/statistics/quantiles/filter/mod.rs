//! The read between the brackets and the selection, which keeps the few values inside them.

use wavelane_core::{KernelSource, Result, ScalarType};

use super::state::{self, Selection, TIE_SLOTS};
use crate::kernel::{Any, PtrMut, kernels};
use crate::primitives::{MOST_PER_GROUP, include_group, rank};
use crate::statistics::moments::{self, SumBlocks};
use crate::tuning::Machine;

/// The share of the input that may be kept. Scratch then stays under a tenth.
const MOST_KEPT: f64 = 0.095;
/// Of a thread's stack. A lane of a block leaves about 8 values there.
const MOST_ROWS: u32 = 32;

kernels! {
    pub(super) kernel moments_and_filter: SumAndFilter<ScalarType> {
        level: SumBlocks,
        selection: PtrMut<Selection>,
        kept: PtrMut<Any> as stored,
        capacity: u64,
    }
    source = source;
    variants = rank::number,
    samples = |_| [ScalarType::F16];
}

/// How many values may be kept.
pub(super) fn capacity(len: u64) -> u64 {
    ((len as f64 * MOST_KEPT) as u64).min(MOST_PER_GROUP)
}

fn source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let mut source = moments::empty_source(scalar, machine)?;
    let row_bytes = source.group_size * scalar.size().max(4) as u32;
    let local_bytes = machine.local_memory_bytes.min(machine.tuning.statistics.filter_local_bytes);
    let other_bytes = moments::LOCAL_BYTES + 12 * TIE_SLOTS as u32 + 64;
    let rows = (local_bytes.saturating_sub(other_bytes) / row_bytes).clamp(1, MOST_ROWS);
    // A stack must have room for a whole column of loads, and should seldom be emptied for it.
    let depth = moments::depth(scalar, machine).min(1 << (rows / 2).max(1).ilog2());
    source.pool_bytes = rows * row_bytes;
    let source = moments::include_plain(rank::include_keys(state::include(source), machine), depth);
    let source = include_group(source, machine).define("ROWS", rows).include(include_str!("watcher.h"));
    Ok(moments::include_block(source, scalar, machine).include(include_str!("kernel.h")))
}
