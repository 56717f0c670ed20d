//! Parsing the rows. Threads take turns to read a block and parse it apart. Blocks are appended in order.

mod careful;
mod doubt;
mod parser;
mod plain;
mod value;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use self::parser::Parser;
use super::blocks::Blocks;
use super::findings::Findings;
use super::groups::{Groups, NewKeys};
use super::layout::Layout;
use super::parsed::{FINITE, Rows, range_within};
use crate::error::append;
use crate::{Error, Result};

/// Beyond this, threads only wait for the one that reads.
const MAX_THREADS: usize = 8;
/// Once a file is refused, this many more blocks are searched for further questions.
const PATIENCE: u32 = 32;

struct Parsed {
    rows: Rows,
    outcome: Result<()>,
    thread: usize,
    new_keys: NewKeys,
}

struct Store<'a> {
    rows: Rows,
    groups: &'a mut Groups,
    /// For each thread, the ids of its codes.
    ids: [Vec<u32>; MAX_THREADS],
    appended: u64,
    /// Blocks that were parsed before their turn, so that no thread waits for a slower one.
    early: BTreeMap<u64, Parsed>,
    /// Emptied, and kept for their memory.
    spare: Vec<Rows>,
    patience: u32,
    outcome: Result<()>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn read(blocks: Blocks, layout: &Layout, groups: &mut Groups, findings: Findings) -> Result<Rows> {
    let rows = Rows { findings, line: layout.first_line, ..Rows::default() };
    let (ids, early, spare) = Default::default();
    let store = Mutex::new(Store {
        rows,
        groups,
        ids,
        appended: 0,
        early,
        spare,
        patience: PATIENCE,
        outcome: Ok(()),
    });
    // The blocks, until there is nothing more to parse, and how many have been taken.
    let supply = Mutex::new((Some(blocks), 0));
    let take = |block: &mut Vec<u8>| {
        let (blocks, taken) = &mut *locked(&supply);
        let filled = blocks.as_mut()?.next(block, layout.syntax.delimiter);
        blocks.take_if(|blocks| blocks.is_drained || filled.is_err());
        Some((std::mem::replace(taken, *taken + 1), filled))
    };
    let work = |thread| {
        let (mut block, mut parser) = (Vec::new(), Parser::new(layout));
        while let Some((place, filled)) = take(&mut block) {
            let outcome = filled.and_then(|len| parser.parse(&block[..len]));
            let (mut rows, new_keys) = (std::mem::take(&mut parser.rows), parser.coder.take_new_keys());
            rows.range = range_within(&rows.values, FINITE);
            let mut store = locked(&store);
            store.deliver(place, Parsed { rows, outcome, thread, new_keys });
            parser.rows = store.spare.pop().unwrap_or_default();
            if !store.is_open() {
                drop(store);
                locked(&supply).0 = None;
                return;
            }
        }
    };
    thread::scope(|scope| {
        for thread in 1..thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) {
            // If the system refuses a thread, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, move || work(thread));
        }
        work(0);
    });
    let Store { mut rows, patience, outcome, .. } =
        store.into_inner().unwrap_or_else(PoisonError::into_inner);
    if patience == 0 {
        // These take the whole column.
        rows.suspects.clear();
    }
    outcome.map(|()| rows)
}

impl Store<'_> {
    fn is_open(&self) -> bool {
        self.outcome.is_ok() && self.patience > 0
    }

    /// Takes the block that has this place in the file, and appends those whose turn has come.
    fn deliver(&mut self, place: u64, parsed: Parsed) {
        self.early.insert(place, parsed);
        while self.is_open()
            && let Some(next) = self.early.remove(&self.appended)
        {
            self.outcome = self.append(next);
            self.appended += 1;
        }
    }

    fn append(&mut self, Parsed { rows: mut block, outcome, thread, new_keys }: Parsed) -> Result<()> {
        let all = &mut self.rows;
        outcome.map_err(|error| match error {
            Error::Line { number, cause } => Error::Line { number: all.line + number, cause },
            other => other,
        })?;
        self.groups.translate(&mut block.ids, new_keys, &mut self.ids[thread])?;
        let before = all.values.len();
        for gap in block.gaps.drain(..) {
            all.pass_over(before + gap.row, gap.lines, gap.has);
        }
        block.suspects.iter_mut().for_each(|suspect| suspect.row += before);
        if !block.residues.is_empty() {
            all.residues.resize(before, 0);
        }
        append(&mut all.suspects, &mut block.suspects)?;
        append(&mut all.residues, &mut block.residues)?;
        append(&mut all.values, &mut block.values)?;
        append(&mut all.ids, &mut block.ids)?;
        all.findings.absorb(&mut block.findings, all.line);
        all.range = all.range.into_iter().chain(block.range).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        all.skipped += std::mem::take(&mut block.skipped);
        all.line += std::mem::take(&mut block.line);
        self.patience -= u32::from(all.findings.has_questions());
        self.spare.push(block);
        Ok(())
    }
}
