//! The histogram of each line, in one read.

use wavelane_core::{KernelSource, LineCountRequest, Result};

use super::tile::{Tiles, Walk, launches};
use crate::executor::Executor;
use crate::expr::operands::Operands;
use crate::kernel::{Any, Ptr, SliceMut, kernels};
use crate::primitives::{COUNTERS, Counter, constants};
use crate::program::Program;
use crate::statistics::histogram::{self, Scale};
use crate::tuning::Machine;

/// Up to this many words of thresholds travel as arguments, which a graph can replay.
const MOST_CONSTANTS: usize = 1024;

kernels! {
    kernel count_lines: CountLines<Walk> {
        tiles: Tiles,
        scale: Scale,
        row_len: u64,
        thresholds: Ptr<Any> as rank | RESTRICT,
        counters: SliceMut<Counter>,
        operands: Operands,
    }
    source = source;
    variants = Walk::plain;
}

fn source(walk: &Walk, machine: &Machine) -> Result<KernelSource> {
    let mut source = walk.source(8, machine)?;
    source.pool_bytes = histogram::pool_bytes(machine);
    Ok(source
        .include(COUNTERS)
        .define("TABLE", "GLOBAL")
        .include(histogram::BIN)
        .include(include_str!("count.h")))
}

pub(in crate::statistics) fn plan(
    executor: &Executor,
    LineCountRequest { lines, thresholds, counts }: &LineCountRequest,
) -> Result<Program> {
    let (kernels, scalar, mut program) =
        (&executor.kernels, lines.values.element.scalar(), Program::default());
    let (scale, words) = (Scale::new(scalar, thresholds), histogram::table(scalar, thresholds));
    let thresholds = match words.len() {
        ..=MOST_CONSTANTS => constants::table(&mut program, kernels, &words)?.cast(),
        _ => program.bind(&executor.upload(&words)?),
    };
    let (kernel, counters) = (kernels.get(&Walk::of(lines, &kernels.machine))?, program.output(counts));
    let (operands, row_len) =
        (Operands::new(&mut program, kernels, &lines.values, None)?, (counts.len() / lines.count()) as u64);
    for tiles in launches(lines, kernel.group_size(), &kernels.machine)? {
        let arguments =
            CountLines { tiles, scale, row_len, thresholds, counters, operands: operands.clone() };
        // SAFETY: checked lines stay inside their views. No bin passes the number of thresholds, and a row is longer.
        unsafe { program.launch(&kernel, tiles.units.into(), arguments) };
    }
    Ok(program)
}
