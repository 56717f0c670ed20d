//! Two values that nearly certainly lie on both sides of each quantile, from many small samples.

use bytemuck::NoUninit;
use wavelane_core::{KernelSource, Result, ScalarType};

use super::radix_select::Selector;
use super::state::{self, BRACKETS, Command, Selection, TARGETS};
use crate::kernel::{Any, Compiled, Kernels, Ptr, PtrMut, Slice, SliceMut, kernels, shared};
use crate::primitives::{bitonic, rank, streaming_source};
use crate::program::Program;
use crate::tuning::Machine;

/// A group of threads sorts a sample, or the estimates. A smaller one leaves brackets too wide to keep.
pub(super) const GROUP_SIZE: u32 = 256;
const KEYS_PER_THREAD: u32 = 8;
/// One sample is taken for this many values, but at least half as many as can be.
const VALUES_PER_SAMPLE: u64 = 1 << 15;
/// An end lies this many standard deviations from the middle estimate, so a bracket misses about once in 16,000.
const DEVIATIONS: f64 = 4.0;
/// An end that a further share of the estimates repeat is nearly 1% of the values. Counting ties costs every value some
/// instructions, so fewer are kept like other values.
const TIED_SHARE: f64 = 0.2;

shared! {
    /// Each quantile times 2³², in ascending order.
    #[derive(NoUninit)]
    struct Shares {
        of: [u32; BRACKETS],
    }
}

kernels! {
    kernel sample: Sample<ScalarType> {
        shares: Shares,
        count_words: u32,
        stretch: u64,
        input: Slice<Any> as stored | RESTRICT,
        estimates: PtrMut<u64>,
        counts: PtrMut<u32>,
    }
    source = |&scalar, machine| Ok(sorting_source(scalar, machine)?.include(include_str!("sample.h")));
    variants = rank::number;

    kernel plan_brackets: PlanBrackets<ScalarType> {
        samples: u32,
        /// How many estimates lie beyond an end, and beyond those that must repeat it to make it a tie.
        margin: u32,
        tied_margin: u32,
        seeks_ties: u32,
        estimates: Ptr<u64> | RESTRICT,
        selection: PtrMut<Selection>,
    }
    source = |&scalar, machine| {
        Ok(state::include(sorting_source(scalar, machine)?).include(include_str!("brackets.h")))
    };
    variants = rank::number;
}

fn sorting_source(scalar: ScalarType, machine: &Machine) -> Result<KernelSource> {
    let (mut source, key_bytes) = (streaming_source(GROUP_SIZE, machine), scalar.size().max(4));
    source.pool_bytes = source.group_size * KEYS_PER_THREAD * key_bytes as u32;
    let source = rank::include(source, scalar)?.define("BRACKETS", BRACKETS).define("TARGETS", TARGETS);
    Ok(bitonic::include(source, key_bytes, KEYS_PER_THREAD, machine).include(include_str!("sort_ranks.h")))
}

pub(super) struct Sampler {
    sample: Compiled<Sample>,
    plan: Compiled<PlanBrackets>,
    seeks_ties: bool,
}

impl Sampler {
    pub(super) fn new(kernels: &Kernels, scalar: ScalarType, seeks_ties: bool) -> Result<Self> {
        Ok(Self { sample: kernels.get(&scalar)?, plan: kernels.get(&scalar)?, seeks_ties })
    }

    /// Plans the selector's brackets round the command's quantiles, and clears the `counts`, which start their scratch.
    /// The input is far longer than a sample.
    pub(super) fn plan(
        &self,
        program: &mut Program,
        selector: &Selector,
        input: Slice<Any>,
        command: Command,
        counts: SliceMut<u32>,
    ) {
        let mut of = command.points.map(|bits| (f64::from_bits(bits) * f64::from(u32::MAX)) as u32);
        of.sort_unstable();
        // `brackets.h` sorts 16 runs.
        let most = u64::from(self.plan.group_size() * KEYS_PER_THREAD / 16).max(1);
        let samples = self.sample.groups_for((input.len / VALUES_PER_SAMPLE).clamp(most.div_ceil(2), most));
        // How many estimates lie below the true value is binomial.
        let count = f64::from(samples);
        let margin = (count - DEVIATIONS * count.sqrt()) / 2.0 - 1.0;
        program.scope(|program| {
            let estimates = program.scratch(u64::from(samples) * TARGETS as u64);
            let sampling = Sample {
                shares: Shares { of },
                count_words: counts.len as u32,
                stretch: input.len / u64::from(self.sample.group_size() * KEYS_PER_THREAD),
                input,
                estimates,
                counts: counts.base,
            };
            let planning = PlanBrackets {
                samples,
                margin: margin as u32,
                tied_margin: (margin - TIED_SHARE * count) as u32,
                seeks_ties: self.seeks_ties.into(),
                estimates: estimates.read_only(),
                selection: selector.selections,
            };
            // SAFETY: the stretches lie within the input, each sample has its estimates, and those fit their runs.
            unsafe {
                program.launch(&self.sample, samples.into(), sampling);
                program.launch(&self.plan, 1, planning);
            }
        });
    }
}
