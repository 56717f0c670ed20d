//! The lines between rows. They tell each row's line, and may part two tables or hide a sample.

use super::Rows;
use crate::table::findings::{Finding, Question};
use crate::table::layout::Layout;

pub const BLANK: u8 = 1;
/// A row with every cell empty.
pub const EMPTY_ROW: u8 = 2;
/// One that was not above the rows too.
pub const COMMENT: u8 = 4;
pub const HEADER: u8 = 8;

pub struct Gap {
    /// The row below it.
    pub row: usize,
    pub lines: u64,
    pub has: u8,
}

impl Rows {
    pub fn pass_over(&mut self, row: usize, lines: u64, has: u8) {
        match self.gaps.last_mut() {
            Some(gap) if gap.row == row => (gap.lines, gap.has) = (gap.lines + lines, gap.has | has),
            _ => self.gaps.extend((lines > 0).then_some(Gap { row, lines, has })),
        }
    }

    /// The line of each of some rising rows.
    pub fn lines_of(&self, rows: impl IntoIterator<Item = usize>, layout: &Layout) -> Vec<u64> {
        let (mut gaps, mut first) = (self.gaps.iter().peekable(), layout.first_line);
        let line = |row: usize| {
            first +=
                std::iter::from_fn(|| gaps.next_if(|gap| gap.row <= row)).map(|gap| gap.lines).sum::<u64>();
            first + row as u64
        };
        rows.into_iter().map(line).collect()
    }
}

pub fn settle(rows: &mut Rows, spare: &[usize], layout: &Layout) {
    let options = layout.syntax.options;
    let end =
        (0..rows.values.len()).rfind(|row| spare.binary_search(row).is_err()).map_or(0, |last| last + 1);
    let is_commented =
        layout.preamble.iter().chain(&layout.header).any(|text| layout.syntax.is_comment(text));
    let mut passed = layout.first_line;
    for &Gap { row, lines, has } in rows.gaps.iter().take_while(|gap| gap.row < end) {
        let line = passed + row as u64;
        passed += lines;
        let is_parted = has & HEADER != 0 || (has & (BLANK | EMPTY_ROW) != 0 && is_commented);
        let has_title = has & COMMENT != 0 && is_parted && options.comments.is_none();
        if row > 0 && (has_title || (has & HEADER != 0 && layout.has_rows_above)) {
            let remedy = if has_title { ", or read on with --comments skip" } else { "" };
            let remedy = format!("choose one with --lines -{} or --lines {line}-{remedy}", line - 1);
            return rows.findings.ask(line, Question::new("another table may start here".into(), remedy));
        } else if has & EMPTY_ROW != 0 && options.evenly_spaced {
            let remedy = "fill it in, or pass --skip-empty-rows if no sample is missing";
            rows.findings
                .ask(line, Question::new("an empty row would shift the samples below it".into(), remedy));
        } else if has & EMPTY_ROW != 0 && layout.width == 1 {
            rows.findings
                .add(Finding::Notice("a blank line is skipped"), line, || "it is no missing value".into());
        }
    }
}
