//! The quantiles of each row. A short row is sorted on chip, and a long one is a segment to select in.

use wavelane_core::{KernelSource, Result, RowQuantilesRequest, ScalarType};

use crate::arrays::fill;
use crate::kernel::{Any, Kernels, Ptr, Slice, SliceMut, kernels};
use crate::primitives::{bitonic, constants, plain_source, rank, streaming_source};
use crate::program::Program;
use crate::statistics::moments::Partial;
use crate::statistics::segmented::{Route, include_spans};
use crate::statistics::summary::{self, Method};
use crate::statistics::{segments, whole};
use crate::tuning::Machine;

kernels! {
    kernel quantiles_of_short_rows: ShortRows<ScalarType> {
        rows: u32,
        len: u32,
        run_bits: u32,
        wanted: u32,
        method: Method,
        quantiles: Ptr<u64> | RESTRICT,
        input: Slice<Any> as stored | RESTRICT,
        /// As bits, since the device may have no doubles.
        output: SliceMut<u64>,
    }
    source = short_source;
    variants = rank::number;

    kernel interpolate_rows: LongRows<ScalarType> {
        rows: u32,
        wanted: u32,
        len: u64,
        method: Method,
        quantiles: Ptr<u64> | RESTRICT,
        partials: Ptr<Partial> | RESTRICT,
        neighbours: Ptr<[u64; 2]> as u64x2 | RESTRICT,
        output: SliceMut<u64>,
    }
    source = |&scalar, machine| {
        Ok(summary::interpolating_source(include_spans(plain_source(machine)), scalar, machine)?.include(include_str!("long_rows.h")))
    };
    variants = rank::number;
}

/// Keys that a thread sorts.
fn depth(scalar: ScalarType, machine: &Machine) -> u32 {
    machine.tuning.statistics.sorting_bytes / scalar.size().max(4) as u32
}

fn short_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    // All the group's keys pass through local memory.
    let source = streaming_source(if machine.local_memory_bytes >= 32 << 10 { 128 } else { 64 }, machine);
    let source = summary::interpolating_source(source, scalar, machine)?;
    Ok(bitonic::include(source, scalar.size().max(4), depth(scalar, machine), machine)
        .include(include_str!("short_rows.h")))
}

pub(in crate::statistics) fn plan(
    kernels: &Kernels,
    request: &RowQuantilesRequest,
    route: Route,
) -> Result<Program> {
    let (RowQuantilesRequest { input, row_len, quantiles, method, output }, mut program) =
        (request, Program::default());
    let (scalar, method, wanted) = (input.element().scalar(), Method::of(*method)?, quantiles.len() as u32);
    let (input, output, len) = (program.input(input), program.output(output), *row_len as u64);
    let (rows, depth) = (input.len / len, depth(scalar, &kernels.machine));

    let sorter = (len <= 128 * u64::from(depth)).then(|| kernels.get::<ShortRows>(&scalar)).transpose()?;
    if let Some(sorter) = sorter.filter(|sorter| len <= (sorter.group_size() * depth).into()) {
        let quantiles = constants::table(&mut program, kernels, bytemuck::cast_slice(quantiles))?;
        let run = len.next_power_of_two();
        let arguments = ShortRows {
            rows: rows as u32,
            len: len as u32,
            run_bits: run.ilog2(),
            wanted,
            method,
            quantiles,
            input,
            output,
        };
        // SAFETY: a run fits the group, and the output has each row's quantiles.
        unsafe { program.launch(&sorter, sorter.tiles(rows * run, depth), arguments) };
        return Ok(program);
    }

    let found = if rows == 1 {
        whole::plan(&mut program, kernels, (input, scalar), quantiles, route)?
    } else {
        let bounds = fill::multiples(&mut program, kernels, len, rows + 1)?;
        segments::plan_segments(&mut program, kernels, (input, scalar), (bounds, rows), quantiles, true)?
    };
    let (kernel, neighbours) = (kernels.get(&scalar)?, found.neighbours.read_only());
    let (quantiles, partials) = (found.quantiles.base, found.partials.base);
    let arguments =
        LongRows { rows: rows as u32, wanted, len, method, quantiles, partials, neighbours, output };
    // SAFETY: each row has its partial, its neighbours and its part of the output.
    unsafe { program.launch(&kernel, kernel.tiles(output.len, 1), arguments) };
    Ok(program)
}
