//! The first `k` of each row in sorted order, in a time that does not depend on the keys.
//!
//! They all lie in the `k` blocks whose best keys come first. So one read finds each block's best, the same search
//! chooses among those, and only the chosen blocks are ranked: by insertion or a tournament if they are short, or else by sorting.

use wavelane_core::{KernelSource, Result, ScalarType, SortOrder, TopKRequest};

use super::sort::Rows;
use super::tile::{RowTiles, Slot, TILE, Tiled};
use crate::kernel::{Any, Kernels, Ptr, PtrMut, Slice, SliceMut, blank, kernels, word};
use crate::primitives::{COLUMN, include_group, plain_source, rank};
use crate::program::Program;
use crate::sort::coding::{self, Coding};
use crate::tuning::Machine;

/// `insertion.h` keeps a place in a byte, and divides by a reciprocal of 22 bits.
const LONGEST_LIST_ROW: u64 = 128;
const WINNER: &str = include_str!("winner.h");

kernels! {
    /// The variant of each is the size of a key.
    kernel best_of_blocks: BestOfBlocks<usize> {
        tiles: RowTiles,
        coding: Coding,
        blocks: u64,
        keys: Slice<Any> as stored | RESTRICT,
        bests: PtrMut<Any> as stored | RESTRICT,
    }
    source = |&bytes, machine: &Machine| {
        let source = Slot::of(bytes).source(machine.tuning.streaming.group_size, machine);
        Ok(coding::include(source, bytes)?.include(TILE).include(include_str!("bests.h")))
    };
    variants = |element, machine| rank::number(element, machine).map(ScalarType::size);

    kernel pick_blocks: PickBlocks<usize> {
        count: u64,
        len: u64,
        k: u64,
        coding: Coding,
        block_bits: u32,
        keys: Slice<Any> as stored | RESTRICT,
        chosen: Ptr<u32> | RESTRICT,
        picked: PtrMut<Any> as stored | RESTRICT,
    }
    source = |&bytes, machine| Ok(coding::include(plain_source(machine), bytes)?.include(include_str!("pick.h")));
    variants = |element, machine| rank::number(element, machine).map(ScalarType::size);

    /// Its variant also has the lanes of a team. It writes the winners itself, and takes no `places`.
    kernel tournament: Tournament<(usize, u32)> {
        winners: FinishTopK,
        coding: Coding,
        count: u32,
        candidates: Slice<Any> as stored | RESTRICT,
    }
    source = tournament_source;
    variants = |element, machine| rank::number(element, machine).map(|scalar| (scalar.size(), team_for(1024, machine)));

    /// Likewise.
    kernel insertion: Insertion<Lists> {
        ranking: Tournament,
    }
    source = insertion_source;
    variants = |element, machine| rank::number(element, machine).and_then(|scalar| Lists::new(scalar.size(), 5, 24, machine));

    kernel finish_top_k: FinishTopK<usize> {
        rows: u64,
        len: u64,
        k: u64,
        places_len: u64,
        block_bits: u32,
        is_last: u32,
        keys: Slice<Any> as stored | RESTRICT,
        places: Ptr<u32> | RESTRICT,
        chosen: Ptr<u32> | RESTRICT,
        values: SliceMut<Any> as stored,
        indices: SliceMut<Any> as u32,
    }
    source = |&bytes, machine| Ok(plain_source(machine).define("stored", word(bytes)).include(WINNER).include(include_str!("finish.h")));
    variants = |element, machine| rank::number(element, machine).map(ScalarType::size);
}

/// The lanes for a row. With about the root of its length, a round costs as much in exchanges as in loads.
fn team_for(len: u64, machine: &Machine) -> u32 {
    machine.wave_lanes(plain_source(machine).group_size).min(1 << (len.ilog2() / 2).min(6))
}

fn tournament_source(&(bytes, team): &(usize, u32), machine: &Machine) -> Result<KernelSource> {
    Ok(coding::include(include_group(plain_source(machine), machine), bytes)?
        .define("TEAM", team)
        .define("DEPTH", (Slot::of(bytes).depth(machine) / 2).min(2 * team))
        .include(COLUMN)
        .include(WINNER)
        .include(include_str!("tournament.h")))
}

/// A list for each of a group's rows.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Lists {
    bytes: usize,
    kept: u32,
    /// The longest row that it has room for.
    room: u32,
    threads: u32,
}

impl Lists {
    /// `None` unless the rows are short enough, and `k` small enough.
    fn new(bytes: usize, k: u64, len: u64, machine: &Machine) -> Option<Self> {
        let [most, longest] = machine.tuning.lines.largest_insertion;
        let room =
            (k <= most && len <= longest.min(LONGEST_LIST_ROW)).then(|| len.next_multiple_of(32) as u32)?;
        let fitting = machine.local_memory_bytes.min(48 << 10) / ((room + 1) * bytes as u32 + k as u32 + 1);
        let threads = 1 << fitting.min(machine.max_group_size).min(128).checked_ilog2()?;
        Some(Self { bytes, kept: k as u32, room, threads })
    }
}

fn insertion_source(&Lists { bytes, kept, room, threads }: &Lists, _: &Machine) -> Result<KernelSource> {
    let mut source = blank(threads);
    source.pool_bytes = threads * (room + 1) * bytes as u32;
    Ok(coding::include(source, bytes)?
        .define("KEPT", kept)
        .define("DEPTH", 8)
        .include(COLUMN)
        .include(WINNER)
        .include(include_str!("insertion.h")))
}

struct Search<'a> {
    program: Program,
    kernels: &'a Kernels,
    coding: Coding,
    k: u64,
    /// The size of a key, and the keys in a block.
    bytes: usize,
    block: u32,
}

impl Search<'_> {
    fn suits_tournament(&self, len: u64) -> bool {
        let (machine, tuning) = (&self.kernels.machine, self.kernels.machine.tuning.lines);
        machine.wave_lanes(plain_source(machine).group_size) > 1
            && (self.k * u64::from(team_for(len, machine))..=tuning.longest_tournament).contains(&len)
            && self.k * len <= tuning.most_tournament_work
    }

    /// Writes the first `k` of each row: with `values` their `u64` indices, and without them `u32` ones.
    fn select(&mut self, rows: Rows, values: Option<SliceMut<Any>>, indices: SliceMut<Any>) -> Result<()> {
        let is_narrowed = rows.len / u64::from(self.block) >= 2 * self.k && !self.suits_tournament(rows.len);
        let (candidates, chosen) = if is_narrowed { self.narrow(rows)? } else { (rows, Ptr::default()) };
        let winners = FinishTopK {
            rows: rows.count(),
            len: rows.len,
            k: self.k,
            places_len: candidates.len,
            places: Ptr::default(),
            block_bits: if is_narrowed { self.block.ilog2() } else { 0 },
            is_last: values.is_some().into(),
            keys: rows.keys,
            chosen,
            values: values.unwrap_or_default(),
            indices,
        };
        self.rank(candidates, winners)
    }

    /// The keys of each row's `k` best blocks in their order, and which blocks those are.
    fn narrow(&mut self, rows: Rows) -> Result<(Rows, Ptr<u32>)> {
        let (Rows { keys, len, .. }, Self { coding, k, bytes, block, kernels, .. }) = (rows, &*self);
        let (coding, k, bytes, block, kernels) = (*coding, *k, *bytes, *block, *kernels);
        let blocks = len.div_ceil(block.into());
        let bests = self.program.scratch_elements(bytes, rows.count() * blocks);
        let tiled = Tiled::new(kernels.get(&bytes)?, block, rows.count(), len);
        // SAFETY: it reads the rows, and writes one key for each of their blocks.
        unsafe {
            tiled.launch(&mut self.program, |tiles| BestOfBlocks {
                tiles,
                coding,
                blocks,
                keys,
                bests: bests.base,
            })
        };

        let [ranked, ascending] =
            [(); 2].map(|()| self.program.scratch_elements(size_of::<u32>(), rows.count() * k));
        self.select(Rows { keys: bests.read_only(), len: blocks, ..rows }, None, ranked)?;
        Rows { keys: ranked.read_only(), len: k, scalar: ScalarType::U32, order: SortOrder::Ascending }
            .sort(&mut self.program, kernels, Some(ascending), None)?;

        let (chosen, count) = (ascending.base.read_only().cast(), ascending.len * u64::from(block));
        let (kernel, picked) = (kernels.get(&bytes)?, self.program.scratch_elements(bytes, count));
        let arguments = PickBlocks {
            count,
            len,
            k,
            coding,
            block_bits: block.ilog2(),
            keys,
            chosen,
            picked: picked.base,
        };
        // SAFETY: it reads no key past its row's end, and fills the scratch.
        unsafe { self.program.launch(&kernel, kernel.tiles(count, 1), arguments) };
        Ok((Rows { keys: picked.read_only(), len: k * u64::from(block), ..rows }, chosen))
    }

    /// Each of the `k` chosen blocks has a key, and padding loses every tie, so no winner is past a row's end.
    fn rank(&mut self, candidates: Rows, winners: FinishTopK) -> Result<()> {
        let Rows { keys, len, .. } = candidates;
        if let Some(lists) = Lists::new(self.bytes, self.k, len, &self.kernels.machine) {
            let kernel = self.kernels.get(&lists)?;
            let ranking = Tournament { winners, coding: self.coding, count: len as u32, candidates: keys };
            // SAFETY: as below, and the kernel's pool holds its rows.
            unsafe {
                self.program.launch(&kernel, kernel.tiles(candidates.count(), 1), Insertion { ranking })
            };
            return Ok(());
        } else if self.suits_tournament(len) {
            let team = team_for(len, &self.kernels.machine);
            let kernel = self.kernels.get(&(self.bytes, team))?;
            let arguments = Tournament { winners, coding: self.coding, count: len as u32, candidates: keys };
            // SAFETY: a row has `k` candidates or more, so each winner is one of them, and the outputs hold them all.
            unsafe {
                self.program.launch(&kernel, kernel.tiles(candidates.count() * u64::from(team), 1), arguments)
            };
            return Ok(());
        }
        let places = self.program.scratch_elements(size_of::<u32>(), keys.len);
        candidates.sort(&mut self.program, self.kernels, None, Some((places, size_of::<u32>())))?;
        let kernel = self.kernels.get(&self.bytes)?;
        let arguments = FinishTopK { places: places.base.read_only().cast(), ..winners };
        // SAFETY: likewise.
        unsafe { self.program.launch(&kernel, kernel.tiles(candidates.count() * self.k, 1), arguments) };
        Ok(())
    }
}

pub(super) fn plan(kernels: &Kernels, request: &TopKRequest) -> Result<Program> {
    let (TopKRequest { keys, len, k, order, values, indices }, mut program) = (request, Program::default());
    let (scalar, bytes) = (keys.element().scalar(), keys.element().size());
    let rows = Rows { keys: program.input(keys), len: *len as u64, scalar, order: *order };
    let (values, indices) = (program.output(values), program.output(indices));
    if k == len {
        return rows
            .sort(&mut program, kernels, Some(values), Some((indices, size_of::<u64>())))
            .map(|()| program);
    }
    let (coding, block) = (Coding::new(scalar, *order)?, Slot::of(bytes).depth(&kernels.machine));
    let mut search = Search { program, kernels, coding, k: *k as u64, bytes, block };
    search.select(rows, Some(values), indices).map(|()| search.program)
}
