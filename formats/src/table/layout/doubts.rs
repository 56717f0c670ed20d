//! Notices about what the first lines leave open, where one reading is much the likelier.

use super::columns::{Columns, KeySource};
use super::sample::Line;
use super::vocabulary::is_summary;
use crate::table::text::cell::Kind;
use crate::table::text::date::Date;
use crate::table::text::decode::quoted;
use crate::table::text::number::value_with;
use crate::table::text::record::{comment_of, split};

/// Between semicolons, `1.234` may well have thousands.
pub fn about_points(columns: &Columns, value: usize) -> Option<String> {
    let has_point = |row: &&&Line| row.cells.get(value).is_some_and(|cell| cell.contains(&b'.'));
    let row = columns.rows.iter().find(has_point)?;
    let cell = quoted(row.cells[value]);
    Some(format!("line {}: {cell} is read with a decimal point; for thousands, pass --decimal ,", row.number))
}

pub fn about_names(columns: &Columns, header_line: u64, header_width: usize, width: usize) -> Option<String> {
    let named = columns.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let widest = columns.rows.iter().map(|row| row.cells.len()).max().unwrap_or(width);
    let has_unnamed_numbers = columns.kinds[header_width..].contains(&Kind::Number);
    (named > widest || has_unnamed_numbers).then(|| {
        format!(
            "line {header_line} has {named} names for rows of {width} fields; they are matched from the left"
        )
    })
}

/// A total that is no footer: one above other rows, or a last row that only its value gives away.
pub fn about_totals(columns: &Columns, value: usize, mark: u8) -> Option<String> {
    let number = |row: &Line| Some(value_with(row.cells.get(value)?, mark)?.value);
    let rows: Vec<_> = columns.rows.iter().filter_map(|&row| Some((row, number(row)?))).collect();
    let is_labelled = |row: &Line| {
        let label = row.cells.iter().zip(&row.kinds).find(|(cell, _)| !cell.is_empty());
        label.is_some_and(|(cell, &kind)| kind == Kind::Text && is_summary(cell))
    };
    let end = rows.iter().rposition(|(row, _)| !is_labelled(row))?;
    let ((last, total), above) = (rows[end], &rows[..end]);
    let sum: f64 = above.iter().map(|(_, value)| value).sum();
    let is_sum = above.len() > 2 && !last.kinds[0].is_datum() && (total - sum).abs() < 1e-9 * sum.abs();
    let row = above.iter().map(|&(row, _)| row).find(|row| is_labelled(row)).or(is_sum.then_some(last))?;
    Some(format!(
        "line {}: {} may be a total, and is read as a row; see --lines",
        row.number,
        quoted(row.text)
    ))
}

/// A comment just above the rows that would pass for one, as `#1,2.5` does.
pub fn about_comment(above: &Line, delimiter: u8, columns: &Columns, width: usize) -> Option<String> {
    let mut cells = Vec::new();
    split(comment_of(above.text)?, delimiter, &mut cells).ok()?;
    let kinds = || cells.iter().map(|cell| Kind::of(cell)).zip(&columns.kinds);
    let is_row = cells.len() == width
        && kinds().all(|(kind, &column)| kind.suits(column))
        && kinds().any(|(kind, column)| kind.is_numeric() && column.is_numeric());
    is_row.then(|| format!("line {}: {} is skipped as a comment", above.number, quoted(above.text)))
}

/// Another column of dates that would give other groups.
pub fn about_dates(columns: &Columns, key: &KeySource) -> Option<String> {
    let (part, order) = key.of_date?;
    let part_in = |row: &Line, column: usize| Date::parse(row.cells.get(column)?)?.part(part, order).ok();
    let differs = |&other: &usize| {
        columns.has_dates(other)
            && columns.rows.iter().any(|row| {
                part_in(row, other).zip(part_in(row, key.column)).is_some_and(|(theirs, own)| theirs != own)
            })
    };
    let other = (0..columns.names.len()).find(differs)?;
    let [used, other] = [key.column, other].map(|column| columns.listed([column]));
    Some(format!("--by takes its dates from column {used}, not from column {other}"))
}
