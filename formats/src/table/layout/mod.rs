//! How a table is laid out, judged from its first lines. Every row is later checked against this.

mod body;
mod columns;
mod decimal;
mod delimiter;
mod doubts;
mod header;
mod sample;
pub mod vocabulary;

use self::body::Body;
use self::columns::Columns;
pub use self::columns::KeySource;
pub use self::decimal::Decimal;
use self::header::Header;
use self::sample::Sample;
use super::MAX_COLUMNS;
use super::text::aligned::Alignment;
use super::text::cell::{Kind, whole_number};
use super::text::decode::quoted;
use super::text::record::SPACES;
use crate::{Error, Result, TableOptions};

pub struct Layout {
    pub delimiter: u8,
    pub alignment: Option<Alignment>,
    pub decimal: Decimal,
    /// One for each column. An unnamed column's is empty.
    pub names: Vec<String>,
    pub kinds: Vec<Kind>,
    /// The fields of a usual row.
    pub width: usize,
    /// The fields that a row cannot do without.
    pub least_width: usize,
    pub value: usize,
    pub keys: Vec<KeySource>,
    /// A column of dates, or of years, months or days.
    pub anchor: Option<usize>,
    /// The lines above the rows, which come again where files were joined.
    pub preamble: Vec<Vec<u8>>,
    /// The header's place in `preamble`.
    pub header: Option<usize>,
    /// Where the first row starts, and its line.
    pub start: (usize, u64),
    pub notices: Vec<String>,
}

impl Layout {
    /// `text` is whole lines from the start of the file, of which the first is number `first_line`.
    pub fn detect(text: &[u8], first_line: u64, options: &TableOptions) -> Result<Self> {
        let mut sample = delimiter::sampled(text, first_line, options)?;
        if let Some(line) = sample.lines.iter().find(|line| line.cells.len() > MAX_COLUMNS) {
            let cause = format!("it has {} fields, and the limit is {MAX_COLUMNS}", line.cells.len());
            return Err(Error::Line { number: line.number, cause });
        }
        let (body, header) = body_and_header(&mut sample, options.header)?;
        let (width, delimiter, first) = (body.kinds.len(), sample.delimiter, &sample.lines[body.first]);

        let mut names = header.as_ref().map_or(Vec::new(), |header| header.names.clone());
        let (header_width, mut kinds) = (names.len(), body.kinds);
        names.resize(width.max(header_width), String::new());
        kinds.resize(names.len(), Kind::Missing);
        let header_line = header.as_ref().map(|header| sample.lines[header.index].number);
        let mut columns = Columns {
            names,
            kinds,
            rows: sample.lines[body.first..].iter().filter(|line| line.has_data(delimiter)).collect(),
            doubtful_header: header_line.filter(|_| header.as_ref().is_some_and(|header| header.is_doubtful)),
        };
        if header.is_none() {
            columns.name_by_layout();
        } else if delimiter == b',' && header_width < width && options.decimal.is_none() {
            expect_no_split_decimals(&columns, width)?;
        }
        let keys = options.by.iter().map(|wanted| columns.key(wanted, options.date_order));
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let value = columns.value(options.column.as_deref(), &keys)?;
        let decimal = match options.decimal {
            Some(mark) => Decimal { mark, is_known: true },
            None => Decimal::of(&columns, value, delimiter)?,
        };

        let anchor = columns.anchor(value);
        let notices = [
            doubts::about_points(&columns, value).filter(|_| !decimal.is_known && delimiter == b';'),
            header_line.and_then(|number| doubts::about_names(&columns, number, header_width, width)),
            sample.lines[..body.first]
                .last()
                .and_then(|above| doubts::about_comment(above, delimiter, &columns, width)),
            // Beside dates, a total has none, and is refused.
            doubts::about_totals(&columns, value, decimal.mark).filter(|_| anchor.is_none()),
            keys.iter().find_map(|key| doubts::about_dates(&columns, key)),
        ];
        let notices = notices.into_iter().flatten().collect();
        Ok(Self {
            delimiter,
            alignment: body.alignment,
            decimal,
            least_width: least_width(&columns, width, delimiter),
            anchor,
            names: columns.names,
            kinds: columns.kinds,
            width,
            value,
            keys,
            preamble: sample.lines[..body.first].iter().map(|line| line.text.to_vec()).collect(),
            header: header.map(|header| header.index),
            start: (first.start, first.number),
            notices,
        })
    }
}

fn body_and_header(sample: &mut Sample, header_line: Option<u64>) -> Result<(Body, Option<Header>)> {
    let Some(number) = header_line.filter(|&number| number > 0) else {
        let mut body = Body::find(sample, 0, header_line.is_none())?;
        let header = header_line.is_none().then(|| Header::find(sample, &mut body)).flatten();
        body.expect_no_table_above(sample)?;
        return Ok((body, header));
    };
    let refuse = |cause: &str| Error::Line { number, cause: cause.into() };
    let index = sample.lines.iter().position(|line| line.number == number);
    let index =
        index.ok_or_else(|| refuse("--header names it, but it is not among the first lines; see --lines"))?;
    sample.lines[..=index].iter_mut().for_each(|line| line.set_cells(Vec::new()));
    let mut body = Body::find(sample, index + 1, false)?;
    let header = Header::at(sample, &body, index, true);
    let mut header = header.ok_or_else(|| refuse("its names do not fit the columns below it"))?;
    header.is_doubtful = false;
    header.claim_rows_below(sample, &mut body);
    Ok((body, Some(header)))
}

/// Under `day,temperature`, the row `3,21,5` may hold 21.5.
fn expect_no_split_decimals(columns: &Columns, width: usize) -> Result<()> {
    let has_points = columns.rows.iter().any(|row| {
        row.cells.iter().zip(&row.kinds).any(|(cell, kind)| kind.is_numeric() && cell.contains(&b'.'))
    });
    let ends_in_digits = columns.mostly(width - 1, |cell| whole_number(cell).is_some());
    match columns.rows.iter().find(|row| row.cells.len() == width) {
        Some(row) if ends_in_digits && !has_points && columns.kinds[width - 2].is_numeric() => {
            Err(Error::Line {
                number: row.number,
                cause: format!(
                    "{} has more fields than the header, as if decimal commas had split its numbers; \
                 if they have not, pass --decimal .",
                    quoted(row.text)
                ),
            })
        }
        _ => Ok(()),
    }
}

/// Rows may stop short where many do, or where only notes follow an unused column.
fn least_width(columns: &Columns, width: usize, delimiter: u8) -> usize {
    let mut rows_of = vec![0; width];
    columns.rows.iter().filter(|row| row.cells.len() < width).for_each(|row| rows_of[row.cells.len()] += 1);
    let last_datum = columns.kinds.iter().rposition(|kind| kind.is_datum()).unwrap_or(0);
    let is_optional = |column: usize| {
        let is_past_header =
            !columns.names[0].is_empty() && columns.names[column..].iter().all(String::is_empty);
        let is_unused =
            is_past_header || (columns.names[column].is_empty() && columns.kinds[column] == Kind::Missing);
        let is_common = rows_of[column] > 1 && 4 * rows_of[column] >= columns.rows.len();
        // Between spaces, a short row does not show which of its numbers is absent.
        if column > last_datum { is_unused || is_common } else { is_common && delimiter != SPACES }
    };
    (1..width).find(|&column| is_optional(column)).unwrap_or(width)
}
