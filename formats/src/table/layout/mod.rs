//! How a table is laid out, judged from its first lines. Every row is later checked against this.

mod columns;
mod dates;
mod delimiter;
mod header;
mod keys;
pub mod marks;
mod sample;
mod sections;
mod table;

use std::collections::HashSet;

use self::columns::Columns;
pub use self::keys::KeySource;
use self::marks::Marks;
use self::sample::Line;
use self::sample::Syntax;
use super::blocks::Start;
use super::findings::{Findings, Question};
use super::text::cell::{Kind, quoted, text_of};
use super::text::record::SPACES;
use super::vocabulary::{folded, is_measure, is_multiplier};
use crate::{Error, Result, TableOptions};

const MAX_COLUMNS: usize = 1 << 16;

pub struct Layout<'a> {
    pub syntax: Syntax<'a>,
    pub marks: Marks,
    /// One for each column. An unnamed column's is empty.
    pub names: Vec<String>,
    pub kinds: Vec<Kind>,
    /// The fields of a usual row.
    pub width: usize,
    /// The fields that a row cannot do without.
    pub least_width: usize,
    pub value: usize,
    pub keys: Vec<KeySource>,
    /// The columns where a total would have its label, unless that is in place of a number.
    pub labels: Vec<usize>,
    /// One of those, which nearly every row fills.
    pub filled: Option<usize>,
    /// A column of dates, or of years, months or days.
    pub anchor: Option<usize>,
    /// The column that holds the values' units, or would.
    pub unit: Option<usize>,
    /// The lines above the rows, which come again where files were joined.
    pub preamble: HashSet<Vec<u8>>,
    /// Whether one of them would then pass for a row.
    pub has_rows_above: bool,
    pub header: Option<Vec<u8>>,
    /// Where the rows start in the sample, and where they end if another table follows.
    pub bytes: (usize, Option<usize>),
    pub first_line: u64,
    /// Lines of the file outside those bytes, but for the header.
    pub skipped: u64,
}

impl<'a> Layout<'a> {
    pub fn detect(start: &Start, options: &'a TableOptions, findings: &mut Findings) -> Result<Self> {
        let (delimiter, lines) = delimiter::sampled(start, options, findings);
        if let Some(line) = lines.iter().find(|line| line.cells.len() > MAX_COLUMNS) {
            let cause = format!("it has {} fields, and the limit is {MAX_COLUMNS}", line.cells.len());
            return Err(Error::Line { number: line.number, cause });
        }
        let texts: Vec<_> = lines.iter().map(|line| (line.start, line.text)).collect();
        let is_last = |&(at, text): &(usize, &[u8])| start.text[at..].trim_ascii() == text.trim_ascii();
        let is_whole = start.is_whole_file && texts.last().is_some_and(is_last);
        let syntax = Syntax { options, delimiter, alignment: None };
        let (mut table, end) = sections::choose(lines, &syntax, is_whole, findings)?;
        table.question.take().into_iter().for_each(|(line, question)| findings.ask(line, question));

        let (columns, width, syntax) = (Columns::of(&table), table.kinds.len(), table.syntax.clone());
        let keys =
            options.by.iter().map(|wanted| columns.key(wanted, findings)).collect::<Result<Vec<_>>>()?;
        let key_columns: Vec<_> = keys.iter().map(|key| key.column).collect();
        let value = columns.value(&key_columns, findings)?;
        if delimiter == b',' && table.header.as_ref().is_some_and(|header| header.names.len() < width) {
            expect_no_split_numbers(&columns, findings);
        }
        let anchor = columns.anchor().filter(|&column| column != value && column < width);
        let is_label = |column: usize| column == 0 || columns.kinds[column] != Kind::Number;
        let mut labels =
            columns.matching(|column| if column < value { is_label(column) } else { Some(column) == anchor });
        labels.extend((1..width).find(|&column| value == 0 && columns.kinds[column] == Kind::Text));
        let is_filled =
            |&column: &usize| columns.mostly(column, |cell| !cell.is_empty()) || columns.rows.len() < 6;

        let first = table.lines.get(table.first);
        let (first_line, first_byte) = first.map_or((0, start.text.len()), |line| (line.number, line.start));
        let header = table.header.as_ref().map(|header| table.lines[header.index].text);
        let above = texts.iter().filter(|&&(at, text)| at < first_byte && Some(text) != header);
        let is_row = |line: &Line| line.has_data && line.suits(&table.kinds) && !syntax.is_comment(line.text);
        let (rows_above, preamble): (Vec<_>, Vec<_>) =
            above.map(|(_, text)| syntax.row(text)).partition(is_row);
        let below = texts.iter().filter(|&&(at, _)| end.is_some_and(|end| at >= end)).count() as u64;
        Ok(Self {
            marks: Marks::of(
                &columns.rows.iter().map(|row| &row.cells[..]).collect::<Vec<_>>(),
                value,
                &syntax,
            ),
            width,
            least_width: least_width(&columns, width, delimiter),
            value,
            keys,
            filled: labels.first().copied().filter(is_filled),
            labels,
            anchor,
            unit: unit_column(&columns, value, delimiter).filter(|column| !key_columns.contains(column)),
            preamble: preamble.iter().map(|line| line.text.to_vec()).collect(),
            has_rows_above: !rows_above.is_empty(),
            header: header.map(<[u8]>::to_vec),
            bytes: (first_byte, end),
            first_line,
            skipped: (first_line + below).saturating_sub(start.first_line + u64::from(header.is_some())),
            names: columns.names,
            kinds: columns.kinds,
            syntax,
        })
    }

    /// For a message.
    pub fn title(&self) -> String {
        match self.names[self.value].as_str() {
            "" => format!("column {}", self.value + 1),
            name => format!("column {}", quoted(name.as_bytes())),
        }
    }
}

/// A column named so, or else the word after the value, as in `900 ms`.
fn unit_column(columns: &Columns, value: usize, delimiter: u8) -> Option<usize> {
    let is_unit = |cell| is_measure(&text_of(cell)) || is_multiplier(&text_of(cell));
    let is_named = |column: usize| {
        matches!(&*folded(&columns.names[column]), "unit" | "units" | "uom" | "einheit" | "unité")
    };
    let named = columns.matching(|column| is_named(column) && columns.cells(column).any(is_unit));
    // Between commas, a single letter is rather a code of quality.
    let is_long = |cell: &[u8]| delimiter == SPACES || cell.len() > 1;
    let is_beside = match columns.names.get(value + 1) {
        Some(name) => name.is_empty() && columns.cells(value + 1).any(|cell| is_long(cell) && is_unit(cell)),
        None => delimiter == SPACES,
    };
    named.first().copied().or(is_beside.then_some(value + 1))
}

/// Under `day,amount`, the row `3,21,5` may hold 21.5, and `3,1,234.5` may hold 1234.5.
fn expect_no_split_numbers(columns: &Columns, findings: &mut Findings) {
    let digits = |cell: &[u8]| cell.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_fraction = |cell: &[u8]| Kind::of(cell).is_numeric() && cell.contains(&b'.');
    let full = Vec::from_iter(columns.rows.iter().filter(|row| row.cells.len() == columns.kinds.len()));
    let has_points = columns.options.decimal.is_some()
        || full.iter().any(|row| row.cells.iter().any(|cell| is_fraction(cell)));
    let may_be_split = |pair: &[&[u8]]| {
        let goes_on = (digits(pair[1]) > 0 && !has_points) || (digits(pair[1]) == 3 && digits(pair[0]) <= 3);
        goes_on && Kind::of(pair[0]).is_numeric() && !is_fraction(pair[0])
    };
    let is_split = |row: &&&Line| !row.text.ends_with(b",") && row.cells.windows(2).any(may_be_split);
    if let Some(Line { number, text, .. }) = full.first().filter(|_| full.iter().all(is_split)) {
        let cause =
            format!("{} has more fields than the header, as if commas had split its numbers", quoted(text));
        let remedy = format!(
            "put them in quotes, or else pass --header none --lines {number}- and the column's number"
        );
        findings.ask(*number, Question::new(cause, remedy));
    }
}

/// Rows may stop short where many do, or where only notes follow an unused column.
fn least_width(columns: &Columns, width: usize, delimiter: u8) -> usize {
    let last_datum = columns.kinds.iter().rposition(|kind| kind.is_datum()).unwrap_or(0);
    let last_name =
        columns.names.iter().rposition(|name| !name.is_empty()).filter(|_| !columns.names[0].is_empty());
    let mut rows_of = vec![0; width + 1];
    columns.rows.iter().for_each(|row| rows_of[row.cells.len().min(width)] += 1);
    let is_optional = |&column: &usize| {
        let is_unused = last_name.is_some_and(|last| column > last)
            || (columns.names[column].is_empty() && columns.kinds[column] == Kind::Missing);
        let is_common = rows_of[column] > 1 && 4 * rows_of[column] >= columns.rows.len();
        // Between spaces, a short row does not show which of its numbers is absent.
        if column > last_datum { is_unused || is_common } else { is_common && delimiter != SPACES }
    };
    (1..width).find(is_optional).unwrap_or(width)
}
