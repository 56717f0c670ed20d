//! Finds the values at some sorted positions, by counting in ever narrower ranges of ranks.

use wavelane_core::{Error, KernelSource, Result, ScalarType};

use super::state::{self, BINS, Selection, TARGETS};
pub(in crate::statistics) use super::state::{BRACKETS, Command, Progress, Stage};
use crate::kernel::{Any, Compiled, Kernels, Ptr, PtrMut, Slice, blank, kernels};
use crate::primitives::tiling::{Extent, GRID_STRIDE, Tiling};
use crate::primitives::wide::include_wide;
use crate::primitives::{MOST_PER_GROUP, include_wide_group, rank, streaming_source};
use crate::program::Program;
use crate::statistics::moments::{FEW_PARTIALS, Partial};
use crate::statistics::segmented::{Census, LongSegment, Segmented, include_spans};
use crate::tuning::Machine;

/// `position_of`. It goes after `wide.h`.
pub(in crate::statistics) const POSITION: &str = include_str!("position.h");

kernels! {
    /// A group has one selection. With no census there is one, and otherwise one for each long segment.
    kernel pick_bins: PickBins<()> {
        command: Command,
        selections: PtrMut<Selection>,
        partials: Ptr<Partial>,
        is_segmented: u32,
        census: Ptr<Census>,
        segments: Ptr<LongSegment>,
        /// How many are wanted of each segment; 0 if there are no `neighbours` to write.
        quantiles: u64,
        neighbours: PtrMut<[u64; 2]> as u64,
    }
    source = pick_source;
    variants = |element, machine| rank::number(element, machine).map(drop);

    kernel count_bins: CountBins<ScalarType> {
        extent: Extent,
        /// The input is what the filter kept, and the extent only its capacity.
        is_filtered: u32,
        selection: PtrMut<Selection>,
        input: Slice<Any> as stored | RESTRICT,
    }
    source = |&scalar, machine| Ok(count_source(scalar, machine)?.include(include_str!("count_whole.h")));
    variants = rank::number;

    kernel count_segment_bins: CountSegmentBins<ScalarType> {
        /// Each group fills it in for its own segment.
        extent: Extent,
        census: Ptr<Census> | RESTRICT,
        segments: Ptr<LongSegment> | RESTRICT,
        selections: PtrMut<Selection>,
        input: Ptr<Any> as stored | RESTRICT,
    }
    source = |&scalar, machine| Ok(count_source(scalar, machine)?.include(include_str!("count_segments.h")));
    variants = rank::number;
}

fn count_source(scalar: ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source = rank::include(Tiling::binning(scalar.size(), machine).source(machine), scalar)?;
    Ok(state::include(source)
        .include(include_str!("count_bins.h"))
        .include(GRID_STRIDE)
        .include(include_str!("count_share.h")))
}

fn pick_source((): &(), machine: &Machine) -> Result<KernelSource> {
    let source = blank(streaming_source(machine.tuning.streaming.binning_group_size, machine).group_size);
    Ok(include_wide(include_spans(include_wide_group(state::include(source))), machine)
        .define("FEW_PARTIALS", FEW_PARTIALS)
        .include(POSITION)
        .include(concat!(include_str!("brackets.h"), include_str!("pick_bins.h"))))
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

enum Counting {
    Whole(Compiled<CountBins>),
    Segments(Compiled<CountSegmentBins>, LongSegments, Ptr<Partial>),
}

pub(in crate::statistics) struct Selector {
    scalar: ScalarType,
    tiling: Tiling,
    pick: Compiled<PickBins>,
    counting: Counting,
    pub(super) selections: PtrMut<Selection>,
    /// Where the results go, and how many quantiles each segment has there.
    neighbours: (PtrMut<[u64; 2]>, u64),
}

impl Selector {
    /// For one run of values, whose moments will be at [`partials`](Self::partials).
    pub(in crate::statistics) fn of_whole(
        program: &mut Program,
        kernels: &Kernels,
        scalar: ScalarType,
    ) -> Result<Self> {
        Self::new(program, kernels, scalar, Counting::Whole(kernels.get(&scalar)?), 1)
    }

    /// For all the `long` segments of `found` at once.
    pub(in crate::statistics) fn of_segments(
        program: &mut Program,
        kernels: &Kernels,
        found: &Segmented,
        long: LongSegments,
    ) -> Result<Self> {
        let counting = Counting::Segments(kernels.get(&found.scalar)?, long, found.partials.base);
        let mut selector = Self::new(program, kernels, found.scalar, counting, long.most)?;
        selector.report_to(found);
        Ok(selector)
    }

    fn new(
        program: &mut Program,
        kernels: &Kernels,
        scalar: ScalarType,
        counting: Counting,
        count: u64,
    ) -> Result<Self> {
        let pick: Compiled<PickBins> = kernels.get(&())?;
        // A thread's bins must not span two windows, and each selection needs a group.
        for (what, needed, limit) in [
            ("a selection's group in threads", 8, pick.group_size()),
            ("a launch in groups", count, pick.groups_for(count)),
        ] {
            if needed > limit.into() {
                return Err(Error::TooLarge { what, needed: needed.into(), limit: limit.into() });
            }
        }
        let tiling = Tiling::binning(scalar.size(), &kernels.machine);
        Ok(Self {
            scalar,
            tiling,
            pick,
            counting,
            selections: program.scratch(count),
            neighbours: Default::default(),
        })
    }

    pub(in crate::statistics) fn report_to(&mut self, found: &Segmented) {
        self.neighbours = (found.neighbours, found.quantiles.len);
    }

    /// Room for [`FEW_PARTIALS`], with which the progress starts.
    pub(in crate::statistics) fn partials(&self) -> PtrMut<Partial> {
        self.selections.cast()
    }

    pub(in crate::statistics) fn progress(&self) -> Slice<Progress> {
        self.selections.cast().read_only().slice(0, 1)
    }

    /// Starts the selection, and narrows it.
    pub(in crate::statistics) fn plan(
        &self,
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
        self.plan_pick(program, command);
        for _ in 0..1 + (8 * self.scalar.size() as u32).saturating_sub(first).div_ceil(later) {
            self.plan_read(program, command, source);
        }
    }

    /// Counts once more, and narrows by those counts.
    pub(in crate::statistics) fn plan_read(&self, program: &mut Program, command: Command, source: Source) {
        let (Source::Values(input) | Source::Kept(input), selections) = (source, self.selections);
        match self.counting {
            Counting::Whole(ref kernel) => {
                let (extent, groups) = self.tiling.reduce(kernel, &[input.start], input.len);
                let is_filtered = matches!(source, Source::Kept(_)).into();
                // SAFETY: the extent is the input's, and `pick_bins` has shifted each window to fit its bins.
                unsafe {
                    program.launch(
                        kernel,
                        groups,
                        CountBins { extent, is_filtered, selection: selections, input },
                    )
                };
            }
            Counting::Segments(ref kernel, LongSegments { census, list: segments, most }, _) => {
                let groups =
                    self.tiling.reduce(kernel, &[0], input.len).1.max(most + input.len / MOST_PER_GROUP + 1);
                let arguments = CountSegmentBins {
                    extent: Extent::default(),
                    census,
                    segments,
                    selections,
                    input: input.base,
                };
                // SAFETY: likewise; the segments lie within the input, which starts its scratch.
                unsafe { program.launch(kernel, groups, arguments) };
            }
        }
        self.plan_pick(program, Command { stage: Stage::Narrow, partials: 0, ..command });
    }

    fn plan_pick(&self, program: &mut Program, command: Command) {
        let (LongSegments { census, list: segments, most }, partials) = match self.counting {
            Counting::Whole(_) => (LongSegments::default(), self.partials().read_only()),
            Counting::Segments(_, long, partials) => (long, partials),
        };
        // A sample's targets are not the results.
        let (neighbours, quantiles) = if command.samples == 0 { self.neighbours } else { Default::default() };
        let (selections, is_segmented) = (self.selections, (most > 0).into());
        let arguments =
            PickBins { command, selections, partials, is_segmented, census, segments, quantiles, neighbours };
        // SAFETY: each group has its selection, and each quantile of each segment its neighbours.
        unsafe { program.launch(&self.pick, most.max(1), arguments) };
    }
}
