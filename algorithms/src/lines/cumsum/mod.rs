//! Cumulative sums, in the order that `sums.h` gives.
//!
//! With wave operations, contiguous lines take one pass. Otherwise a thread walks each line, and lines that are too
//! few or too long for that are cut into chunks, whose totals are summed first in the same way.

use wavelane_core::{CumsumRequest, KernelSource, Result, ScalarType};

use super::tile::{RowTiles, Slot, TILE, Tiled};
use crate::kernel::{Any, Kernels, PtrMut, Slice, SliceMut, kernels, shared, word};
use crate::primitives::{include_group, plain_source, rank};
use crate::program::Program;
use crate::tuning::Machine;

/// A chunk has at most 2 to this power of a thread's blocks.
const LEVELS: u32 = 8;

shared! {
    /// What a walk down the columns writes.
    enum Scan {
        Totals,
        /// The sum before each element.
        Exclusive,
        Inclusive,
    }
}

kernels! {
    kernel scan_rows: ScanRows<ScalarType> {
        tiles: RowTiles,
        polls: u32,
        input: Slice<Any> as stored | RESTRICT,
        output: SliceMut<Any> as cell | RESTRICT,
        words: PtrMut<u32>,
    }
    source = rows_source;
    variants = |element, machine| Some(element.scalar()).filter(|&scalar| row_lanes(scalar, machine) > 1);

    kernel scan_columns: ScanColumns<ScalarType> {
        count: u64,
        len: u64,
        inner: u64,
        chunks: u64,
        chunk_len: u32,
        pass: Scan,
        input: Slice<Any> as stored | RESTRICT,
        output: SliceMut<Any> as cell | RESTRICT,
        chunk_sums: PtrMut<Any> as Sum,
    }
    source = columns_source;
    variants = |element, _| [element.scalar(), sum_type(element.scalar())];
}

/// What numbers of this type are added as. Signed integers wrap as unsigned ones do.
fn sum_type(scalar: ScalarType) -> ScalarType {
    match scalar {
        ScalarType::F64 => scalar,
        _ if scalar.is_float() => ScalarType::F32,
        _ => ScalarType::U64,
    }
}

fn slot(scalar: ScalarType) -> Slot {
    Slot::of(scalar.cumsum_type().size())
}

fn row_lanes(scalar: ScalarType, machine: &Machine) -> u32 {
    machine.wave_lanes(slot(scalar).threads(machine.tuning.lines.scanning_group_size, machine))
}

fn column_depth(scalar: ScalarType, machine: &Machine) -> u32 {
    (slot(scalar).depth(machine) / 2).max(2)
}

fn rows_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source = slot(scalar).source(machine.tuning.lines.scanning_group_size, machine);
    let (group_bits, lane_bits) = (source.group_size.ilog2(), row_lanes(scalar, machine).ilog2());
    Ok(rank::include(include_group(source, machine), scalar)?
        .define("GROUP_BITS", group_bits)
        .define("LANE_BITS", format_args!("{lane_bits}u"))
        .include(TILE)
        .include(include_str!("sums.h"))
        .include(include_str!("group.h"))
        .include(include_str!("look_back.h"))
        .include(include_str!("rows.h")))
}

fn columns_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    Ok(rank::include(plain_source(machine), scalar)?
        .define("DEPTH", column_depth(scalar, machine))
        .define("LEVELS", LEVELS)
        .define("cell", word(scalar.cumsum_type().size()))
        .include(include_str!("sums.h"))
        .include(include_str!("columns.h")))
}

/// Lines along the middle axis of a row-major array of three, and room for their sums.
#[derive(Clone, Copy)]
struct Lines {
    input: Slice<Any>,
    output: SliceMut<Any>,
    scalar: ScalarType,
    len: u64,
    inner: u64,
}

impl Lines {
    /// Plans the single pass, and says whether these lines and the device allow it.
    fn scan_rows(self, program: &mut Program, kernels: &Kernels) -> Result<bool> {
        let (Self { input, output, scalar, len, inner }, machine) = (self, &kernels.machine);
        let lanes = row_lanes(scalar, machine);
        if inner > 1 || lanes == 1 {
            return Ok(false);
        }
        let kernel = kernels.get(&scalar)?;
        let part_bits = (kernel.group_size() / lanes * lanes.ilog2()).min(32);
        let tiled = Tiled::new(kernel, slot(scalar).depth(machine), input.len / len, len);
        let RowTiles { rows, parts, .. } = tiled.tiles;
        // Each level of the tree needs a wave.
        if parts >> part_bits > 0 {
            return Ok(false);
        }
        let node_words = (8 * sum_type(scalar).size() as u64).div_ceil(31);
        let words = if parts > 1 { program.zeros(rows * 2 * parts * node_words) } else { PtrMut::default() };
        let polls = machine.tuning.lines.polls;
        // SAFETY: it touches only the rows' own places, and each row's tree has fewer than two nodes for each tile.
        unsafe { tiled.launch(program, |tiles| ScanRows { tiles, polls, input, output, words }) };
        Ok(true)
    }

    fn scan_columns(self, program: &mut Program, kernels: &Kernels, pass: Scan) -> Result<()> {
        let (Self { input, output, scalar, len, inner }, machine) = (self, &kernels.machine);
        let (kernel, depth) = (kernels.get(&scalar)?, u64::from(column_depth(scalar, machine)));
        let (lines, threads) =
            (input.len / len, machine.filling(kernel.group_size()) * u64::from(kernel.group_size()));
        // Cutting costs a second read, which pays only if whole lines would leave much of the device idle.
        let share = if 2 * lines >= threads { u64::MAX } else { input.len / (4 * threads) };
        let chunk_len = 1u32 << share.clamp(4 * depth, depth << LEVELS).ilog2();
        let chunks = len.div_ceil(chunk_len.into());

        let count = lines * chunks;
        let launch = |program: &mut Program, pass, chunk_sums| {
            let arguments =
                ScanColumns { count, len, inner, chunks, chunk_len, pass, input, output, chunk_sums };
            // SAFETY: the threads' chunks cover the lines, and where there are several, each has a sum.
            unsafe { program.launch(&kernel, kernel.tiles(count, 1), arguments) };
        };
        let mut carries = SliceMut::default();
        if chunks > 1 {
            let scalar = sum_type(scalar);
            let totals = program.scratch_elements(scalar.size(), count);
            carries = program.scratch_elements(scalar.size(), count);
            launch(program, Scan::Totals, totals.base);
            Self { input: totals.read_only(), output: carries, scalar, len: chunks, inner }.scan_columns(
                program,
                kernels,
                Scan::Exclusive,
            )?;
        }
        launch(program, pass, carries.base);
        Ok(())
    }
}

pub(super) fn plan(
    kernels: &Kernels,
    CumsumRequest { input, len, inner, output }: &CumsumRequest,
) -> Result<Program> {
    let (mut program, scalar) = (Program::default(), input.element().scalar());
    let (input, output) = (program.input(input), program.output(output));
    let lines = Lines { input, output, scalar, len: *len as u64, inner: *inner as u64 };
    if !lines.scan_rows(&mut program, kernels)? {
        lines.scan_columns(&mut program, kernels, Scan::Inclusive)?;
    }
    Ok(program)
}
