//! The moments and quantiles of at most a block of values, in one launch. So few leave the device mostly idle,
//! and the time is that of the longest chain of steps.

use bytemuck::NoUninit;
use wavelane_core::{KernelSource, Result, ScalarType};

use super::moments::{self, Partial, SumBlocks, UNWATCHED};
use super::segments::select;
use crate::kernel::{Any, Kernels, PtrMut, Slice, SliceMut, kernels, shared};
use crate::primitives::rank;
use crate::program::Program;
use crate::tuning::Machine;

/// Quantiles in one launch.
const POINTS: usize = 16;

shared! {
    #[derive(Default, NoUninit)]
    struct Points {
        bits: [u64; POINTS],
    }
}

kernels! {
    kernel describe_block: DescribeBlock<ScalarType> {
        level: SumBlocks,
        points: Points,
        wanted: u32,
        neighbours: SliceMut<u64>,
    }
    source = source;
    variants = rank::number;
}

fn source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source = select::empty_source(machine.tuning.streaming.binning_group_size, scalar, machine)?;
    let depth = moments::depth(scalar, machine).min(select::depth(scalar));
    let source =
        moments::include_block(moments::include_plain(source, depth).include(UNWATCHED), scalar, machine);
    let mut source = select::include_selection(source, 1, machine);
    (source.resident_groups, source.pool_bytes) = (1, source.pool_bytes.max(moments::LOCAL_BYTES));
    Ok(source.define("POINTS", POINTS).include(include_str!("kernel.h")))
}

/// Plans the `partial` moments, and two `neighbours` for each of one or more quantiles.
pub(super) fn plan(
    program: &mut Program,
    kernels: &Kernels,
    (input, scalar): (Slice<Any>, ScalarType),
    quantiles: &[f64],
    (partial, neighbours): (PtrMut<Partial>, SliceMut<u64>),
) -> Result<()> {
    let kernel = kernels.get(&scalar)?;
    for (first, quantiles) in (0..).step_by(POINTS).zip(quantiles.chunks(POINTS)) {
        let (mut level, mut points) =
            (moments::levels(program, input, partial, 1).remove(0), Points::default());
        level.task.blocks = (first == 0).into();
        points.bits[..quantiles.len()].copy_from_slice(bytemuck::cast_slice(quantiles));
        let (wanted, groups) = (quantiles.len() as u32, level.task.blocks + quantiles.len() as u64);
        let neighbours = neighbours.base.slice(neighbours.start + 2 * first, 2 * u64::from(wanted));
        // SAFETY: it reads the input, and writes one partial, and two neighbours for each quantile.
        unsafe { program.launch(&kernel, groups, DescribeBlock { level, points, wanted, neighbours }) };
    }
    Ok(())
}
