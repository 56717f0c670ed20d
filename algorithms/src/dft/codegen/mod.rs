//! Turns a pass into kernel source: defines, generated butterflies, and the bodies in `kernels/`.

mod banks;
pub(super) mod butterfly;

use std::collections::BTreeSet;

use wavelane_core::KernelSource;

use super::geometry::Numbers;
use super::limits::Limits;
use super::pass::{Format, Pass, Routine, Symmetry};
use super::tile::{Joining, Stage, Tile};
use crate::kernel::blank;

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
            if partial { live.min(tile.length) } else { tile.length }
        };
        Self {
            routine: pass.routine.clone(),
            formats: sides.map(|side| side.format),
            symmetry: pass.symmetry,
            digits: pass.digits.len(),
            known_steps: [0, 1]
                .map(|end| if pass.steps()[end] == contiguous(end) { contiguous(end) } else { 0 }),
            chirps: pass.chirps,
            crops: pass.crops,
            live_lengths: [0, 1].map(live_length),
        }
    }

    pub(super) fn source(&self, limits: &Limits) -> KernelSource {
        let simple = |entry, body| {
            self.load_store(KernelSource::new(entry, limits.simple_group_size() as u32), limits).include(body)
        };
        match &self.routine {
            Routine::Fft(tile) => self.fft(tile, limits),
            Routine::Direct => simple("direct_dft", include_str!("../kernels/direct.h")),
            Routine::Untangle => simple("untangle_bins", include_str!("../kernels/untangle.h")),
        }
    }

    fn load_store(&self, source: KernelSource, limits: &Limits) -> KernelSource {
        source
            .complex(limits.precision)
            .define("DIGITS", self.digits)
            .include(Numbers::DEFINITION)
            .define("SOURCE_FORMAT", constant(self.formats[0]))
            .define("TARGET_FORMAT", constant(self.formats[1]))
            .define("SOURCE_SYMMETRY", constant(self.symmetry))
            .define("KNOWN_SOURCE_STEP", self.known_steps[0])
            .define("KNOWN_TARGET_STEP", self.known_steps[1])
            .define("SOURCE_CHIRP", u8::from(self.chirps[0]))
            .define("TARGET_CHIRP", u8::from(self.chirps[1]))
            .define("TARGET_CROPPED", u8::from(self.crops))
            .include(include_str!("../kernels/twiddles.h"))
            .include(include_str!("../kernels/load_store.h"))
    }

    fn fft(&self, tile: &Tile, limits: &Limits) -> KernelSource {
        let stages = tile.stages();
        let value_bytes = limits.element_bytes() / tile.parts;
        let room = limits.room_for(tile.resident_groups) / value_bytes;
        let layouts: Vec<banks::Layout> = stages
            .windows(2)
            .map(|pair| {
                if pair[0].filtered {
                    banks::Layout::default()
                } else {
                    banks::layout(tile, &pair[0], &pair[1], value_bytes, room)
                }
            })
            .collect();
        let steps = (1..stages.len()).map(|to| {
            format!("{}({}, {to}) ", if stages[to - 1].filtered { "FILTER" } else { "EXCHANGE" }, to - 1)
        });
        let prefetchable = self.symmetry == Symmetry::Whole
            && matches!(self.formats[0], Format::Interleaved | Format::Paired);

        let mut source = blank(tile.group_size as u32);
        source.resident_groups = tile.resident_groups as u32;
        source.pool_bytes =
            layouts.iter().map(|layout| layout.pitch * tile.lines * value_bytes).max().unwrap_or(0) as u32;
        source = self
            .load_store(source, limits)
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
            .define(
                "PREFETCH_RUN",
                if prefetchable { limits.tuning.cache_line_bytes / limits.element_bytes() } else { 0 },
            )
            .define("PREFETCH_ACROSS", u8::from(tile.role.load_across))
            .define("FILTERED_STAGE", stages.iter().position(|stage| stage.filtered).unwrap_or(stages.len()))
            .define("LAST_STAGE", stages.len() - 1)
            .define("STEPS", steps.collect::<String>())
            .include(include_str!("../kernels/tile.h"));
        for radix in tile.radices.iter().filter(|&&radix| radix > 1).collect::<BTreeSet<_>>() {
            source = source.include(&butterfly::source(*radix, limits.precision));
        }
        let mut twiddles_at = 0;
        for (number, stage) in stages.iter().enumerate() {
            let around = [number.wrapping_sub(1), number]
                .map(|exchange| layouts.get(exchange).copied().unwrap_or_default());
            source = include_stage(source, number, stage, twiddles_at, around);
            twiddles_at += stage.table_len(tile.length);
        }
        source.include(include_str!("../kernels/fft.h"))
    }
}

/// The kernels name their constants after the variants of these enums.
fn constant<T: std::fmt::Debug>(variant: T) -> String {
    format!("{variant:?}").to_uppercase()
}

fn include_stage(
    source: KernelSource,
    number: usize,
    stage: &Stage,
    twiddles_at: usize,
    [read, write]: [banks::Layout; 2],
) -> KernelSource {
    let defines = [
        ("STAGE", number),
        ("RADIX", stage.radix),
        ("SPAN", stage.span),
        ("UNTANGLES", stage.untangles.into()),
        ("ACROSS", stage.across.into()),
        ("TWIDDLES_AT", twiddles_at),
        ("FINE_TWIDDLES", stage.fine_twiddles),
        ("READ_PITCH", read.pitch),
        ("READ_PADDING", read.padding),
        ("WRITE_PITCH", write.pitch),
        ("WRITE_PADDING", write.padding),
    ];
    let source = defines.iter().fold(source, |source, (name, value)| source.define(name, value));
    let source = source.include(include_str!("../kernels/stage.h"));
    defines.iter().fold(source, |source, (name, _)| source.include(&format!("#undef {name}")))
}
