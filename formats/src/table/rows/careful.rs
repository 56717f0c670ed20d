//! The rules for one record. Whatever the fast path passes over comes here.

use super::parser::{Parser, cell};
use super::plain;
use crate::Result;
use crate::table::blocks::{MAX_LINE_BYTES, too_long};
use crate::table::findings::{Finding, Question};
use crate::table::layout::Layout;
use crate::table::parsed::{Gap, Suspect};
use crate::table::text::cell::{Kind, is_missing, quoted, text_of};
use crate::table::text::number::{Number, value_with};
use crate::table::text::record::{SPACES, is_blank, is_rule, record_at};
use crate::table::vocabulary::folded;

impl Parser<'_> {
    pub fn parse(&mut self, block: &[u8]) -> Result<()> {
        let (mut at, mut cells, is_plain) = (0, Vec::new(), plain::suits(self.layout));
        // The fast path is tried less often while it finds nothing to do.
        let mut misses = 0;
        while at < block.len() {
            let reached =
                if is_plain && (misses < 8 || misses % 16 == 0) { plain::parse(block, at, self) } else { at };
            misses = if reached == at { misses + 1 } else { 0 };
            let record = record_at(block, reached, self.layout.syntax.delimiter);
            if record.text.len() > MAX_LINE_BYTES {
                return Err(too_long(self.rows.line));
            }
            self.is_unended = record.next == reached + record.text.len();
            let (gap, rows) = (self.record(record.text, &mut cells), &mut self.rows);
            rows.pass_over(rows.values.len(), record.lines - u64::from(gap.is_none()), gap.unwrap_or(0));
            rows.skipped += gap.map_or(0, |_| record.lines);
            (at, rows.line) = (record.next, rows.line + record.lines);
        }
        Ok(())
    }

    /// Adds a row, or else says what kind of gap the record is.
    fn record<'t>(&mut self, text: &'t [u8], cells: &mut Vec<&'t [u8]>) -> Option<u8> {
        let (layout, syntax) = (self.layout, &self.layout.syntax);
        let has_cells =
            || layout.width == 1 || (syntax.delimiter != SPACES && text.contains(&syntax.delimiter));
        if is_blank(text, syntax.delimiter) {
            return Some(if has_cells() { Gap::EMPTY_ROW } else { Gap::BLANK });
        } else if layout.header.as_deref() == Some(text) {
            self.note(Finding::Notice("the header comes again, and the rows below it are read too"), text);
            return Some(Gap::HEADER);
        } else if layout.preamble.contains(text) || (is_rule(text) && (text[0] == b'`' || !has_cells())) {
            return Some(0);
        } else if syntax.is_comment(text) && !(layout.width == 1 && text.len() > 2 && is_missing(text)) {
            let line = syntax.row(text);
            let has_value = line.kinds.get(layout.value).is_some_and(|kind| kind.is_numeric());
            if has_value && line.suits(&layout.kinds[..layout.width]) && syntax.options.comments.is_none() {
                let cause = format!("{} may be a comment or a row", quoted(text));
                self.ask(Question::new(cause, "pass --comments keep or --comments skip"));
            }
            self.note(Finding::Notice("a comment is skipped"), text);
            return Some(Gap::COMMENT);
        }
        let question = match syntax.split(text, cells) {
            Ok(()) => self.row(text, cells).err()?,
            Err(cause) => Question::malformed(format!("{cause} in {}", quoted(text))),
        };
        let names = layout.names.iter().map(|name| folded(name));
        if layout.header.is_some() && names.eq(cells.iter().map(|cell| folded(&text_of(cell)))) {
            return Some(Gap::HEADER);
        } else if syntax.options.skip_malformed && question.is_skippable {
            self.note(Finding::Notice("a malformed line is skipped"), text);
        } else {
            self.ask(question);
        }
        Some(0)
    }

    fn row(&mut self, text: &[u8], cells: &[&[u8]]) -> Result<(), Question> {
        let layout = self.layout;
        let fits = cells.len() == layout.width || self.has_harmless_width(cells);
        let value = if fits { self.value(cells) } else { Err(self.about_width(text, cells)) };
        let coded =
            (!layout.keys.is_empty()).then(|| self.coder.code(|column| cell(cells, column))).transpose();
        let (code, key_fault) = (*coded.as_ref().unwrap_or(&None), coded.err().filter(|_| fits));
        if let Some(doubt) = self.doubt(text, cells, fits, matches!(value, Ok(Some(_)))) {
            // A total may have fewer fields than the rows.
            let mut numbers = cells.iter().filter_map(|cell| value_with(cell, self.mark.unwrap_or(b'.')));
            let only = numbers.next().filter(|_| !fits && numbers.next().is_none());
            let number = *value.as_ref().unwrap_or(&only);
            let (row, decimals) = (self.rows.values.len(), number.and_then(|number| number.decimals));
            let fault = value.err().or(key_fault).map(Box::new);
            self.rows.suspects.push(Suspect { row, doubt, decimals, fault, text: quoted(text) });
            self.push(number, code);
            return Ok(());
        }
        match key_fault {
            Some(fault) if fault.is_skippable => return Err(fault),
            // The value may raise a question too.
            Some(fault) => self.ask(fault),
            None => {}
        }
        self.push(value?, code);
        if let Some(extra) = cells.iter().skip(layout.names.len()).find(|cell| !cell.is_empty()) {
            self.note(Finding::Notice("text after the last column is passed over"), extra);
        }
        Ok(())
    }

    /// A row without a `code` is taken out again, or its file refused.
    fn push(&mut self, number: Option<Number>, code: Option<u32>) {
        if let Some(residue) = number.and_then(|number| number.residue) {
            self.rows.residues.resize(self.rows.values.len(), 0);
            self.rows.residues.push(residue);
        }
        if !self.layout.keys.is_empty() {
            self.rows.ids.extend(code.or_else(|| self.coder.code(|_| &[]).ok()));
        }
        self.rows.values.push(number.map_or(f64::NAN, |number| number.value));
    }

    /// Whether a row of an unusual width shows that none of its cells has moved to another column.
    fn has_harmless_width(&self, cells: &[&[u8]]) -> bool {
        let Layout { kinds, least_width, names, syntax, .. } = self.layout;
        let is_in_place = |(column, cell): (usize, &&[u8])| match (syntax.kind(cell), kinds.get(column)) {
            (kind, Some(&usual)) if usual.is_datum() => kind.suits(usual),
            (_, Some(Kind::Missing)) if !names[column].is_empty() => true,
            (Kind::Missing, None) => cell.is_empty(),
            (kind, _) => !kind.is_datum(),
        };
        cells.len() >= *least_width && cells.iter().enumerate().all(is_in_place)
    }

    fn about_width(&self, text: &[u8], cells: &[&[u8]]) -> Question {
        let Layout { syntax, width, kinds, .. } = self.layout;
        let cause = format!("expected {width} fields, found {} in {}", cells.len(), quoted(text));
        let has_words = |kinds: &[Kind]| kinds.windows(2).any(|pair| pair == [Kind::Text; 2]);
        if syntax.delimiter == SPACES && (has_words(kinds) || has_words(&syntax.row(text).kinds)) {
            return Question::new(cause, "if names have spaces, pass --spaced-names").or_skip();
        }
        Question::malformed(cause)
    }
}
