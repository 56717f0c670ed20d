//! Turns a pass into kernel source: defines, generated butterflies, and the bodies in `kernels/`.

mod banks;
pub(super) mod butterfly;
mod segments;

use std::collections::BTreeSet;

use wavelane_core::KernelSource;

pub(crate) use self::segments::Ends;
use super::geometry::{Numbers, circle_literal};
use super::limits::Limits;
use super::pass::{Format, Pass, Place, Routine, Symmetry};
use super::tile::{Joining, Role, Stage, Tile};
use crate::tuning::Machine;

/// All of a pass that its source depends on. Strides, counts and directions are not among it, so
/// one kernel serves many shapes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    routine: Routine,
    formats: [Format; 2],
    symmetry: Symmetry,
    digits: usize,
    /// The steps, where the data is contiguous; else 0.
    known_steps: [usize; 2],
    chirps: [bool; 2],
    crops: bool,
    /// Past these, a line is all padding on the way in, and unwanted on the way out.
    live_lengths: [usize; 2],
}

impl Variant {
    pub(super) fn of(pass: &Pass) -> Self {
        let sides = [pass.source, pass.target];
        let contiguous = |end: usize| {
            [1, pass.decimation_factor()][end] * if sides[end].format == Format::Paired { 2 } else { 1 }
        };
        let live_length = |end: usize| {
            let Routine::Fft(tile) = &pass.routine else { return 0 };
            let stages = tile.stages();
            let (stage, partial) = [(stages[0], pass.chirps[0]), (stages[stages.len() - 1], pass.crops)][end];
            let live = sides[end]
                .count
                .div_ceil(pass.index_steps[end])
                .next_multiple_of(stage.butterflies(tile.length));
            match partial {
                _ if stage.untangles => sides[end].count,
                true if tile.role.rows() == 1 => live.min(tile.length),
                _ => tile.length,
            }
        };
        Self {
            routine: pass.routine.clone(),
            formats: sides.map(|side| side.format),
            symmetry: pass.symmetry,
            digits: pass.digits.len(),
            known_steps: [0, 1].map(|end| {
                let is_known = sides[end].place != Place::Segments && pass.steps()[end] == contiguous(end);
                if is_known { contiguous(end) } else { 0 }
            }),
            chirps: pass.chirps,
            crops: pass.crops,
            live_lengths: [0, 1].map(live_length),
        }
    }

    pub(super) fn without_digits(self) -> Self {
        Self { digits: 0, ..self }
    }

    /// `ends` are the segments that the pass has, which may be none.
    pub(super) fn source(&self, ends: &Ends, limits: &Limits, machine: &Machine) -> KernelSource {
        let start =
            |source: KernelSource| self.load_store(ends.include(source.complex(limits.precision), machine));
        match &self.routine {
            Routine::Fft(tile) => {
                let circle = circle_literal(2 * tile.length * tile.role.decimation_factor());
                let source = KernelSource::new("fft", tile.group_size as u32).define("LINE_CIRCLE", circle);
                self.fft(start(source), tile, ends, limits, machine)
            }
            Routine::Direct => start(KernelSource::new("direct_dft", limits.simple_group_size() as u32))
                .include(include_str!("../kernels/direct.h")),
        }
    }

    fn load_store(&self, source: KernelSource) -> KernelSource {
        let (length, role, convolution_at) = match &self.routine {
            Routine::Fft(tile) => (tile.length, tile.role, tile.convolution_at()),
            Routine::Direct => (1, Role::default(), 0),
        };
        source
            .define("ROWS", role.rows())
            .define("PLANE_ROWS", role.outer[1].max(1))
            .define("ROW_LENGTH", length / role.rows())
            .define("DIGITS", self.digits)
            .include(Numbers::DEFINITION)
            .define("SOURCE_FORMAT", constant(self.formats[0]))
            .define("TARGET_FORMAT", constant(self.formats[1]))
            .define("SOURCE_SYMMETRY", constant(self.symmetry))
            .define("KNOWN_SOURCE_STEP", self.known_steps[0])
            .define("KNOWN_TARGET_STEP", self.known_steps[1])
            .define("SOURCE_CHIRP", u8::from(self.chirps[0]))
            .define("TARGET_CHIRP", u8::from(self.chirps[1]))
            .define("CONVOLUTION_AT", convolution_at)
            .define("TARGET_CROPPED", u8::from(self.crops))
            .include(include_str!("../kernels/products.h"))
            .include(include_str!("../kernels/twiddles.h"))
            .include(include_str!("../kernels/load_store.h"))
    }

    fn fft(
        &self,
        mut source: KernelSource,
        tile: &Tile,
        ends: &Ends,
        limits: &Limits,
        machine: &Machine,
    ) -> KernelSource {
        let stages = tile.stages();
        let value_bytes = limits.element_bytes() / tile.parts;
        let room = limits.room_for(tile.resident_groups) / value_bytes;
        let layouts: Vec<banks::Layout> = stages
            .windows(2)
            .map(|pair| match (pair[0].filtered, tile.role.mirrors) {
                (false, _) => banks::layout(tile, &pair[0], &pair[1], value_bytes, room),
                (true, true) => banks::layout(tile, &pair[0], &pair[0], value_bytes, room),
                (true, false) => banks::Layout::default(),
            })
            .collect();
        let steps = (1..stages.len()).map(|to| {
            format!("{}({}, {to}) ", if stages[to - 1].filtered { "FILTER" } else { "EXCHANGE" }, to - 1)
        });
        let prefetched_bytes = match (self.symmetry, self.formats[0]) {
            (Symmetry::Whole | Symmetry::Tangled, _) if ends.loads() => {
                ends.prefetched_bytes(tile.role.load_across)
            }
            (
                Symmetry::Whole | Symmetry::Tangled | Symmetry::Packed,
                Format::Interleaved | Format::Paired,
            ) => limits.element_bytes(),
            _ => 0,
        };
        let partial_sums = if ends.detrends() { stages[0].butterflies(tile.length) } else { 0 };
        let pitches = layouts.iter().map(|layout| layout.pitch).chain([partial_sums]);

        source.resident_groups = tile.resident_groups as u32;
        source.pool_bytes = (pitches.max().unwrap_or(0) * tile.lines * value_bytes) as u32;
        source = source
            .define("LENGTH", tile.length)
            .define("LOADED_LENGTH", self.live_lengths[0])
            .define("STORED_LENGTH", self.live_lengths[1])
            .define("LINES", tile.lines)
            .define("DECIMATION", tile.role.decimation_factor())
            .define("LATENCY_BOUND", u8::from(tile.role.is_latency_bound()))
            .define("VALUES", stages.iter().map(|stage| tile.values(stage)).max().unwrap_or(1))
            .define("PARTS", tile.parts)
            .define("PIECES", tile.pieces)
            .define("JOINS", constant::<Joining>(tile.role.joining))
            .define("PREFETCH_RUN", limits.tuning.cache_line_bytes.checked_div(prefetched_bytes).unwrap_or(0))
            .define("MIRRORS", u8::from(tile.role.mirrors))
            .define("PREFETCH_ACROSS", u8::from(tile.role.load_across))
            .define("STEPS", steps.collect::<String>())
            .include(include_str!("../kernels/tile.h"));
        for radix in tile.radices.iter().filter(|&&radix| radix > 1).collect::<BTreeSet<_>>() {
            source = source.include(&butterfly::source(*radix, limits.precision));
        }
        source = (0..stages.len())
            .fold(source, |source, number| include_stage(source, tile, &stages, &layouts, number));
        if ends.detrends() {
            let is_in_a_wave = !stages[0].across
                && (machine.wave_lanes(source.group_size) as usize).is_multiple_of(partial_sums);
            source = source
                .define("LOADED_RADIX", stages[0].radix)
                .define("LINE_IS_IN_A_WAVE", u8::from(is_in_a_wave))
                .include(include_str!("../kernels/detrend.h"));
        }
        source.include(include_str!("../kernels/fft.h"))
    }
}

/// The kernels name their constants after the variants of these enums.
fn constant<T: std::fmt::Debug>(variant: T) -> String {
    format!("{variant:?}").to_uppercase()
}

/// `stage.h`, and the files that go with this stage. `layouts` are those after each stage but the last.
fn include_stage(
    source: KernelSource,
    tile: &Tile,
    stages: &[Stage],
    layouts: &[banks::Layout],
    number: usize,
) -> KernelSource {
    let (stage, before) = (&stages[number], number.wrapping_sub(1));
    let [read, write] = [before, number].map(|exchange| layouts.get(exchange).copied().unwrap_or_default());
    let defines = [
        ("STAGE", number),
        ("RADIX", stage.radix),
        ("SPAN", stage.span),
        ("BUTTERFLIES", stage.butterflies(tile.length)),
        ("ROUNDS", tile.rounds(stage)),
        ("UNTANGLES", stage.untangles.into()),
        ("ACROSS", stage.across.into()),
        ("TEAM", stage.team),
        ("FOLDS", stage.folds.into()),
        ("TWIDDLES_AT", stages[..number].iter().map(Stage::table_len).sum()),
        ("FINE_TWIDDLES", stage.fine_twiddles),
        ("READ_PITCH", read.pitch),
        ("READ_BLOCK", stages.get(before).map_or(1, Stage::block)),
        ("READ_PADDING", read.padding),
        ("WRITE_PITCH", write.pitch),
        ("WRITE_PADDING", write.padding),
    ];
    let source = defines.iter().fold(source, |source, (name, value)| source.define(name, value));
    let (is_first, is_last) = (number == 0, number + 1 == stages.len());
    let files = [
        (stage.untangles, include_str!("../kernels/pairs.h")),
        (true, include_str!("../kernels/stage.h")),
        (is_first && stage.untangles, include_str!("../kernels/load_pairs.h")),
        (is_first && !stage.untangles, include_str!("../kernels/load_tile.h")),
        (stage.filtered, include_str!("../kernels/filter.h")),
        (is_last && stage.untangles, include_str!("../kernels/store_pairs.h")),
        (is_last && !stage.untangles && !stage.folds, include_str!("../kernels/store_tile.h")),
        (stage.folds, include_str!("../kernels/store_folded.h")),
    ];
    let source = files
        .iter()
        .filter(|(is_needed, _)| *is_needed)
        .fold(source, |source, (_, file)| source.include(file));
    defines.iter().fold(source, |source, (name, _)| source.include(&format!("#undef {name}")))
}
