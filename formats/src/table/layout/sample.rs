//! Lines, split into cells.

use std::collections::BTreeMap;

use crate::table::blocks::Start;
use crate::table::text::aligned::Alignment;
use crate::table::text::cell::{Kind, is_listed, is_year, text_of};
use crate::table::text::record::{SPACES, comment_of, is_blank, is_rule, records, split};
use crate::table::vocabulary::{Role, is_caption, is_prose, role_of};
use crate::{Doubtful, TableOptions};

const MAX_LINES: usize = 4000;
/// Long lines end the sample here, once it has `MIN_LINES`.
const ENOUGH_BYTES: usize = 1 << 19;
const MIN_LINES: usize = 200;

/// How a line becomes cells.
#[derive(Clone)]
pub struct Syntax<'a> {
    pub options: &'a TableOptions,
    pub delimiter: u8,
    pub alignment: Option<Alignment>,
}

#[derive(Default)]
pub struct Line<'a> {
    /// In the file, from 1.
    pub number: u64,
    /// Where it starts in the sampled text.
    pub start: usize,
    pub text: &'a [u8],
    /// None for a filler, or bad quoting.
    pub cells: Vec<&'a [u8]>,
    pub kinds: Vec<Kind>,
    pub is_blank: bool,
    /// Whether it is blank, a rule or a comment.
    pub is_filler: bool,
    /// Whether it could be a row of some table.
    pub has_data: bool,
}

impl Syntax<'_> {
    /// Replaces `cells` with those of `text`.
    pub fn split<'t>(&self, text: &'t [u8], cells: &mut Vec<&'t [u8]>) -> Result<(), &'static str> {
        if self.alignment.as_ref().is_some_and(|alignment| alignment.split(text, cells)) {
            return Ok(());
        }
        split(text, self.delimiter, cells)?;
        if self.options.spaced_names && self.delimiter == SPACES {
            let at = |cell: &[u8]| cell.as_ptr().addr() - text.as_ptr().addr();
            let has_data = cells.iter().any(|cell| self.kind(cell) != Kind::Text);
            cells.dedup_by(|word, name| {
                let goes_on = has_data && self.kind(word) == Kind::Text && self.kind(name) == Kind::Text;
                goes_on.then(|| *name = &text[at(name)..at(word) + word.len()]).is_some()
            });
        }
        Ok(())
    }

    /// As [`Kind::of`], with the user's own marks for a missing value.
    pub fn kind(&self, cell: &[u8]) -> Kind {
        let kind = Kind::of(cell);
        if kind == Kind::Text && is_listed(&self.options.missing, cell) { Kind::Missing } else { kind }
    }

    pub fn is_comment(&self, text: &[u8]) -> bool {
        self.options.comments != Some(Doubtful::Keep) && comment_of(text).is_some()
    }

    /// The text as a row, whatever else it may be.
    pub fn row<'t>(&self, text: &'t [u8]) -> Line<'t> {
        let mut cells = Vec::new();
        self.split(text, &mut cells).unwrap_or_else(|_| cells.clear());
        let kinds: Vec<_> = cells.iter().map(|cell| self.kind(cell)).collect();
        let data = kinds.iter().filter(|kind| kind.is_datum()).count();
        let words = kinds.iter().filter(|&&kind| kind == Kind::Text).count();
        let has_data = data > 0 && (self.delimiter != SPACES || words <= 2 * data + 2);
        Line { text, cells, kinds, has_data, ..Line::default() }
    }

    pub fn sample<'t>(&self, start: &Start<'t>) -> Vec<Line<'t>> {
        let (mut lines, mut number) = (Vec::new(), start.first_line);
        for (at, record) in records(start.text, self.delimiter).take(MAX_LINES) {
            if at > ENOUGH_BYTES && lines.len() >= MIN_LINES {
                break;
            }
            let (text, is_blank) = (record.text, is_blank(record.text, self.delimiter));
            let is_filler = is_blank || is_rule(text) || self.is_comment(text);
            let line = if is_filler {
                Line { text, is_blank, is_filler, ..Line::default() }
            } else {
                self.row(text)
            };
            lines.push(Line { number, start: at, ..line });
            number += record.lines;
        }
        lines
    }
}

impl Line<'_> {
    /// Whether it is a whole row for columns of these kinds.
    pub fn suits(&self, columns: &[Kind]) -> bool {
        self.kinds.len() == columns.len()
            && self.kinds.iter().zip(columns).all(|(kind, &column)| kind.suits(column))
    }

    /// Whether it is like a row, if a faulty one. One with too many fields may agree from the right.
    pub fn resembles_row(&self, columns: &[Kind]) -> bool {
        let compared = || self.kinds.iter().zip(columns).filter(|(_, column)| column.is_datum());
        let agreeing = compared().filter(|&(kind, &column)| kind.is_datum() && kind.suits(column)).count();
        let clashing = compared().filter(|&(kind, &column)| !kind.suits(column)).count();
        let ends_alike = self.kinds.len() > columns.len()
            && columns[0] == Kind::Text
            && self.kinds.ends_with(&columns[1..])
            && !(self.cells.last().is_some_and(|cell| is_year(cell)) && is_prose(&text_of(self.text)));
        let is_title = self.kinds.len() != columns.len()
            && (clashing > 1 || columns[0].is_datum() && self.kinds.first() == Some(&Kind::Text));
        ends_alike || (agreeing >= clashing.max(1) && !is_title)
    }

    /// Whether it has a usual name over a column of numbers or dates.
    pub fn has_known_name(&self, columns: &[Kind]) -> bool {
        let over_data = self.cells.iter().zip(columns).filter(|(_, column)| column.is_datum());
        over_data.filter_map(|(cell, _)| role_of(&text_of(cell))).any(|role| role != Role::Label)
    }
}

/// The commonest number of fields among lines with data, and how many lines have it.
pub fn usual_width(lines: &[Line]) -> Option<(usize, usize)> {
    let mut tally = BTreeMap::<usize, (usize, usize, u64)>::new();
    for line in lines.iter().filter(|line| line.has_data) {
        let (plain, all, last) = tally.entry(line.cells.len()).or_default();
        (*plain, *all, *last) = (*plain + usize::from(!is_caption(line.cells[0])), *all + 1, line.number);
    }
    // Metadata comes first, so the later lines win a tie.
    tally.into_iter().max_by_key(|&(_, rank)| rank).map(|(width, (_, count, _))| (width, count))
}
