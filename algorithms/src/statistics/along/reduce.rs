//! The moments or the extrema of each line: one launch reads, and others merge where a line has several partials.

use bytemuck::NoUninit;
use wavelane_core::{
    KernelSource, LineExtremaRequest, LineMomentsRequest, Lines, NanPolicy, Result, ScalarType,
};

use super::tile::{Tiles, Walk, launches};
use crate::expr::operands::Operands;
use crate::kernel::declaration::Declaration;
use crate::kernel::{Any, Kernels, Ptr, PtrMut, SliceMut, kernels, shared};
use crate::primitives::{REDUCE, rank, streaming_source};
use crate::program::Program;
use crate::statistics::moments::{self, Partial, UNWATCHED};
use crate::statistics::summary;
use crate::tuning::Machine;

shared! {
    /// One round of merging, which turns each line's `slots` partials into `left`.
    #[derive(Default, NoUninit)]
    pub(super) struct Level {
        first_line: u64,
        lines: u32,
        slots: u32,
        left: u32,
        team: u32,
    }
}

kernels! {
    /// This and the next finish a line that has one slot. Otherwise they leave its partials in `results`.
    kernel line_moments: SumLines<Walk> {
        tiles: Tiles,
        operands: Operands,
        finish: FinishMoments,
    }
    source = moments_source;
    variants = Walk::plain;

    kernel line_extrema: SearchLines<(Walk, NanPolicy)> {
        tiles: Tiles,
        operands: Operands,
        finish: FinishExtrema,
    }
    source = extrema_source;
    variants = |element, machine| Walk::plain(element, machine).map(|walk| (walk, NanPolicy::Skip));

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

/// It goes after the sums.
fn include_figures(source: KernelSource, scalar: ScalarType) -> KernelSource {
    summary::include_finishing(summary::include_values(source, scalar), scalar)
        .include(include_str!("figures.h"))
}

fn moments_source(walk: &Walk, machine: &Machine) -> Result<KernelSource> {
    let scalar = walk.scalar();
    let source = walk.source(moments::depth(scalar, machine), machine)?.include(UNWATCHED);
    let source = include_figures(moments::include_sums(source, scalar, machine), scalar);
    Ok(source.define("ENTRY", SumLines::ENTRY).include(include_str!("reduce.h")))
}

fn extrema_source((walk, nan): &(Walk, NanPolicy), machine: &Machine) -> Result<KernelSource> {
    let source = include_ends(walk.source(u32::MAX, machine)?.include(UNWATCHED), *nan);
    Ok(source.define("ENTRY", SearchLines::ENTRY).include(include_str!("reduce.h")))
}

fn merging_source(scalar: ScalarType, machine: &Machine) -> Result<KernelSource> {
    rank::include(streaming_source(128, machine), scalar).map(|source| source.include(REDUCE))
}

fn finish_moments_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source =
        moments::include_plain_sums(merging_source(scalar, machine)?.include(UNWATCHED), scalar, machine);
    Ok(include_figures(source, scalar).define("ENTRY", FinishMoments::ENTRY).include(include_str!("merge.h")))
}

fn finish_extrema_source(
    &(scalar, nan): &(ScalarType, NanPolicy),
    machine: &Machine,
) -> Result<KernelSource> {
    let source = include_ends(moments::include_lanes(merging_source(scalar, machine)?), nan);
    Ok(source.define("ENTRY", FinishExtrema::ENTRY).include(include_str!("merge.h")))
}

/// `finishing` gives the arguments of a round, whose outputs have an element for each line.
fn plan<R: Declaration, F: Declaration>(
    program: &mut Program,
    kernels: &Kernels,
    lines: &Lines,
    (reader, finisher): (&R::Variant, &F::Variant),
    reading: fn(Tiles, Operands, F) -> R,
    finishing: impl Fn(Level, Ptr<Partial>, PtrMut<Partial>) -> F,
) -> Result<()> {
    let read = kernels.get(reader)?;
    let operands = Operands::new(program, kernels, &lines.values, None)?;
    for tiles in launches(lines, read.group_size(), &kernels.machine)? {
        let Tiles { first_line, lines, mut slots, units, .. } = tiles;
        let finish = (slots > 1).then(|| kernels.get::<F>(finisher)).transpose()?;
        program.scope(|program| {
            let room_for = |program: &mut Program, slots: u32| {
                if slots > 1 { program.scratch((lines * slots).into()) } else { PtrMut::default() }
            };
            let mut partials = room_for(program, slots);
            let outputs = finishing(Level::default(), Ptr::default(), partials);
            // SAFETY: checked lines stay inside their views, and each has its slots or else its outputs.
            unsafe { program.launch(&read, units.into(), reading(tiles, operands.clone(), outputs)) };
            while let Some(finish) = finish.as_ref().filter(|_| slots > 1) {
                let team = slots.next_power_of_two().min(finish.group_size());
                let (left, threads) =
                    (slots.div_ceil(team), u64::from(lines) * u64::from(slots.next_multiple_of(team)));
                let results = room_for(program, left);
                let arguments =
                    finishing(Level { first_line, lines, slots, left, team }, partials.read_only(), results);
                // SAFETY: a round reads the slots of the last, and writes its own or else the lines' outputs.
                unsafe { program.launch(finish, finish.tiles(threads, 1), arguments) };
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
    let (walk, len, ddof) = (Walk::of(lines, &kernels.machine), lines.line_len() as u64, *ddof);
    let reading = |tiles, operands, finish| SumLines { tiles, operands, finish };
    plan(&mut program, kernels, lines, (&walk, &walk.scalar()), reading, |level, partials, results| {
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
    let variants = (&(Walk::of(lines, &kernels.machine), *nan), &(lines.values.element.scalar(), *nan));
    let reading = |tiles, operands, finish| SearchLines { tiles, operands, finish };
    plan(&mut program, kernels, lines, variants, reading, |level, partials, results| FinishExtrema {
        level,
        partials,
        results,
        minima,
        maxima,
        min_indices,
        max_indices,
    })?;
    Ok(program)
}
