//! What a cell holds.

use unicode_normalization::UnicodeNormalization;

use super::date::{is_date, is_time};
use super::number::{is_sign_flag, value_with};
use crate::TableOptions;

const MISSING_WORDS: &str =
    "na n/a n.a. #n/a #n/d #n/b #nv <na> nan -nan null none nil missing nd n/d mq \\n – — × …";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Empty, or a mark for a missing value.
    Missing,
    Number,
    /// More like a number than a name, as `$5`, `<0.1` and `2m` are.
    Marked,
    /// A date or a time.
    Date,
    Text,
}

impl Kind {
    pub fn of(cell: &[u8]) -> Self {
        let number = |cell| value_with(cell, b'.').or_else(|| value_with(cell, b','));
        let bare = &cell[cell.iter().take_while(|byte| b"<>=~('".contains(byte)).count()..];
        // A range such as `0.5-1.0` is a name.
        let is_figures = |text: &[u8]| {
            matches!(text, [b'0'..=b'9', ..])
                && text.contains(&b'.')
                && !text.iter().any(|byte| byte.is_ascii_alphabetic() || b"-:/;, \t|".contains(byte))
        };
        match number(cell) {
            _ if is_missing(cell) => Self::Missing,
            Some(number) if is_sign_flag(number.suffix) => Self::Number,
            Some(_) => Self::Marked,
            None if is_time(cell) || is_date(cell) => Self::Date,
            None if is_figures(bare) || number(bare).is_some_and(|bare| is_sign_flag(bare.suffix)) => {
                Self::Marked
            }
            None => Self::Text,
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Marked)
    }

    /// Whether it is a number or a date.
    pub fn is_datum(self) -> bool {
        self.is_numeric() || self == Self::Date
    }

    /// Whether such a cell is at home in a column of the kind `column`.
    pub fn suits(self, column: Self) -> bool {
        self == Self::Missing
            || self == column
            || !column.is_datum()
            || (self.is_numeric() && column.is_numeric())
    }
}

/// Whether the cell is empty or a usual mark for a missing value.
pub fn is_missing(cell: &[u8]) -> bool {
    match cell {
        [] | b"M" | b"MM" => true,
        [.., b'0'..=b'9'] => false,
        [mark, rest @ ..] if b"-*./?#".contains(mark) && rest.iter().all(|byte| byte == mark) => true,
        _ => {
            cell.len() < 8 && MISSING_WORDS.split(' ').any(|word| word.as_bytes().eq_ignore_ascii_case(cell))
        }
    }
}

pub fn is_listed(list: &[String], cell: &[u8]) -> bool {
    list.iter().any(|listed| listed.as_bytes() == cell)
}

/// The value of a cell of up to nine digits and nothing else.
pub fn whole_number(cell: &[u8]) -> Option<u32> {
    let is_digits = (1..=9).contains(&cell.len()) && cell.iter().all(u8::is_ascii_digit);
    is_digits.then(|| cell.iter().fold(0, |value, digit| 10 * value + u32::from(digit - b'0')))
}

/// Whether the cell is a year that a table is likely to have.
pub fn is_year(cell: &[u8]) -> bool {
    whole_number(cell).is_some_and(|year| (1700..2200).contains(&year))
}

/// A cell as text, in one form for all that look alike.
pub fn text_of(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell).replace("\"\"", "\"");
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\0');
    text.nfc().map(|c| if matches!(c, '\u{a0}' | '\u{2007}' | '\u{202f}') { ' ' } else { c }).collect()
}

/// Whether the cell has bytes that its encoding has no character for.
pub fn is_garbled(cell: &[u8], options: &TableOptions) -> bool {
    str::from_utf8(cell).map_or(true, |text| options.encoding.is_some() && text.contains('\u{fffd}'))
}

/// The start of some text, in quotes, with anything that a terminal would act on escaped.
pub fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 70;
    let text = String::from_utf8_lossy(text.trim_ascii());
    let start: String = text.chars().take(SHOWN).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
