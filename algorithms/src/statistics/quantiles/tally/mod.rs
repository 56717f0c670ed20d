//! The read of a 16-bit type between its brackets and its selection. It has so few values that each can have a count.

use wavelane_core::{ElementType, KernelSource, Result, ScalarType};

use super::radix_select::{Selector, Turn, include_targets};
use super::state::{self, Command, Selection, TARGETS};
use crate::kernel::{Compiled, Kernels, Ptr, PtrMut, Slice, SliceMut, kernels};
use crate::primitives::tiling::Tiling;
use crate::primitives::{include_group, rank};
use crate::program::Program;
use crate::statistics::moments::{self, Partial, SumBlocks};
use crate::tuning::Machine;

/// One for each pattern of bits.
pub(super) const TALLIES: u64 = 1 << 16;
/// Those with a bracket's end, a zero or the start of the NaNs must be fine.
const LEAST_FINE_PAGES: u32 = TARGETS as u32 + 4;
const MOST_FINE_PAGES: u32 = 36;
const PAGE_BYTES: u32 = 4 * 256;

kernels! {
    kernel moments_and_tally: SumAndTally<ScalarType> {
        level: SumBlocks,
        selection: PtrMut<Selection>,
        tallies: SliceMut<u32>,
    }
    source = source;
    variants = tallied,
    samples = samples;

    /// It stands in for all the launches of `narrow` that would resume the selection.
    kernel pick_tallied: PickTallied<ScalarType> {
        command: Command,
        turn: u32,
        quantiles: u64,
        tallies: Slice<u32> | RESTRICT,
        partials: Ptr<Partial>,
        selections: PtrMut<Selection>,
        neighbours: PtrMut<[u64; 2]> as u64,
    }
    source = pick_source;
    variants = tallied,
    samples = samples;
}

fn samples(machine: &Machine) -> Vec<ScalarType> {
    [ScalarType::F16, ScalarType::I16].into_iter().filter_map(|own| tallied(own.into(), machine)).collect()
}

fn fine_pages(machine: &Machine) -> u32 {
    let local_bytes = machine.local_memory_bytes.min(machine.tuning.statistics.filter_local_bytes);
    // The other pages' counts take the room of one, and the tables that of another.
    (local_bytes.saturating_sub(moments::LOCAL_BYTES) / PAGE_BYTES).saturating_sub(2).min(MOST_FINE_PAGES)
}

fn tallied(element: ElementType, machine: &Machine) -> Option<ScalarType> {
    rank::number(element, machine)
        .filter(|scalar| scalar.size() == 2 && fine_pages(machine) >= LEAST_FINE_PAGES)
}

/// A tally has 32 bits.
pub(super) fn suits(scalar: ScalarType, len: u64, machine: &Machine) -> bool {
    tallied(scalar.into(), machine).is_some() && len <= u32::MAX.into()
}

fn source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let mut source = moments::empty_source(scalar, machine)?;
    source.pool_bytes = (1 + fine_pages(machine)) * PAGE_BYTES;
    let source = state::include(include_group(source, machine)).define("FINE_PAGES", fine_pages(machine));
    let source = moments::include_plain(source, moments::depth(scalar, machine).min(16));
    Ok(moments::include_block(source.include(include_str!("watcher.h")), scalar, machine)
        .include(include_str!("kernel.h")))
}

fn pick_source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source = rank::include(Tiling::binning(scalar.size(), machine).source(machine), scalar)?;
    Ok(include_targets(source, machine).include(include_str!("pick.h")))
}

pub(super) struct Tally {
    read: Compiled<SumAndTally>,
    pick: Compiled<PickTallied>,
    /// Each group sends on its counts once, so there are only as many as fill the device.
    filling: u64,
    tallies: SliceMut<u32>,
}

impl Tally {
    pub(super) fn new(kernels: &Kernels, scalar: ScalarType, tallies: SliceMut<u32>) -> Result<Self> {
        let (read, pick) = (kernels.get::<SumAndTally>(&scalar)?, kernels.get(&scalar)?);
        let filling = kernels.machine.filling(read.group_size());
        Ok(Self { read, pick, filling, tallies })
    }

    pub(super) fn plan_level(&self, program: &mut Program, selector: &Selector, level: SumBlocks) {
        let groups = level.task.blocks.min(self.filling);
        let arguments = SumAndTally { level, selection: selector.selections, tallies: self.tallies };
        // SAFETY: a level stays within its memory, and each value has a tally.
        unsafe { program.launch(&self.read, groups, arguments) };
    }

    pub(super) fn plan_pick(&self, program: &mut Program, selector: &mut Selector, command: Command) {
        let Turn { number: turn, neighbours, quantiles } = selector.take_turn(command);
        let arguments = PickTallied {
            command,
            turn,
            quantiles,
            tallies: self.tallies.read_only(),
            partials: selector.partials().read_only(),
            selections: selector.selections,
            neighbours,
        };
        // SAFETY: a bracket's ranks are of numbers, which have tallies, and each quantile that is wanted has its neighbours.
        unsafe { program.launch(&self.pick, TARGETS as u64, arguments) };
    }
}
