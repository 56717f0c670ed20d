//! What to read from a table, and the answers to the questions that it may raise.

use std::ops::RangeInclusive;

use crate::{Error, Result};

/// How to read a date whose spelling leaves that open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// `03/04/05` is the third of April.
    DayFirst,
    /// It is the fourth of March.
    MonthFirst,
    /// It is the fifth of April.
    YearFirst,
    /// `1701011200` is seconds since 1970, in UTC.
    Unix,
}

/// What to do with lines that may be rows, or may not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubtful {
    /// They are rows.
    Keep,
    /// They are not.
    Skip,
}

/// What to read from a table. What is left unset must be proved by the file, or is asked for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TableOptions {
    /// The column's name, or its number from 1.
    pub column: Option<String>,
    /// The columns to group by. `year`, `month` and `day` can also come from a date.
    pub by: Vec<String>,
    /// More marks for a missing value. `none` says that no other number is one.
    pub missing: Vec<String>,
    /// Flags and units to drop from a number.
    pub flags: Vec<String>,
    /// An ASCII character. A space stands for any run of spaces and tabs.
    pub delimiter: Option<u8>,
    /// `.` or `,`.
    pub decimal: Option<u8>,
    /// The header's line, from 1, or 0 for no header.
    pub header: Option<u64>,
    /// The lines to read, from 1.
    pub lines: Option<RangeInclusive<u64>>,
    /// A label of the WHATWG Encoding Standard, in place of UTF-8. A byte order mark overrides it.
    pub encoding: Option<String>,
    /// How dates are spelled.
    pub date_order: Option<DateOrder>,
    /// The column that `year`, `month` and `day` come from.
    pub date_column: Option<String>,
    /// The first of the hundred years that a year of two digits lies in.
    pub century: Option<u16>,
    /// For rows that may be summaries of others.
    pub totals: Option<Doubtful>,
    /// For lines that start as a comment does.
    pub comments: Option<Doubtful>,
    /// Whether words side by side, between spaces, are one field.
    pub spaced_names: bool,
    /// Whether a malformed line is counted and passed over, rather than an error.
    pub skip_malformed: bool,
    /// Whether a row's place matters, as for a transform, so that an empty row cannot be passed over.
    pub evenly_spaced: bool,
}

impl TableOptions {
    pub(super) fn validate(&self) -> Result<()> {
        let is_bad_delimiter =
            |byte: u8| !byte.is_ascii() || byte.is_ascii_digit() || b"\"\r\n".contains(&byte);
        let fault = if self.delimiter.is_some_and(is_bad_delimiter) {
            "the delimiter must be an ASCII character other than a digit, a quote or a line end"
        } else if self.decimal.is_some_and(|mark| !b".,".contains(&mark)) {
            "the decimal mark must be a point or a comma"
        } else if self.lines.as_ref().is_some_and(|lines| lines.is_empty() || *lines.start() == 0) {
            "lines count from 1, and the last cannot come before the first"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(fault.into()))
    }
}
