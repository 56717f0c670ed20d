//! The quick route to the quantiles of a large input, after Floyd and Rivest: samples bracket each,
//! the read that sums the moments keeps or tallies the few values inside the brackets, and the selection
//! goes on among those.
//!
//! The counts prove the result, so a misleading sample costs time and nothing else.

use wavelane_core::{Result, ScalarType};

use super::brackets::{self, Sampler};
use super::filter::{self, SumAndFilter};
use super::radix_select::{Command, Reads, Selector, Source, Stage};
use super::tally::{self, Tally};
use crate::kernel::{Any, Compiled, Kernels, Slice, SliceMut};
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
        let read = if tally::suits(scalar, input.len, &kernels.machine) {
            Read::Tally(Tally::new(program, kernels, scalar)?)
        } else {
            Read::Filter(
                kernels.get(&scalar)?,
                program.scratch_elements(scalar.size(), filter::capacity(input.len)),
            )
        };
        Ok(Self { input, sampler: Sampler::new(kernels, scalar)?, read })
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
        let tallies = if let Read::Tally(tally) = &self.read { tally.tallies } else { SliceMut::default() };
        self.sampler.plan(program, selector, self.input, quantiles, tallies);
        let mut partials = 0;
        program.scope(|program| {
            for level in moments::levels(program, self.input, selector.partials(), few) {
                partials = level.task.blocks;
                match &self.read {
                    Read::Tally(tally) => tally.plan_level(program, selector, level),
                    Read::Filter(kernel, kept) => {
                        let (selection, capacity) = (selector.selections, kept.len);
                        let arguments = SumAndFilter { level, selection, kept: kept.base, capacity };
                        // SAFETY: a level stays within its memory, and the filter within the capacity.
                        unsafe { program.launch(kernel, partials, arguments) };
                    }
                }
            }
        });
        let command = Command { first_quantile, ..Command::new(Stage::Resume, quantiles, partials as u32) };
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
