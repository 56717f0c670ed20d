//! What a cell holds.

use super::date::{Date, is_time};
use super::decode::text_of;
use super::number::{is_sign_flag, value_with};

const MISSING_WORDS: [&str; 22] = [
    "na", "n/a", "n.a.", "#n/a", "#n/d", "#n/b", "#nv", "<na>", "nan", "-nan", "null", "none", "nil",
    "missing", "nd", "n/d", "mq", "\\n", "–", "—", "×", "…",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Empty,
    Missing,
    Number,
    /// A number with letters after it, which may as well be a name such as `2m`.
    Lettered,
    /// A date or a time.
    Date,
    Text,
}

impl Kind {
    pub fn of(cell: &[u8]) -> Self {
        if cell.is_empty() {
            Self::Empty
        } else if is_missing(cell) {
            Self::Missing
        } else if let Some(number) = value_with(cell, b'.').or_else(|| value_with(cell, b',')) {
            if is_sign_flag(number.suffix) { Self::Number } else { Self::Lettered }
        } else if is_time(cell) || (Date::parse(cell).is_some() && !cell.contains(&b';')) {
            Self::Date
        } else {
            Self::Text
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Lettered)
    }

    /// Whether it is a number or a date.
    pub fn is_datum(self) -> bool {
        self.is_numeric() || self == Self::Date
    }

    pub fn is_absent(self) -> bool {
        matches!(self, Self::Empty | Self::Missing)
    }

    /// Whether such a cell is at home in a column of the kind `column`.
    pub fn suits(self, column: Self) -> bool {
        self.is_absent() || self == column || !column.is_datum() || (self.is_numeric() && column.is_numeric())
    }
}

/// Whether the cell is empty or a usual mark for a missing value.
pub fn is_missing(cell: &[u8]) -> bool {
    match cell {
        [] | b"M" | b"MM" => true,
        [.., b'0'..=b'9'] => false,
        [mark, rest @ ..] if b"-*./?#".contains(mark) && rest.iter().all(|byte| byte == mark) => true,
        _ => MISSING_WORDS.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(cell)),
    }
}

/// Whether the cell is more like a number than a name, as `<0.1`, `(15)` and `1.5±0.1` are. A range is a name.
pub fn is_nearly_number(cell: &[u8]) -> bool {
    let text = text_of(cell);
    let bare = text.trim_start_matches(['<', '>', '=', '≤', '≥', '~', '(', '$', '€', '£', '\'', '-', ' ']);
    let has_decimals = bare.starts_with(char::is_numeric) && bare.contains(['.', ',']);
    let is_name = bare.contains(|c: char| c.is_alphabetic() || matches!(c, '-' | '–' | ':' | '/'));
    Kind::of(bare.as_bytes()) == Kind::Number || (has_decimals && !is_name)
}

/// The value of a cell of up to nine digits and nothing else.
pub fn whole_number(cell: &[u8]) -> Option<u32> {
    let is_digits = (1..=9).contains(&cell.len()) && cell.iter().all(u8::is_ascii_digit);
    is_digits.then(|| cell.iter().fold(0, |value, digit| 10 * value + u32::from(digit - b'0')))
}
