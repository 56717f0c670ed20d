//! Which of a file's tables is the one to read. Two are never merged.

use std::collections::HashSet;

use super::sample::{Line, Syntax};
use super::table::Table;
use crate::table::findings::{Findings, Question};
use crate::table::text::cell::{Kind, is_year, text_of};
use crate::table::vocabulary::{is_metadata, is_prose, role_of};
use crate::{Error, Result};

const MAX_METADATA_ROWS: usize = 30;

/// The table to read, and where the next one starts. `is_whole` says that `lines` are all the file's.
pub fn choose<'a, 't>(
    lines: Vec<Line<'t>>,
    syntax: &Syntax<'a>,
    is_whole: bool,
    findings: &mut Findings,
) -> Result<(Table<'a, 't>, Option<usize>)> {
    let number = lines.iter().find(|line| !line.is_blank).map_or(1, |line| line.number);
    let mut tables = match syntax.options.header.filter(|&number| number > 0) {
        Some(number) => vec![under_header(lines, syntax, number)?],
        None => tables(lines, syntax),
    };
    let cause = "no rows with a number follow; see --delimiter, --lines and --comments keep".into();
    let main = tables.first().ok_or(Error::Line { number, cause })?;
    let mut rivals = Vec::from_iter((0..tables.len()).filter(|&at| at == 0 || !is_about(&tables[at], main)));
    if let Some(wanted) = &syntax.options.column {
        let has_name = |at: &usize| tables[*at].header.as_ref().is_some_and(|header| header.has_name(wanted));
        let named = Vec::from_iter(rivals.iter().copied().filter(has_name));
        // The other tables must be unmistakable, or a faulty row could part the one that is read.
        let is_apart = |later: &Table| is_whole && later.lines[0].is_blank && later.header.is_some();
        let is_unlike = |&at: &usize| tables[at].header.is_some() || tables[at].kinds != main.kinds;
        if matches!(named[..], [at] if tables[..at].iter().all(is_apart)) && rivals.iter().all(is_unlike) {
            rivals = named;
        }
    }
    if let [.., second, first] = rivals[..] {
        let top =
            |at: usize| tables[at].lines.iter().find(|line| !line.is_blank).map_or(1, |line| line.number);
        let (first, second) = (top(first), top(second));
        let remedy = format!("choose one with --lines {first}-{} or --lines {second}-", second - 1);
        findings.ask(second, Question::new("another table starts here".into(), remedy));
    }
    let end = rivals[0].checked_sub(1).map(|next| tables[next].lines[0].start);
    Ok((tables.swap_remove(rivals[0]), end))
}

fn under_header<'a, 't>(lines: Vec<Line<'t>>, syntax: &Syntax<'a>, number: u64) -> Result<Table<'a, 't>> {
    let refuse = |cause| Error::Line { number, cause: format!("--header names it, but {cause}") };
    let index = lines.iter().position(|line| line.number == number);
    let index = index.ok_or_else(|| refuse("it is not among the first lines; see --lines"))?;
    let table = Table::find(lines, syntax.clone(), Some(index)).filter(|table| table.header.is_some());
    table.ok_or_else(|| refuse("no rows that fit it follow"))
}

/// From the last to the first.
fn tables<'a, 't>(mut lines: Vec<Line<'t>>, syntax: &Syntax<'a>) -> Vec<Table<'a, 't>> {
    let (mut tables, mut starts) = (Vec::new(), starts(&lines));
    while !lines.is_empty() {
        let start = starts.pop().unwrap_or(0);
        let Some(mut table) = Table::find(lines.split_off(start), syntax.clone(), None) else { continue };
        let top = table.header.as_ref().map_or(table.first, |header| header.index);
        // What lies above the header may be a table too.
        if let Some(last) = table.lines[..top].iter().rposition(|line| line.has_data) {
            starts.push(start);
            lines.extend(table.lines.drain(..=last));
            table.first -= last + 1;
            table.header.iter_mut().for_each(|header| header.index -= last + 1);
        }
        tables.push(table);
    }
    tables
}

/// The index of each line that parts rows from a new header below them.
fn starts(lines: &[Line]) -> Vec<usize> {
    let (mut starts, mut last_row) = (Vec::new(), None);
    let (mut headings, mut labels) = (HashSet::new(), HashSet::new());
    for (index, line) in lines.iter().enumerate() {
        // A header may have years for its names.
        let has_years =
            line.has_data && line.cells.len() > 1 && line.cells[1..].iter().all(|cell| is_year(cell));
        if has_years
            && last_row.is_some()
            && lines[index - 1].is_blank
            && role_of(&text_of(line.cells[0])).is_some()
        {
            starts.push(index - 1);
        }
        last_row = if line.has_data { Some(index) } else { last_row };
        let Some(label) = line.cells.first().filter(|_| !line.has_data) else { continue };
        // Where files were joined, their first lines come again.
        let is_new = headings.insert(line.cells.concat().to_ascii_lowercase());
        let starts_alike = !labels.insert(label.to_ascii_lowercase());
        let below = lines[index..].iter().take(8).find(|line| line.has_data);
        let (Some(above), Some(Line { kinds, .. })) = (last_row, below) else { continue };
        let blank = (above..index).find(|&index| lines[index].is_blank);
        let over_data = line.kinds.iter().zip(kinds).filter(|(own, under)| !own.suits(**under)).count();
        let is_unlike = !lines[above].suits(kinds) || (blank.is_some() && (over_data > 1 || starts_alike));
        let is_named = role_of(&text_of(label)).is_some() && !label.contains(&b' ');
        let is_note = line.cells.len() != kinds.len() && is_prose(&text_of(line.text));
        let is_names = over_data > 0 && line.cells.len() + 1 >= kinds.len() && !is_note;
        if is_new && is_names && (is_unlike || is_named || line.has_known_name(kinds)) {
            starts.push(blank.unwrap_or(index));
            last_row = None;
        }
    }
    starts
}

/// Whether `table` is rather some facts about `main`, which lies below it.
fn is_about(table: &Table, main: &Table) -> bool {
    let (rows, header) =
        (table.rows().count(), table.header.as_ref().map(|header| &table.lines[header.index]));
    let keys = table.rows().filter(|row| is_metadata(row.cells[0])).count();
    let has_places = header.is_some_and(|header| {
        header.cells.iter().zip(&table.kinds).all(|(name, kind)| !kind.is_datum() || is_metadata(name))
    });
    // Where the first of some keys has a word for its value, it passes for a header.
    let is_key = |line: &Line| {
        let is_main =
            main.header.as_ref().is_some_and(|main| line.cells.first() == Some(&main.names[0].as_bytes()));
        line.cells.first().is_some_and(|key| is_metadata(key))
            && !line.has_known_name(&table.kinds)
            && !is_main
    };
    let has_keys = table.kinds[0] == Kind::Text && (2 * keys >= rows || header.is_some_and(is_key));
    let is_pairs = table.kinds[0] == Kind::Text && header.is_none() && main.header.is_some();
    let is_title = is_pairs && rows == 1 && main.lines[0].is_blank;
    let is_ragged = !table.rows().all(|row| row.suits(&table.kinds));
    let is_slight = rows < 2 || is_pairs || is_ragged || 10 * rows <= main.rows().count();
    rows <= MAX_METADATA_ROWS
        && (has_keys || has_places || is_title || (table.kinds != main.kinds && is_slight))
}
