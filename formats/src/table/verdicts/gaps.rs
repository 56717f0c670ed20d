//! The lines between rows, which may part two tables or hide a sample.

use crate::table::findings::{Finding, Question};
use crate::table::layout::Layout;
use crate::table::parsed::{Gap, Rows};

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
        let is_parted = has & Gap::HEADER != 0 || (has & (Gap::BLANK | Gap::EMPTY_ROW) != 0 && is_commented);
        let has_title = has & Gap::COMMENT != 0 && is_parted && options.comments.is_none();
        if row > 0 && (has_title || (has & Gap::HEADER != 0 && layout.has_rows_above)) {
            let remedy = if has_title { ", or read on with --comments skip" } else { "" };
            let remedy = format!("choose one with --lines -{} or --lines {line}-{remedy}", line - 1);
            return rows.findings.ask(line, Question::new("another table may start here".into(), remedy));
        } else if has & Gap::EMPTY_ROW != 0 && options.evenly_spaced {
            let remedy = "fill it in, or pass --skip-empty-rows if no sample is missing";
            rows.findings
                .ask(line, Question::new("an empty row would shift the samples below it".into(), remedy));
        } else if has & Gap::EMPTY_ROW != 0 && layout.width == 1 {
            rows.findings
                .add(Finding::Notice("a blank line is skipped"), line, || "it is no missing value".into());
        }
    }
}
