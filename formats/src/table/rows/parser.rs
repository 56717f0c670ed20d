//! What a thread keeps while it parses.

use crate::table::findings::{Finding, Question};
use crate::table::groups::Coder;
use crate::table::layout::Layout;
use crate::table::parsed::Rows;
use crate::table::text::cell::quoted;

/// One thread's parser, and what it has made of its current block, whose lines count from 0.
pub struct Parser<'a> {
    pub layout: &'a Layout<'a>,
    pub coder: Coder<'a>,
    /// The decimal mark, once a number with it needs no second look.
    pub mark: Option<u8>,
    /// Whether the record has no line end.
    pub is_unended: bool,
    pub rows: Rows,
}

impl<'a> Parser<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let coder = Coder::new(&layout.keys, layout.syntax.options);
        Self { layout, coder, mark: layout.marks.trusted, is_unended: false, rows: Rows::default() }
    }

    pub fn note(&mut self, finding: Finding, text: &[u8]) {
        self.rows.findings.add(finding, self.rows.line, || quoted(text));
    }

    pub fn ask(&mut self, question: Question) {
        self.rows.findings.ask(self.rows.line, question);
    }
}

pub fn cell<'t>(cells: &[&'t [u8]], column: usize) -> &'t [u8] {
    cells.get(column).copied().unwrap_or_default()
}
