//! What to read from a table, and what not to leave to detection.

use std::ops::RangeInclusive;

use crate::{Error, Result};

/// Which comes first in a date such as `03/04/2020`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// The third of April.
    DayFirst,
    /// The fourth of March.
    MonthFirst,
}

/// What to read from a table. Whatever is left unset is detected.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TableOptions {
    /// The column's name, or its number from 1.
    pub column: Option<String>,
    /// The columns to group by. `year`, `month` and `day` can also come from a date.
    pub by: Vec<String>,
    /// More marks for a missing value. With any, such as `none`, no number is guessed to be one.
    pub missing: Vec<String>,
    /// More flags or units that may follow a number.
    pub flags: Vec<String>,
    /// An ASCII character. A space stands for any run of spaces and tabs.
    pub delimiter: Option<u8>,
    /// `.` or `,`.
    pub decimal: Option<u8>,
    /// The header's line, from 1, or 0 for no header.
    pub header: Option<u64>,
    /// The lines to read, from 1.
    pub lines: Option<RangeInclusive<u64>>,
    /// A label of the WHATWG Encoding Standard. A byte order mark overrides it.
    pub encoding: Option<String>,
    /// The order of day and month.
    pub date_order: Option<DateOrder>,
    /// Whether a malformed line is counted and passed over, rather than an error.
    pub skip_malformed: bool,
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
