//! The quick route to the quantiles of a large input, after Floyd and Rivest: samples bracket each,
//! the read that sums the moments keeps or tallies the few values inside the brackets, and the selection
//! goes on among those.
//!
//! The counts prove the result, so a misleading sample costs time and nothing else.

use wavelane_core::{Result, ScalarType};

use super::brackets::{self, Sampler};
use super::filter::{self, SumAndFilter};
use super::radix_select::{Command, Reads, Selector, Source, Stage, WHOLE_BINS};
use super::tally::{self, TALLIES, Tally};
use crate::kernel::{Any, Compiled, Kernels, PtrMut, Slice, SliceMut};
use crate::primitives::Counter;
use crate::program::Program;
use crate::statistics::moments;
use crate::tuning::Machine;

/// Below this, samples small enough to be cheap leave brackets too wide to keep.
const LEAST_LEN: u64 = 1 << 20;

enum Read {
    Filter(Compiled<SumAndFilter>, SliceMut<Any>),
    Tally(Tally),
}

pub(in crate::statistics) struct Filter {
    input: Slice<Any>,
    sampler: Sampler,
    read: Read,
    /// The selector's bins and then any tallies, which sampling clears on the way.
    counts: SliceMut<u32>,
}

impl Filter {
    /// Whether the reads saved outweigh the launches added.
    pub(in crate::statistics) fn suits(len: u64, machine: &Machine) -> bool {
        len >= (u64::from(machine.compute_units) * machine.tuning.statistics.sampled_per_unit).max(LEAST_LEN)
            && machine.max_group_size >= brackets::GROUP_SIZE
    }

    pub(in crate::statistics) fn new(
        program: &mut Program,
        kernels: &Kernels,
        input: Slice<Any>,
        scalar: ScalarType,
    ) -> Result<Self> {
        let is_tallied = tally::suits(scalar, input.len, &kernels.machine);
        let bin_words = WHOLE_BINS * (size_of::<Counter>() / size_of::<u32>()) as u64;
        let words = bin_words + if is_tallied { TALLIES } else { 0 };
        let counts = program.scratch(words).slice(0, words);
        let read = if is_tallied {
            Read::Tally(Tally::new(kernels, scalar, counts.base.slice(bin_words, TALLIES))?)
        } else {
            Read::Filter(
                kernels.get(&scalar)?,
                program.scratch_elements(scalar.size(), filter::capacity(input.len)),
            )
        };
        Ok(Self { input, sampler: Sampler::new(kernels, scalar, !is_tallied)?, read, counts })
    }

    pub(in crate::statistics) fn bins(&self) -> PtrMut<Counter> {
        self.counts.base.cast()
    }

    /// Plans the moments, in at most `few` partials, and the selection of these quantiles. It says how and where
    /// that goes on, if it needs more reads.
    pub(in crate::statistics) fn plan(
        &self,
        program: &mut Program,
        selector: &mut Selector,
        (quantiles, first_quantile): (&[f64], u64),
        few: u64,
        reads: Reads,
    ) -> (Command, Source) {
        let mut command = Command { first_quantile, ..Command::new(Stage::Resume, quantiles, 0) };
        self.sampler.plan(program, selector, self.input, command, self.counts);
        program.scope(|program| {
            for level in moments::levels(program, self.input, selector.partials(), few) {
                let blocks = level.task.blocks;
                command.partials = blocks as u32;
                match &self.read {
                    Read::Tally(tally) => tally.plan_level(program, selector, level),
                    Read::Filter(kernel, kept) => {
                        let (selection, capacity) = (selector.selections, kept.len);
                        let arguments = SumAndFilter { level, selection, kept: kept.base, capacity };
                        // SAFETY: a level stays within its memory, and the filter within the capacity.
                        unsafe { program.launch(kernel, blocks, arguments) };
                    }
                }
            }
        });
        match &self.read {
            Read::Tally(tally) => {
                tally.plan_pick(program, selector, command);
                (command, Source::Values(self.input))
            }
            Read::Filter(_, kept) => {
                selector.plan(program, command, Source::Kept(kept.read_only()), reads);
                (command, Source::Kept(kept.read_only()))
            }
        }
    }
}
