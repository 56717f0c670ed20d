//! Parsing the rows. Threads take turns to read a block, parse it apart, and append it in order.

mod careful;
mod footer;
mod plain;
mod remarks;

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use self::careful::Parser;
use self::remarks::Remarks;
use super::blocks::{Block, Blocks};
use super::groups::Groups;
use super::layout::Layout;
use super::{Column, TableReader, stand_in};
use crate::error::reserve;
use crate::{Error, Result, TableOptions};

/// Beyond this, threads only wait for the one that reads.
const MAX_THREADS: usize = 8;

struct Supply<'a> {
    /// `None` once there is nothing more to parse.
    blocks: Option<Blocks<'a>>,
    taken: u64,
}

struct Store<'a> {
    column: &'a mut Column,
    groups: &'a mut Groups,
    range: &'a mut stand_in::Range,
    remarks: Remarks,
    /// The number of the next block's first line.
    line: u64,
    appended: u64,
    outcome: Result<()>,
}

struct Work<'a, 'b> {
    layout: &'a Layout,
    options: &'a TableOptions,
    supply: Mutex<Supply<'b>>,
    store: Mutex<Store<'a>>,
    turn: Condvar,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Appends every row to what `reader` holds, and returns the notices.
pub fn read(blocks: Blocks, layout: &Layout, reader: &mut TableReader) -> Result<Vec<String>> {
    let TableReader { options, column, groups, range } = reader;
    let store = Store {
        column,
        groups,
        range,
        remarks: Remarks::default(),
        line: layout.start.1,
        appended: 0,
        outcome: Ok(()),
    };
    let supply = Mutex::new(Supply { blocks: Some(blocks), taken: 0 });
    let work = Work { layout, options, supply, store: Mutex::new(store), turn: Condvar::new() };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system refuses a thread, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, || work.run());
        }
        work.run();
    });
    let store = work.store.into_inner().unwrap_or_else(PoisonError::into_inner);
    store.column.skipped += store.remarks.skipped;
    store.outcome.map(|()| store.remarks.notices())
}

impl Work<'_, '_> {
    fn run(&self) {
        let (mut block, mut parser) = (Block::default(), Parser::new(self.layout, self.options));
        while let Some((place, filled)) = self.take(&mut block) {
            let parsed = filled.and_then(|()| parser.parse(block.text(), block.is_last));
            let range = stand_in::range_within(&parser.values, stand_in::FINITE);
            let waiting = self.turn.wait_while(locked(&self.store), |store| store.appended < place);
            let mut store = waiting.unwrap_or_else(PoisonError::into_inner);
            if store.outcome.is_ok() {
                store.outcome = store.append(parsed, &mut parser);
                *store.range =
                    store.range.iter().copied().chain(range).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            }
            store.appended += 1;
            let has_failed = store.outcome.is_err();
            drop(store);
            self.turn.notify_all();
            if has_failed {
                locked(&self.supply).blocks = None;
            }
        }
    }

    fn take(&self, block: &mut Block) -> Option<(u64, Result<()>)> {
        let mut supply = locked(&self.supply);
        let filled = supply.blocks.as_mut()?.next(block, self.layout.delimiter);
        supply.blocks.take_if(|_| filled.is_err() || block.is_last);
        supply.taken += 1;
        Some((supply.taken - 1, filled))
    }
}

impl Store<'_> {
    fn append(&mut self, parsed: Result<()>, parser: &mut Parser) -> Result<()> {
        parsed.map_err(|error| match error {
            Error::Line { number, cause } => Error::Line { number: self.line + number, cause },
            other => other,
        })?;
        reserve(&mut self.column.values, parser.values.len())?;
        self.column.values.extend_from_slice(&parser.values);
        let ids = parser.coder.ids(self.groups)?;
        reserve(&mut self.column.group_ids, parser.codes.len())?;
        self.column.group_ids.extend(parser.codes.iter().map(|&code| ids[code as usize]));
        self.remarks.absorb(std::mem::take(&mut parser.remarks), self.line);
        self.line += parser.line;
        Ok(())
    }
}
