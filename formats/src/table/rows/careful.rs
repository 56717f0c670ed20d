//! The rules for one record. Whatever the fast path passes over comes here.

use std::collections::HashSet;

use super::remarks::{Remark, Remarks};
use super::{footer, plain};
use crate::table::MAX_LINE_BYTES;
use crate::table::blocks::too_long;
use crate::table::groups::Coder;
use crate::table::layout::{Decimal, Layout};
use crate::table::text::cell::{Kind, is_missing};
use crate::table::text::decode::{quoted, text_of};
use crate::table::text::number::{is_flag, leading_number, value_with};
use crate::table::text::record::{comment_of, is_blank, is_rule, record_at, split};
use crate::{Error, Result, TableOptions};

/// One thread's parser, and what it has made of its current block.
pub struct Parser<'a> {
    pub layout: &'a Layout,
    options: &'a TableOptions,
    preamble: HashSet<&'a [u8]>,
    pub coder: Coder<'a>,
    pub values: Vec<f64>,
    pub codes: Vec<u32>,
    pub remarks: Remarks,
    /// Lines so far.
    pub line: u64,
}

impl Layout {
    /// Replaces `cells` with those of `record`.
    pub fn split<'t>(&self, record: &'t [u8], cells: &mut Vec<&'t [u8]>) -> Result<(), String> {
        if self.alignment.as_ref().is_some_and(|alignment| alignment.split(record, cells)) {
            return Ok(());
        }
        split(record, self.delimiter, cells)
            .map_err(|fault| format!("{} in {}", fault.cause(), quoted(record)))
    }

    fn title_of(&self, column: usize) -> String {
        match self.names[column].as_str() {
            "" => format!("column {}", column + 1),
            name => format!("column {}", quoted(name.as_bytes())),
        }
    }
}

impl<'a> Parser<'a> {
    pub fn new(layout: &'a Layout, options: &'a TableOptions) -> Self {
        Self {
            layout,
            options,
            preamble: layout.preamble.iter().map(Vec::as_slice).collect(),
            coder: Coder::new(&layout.keys),
            values: Vec::new(),
            codes: Vec::new(),
            remarks: Remarks::default(),
            line: 0,
        }
    }

    /// Parses a block. An error's line is counted from the block's start, as 0.
    pub fn parse(&mut self, block: &[u8], is_last: bool) -> Result<()> {
        self.values.clear();
        self.codes.clear();
        self.line = 0;
        let layout = self.layout;
        let rows_end = if is_last { footer::start(block, layout) } else { block.len() };
        let (mut at, mut cells, is_plain) = (0, Vec::new(), plain::suits(layout));
        // The fast path is tried less often while it finds nothing to do.
        let (mut misses, mut pause) = (0, 0);
        while at < block.len() {
            if is_plain && pause == 0 && at < rows_end {
                let reached = plain::parse(&block[..rows_end], at, self);
                misses = if reached == at { misses + 1 } else { 0 };
                (at, pause) = (reached, if misses > 8 { 16 } else { 0 });
            } else {
                pause -= u32::from(pause > 0);
            }
            let record = record_at(block, at, layout.delimiter);
            let is_row = if record.text.len() > MAX_LINE_BYTES {
                return Err(Error::Line { number: self.line, cause: too_long() });
            } else if is_blank(record.text, layout.delimiter) {
                // In a single column, a spreadsheet's empty cell looks the same.
                if layout.width == 1 && at < rows_end {
                    self.remarks.add(Remark::Blank, self.line, String::new);
                }
                false
            } else if at >= rows_end {
                self.remarks.add(Remark::Footer, self.line, || quoted(record.text));
                false
            } else {
                self.record(record.text, &mut cells)?
            };
            self.remarks.skipped += if is_row { 0 } else { record.lines };
            (at, self.line) = (record.next, self.line + record.lines);
        }
        Ok(())
    }

    /// Returns whether the record is a row.
    fn record<'t>(&mut self, text: &'t [u8], cells: &mut Vec<&'t [u8]>) -> Result<bool> {
        let layout = self.layout;
        if layout.header.is_some_and(|header| layout.preamble[header] == text) {
            self.remarks.add(Remark::RepeatedHeader, self.line, || quoted(text));
            return Ok(false);
        } else if comment_of(text).is_some() {
            self.remarks.add(Remark::Comment, self.line, || quoted(text));
            return Ok(false);
        } else if is_rule(text) && layout.width > 1 && !text.contains(&layout.delimiter) {
            return Ok(false);
        }
        match layout.split(text, cells).and_then(|()| self.row(text, cells)) {
            Ok(is_row) => return Ok(is_row),
            Err(_) if self.preamble.contains(text) => {}
            Err(cause) if self.options.skip_malformed => {
                self.remarks.add(Remark::Malformed, self.line, || cause)
            }
            Err(cause) => {
                let options = if cause.contains("--") { "" } else { "; see --skip-malformed and --lines" };
                return Err(Error::Line { number: self.line, cause: cause + options });
            }
        }
        Ok(false)
    }

    /// Returns whether it is a row. A line with neither its date nor a value is none.
    fn row(&mut self, text: &[u8], cells: &[&[u8]]) -> Result<bool, String> {
        let layout = self.layout;
        let cell = |column: usize| cells.get(column).copied().unwrap_or_default();
        if cells.len() != layout.width && !self.has_harmless_width(cells) {
            return Err(format!(
                "expected {} fields, found {} in {}",
                layout.width,
                cells.len(),
                quoted(text)
            ));
        }
        if let Some(anchor) = layout.anchor
            && !cell(anchor).first().is_some_and(u8::is_ascii_digit)
            && Kind::of(cell(anchor)) == Kind::Text
        {
            return Err(format!(
                "{} in {} is not a date or a part of one",
                quoted(cell(anchor)),
                layout.title_of(anchor)
            ));
        }
        let lacks_date =
            layout.anchor.is_some_and(|anchor| layout.kinds[anchor] == Kind::Date && cell(anchor).is_empty());
        if lacks_date && is_missing(cell(layout.value)) {
            return Ok(false);
        }
        let (value, remark) = self.value(cell(layout.value))?;
        if !layout.keys.is_empty() {
            self.codes.push(self.coder.code(cell)?);
        }
        self.values.push(value);
        if let Some(remark) = remark {
            self.remarks.add(remark, self.line, || quoted(cell(layout.value)));
        }
        if let Some(extra) = cells.iter().skip(layout.names.len()).find(|cell| !cell.is_empty()) {
            self.remarks.add(Remark::ExtraFields, self.line, || quoted(extra));
        }
        Ok(true)
    }

    /// Whether a row of an unusual width shows that none of its cells has moved to another column.
    fn has_harmless_width(&self, cells: &[&[u8]]) -> bool {
        let Layout { kinds, least_width, names, .. } = self.layout;
        let is_in_place = |(column, cell): (usize, &&[u8])| match (Kind::of(cell), kinds.get(column)) {
            (kind, Some(&usual)) if usual.is_datum() => kind.suits(usual),
            (_, Some(Kind::Missing)) if !names[column].is_empty() => true,
            (Kind::Missing, None) => false,
            (kind, _) => !kind.is_datum(),
        };
        cells.len() >= *least_width && cells.iter().enumerate().all(is_in_place)
    }

    fn value(&self, cell: &[u8]) -> Result<(f64, Option<Remark>), String> {
        let Decimal { mark, is_known } = self.layout.decimal;
        let lists = |list: &[String], text: &[u8]| !list.is_empty() && list.contains(&text_of(text));
        let number = leading_number(cell, mark);
        match &number {
            Some(number) if number.suffix.is_empty() && !number.grouped => return Ok((number.value, None)),
            _ if is_missing(cell) || lists(&self.options.missing, cell) => return Ok((f64::NAN, None)),
            Some(number) if is_flag(number.suffix) || lists(&self.options.flags, number.suffix) => {
                if number.grouped && !is_known && cell.contains(&b',') {
                    return Err(Decimal::doubt(cell));
                }
                return Ok((
                    number.value,
                    Some(if number.grouped { Remark::Grouped } else { Remark::Flagged }),
                ));
            }
            _ => {}
        }
        let other_mark = if mark == b'.' { b',' } else { b'.' };
        let advice = match (value_with(cell, mark), value_with(cell, other_mark)) {
            (Some(number), _) => {
                format!("; to read the number before it, pass --flag {}", quoted(number.suffix))
            }
            (None, Some(_)) => format!(" with the decimal mark '{}'; see --decimal", char::from(mark)),
            (None, None) => "; see --missing, --skip-malformed and --lines".into(),
        };
        Err(format!(
            "{} in {} is not a number{advice}",
            quoted(cell),
            self.layout.title_of(self.layout.value)
        ))
    }
}
