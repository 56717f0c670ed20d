//! The host's side of `tile.h`: how rows divide into tiles.

use bytemuck::NoUninit;
use wavelane_core::KernelSource;

use crate::kernel::declaration::Declaration;
use crate::kernel::{Compiled, blank, shared, word};
use crate::program::Program;
use crate::tuning::Machine;

/// Local memory that a kernel may take for each thread, besides its tile.
const OTHER_THREAD_BYTES: u32 = 40;

shared! {
    #[derive(NoUninit)]
    pub(crate) struct RowTiles {
        rows: u64,
        len: u64,
        /// Tiles to a row: 1 unless a row is longer than a tile.
        parts: u64,
        /// A row, or a part, has 2 to this power of slots.
        run_bits: u64,
        /// The tile of this launch's first group.
        first: u64,
    }
}

/// What a kernel keeps in local memory for each slot of its tile: a cell, and perhaps more.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Slot {
    pub(super) cell_bytes: usize,
    pub(super) more_bytes: usize,
}

impl Slot {
    pub(super) fn of(cell_bytes: usize) -> Self {
        Self { cell_bytes, more_bytes: 0 }
    }

    /// Slots for each thread: a power of two from 2.
    pub(super) fn depth(self, machine: &Machine) -> u32 {
        let fitting = machine.local_memory_bytes / (80 * (self.cell_bytes + self.more_bytes) as u32);
        1 << (machine.tuning.lines.thread_bytes / self.cell_bytes.max(4) as u32).min(fitting).max(2).ilog2()
    }

    fn tile_bytes(self, threads: u32, machine: &Machine) -> u32 {
        let depth = self.depth(machine);
        (threads * depth + threads.max(depth)) * (self.cell_bytes + self.more_bytes) as u32
    }

    /// `wanted` threads, a power of two, or as many as the machine has room for.
    pub(super) fn threads(self, wanted: u32, machine: &Machine) -> u32 {
        let fits = |&threads: &u32| {
            threads <= machine.max_group_size
                && self.tile_bytes(threads, machine) + threads * OTHER_THREAD_BYTES
                    <= machine.local_memory_bytes
        };
        (0..=wanted.ilog2()).rev().map(|bits| 1 << bits).find(fits).unwrap_or(1)
    }

    /// An empty source whose pool holds a tile. `rank.h` and then [`TILE`] go after it.
    pub(super) fn source(self, wanted_threads: u32, machine: &Machine) -> KernelSource {
        let mut source = blank(self.threads(wanted_threads, machine));
        source.pool_bytes = self.tile_bytes(source.group_size, machine);
        source.resident_groups = machine.resident_groups(source.group_size);
        source.define("DEPTH", self.depth(machine)).define("cell", word(self.cell_bytes))
    }
}

pub(super) const TILE: &str = include_str!("tile.h");

/// Rows, divided into the tiles of one kernel.
pub(super) struct Tiled<K> {
    kernel: Compiled<K>,
    pub(super) tiles: RowTiles,
    count: u64,
}

impl<K: Declaration> Tiled<K> {
    pub(super) fn new(kernel: Compiled<K>, depth: u32, rows: u64, len: u64) -> Self {
        let tile = u64::from(kernel.group_size() * depth);
        let (run, parts) = (len.min(tile).next_power_of_two(), len.div_ceil(tile));
        let tiles = RowTiles { rows, len, parts, run_bits: run.ilog2().into(), first: 0 };
        Self { kernel, tiles, count: rows.div_ceil(tile / run) * parts }
    }

    /// Adds launches that have a group for each tile, in order.
    ///
    /// # Safety
    ///
    /// As for [`Program::launch`].
    pub(super) unsafe fn launch(&self, program: &mut Program, arguments: impl Fn(RowTiles) -> K) {
        for first in (0..self.count).step_by(self.kernel.groups_for(self.count) as usize) {
            // SAFETY: the caller vouches for the arguments.
            unsafe {
                program.launch(&self.kernel, self.count - first, arguments(RowTiles { first, ..self.tiles }))
            };
        }
    }
}
