//! The moments or the extrema of each line: one launch reads, and another merges and finishes.

use bytemuck::NoUninit;
use wavelane_core::{
    KernelSource, LineExtremaRequest, LineMomentsRequest, Lines, NanPolicy, Result, ScalarType,
};

use super::tile::{Tiles, Walk, launches};
use crate::expr::operands::Operands;
use crate::kernel::declaration::Declaration;
use crate::kernel::{Any, Compiled, Kernels, Ptr, PtrMut, SliceMut, kernels, shared};
use crate::primitives::{REDUCE, rank, streaming_source};
use crate::program::Program;
use crate::statistics::moments::{self, Partial, UNWATCHED};
use crate::statistics::summary;
use crate::tuning::Machine;

/// What is gathered of each line.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum Reduction {
    Moments,
    Extrema(NanPolicy),
}

shared! {
    /// One round of merging, which turns each line's `slots` partials into `left`.
    #[derive(NoUninit)]
    pub(super) struct Level {
        first_line: u64,
        lines: u32,
        slots: u32,
        left: u32,
        team: u32,
    }
}

kernels! {
    kernel reduce_lines: ReduceLines<(Walk, Reduction)> {
        tiles: Tiles,
        partials: PtrMut<Partial>,
        operands: Operands,
    }
    source = reduce_source;
    variants = |element, _| {
        let both = [Reduction::Moments, Reduction::Extrema(NanPolicy::Skip)];
        Walk::plain(element).into_iter().flat_map(move |walk| both.map(|reduction| (walk.clone(), reduction)))
    };

    kernel finish_line_moments: FinishMoments<ScalarType> {
        level: Level,
        partials: Ptr<Partial> | RESTRICT,
        results: PtrMut<Partial>,
        len: u64,
        ddof: u64,
        wanted: u32,
        counts: SliceMut<u64>,
        missing: SliceMut<u64>,
        /// These are bits, since the device may have no doubles.
        minima: SliceMut<u64>,
        maxima: SliceMut<u64>,
        sums: SliceMut<u64>,
        means: SliceMut<u64>,
        variances: SliceMut<u64>,
        deviations: SliceMut<u64>,
    }
    source = finish_moments_source;
    variants = rank::number;

    kernel finish_line_extrema: FinishExtrema<(ScalarType, NanPolicy)> {
        level: Level,
        partials: Ptr<Partial> | RESTRICT,
        results: PtrMut<Partial>,
        minima: SliceMut<Any> as stored,
        maxima: SliceMut<Any> as stored,
        min_indices: SliceMut<u64>,
        max_indices: SliceMut<u64>,
    }
    source = finish_extrema_source;
    variants = |element, machine| rank::number(element, machine).map(|scalar| (scalar, NanPolicy::Skip));
}

fn include_ends(source: KernelSource, nan: NanPolicy) -> KernelSource {
    source.define("NAN_WINS", u8::from(nan == NanPolicy::Wins)).include(include_str!("ends.h"))
}

fn reduce_source((walk, reduction): &(Walk, Reduction), machine: &Machine) -> Result<KernelSource> {
    let source = |depth| walk.source(depth, machine).map(|source| source.include(UNWATCHED));
    let source = match *reduction {
        Reduction::Moments => {
            moments::include_sums(source(moments::depth(walk.scalar(), machine))?, walk.scalar(), machine)
        }
        Reduction::Extrema(nan) => include_ends(source(u32::MAX)?, nan),
    };
    Ok(source.include(include_str!("reduce.h")))
}

fn merging_source(scalar: ScalarType, machine: &Machine) -> Result<KernelSource> {
    rank::include(streaming_source(128, machine), scalar).map(|source| source.include(REDUCE))
}

fn finish_moments_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source =
        moments::include_plain_sums(merging_source(scalar, machine)?.include(UNWATCHED), scalar, machine);
    Ok(summary::include_finishing(summary::include_values(source, scalar), scalar)
        .define("ENTRY", FinishMoments::ENTRY)
        .include(include_str!("figures.h"))
        .include(include_str!("merge.h")))
}

fn finish_extrema_source(
    &(scalar, nan): &(ScalarType, NanPolicy),
    machine: &Machine,
) -> Result<KernelSource> {
    let source = include_ends(moments::include_lanes(merging_source(scalar, machine)?), nan);
    Ok(source.define("ENTRY", FinishExtrema::ENTRY).include(include_str!("merge.h")))
}

/// `finishing` gives the arguments of a round, whose outputs have an element for each line.
fn plan<K: Declaration>(
    program: &mut Program,
    kernels: &Kernels,
    (lines, reduction): (&Lines, Reduction),
    finish: &Compiled<K>,
    finishing: impl Fn(Level, Ptr<Partial>, PtrMut<Partial>) -> K,
) -> Result<()> {
    let reduce = kernels.get(&(Walk::of(lines), reduction))?;
    let operands = Operands::new(program, kernels, &lines.values, None)?;
    for tiles in launches(lines, reduce.group_size(), &kernels.machine)? {
        program.scope(|program| {
            let Tiles { first_line, lines, mut slots, units, .. } = tiles;
            let mut partials = program.scratch((lines * slots).into());
            // SAFETY: checked lines stay inside their views, and each has its slots.
            unsafe {
                program.launch(
                    &reduce,
                    units.into(),
                    ReduceLines { tiles, partials, operands: operands.clone() },
                )
            };
            loop {
                let team = slots.next_power_of_two().min(finish.group_size());
                let (left, threads) =
                    (slots.div_ceil(team), u64::from(lines) * u64::from(slots.next_multiple_of(team)));
                let results =
                    if left > 1 { program.scratch((lines * left).into()) } else { PtrMut::default() };
                let arguments =
                    finishing(Level { first_line, lines, slots, left, team }, partials.read_only(), results);
                // SAFETY: a round reads the slots of the last, and writes its own or else the lines' outputs.
                unsafe { program.launch(finish, finish.tiles(threads, 1), arguments) };
                if left == 1 {
                    break;
                }
                (partials, slots) = (results, left);
            }
        });
    }
    Ok(())
}

pub(in crate::statistics) fn plan_moments(
    kernels: &Kernels,
    request: &LineMomentsRequest,
) -> Result<Program> {
    let (LineMomentsRequest { lines, ddof, figures }, mut program) = (request, Program::default());
    let wanted = figures.iter().rev().fold(0, |wanted, figure| wanted << 1 | u32::from(figure.is_some()));
    let [counts, missing, minima, maxima, sums, means, variances, deviations] =
        figures.each_ref().map(|figure| figure.as_ref().map(|view| program.output(view)).unwrap_or_default());
    let (finish, len, ddof) = (kernels.get(&lines.values.element.scalar())?, lines.line_len() as u64, *ddof);
    plan(&mut program, kernels, (lines, Reduction::Moments), &finish, |level, partials, results| {
        FinishMoments {
            level,
            partials,
            results,
            len,
            ddof,
            wanted,
            counts,
            missing,
            minima,
            maxima,
            sums,
            means,
            variances,
            deviations,
        }
    })?;
    Ok(program)
}

pub(in crate::statistics) fn plan_extrema(
    kernels: &Kernels,
    request: &LineExtremaRequest,
) -> Result<Program> {
    let (LineExtremaRequest { lines, nan, ends }, mut program) = (request, Program::default());
    let [(minima, min_indices), (maxima, max_indices)] =
        ends.each_ref().map(|end| (program.output(&end.values), program.output(&end.indices)));
    let finish = kernels.get(&(lines.values.element.scalar(), *nan))?;
    plan(&mut program, kernels, (lines, Reduction::Extrema(*nan)), &finish, |level, partials, results| {
        FinishExtrema { level, partials, results, minima, maxima, min_indices, max_indices }
    })?;
    Ok(program)
}
