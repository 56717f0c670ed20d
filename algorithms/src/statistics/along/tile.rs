//! The host's side of `tile.h`: how lines are dealt to groups.

use bytemuck::NoUninit;
use wavelane_core::formula::{Formula, Operation};
use wavelane_core::{ElementType, Error, KernelSource, Lines, Moments, Result, ScalarType};

use crate::expr::operands::{Reader, Step};
use crate::expr::render::cost;
use crate::kernel::shared;
use crate::primitives::{rank, streaming_source};
use crate::statistics::moments::{self, BLOCK};
use crate::tuning::Machine;

/// The partials of one launch, unless a tile's lines have more. It bounds the scratch.
const MOST_PARTIALS: u64 = 1 << 20;

shared! {
    /// One launch's share of the lines. A unit is one part of one block of one tile.
    #[derive(NoUninit)]
    pub(super) struct Tiles {
        len: u64,
        first_line: u64,
        lines: u32,
        /// Tiles that cover the lines.
        across: u32,
        /// Partials for each line.
        slots: u32,
        units: u32,
        team_bits: u32,
        part_bits: u32,
        are_columns: u32,
        unused: u32,
    }
}

/// All that the source of a kernel over lines depends on.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Walk {
    reader: Reader,
    inner: usize,
    /// Loads in flight that leave a lane the least padding.
    depth: u32,
}

impl Walk {
    pub(super) fn of(lines: &Lines, machine: &Machine) -> Self {
        let block = lines.line_len().min(Moments::BLOCK);
        let lane = block.div_ceil(Moments::lanes_in(block)) as u32;
        let depth = lane.div_ceil(lane.div_ceil(machine.tuning.statistics.line_depth)).next_multiple_of(4);
        Self { reader: Reader::new(&lines.values, None, |_| Step::Any), inner: lines.inner, depth }
    }

    /// For a matrix of `element`, if that is a plain number.
    pub(super) fn plain(element: ElementType, machine: &Machine) -> Option<Self> {
        let load = wavelane_core::formula::Step {
            operation: Operation::Load { input: 0, component: 0 },
            scalar: element.scalar(),
        };
        let formula = Formula { inputs: vec![element], steps: vec![load], results: vec![0] };
        let reader = Reader { formula, axes: 2, operands: vec![(element.size(), Step::Any)] };
        (element.components() == 1).then_some(Self {
            reader,
            inner: 1,
            depth: machine.tuning.statistics.line_depth,
        })
    }

    pub(super) fn scalar(&self) -> ScalarType {
        self.reader.formula.scalar(self.reader.formula.results[0])
    }

    /// The start of a kernel, up to `tile.h`, whose threads have at most `depth` loads of each input in flight.
    pub(super) fn source(&self, depth: u32, machine: &Machine) -> Result<KernelSource> {
        // A reduction has a partial in local memory for each thread.
        let mut source =
            streaming_source(if machine.local_memory_bytes >= 32 << 10 { 256 } else { 128 }, machine);
        // Each further input takes registers for its addresses.
        let quarters =
            if self.reader.is_large() { 2 } else { 4 - u32::from(self.reader.formula.inputs.len() > 1) };
        source.resident_groups = (source.resident_groups * quarters).div_ceil(4);
        let tuning = &machine.tuning;
        let by_registers = tuning.statistics.summing_bytes as usize / self.reader.input_bytes(4);
        let by_code =
            tuning.streaming.unrolled_instructions / (cost(&self.reader.formula) + 16 * (self.inner - 1));
        let depth = (depth.min(self.depth) as usize).min(1 << by_registers.min(by_code).max(1).ilog2());
        let source = moments::include_lanes(rank::include(source, self.scalar())?);
        Ok(self
            .reader
            .include(source, 1, machine)
            .define("INNER", self.inner)
            .define("DEPTH", depth)
            .include(include_str!("tile.h")))
    }
}

/// The launches that cover `lines`, with groups of this size.
pub(super) fn launches(
    lines: &Lines,
    group_size: u32,
    machine: &Machine,
) -> Result<impl Iterator<Item = Tiles> + use<>> {
    let (len, count, are_columns) = (lines.line_len() as u64, lines.count() as u64, lines.are_columns());
    let lanes = Moments::lanes_in(lines.line_len()) as u32;
    // Columns go side by side until their loads fill a stretch of memory.
    let beside = (machine.tuning.statistics.column_bytes / lines.values.element.size()).max(16);
    let beside = if are_columns { beside.min(lines.count()).next_power_of_two() as u32 } else { 1 };
    let team = lanes.min((group_size / beside).max(1));
    let (width, slots) = (u64::from(group_size / team), len.div_ceil(BLOCK) * u64::from(lanes / team));
    // A line with one slot is finished at once, and takes no scratch.
    let most = if slots > 1 { (MOST_PARTIALS / slots / width).max(1) * width } else { 1 << 30 };
    if most.min(count) * slots > i32::MAX as u64 {
        let limit = u128::from(len) * i32::MAX as u128 / u128::from(most.min(count) * slots);
        return Err(Error::TooLarge { what: "a line in elements", needed: len.into(), limit });
    }
    Ok((0..count).step_by(most as usize).map(move |first_line| {
        let lines = most.min(count - first_line);
        let (across, slots) = (lines.div_ceil(width) as u32, slots as u32);
        Tiles {
            len,
            first_line,
            lines: lines as u32,
            across,
            slots,
            units: across * slots,
            team_bits: team.ilog2(),
            part_bits: (lanes / team).ilog2(),
            are_columns: are_columns.into(),
            unused: 0,
        }
    }))
}
