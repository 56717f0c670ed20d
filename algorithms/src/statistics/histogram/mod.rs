//! Counts of values between any thresholds, in one read.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{CountRequest, KernelSource, Result, ScalarType};

use crate::executor::Executor;
use crate::kernel::{Any, Ptr, PtrMut, Slice, kernels, shared};
use crate::primitives::tiling::{Extent, GRID_STRIDE, Tiling};
use crate::primitives::{COUNTERS, Counter, rank};
use crate::program::Program;
use crate::tuning::Machine;

shared! {
    /// Most histograms have bins of one width, so a value's bin is first guessed as if they did.
    #[derive(Pod, Zeroable)]
    pub(super) struct Scale {
        /// Of the first threshold's value.
        origin_bits: u64,
        origin_rank: u64,
        bins_per_unit: f32,
        even_bins: u32,
        thresholds: u32,
        unused: u32,
    }
}

kernels! {
    /// A variant is the type, and whether the thresholds and bins are in local memory or else in global.
    kernel histogram: Histogram<(ScalarType, bool)> {
        scale: Scale,
        extent: Extent,
        thresholds: Ptr<Any> as rank | RESTRICT,
        counters: PtrMut<Counter>,
        input: Slice<Any> as stored | RESTRICT,
    }
    source = source;
    variants = |element, machine| {
        rank::number(element, machine).into_iter().flat_map(|scalar| [(scalar, false), (scalar, true)])
    };
}

impl Scale {
    pub(super) fn new(scalar: ScalarType, thresholds: &[u64]) -> Self {
        if thresholds.is_empty() {
            return Self::zeroed();
        }
        let value = |rank: u64| {
            if scalar.is_float() { scalar.value_of_rank(rank) } else { (rank - thresholds[0]) as f64 }
        };
        let even_bins = thresholds.partition_point(|&rank| rank <= scalar.last_rank()).saturating_sub(1);
        Self {
            origin_bits: scalar.bits_of_rank(thresholds[0]),
            origin_rank: thresholds[0],
            bins_per_unit: (even_bins as f64 / (value(thresholds[even_bins]) - value(thresholds[0]))) as f32,
            even_bins: even_bins as u32,
            thresholds: thresholds.len() as u32,
            unused: 0,
        }
    }
}

/// `bin_of`.
pub(super) const BIN: &str = include_str!("bin.h");

/// The thresholds as a kernel's ranks, in whole words.
pub(super) fn table(scalar: ScalarType, thresholds: &[u64]) -> Vec<u64> {
    let word = |ranks: &[u64]| ranks.iter().rev().fold(0, |word, rank| word << 32 | rank);
    thresholds.chunks(8 / scalar.size().max(4)).map(word).collect()
}

pub(super) fn pool_bytes(machine: &Machine) -> u32 {
    machine.local_memory_bytes.min(machine.tuning.statistics.histogram_local_bytes)
}

fn source(&(scalar, in_local_memory): &(ScalarType, bool), machine: &Machine) -> Result<KernelSource> {
    let mut source = Tiling::binning(scalar.size(), machine).source(machine);
    source.pool_bytes = if in_local_memory { pool_bytes(machine) } else { 0 };
    Ok(rank::include(source, scalar)?
        .define("IN_LOCAL_MEMORY", u8::from(in_local_memory))
        .include(COUNTERS)
        .define("TABLE", if in_local_memory { "LOCAL" } else { "GLOBAL" })
        .include(BIN)
        .include(include_str!("visitor.h"))
        .include(GRID_STRIDE)
        .include(include_str!("kernel.h")))
}

pub(super) fn count(
    executor: &Executor,
    CountRequest { input, thresholds }: &CountRequest,
) -> Result<Vec<u64>> {
    let (scalar, bins, machine) = (input.element().scalar(), thresholds.len() + 1, &executor.kernels.machine);
    if input.is_empty() || thresholds.is_empty() {
        return Ok(vec![input.len() as u64; bins]);
    }
    let rank_bytes = scalar.size().max(4);
    let kernel = executor.kernels.get(&(scalar, bins * (rank_bytes + 4) <= pool_bytes(machine) as usize))?;
    let table = table(scalar, thresholds);
    let (scale, mut program) = (Scale::new(scalar, thresholds), Program::default());
    let (thresholds, counters) = (program.bind(&executor.upload(&table)?), program.zeros(bins as u64));
    let input = program.input(input);
    let (extent, groups) = Tiling::binning(scalar.size(), machine).reduce(&kernel, &[input.start], input.len);
    // SAFETY: the extent is the input's. No guess or search passes the number of thresholds, and the pool was
    // checked to hold them and the bins.
    unsafe { program.launch(&kernel, groups, Histogram { scale, extent, thresholds, counters, input }) };
    executor.fetch(&mut program, counters.cast().read_only().slice(0, bins as u64))
}
