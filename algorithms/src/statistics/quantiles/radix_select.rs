//! Finds the values at some sorted positions, by counting in ever narrower ranges of ranks.

use wavelane_core::{Error, KernelSource, Result, ScalarType};

use super::state::{self, BINS, Progress, Selection, TARGETS};
pub(in crate::statistics) use super::state::{BRACKETS, Command, Search, Stage};
use crate::kernel::{Any, Compiled, Kernels, Ptr, PtrMut, Slice, kernels};
use crate::primitives::tiling::{Extent, GRID_STRIDE, Tiling};
use crate::primitives::wide::include_wide;
use crate::primitives::{Counter, MOST_PER_GROUP, include_group, rank};
use crate::program::Program;
use crate::statistics::moments::{FEW_PARTIALS, Partial};
use crate::statistics::segmented::{Census, LongSegment, Segmented, include_spans};
use crate::tuning::Machine;

/// `position_of`. It goes after `wide.h`.
pub(in crate::statistics) const POSITION: &str = include_str!("position.h");
/// Of the bins, for launches that both narrow and count.
const PLACES: u32 = 3;
/// The bins of one run of values.
pub(in crate::statistics) const WHOLE_BINS: u64 = PLACES as u64 * BINS as u64;

kernels! {
    /// With no census there is one selection, and otherwise one for each long segment.
    kernel narrow: Narrow<ScalarType> {
        command: Command,
        turn: u32,
        /// If not, each selection has one group.
        counts: u32,
        /// The input is what the filter kept, and the extent only its capacity.
        is_filtered: u32,
        is_segmented: u32,
        /// The groups cut it to a segment, or to what was kept.
        extent: Extent,
        input: Slice<Any> as stored | RESTRICT,
        selections: PtrMut<Selection>,
        bins: PtrMut<Counter>,
        partials: Ptr<Partial>,
        census: Ptr<Census> | RESTRICT,
        segments: Ptr<LongSegment> | RESTRICT,
        quantiles: u64,
        neighbours: PtrMut<[u64; 2]> as u64,
    }
    source = source;
    variants = rank::number;
}

/// Adds `targets.h`, and a group's sums. It goes after `rank.h`.
pub(super) fn include_targets(source: KernelSource, machine: &Machine) -> KernelSource {
    include_wide(include_group(state::include(source), machine), machine)
        .define("FEW_PARTIALS", FEW_PARTIALS)
        .include(POSITION)
        .include(include_str!("targets.h"))
}

fn source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source = rank::include(Tiling::binning(scalar.size(), machine).source(machine), scalar)?;
    Ok(include_spans(include_targets(source, machine))
        .define("PLACES", PLACES)
        .include(concat!(include_str!("search.h"), include_str!("count_bins.h")))
        .include(GRID_STRIDE)
        .include(concat!(include_str!("share.h"), include_str!("narrow.h"))))
}

/// What a selection reads.
#[derive(Clone, Copy)]
pub(in crate::statistics) enum Source {
    Values(Slice<Any>),
    /// The room in which the filter has kept some values.
    Kept(Slice<Any>),
}

/// How many reads to plan. Those that turn out not to be needed end at once.
#[derive(Clone, Copy)]
pub(in crate::statistics) enum Reads {
    /// Enough while each pair of targets shares a window.
    Usual,
    /// Enough for any data.
    Most,
}

/// The long segments, of which there are at most `most`.
#[derive(Clone, Copy, Default)]
pub(in crate::statistics) struct LongSegments {
    pub(in crate::statistics) census: Ptr<Census>,
    pub(in crate::statistics) list: Ptr<LongSegment>,
    pub(in crate::statistics) most: u64,
}

pub(in crate::statistics) struct Selector {
    scalar: ScalarType,
    tiling: Tiling,
    kernel: Compiled<Narrow>,
    /// None, for one run of values.
    long: LongSegments,
    partials: Ptr<Partial>,
    pub(super) selections: PtrMut<Selection>,
    bins: PtrMut<Counter>,
    turn: Turn,
}

/// Where a launch finds the search, and leaves its results.
#[derive(Clone, Copy, Default)]
pub(super) struct Turn {
    /// How many steps have moved the search on.
    pub(super) number: u32,
    pub(super) neighbours: PtrMut<[u64; 2]>,
    /// How many each segment has there; 0 if there are no `neighbours` to write.
    pub(super) quantiles: u64,
}

impl Selector {
    /// For one run of values, whose moments will be at [`partials`](Self::partials). It needs
    /// [`WHOLE_BINS`], which are clear by its first step.
    pub(in crate::statistics) fn of_whole(
        program: &mut Program,
        kernels: &Kernels,
        scalar: ScalarType,
        bins: PtrMut<Counter>,
    ) -> Result<Self> {
        let selector = Self::new(program, kernels, scalar, LongSegments::default(), bins)?;
        Ok(Self { partials: selector.partials().read_only(), ..selector })
    }

    /// For all the `long` segments of `found` at once. They may be many, so their bins have one place each.
    pub(in crate::statistics) fn of_segments(
        program: &mut Program,
        kernels: &Kernels,
        found: &Segmented,
        long: LongSegments,
    ) -> Result<Self> {
        let bins = program.scratch(long.most * BINS as u64);
        let mut selector = Self::new(program, kernels, found.scalar, long, bins)?;
        selector.partials = found.partials.base;
        selector.report_to(found);
        Ok(selector)
    }

    fn new(
        program: &mut Program,
        kernels: &Kernels,
        scalar: ScalarType,
        long: LongSegments,
        bins: PtrMut<Counter>,
    ) -> Result<Self> {
        let (kernel, count) = (kernels.get::<Narrow>(&scalar)?, long.most.max(1));
        // A thread's bins must not span two windows, and each selection needs a group.
        for (what, needed, limit) in [
            ("a selection's group in threads", 8, kernel.group_size()),
            ("a launch in groups", count, kernel.groups_for(count)),
        ] {
            if needed > limit.into() {
                return Err(Error::TooLarge { what, needed: needed.into(), limit: limit.into() });
            }
        }
        Ok(Self {
            scalar,
            tiling: Tiling::binning(scalar.size(), &kernels.machine),
            kernel,
            long,
            partials: Ptr::default(),
            selections: program.scratch(count),
            bins,
            turn: Turn::default(),
        })
    }

    pub(in crate::statistics) fn report_to(&mut self, found: &Segmented) {
        (self.turn.neighbours, self.turn.quantiles) = (found.neighbours, found.quantiles.len);
    }

    /// Room for [`FEW_PARTIALS`], with which the progress starts.
    pub(in crate::statistics) fn partials(&self) -> PtrMut<Partial> {
        self.selections.cast()
    }

    /// For a launch that carries out the command.
    pub(super) fn take_turn(&mut self, command: Command) -> Turn {
        let taken = self.turn;
        self.turn.number += u32::from(command.stage != Stage::Count);
        taken
    }

    pub(in crate::statistics) fn progress(&self) -> Slice<Progress> {
        self.selections.cast().read_only().slice(0, 1)
    }

    /// The search that the last step planned has left there.
    pub(in crate::statistics) fn search_in(&self, progress: &Progress) -> Search {
        progress.searches[self.turn.number as usize % 2]
    }

    /// Starts the selection, and narrows it.
    pub(in crate::statistics) fn plan(
        &mut self,
        program: &mut Program,
        command: Command,
        source: Source,
        reads: Reads,
    ) {
        let bits_among = |windows: usize| (BINS / windows).ilog2();
        let [first, later] = match reads {
            Reads::Usual => [1, BRACKETS].map(bits_among),
            Reads::Most => [BRACKETS, TARGETS].map(bits_among),
        };
        let further = (8 * self.scalar.size() as u32).saturating_sub(first).div_ceil(later);
        for stage in std::iter::once(command.stage).chain((0..further).map(|_| Stage::Narrow)) {
            if self.long.most == 0 {
                self.plan_step(program, Command { stage, ..command }, Some(source));
            } else {
                self.plan_step(program, Command { stage, ..command }, None);
                self.plan_step(program, Command { stage: Stage::Count, ..command }, Some(source));
            }
        }
        self.plan_step(program, Command { stage: Stage::Narrow, ..command }, None);
    }

    /// Counts once more, and narrows by those counts.
    pub(in crate::statistics) fn plan_read(
        &mut self,
        program: &mut Program,
        command: Command,
        source: Source,
    ) {
        self.plan_step(program, Command { stage: Stage::Count, ..command }, Some(source));
        self.plan_step(program, Command { stage: Stage::Narrow, ..command }, None);
    }

    /// Carries out the command, and then counts the source if there is one.
    fn plan_step(&mut self, program: &mut Program, command: Command, source: Option<Source>) {
        let LongSegments { census, list: segments, most } = self.long;
        let (input, extent, groups) = match source {
            Some(Source::Values(values) | Source::Kept(values)) => {
                let (extent, filling) = self.tiling.reduce(&self.kernel, &[values.start], values.len);
                (values, extent, filling.max(most + values.len / MOST_PER_GROUP + 1))
            }
            None => (Slice::default(), Extent::default(), most.max(1)),
        };
        let Turn { number: turn, neighbours, quantiles } = self.take_turn(command);
        let arguments = Narrow {
            command,
            turn,
            counts: source.is_some().into(),
            is_filtered: matches!(source, Some(Source::Kept(_))).into(),
            is_segmented: (most > 0).into(),
            extent,
            input,
            selections: self.selections,
            bins: self.bins,
            partials: self.partials,
            census,
            segments,
            quantiles,
            neighbours,
        };
        // SAFETY: the segments lie within the input, which starts its scratch. Each selection has its bins, to which its
        // windows are shifted, and each quantile of each segment has its neighbours.
        unsafe { program.launch(&self.kernel, groups, arguments) };
    }
}
