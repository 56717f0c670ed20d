//! The first lines of a file, split by one delimiter.

use std::collections::BTreeMap;

use super::vocabulary::is_caption;
use crate::table::text::cell::Kind;
use crate::table::text::record::{SPACES, comment_of, is_blank, is_rule, records, split};

const MAX_LINES: usize = 4000;
/// Long lines end the sample here, once it has `MIN_LINES`.
const ENOUGH_BYTES: usize = 1 << 19;
const MIN_LINES: usize = 200;

#[derive(Clone)]
pub struct Line<'a> {
    /// In the file, from 1.
    pub number: u64,
    /// Where it starts in the sampled text.
    pub start: usize,
    pub text: &'a [u8],
    /// None for a blank line, a rule, a comment, or bad quoting.
    pub cells: Vec<&'a [u8]>,
    pub kinds: Vec<Kind>,
}

impl<'a> Line<'a> {
    pub fn set_cells(&mut self, cells: Vec<&'a [u8]>) {
        self.kinds = cells.iter().map(|cell| Kind::of(cell)).collect();
        self.cells = cells;
    }

    /// Whether it is blank, a rule or a comment.
    pub fn is_filler(&self, delimiter: u8) -> bool {
        is_blank(self.text, delimiter) || is_rule(self.text) || comment_of(self.text).is_some()
    }

    /// Whether it could be a row of some table.
    pub fn has_data(&self, delimiter: u8) -> bool {
        let count = |test: fn(Kind) -> bool| self.kinds.iter().filter(|&&kind| test(kind)).count();
        let data = count(Kind::is_datum);
        let is_sentence = delimiter == SPACES && count(|kind| kind == Kind::Text) > 2 * data + 2;
        data > 0 && !is_sentence && !is_caption(self.cells[0])
    }
}

#[derive(Clone)]
pub struct Sample<'a> {
    pub delimiter: u8,
    pub lines: Vec<Line<'a>>,
}

impl<'a> Sample<'a> {
    pub fn new(text: &'a [u8], first_line: u64, delimiter: u8) -> Self {
        let (mut lines, mut number) = (Vec::new(), first_line);
        for (start, record) in records(text, delimiter).take(MAX_LINES) {
            if start > ENOUGH_BYTES && lines.len() >= MIN_LINES {
                break;
            }
            let mut line = Line { number, start, text: record.text, cells: Vec::new(), kinds: Vec::new() };
            let mut cells = Vec::new();
            if !line.is_filler(delimiter) && split(record.text, delimiter, &mut cells).is_ok() {
                line.set_cells(cells);
            }
            lines.push(line);
            number += record.lines;
        }
        Self { delimiter, lines }
    }

    pub fn data(&self) -> impl Iterator<Item = &Line<'a>> {
        self.lines.iter().filter(|line| line.has_data(self.delimiter))
    }

    /// The commonest number of fields among lines with data, and how many lines have it.
    pub fn usual_width(&self) -> Option<(usize, usize)> {
        let mut tally = BTreeMap::<usize, (usize, u64)>::new();
        for line in self.data() {
            let (count, last) = tally.entry(line.cells.len()).or_default();
            (*count, *last) = (*count + 1, line.number);
        }
        // Metadata comes first, so the later lines win a tie.
        tally.into_iter().max_by_key(|&(_, rank)| rank).map(|(width, (count, _))| (width, count))
    }
}
