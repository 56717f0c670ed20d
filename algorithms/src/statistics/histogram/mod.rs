//! Counts of values between any thresholds, in one read.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{Argument, Capabilities, CountRequest, KernelSource, Result, ScalarType};

use crate::runtime::Runtime;
use crate::scan::counters::{self, COUNTERS};
use crate::scan::{Run, SCAN, Tiling, rank};

/// `Scale` in `visitor.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Scale {
    origin_bits: u64,
    origin_rank: u64,
    bins_per_unit: f32,
    even_bins: u32,
    thresholds: u32,
    unused: u32,
}

impl Scale {
    /// There is at least one threshold.
    fn new(scalar: ScalarType, thresholds: &[u64]) -> Self {
        let value = |rank: u64| match scalar {
            ScalarType::F32 => f32::from_bits(scalar.bits_of_rank(rank) as u32).into(),
            ScalarType::F64 => f64::from_bits(scalar.bits_of_rank(rank)),
            _ => (rank - thresholds[0]) as f64,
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

fn pool_bytes(device: &Capabilities) -> u32 {
    device.local_memory_bytes.min(40 << 10)
}

/// The kernel that keeps its thresholds and bins in local memory, or else in global.
pub(crate) fn source(&(scalar, in_local_memory): &(ScalarType, bool), device: &Capabilities) -> KernelSource {
    let mut source = Tiling::binning(scalar.size()).source("histogram", device);
    source.pool_bytes = if in_local_memory { pool_bytes(device) } else { 0 };
    rank::include(source, scalar)
        .define("IN_LOCAL_MEMORY", u8::from(in_local_memory))
        .include(COUNTERS)
        .include(include_str!("visitor.h"))
        .include(SCAN)
        .include(include_str!("kernel.h"))
}

pub(super) fn count(runtime: &Runtime, request: &CountRequest) -> Result<Vec<u64>> {
    let (input, scalar, thresholds) =
        (Run::from(&request.input), request.input.element().scalar(), &request.thresholds);
    let bins = thresholds.len() + 1;
    if input.len == 0 || thresholds.is_empty() {
        return Ok(vec![input.len; bins]);
    }
    let rank_bytes = scalar.size().max(4);
    let in_local_memory = bins * (rank_bytes + 4) <= pool_bytes(&runtime.capabilities) as usize;
    let kernel = runtime.kernel(&(scalar, in_local_memory), source)?;
    let table: Vec<u8> =
        thresholds.iter().flat_map(|rank| rank.to_le_bytes().into_iter().take(rank_bytes)).collect();
    let (table, counts) = (runtime.upload(&table)?, counters::cleared(runtime, bins)?);
    let (scale, sweep) =
        (Scale::new(scalar, thresholds), Tiling::binning(scalar.size()).fold(runtime, &kernel, &[input]));
    let own = [
        Argument::value(&scale),
        Argument::value(&sweep.extent),
        Argument::Memory(&table),
        Argument::Memory(&counts),
    ];
    // SAFETY: the arguments are those of `kernel.h`, and the extent is the run's. No guess or search
    // passes the number of thresholds, and the pool was checked to hold them and the bins.
    unsafe { runtime.launch(&kernel, sweep.groups, &[&own[..], &input.arguments()].concat()) }?;
    runtime.download(&counts, 0, bins)
}
