//! Parsing the rows. Threads take turns to read a block, parse it apart, and append it in order.

mod careful;
mod doubt;
mod parser;
mod plain;
mod screen;
mod value;

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use self::parser::Parser;
use super::blocks::Blocks;
use super::findings::Findings;
use super::groups::Groups;
use super::layout::Layout;
use super::parsed::{FINITE, Rows, range_within};
use crate::error::append;
use crate::{Error, Result};

/// Beyond this, threads only wait for the one that reads.
const MAX_THREADS: usize = 8;
/// Once a file is refused, this many more blocks are searched for further questions.
const PATIENCE: u32 = 32;

struct Store<'a> {
    rows: Rows,
    groups: &'a mut Groups,
    appended: u64,
    patience: u32,
    outcome: Result<()>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn read(blocks: Blocks, layout: &Layout, groups: &mut Groups, findings: Findings) -> Result<Rows> {
    let rows = Rows { findings, line: layout.first_line, ..Rows::default() };
    let store = Mutex::new(Store { rows, groups, appended: 0, patience: PATIENCE, outcome: Ok(()) });
    // The blocks, until there is nothing more to parse, and how many have been taken.
    let (supply, turn) = (Mutex::new((Some(blocks), 0)), Condvar::new());
    let take = |block: &mut Vec<u8>| {
        let (blocks, taken) = &mut *locked(&supply);
        let filled = blocks.as_mut()?.next(block, layout.syntax.delimiter);
        blocks.take_if(|blocks| blocks.is_drained || filled.is_err());
        Some((std::mem::replace(taken, *taken + 1), filled))
    };
    let work = || {
        let (mut block, mut parser) = (Vec::new(), Parser::new(layout));
        while let Some((place, filled)) = take(&mut block) {
            let parsed = filled.and_then(|len| parser.parse(&block[..len]));
            parser.rows.range = range_within(&parser.rows.values, FINITE);
            let waiting = turn.wait_while(locked(&store), |store| store.appended < place);
            let mut store = waiting.unwrap_or_else(PoisonError::into_inner);
            if store.is_open() {
                store.outcome = store.append(parsed, &mut parser);
            }
            store.appended += 1;
            let is_open = store.is_open();
            drop(store);
            turn.notify_all();
            if !is_open {
                locked(&supply).0 = None;
                return;
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) {
            // If the system refuses a thread, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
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

    fn append(&mut self, parsed: Result<()>, parser: &mut Parser) -> Result<()> {
        let (all, block) = (&mut self.rows, &mut parser.rows);
        parsed.map_err(|error| match error {
            Error::Line { number, cause } => Error::Line { number: all.line + number, cause },
            other => other,
        })?;
        parser.coder.translate(&mut block.ids, self.groups)?;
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
        Ok(())
    }
}
