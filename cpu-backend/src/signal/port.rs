//! Moves a tile of lines between a thread's scratch and one segment of a request.

use super::segment::{Cursor, Runner};
use crate::workers::{GRAIN, Workers};

/// Elements that each line of a tile takes in turn, so that a cache line serves them all before it is lost.
const TURN: usize = 64;

/// A segment, and where it is in each line of a tile.
pub(super) struct Port<'a> {
    pub runner: Runner<'a>,
    pub cursors: Vec<Cursor>,
    /// The bytes in one of a line's elements.
    pub size: usize,
}

impl<'a> Port<'a> {
    /// The elements of a tile's line where they lie, if they start the line and need no copy.
    pub fn lying(&self, place: usize) -> Option<&'a [u8]> {
        let cursor = &self.cursors[place];
        self.runner.borrowed(cursor).filter(|_| cursor.elements.start == 0)
    }

    /// Moves what it has between memory and each line of `tile`.
    pub fn transfer(&mut self, stores: bool, tile: &mut [u8], pitch: usize, workers: Option<&Workers>) {
        let ranges = self.cursors.iter().map(|cursor| &cursor.elements).filter(|own| !own.is_empty());
        let Some(all) = ranges.cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else { return };
        let (size, transfer) = (self.size, if stores { Runner::store } else { Runner::load });
        if let (Some(workers), [cursor]) = (workers, &self.cursors[..]) {
            let runs = all
                .clone()
                .step_by(4 * GRAIN)
                .zip(tile[all.start * size..all.end * size].chunks_mut(4 * GRAIN * size));
            workers.map(runs, |(first, run)| {
                transfer(&mut self.runner.another(), cursor, first..first + run.len() / size, size, run)
            });
            return;
        }
        if stores && self.runner.stores_together(&self.cursors, size, tile, pitch) {
            return;
        }
        let mut rest = tile;
        for cursors in self.cursors.chunk_by(Cursor::is_beside) {
            let lines;
            (lines, rest) = rest.split_at_mut(cursors.len() * pitch);
            if self.runner.moves_columns(cursors, stores, lines, pitch) {
                continue;
            }
            let turn = if cursors.len() > 1 { TURN } else { all.len() };
            for first in all.clone().step_by(turn) {
                for (cursor, line) in cursors.iter().zip(lines.chunks_mut(pitch)) {
                    transfer(
                        &mut self.runner,
                        cursor,
                        first..all.end.min(first + turn),
                        size,
                        &mut line[first * size..],
                    );
                }
            }
        }
    }
}
