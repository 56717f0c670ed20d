//! Finds the values at some sorted positions, by counting in ever narrower ranges of ranks.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wavelane_core::{Argument, Capabilities, Kernel, KernelSource, Result, ScalarType};

use crate::runtime::{Runtime, Scratch};
use crate::scan::counters::COUNTERS;
use crate::scan::{PREFIX, Run, SCAN, Tiling, rank, streaming_source};
use crate::statistics::moments::{FEW_PARTIALS, Partial};

/// Quantiles in one search. Each has two targets.
pub(super) const BRACKETS: usize = 3;
/// Bins that the windows share: all that the least device holds. Three reads then cover three `f32`.
const BINS: usize = 4096;
/// Room for the fields of `Search` in `search.h` between its targets and its bins.
const HEADER_BYTES: usize = 512;

/// Two positions or ranks for each quantile.
pub(super) type Pairs = [[u64; 2]; BRACKETS];

#[derive(Clone, Copy, Debug)]
pub(super) enum Stage {
    /// Starts each target with all the ranks.
    Begin,
    /// Starts each pair of targets with its bracket, among what the sieve kept.
    Resume,
    Narrow,
}

/// `Command` in `steer.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Command {
    pub(super) ends: [u64; 2],
    pub(super) positions: Pairs,
    pub(super) close_enough: u64,
    /// 0 unless the targets are to become brackets.
    pub(super) samples: u64,
    pub(super) reaches: [u64; BRACKETS],
    pub(super) most_bracketed: u64,
    pub(super) stage: u64,
}

impl Command {
    /// Seeks exact ranks.
    pub(super) fn new(stage: Stage, ends: [u64; 2], positions: Pairs) -> Self {
        Self { ends, positions, stage: stage as u64, ..Self::zeroed() }
    }
}

/// `Target` in `search.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Target {
    low: u64,
    high: u64,
    passed: u64,
    before: u64,
    among: u64,
}

impl Target {
    fn is_lost(&self) -> bool {
        self.among == 0
    }
}

/// The start of `Search` in `search.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Progress {
    pub(super) partials: [Partial; FEW_PARTIALS],
    targets: [[Target; 2]; BRACKETS],
}

impl Progress {
    /// The lowest rank that each target can have.
    fn ranks(&self) -> Pairs {
        self.targets.map(|pair| pair.map(|target| target.low))
    }

    /// `None` if a target turned out to lie outside its range.
    pub(super) fn found(&self) -> Option<Pairs> {
        (!self.targets.as_flattened().iter().any(Target::is_lost)).then(|| self.ranks())
    }
}

pub(super) fn include_search(source: KernelSource) -> KernelSource {
    source
        .define("BRACKETS", BRACKETS)
        .define("BINS", BINS)
        .define("PARTIAL_WORDS", FEW_PARTIALS * size_of::<Partial>() / 8)
        .include(COUNTERS)
        .include(include_str!("search.h"))
}

pub(crate) fn count_source(&scalar: &ScalarType, device: &Capabilities) -> KernelSource {
    include_search(rank::include(Tiling::binning(scalar.size()).source("count_windows", device), scalar))
        .include(include_str!("windows_visitor.h"))
        .include(SCAN)
        .include(include_str!("windows_kernel.h"))
}

pub(crate) fn steer_source((): &(), device: &Capabilities) -> KernelSource {
    let mut source = KernelSource::new("steer", streaming_source("steer", 512, device).group_size);
    for stage in [Stage::Begin, Stage::Resume, Stage::Narrow] {
        source = source.define(&format!("STAGE_{stage:?}"), stage as u32);
    }
    include_search(source)
        .define("summand", "u64")
        .define("PREFIX_LANES", 1)
        .include(PREFIX)
        .include(include_str!("steer.h"))
}

pub(super) struct Search<'a> {
    runtime: &'a Runtime,
    scalar: ScalarType,
    count: Arc<Kernel>,
    steer: Arc<Kernel>,
    /// `Search` in `search.h`.
    pub(super) state: Scratch<'a>,
}

impl<'a> Search<'a> {
    pub(super) fn new(runtime: &'a Runtime, scalar: ScalarType) -> Result<Self> {
        let (count, steer) = (runtime.kernel(&scalar, count_source)?, runtime.kernel(&(), steer_source)?);
        // A thread's bins must not span two windows, of which there can be eight.
        if steer.group_size() < 8 {
            return Err(runtime.device.info().unsupported("groups of 8 threads"));
        }
        Ok(Self {
            runtime,
            scalar,
            count,
            steer,
            state: runtime.scratch(size_of::<Progress>() + HEADER_BYTES + 8 * BINS)?,
        })
    }

    fn steer(&self, command: Command) -> Result<()> {
        // SAFETY: the arguments are those of `steer.h`, and the state holds a `Search`.
        unsafe {
            self.runtime.launch(&self.steer, 1, &[Argument::value(&command), Argument::Memory(&self.state)])
        }
    }

    fn read(&self, command: Command, input: Run<'_>) -> Result<()> {
        let (sweep, sieved) = (
            Tiling::binning(self.scalar.size()).fold(self.runtime, &self.count, &[input]),
            u32::from(command.stage == Stage::Resume as u64),
        );
        let own = [Argument::value(&sweep.extent), Argument::value(&sieved), Argument::Memory(&self.state)];
        // SAFETY: the arguments are those of `windows_kernel.h`, and the extent is the run's. `steer.h`
        // has shifted each window's width to less than its share of the bins.
        unsafe { self.runtime.launch(&self.count, sweep.groups, &[&own[..], &input.arguments()].concat()) }?;
        self.steer(Command { stage: Stage::Narrow as u64, ..command })
    }

    /// Queues as many reads of `input` as three windows could need. Those not needed end at once.
    pub(super) fn queue(&self, command: Command, input: Run<'_>) -> Result<()> {
        let bits = (command.ends[1] - command.ends[0]).ilog2() + 1;
        let reads = 1 + bits.saturating_sub(BINS.ilog2()).div_ceil((BINS / BRACKETS).ilog2());
        self.steer(command)?;
        (0..reads).try_for_each(|_| self.read(command, input))
    }

    /// Waits for what is queued.
    pub(super) fn progress(&self) -> Result<Progress> {
        Ok(self.runtime.download(&self.state, 0, 1)?[0])
    }

    /// Goes on from `progress` until each target has one rank, or is lost.
    pub(super) fn finish(
        &self,
        mut progress: Progress,
        command: Command,
        input: Run<'_>,
    ) -> Result<Progress> {
        // Each read settles a bit at the least, so only a failing device gets to the end.
        for _ in 0..u64::BITS {
            if progress
                .targets
                .as_flattened()
                .iter()
                .all(|target| target.low == target.high || target.is_lost())
            {
                return Ok(progress);
            }
            self.read(command, input)?;
            progress = self.progress()?;
        }
        let device = self.runtime.device.info().name.clone();
        Err(wavelane_core::Error::DeviceLost {
            device,
            cause: "its counts of the same values kept changing".into(),
        })
    }
}

/// Waits for the ranks at `positions` of `input`, whose values lie within `ends`, which differ.
pub(super) fn select(
    runtime: &Runtime,
    (input, scalar): (Run<'_>, ScalarType),
    ends: [u64; 2],
    positions: Pairs,
) -> Result<Pairs> {
    let (search, command) = (Search::new(runtime, scalar)?, Command::new(Stage::Begin, ends, positions));
    search.queue(command, input)?;
    Ok(search.finish(search.progress()?, command, input)?.ranks())
}
