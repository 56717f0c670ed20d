//! Count, extrema, sum and spread in one read, with the bits of `Moments::of`.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{FloatSums, KernelSource, Moments, Result, ScalarType};

use crate::kernel::{Any, Kernels, Ptr, PtrMut, Slice, kernels, shared};
use crate::primitives::wide::include_wide;
use crate::primitives::{COLUMN, rank, streaming_source};
use crate::program::Program;
use crate::tuning::Machine;

pub(super) const BLOCK: u64 = Moments::BLOCK as u64;
const LANES: u64 = Moments::LANES as u64;

/// The host merges this many partials sooner than another launch would.
pub(super) const FEW_PARTIALS: usize = 32;
/// The local memory that `block.h` needs.
pub(super) const LOCAL_BYTES: u32 = (Moments::LANES / 2 * size_of::<Partial>()) as u32;
/// For a kernel that does nothing else in the same read.
pub(super) const UNWATCHED: &str = include_str!("unwatched.h");

shared! {
    #[derive(Default, Pod, Zeroable)]
    pub(super) struct Task {
        /// Of the partials to merge.
        start: u64,
        len: u64,
        blocks: u64,
        first_result: u64,
        merges: u32,
        /// Each block's start and length are in `spans`.
        listed: u32,
    }

    /// The moments of some values, as they are stored. `floats.h` and `integers.h` each pack their own sums.
    #[derive(Pod, Zeroable)]
    pub(super) struct Partial {
        count: u64,
        /// The ranks of the extrema.
        low: u64,
        high: u64,
        sums: [u64; 6],
    }
}

impl Partial {
    pub(super) fn moments(self, scalar: ScalarType, len: u64) -> Moments {
        let ([a, b, c, d, e, f], ranks) = (self.sums, [self.low, self.high]);
        if !scalar.is_float() {
            return Moments::of_integers(
                scalar,
                self.count,
                ranks,
                u128::from(b) << 64 | u128::from(a),
                [c, d, e],
            );
        }
        let mut sums = FloatSums::default();
        (sums.count, sums.scale) = (self.count, a as i64);
        [sums.centre, sums.offsets, sums.squares, sums.sum, sums.sum_error] =
            [b, c, d, e, f].map(f64::from_bits);
        Moments::of_floats(scalar, len, ranks, sums)
    }
}

kernels! {
    pub(super) kernel moments: SumBlocks<ScalarType> {
        task: Task,
        input: Slice<Any> as stored | RESTRICT,
        spans: Ptr<[u64; 2]> as u64x2,
        partials: Ptr<Partial>,
        results: PtrMut<Partial>,
    }
    source = source;
    variants = rank::number;
}

/// Loads that a thread has in flight.
pub(super) fn depth(scalar: ScalarType, machine: &Machine) -> u32 {
    // Doubles made of integers are long, and set the pace whatever the loads do.
    if scalar.is_float() && !machine.fp64 {
        1
    } else {
        // AMD's compiler holds all the limbs of a column of wide integers at once.
        let held = if scalar.size() == 8 && !scalar.is_float() { 16 } else { scalar.size().max(4) as u32 };
        (machine.tuning.statistics.summing_bytes / held).max(1)
    }
}

/// The start of a kernel that sums blocks.
pub(super) fn empty_source(scalar: ScalarType, machine: &Machine) -> Result<KernelSource> {
    rank::include(streaming_source(LANES as u32, machine), scalar)
}

/// Adds `lanes.h`, and the numbers of the tree.
pub(super) fn include_lanes(source: KernelSource) -> KernelSource {
    source.define("LANES", LANES).define("BLOCK", BLOCK).include(include_str!("lanes.h"))
}

/// Adds `Sums`, with their merging and packing. It goes after a watcher, and after a `Block` with its `load_lane`.
pub(super) fn include_sums(source: KernelSource, scalar: ScalarType, machine: &Machine) -> KernelSource {
    rank::include_keys(include_wide(source, machine), machine).include(if scalar.is_float() {
        include_str!("floats.h")
    } else {
        include_str!("integers.h")
    })
}

/// The same, for blocks that lie in memory. It goes after a watcher.
pub(super) fn include_plain_sums(
    source: KernelSource,
    scalar: ScalarType,
    machine: &Machine,
) -> KernelSource {
    include_sums(include_plain(source, depth(scalar, machine)), scalar, machine)
}

/// Adds `plain.h`, with `depth` loads in flight for each thread.
pub(super) fn include_plain(source: KernelSource, depth: u32) -> KernelSource {
    include_lanes(source).define("DEPTH", depth).include(COLUMN).include(include_str!("plain.h"))
}

/// Adds `sum_block` and what it needs. It goes after `plain.h` and a watcher. One that watches needs `wave.h` too.
pub(super) fn include_block(source: KernelSource, scalar: ScalarType, machine: &Machine) -> KernelSource {
    include_sums(source, scalar, machine).include(include_str!("block.h"))
}

fn source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source = include_plain(empty_source(scalar, machine)?, depth(scalar, machine)).include(UNWATCHED);
    Ok(include_block(source, scalar, machine).include(include_str!("kernel.h")))
}

/// The launches that sum `input`, which is not empty, and merge until at most `few` partials are left in `results`.
/// Each stays within the input and its scratch. The last has a block for each partial that is left.
pub(super) fn levels(
    program: &mut Program,
    input: Slice<Any>,
    results: PtrMut<Partial>,
    few: u64,
) -> Vec<SumBlocks> {
    let mut task = Task { len: input.len, blocks: input.len.div_ceil(BLOCK), ..Task::default() };
    // Each level leaves at most half as many as the last, behind those.
    let between = if task.blocks > few { program.scratch(2 * task.blocks) } else { PtrMut::default() };
    let level = |task, results| SumBlocks {
        task,
        input,
        spans: Ptr::default(),
        partials: between.read_only(),
        results,
    };
    let mut levels = Vec::new();
    while task.blocks > few {
        levels.push(level(task, between));
        let (start, len) = (task.first_result, task.blocks);
        task =
            Task { start, len, blocks: len.div_ceil(LANES), first_result: start + len, merges: 1, listed: 0 };
    }
    levels.push(level(Task { first_result: 0, ..task }, results));
    levels
}

/// Plans those launches, for `results` with room for `few`, and says how many partials they leave.
pub(super) fn plan(
    program: &mut Program,
    kernels: &Kernels,
    input: Slice<Any>,
    scalar: ScalarType,
    results: PtrMut<Partial>,
    few: u64,
) -> Result<u32> {
    let (kernel, mut blocks) = (kernels.get(&scalar)?, 0);
    for level in levels(program, input, results, few) {
        blocks = level.task.blocks;
        // SAFETY: a level stays within its memory.
        unsafe { program.launch(&kernel, blocks, level) };
    }
    Ok(blocks as u32)
}

/// The moments of `len` values, from the [`FEW_PARTIALS`] or fewer that their levels left.
pub(super) fn merged(scalar: ScalarType, partials: &[Partial], len: u64) -> Result<Moments> {
    let mut each = BLOCK;
    while len.div_ceil(each) > FEW_PARTIALS as u64 {
        each *= LANES;
    }
    let starts = (0..len.div_ceil(each)).map(|place| place * each);
    let parts = starts.zip(partials).map(|(start, partial)| partial.moments(scalar, each.min(len - start)));
    Moments::merge_tree(&parts.collect::<Vec<_>>())
}
