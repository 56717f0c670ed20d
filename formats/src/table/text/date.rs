//! The year, month and day of a date.

use chrono::format::{Parsed, StrftimeItems, parse};
use chrono::{DateTime, Datelike};

use crate::DateOrder;

pub const ORDERS: [(DateOrder, &str); 4] = [
    (DateOrder::DayFirst, "dmy"),
    (DateOrder::MonthFirst, "mdy"),
    (DateOrder::YearFirst, "ymd"),
    (DateOrder::Unix, "unix"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Year,
    Month,
    Day,
}

/// The year, the month and the day. A year below 100 lacks its century, and a day of 0 is absent.
pub fn read(cell: &[u8], order: DateOrder) -> Option<[u32; 3]> {
    let text = str::from_utf8(without_time(cell)).ok()?;
    if order == DateOrder::Unix
        && text.len() > 8
        && let Ok(time) = text.parse::<f64>()
    {
        // Past the year 5000, the unit is a thousandth of what it seemed.
        let seconds =
            [1.0, 1e3, 1e6, 1e9].map(|unit| time / unit).into_iter().find(|&seconds| seconds < 1e11)?;
        let time = DateTime::from_timestamp(seconds as i64, 0)?;
        return Some([time.year().try_into().ok()?, time.month(), time.day()]);
    }
    let pieces: Vec<_> =
        text.split(['-', '/', '.', ' ', ',']).filter(|piece| !piece.is_empty()).take(4).collect();
    // Each piece's digits, or 0 for a name.
    let shape: Vec<_> =
        pieces.iter().map(|piece| piece.bytes().take_while(u8::is_ascii_digit).count()).collect();
    let has_late_year = shape == [8] && matches!(&text[4..6], "19" | "20");
    // A month has many abbreviations, which start alike.
    let pieces = pieces
        .iter()
        .zip(&shape)
        .map(|(piece, &digits)| piece.get(..3).filter(|_| digits == 0).unwrap_or(piece));
    let format = match (&shape[..], order) {
        ([len @ (6 | 8 | 10 | 12 | 14)], _) if ("15".."22").contains(&text) && !has_late_year => {
            &"%Y%m%d%H%M%S"[..len - 2]
        }
        ([8], DateOrder::DayFirst) if has_late_year => "%d%m%Y",
        ([8], DateOrder::MonthFirst) if has_late_year => "%m%d%Y",
        ([1..=4, 1..=4, ..], _) if text.contains([' ', ',']) => return None,
        ([_, _], _) if text.contains('.') => return None,
        ([4, 1 | 2, 1 | 2], _) => "%Y %m %d",
        ([4, 0, 1 | 2], _) => "%Y %b %d",
        ([4, 1 | 2], _) => "%Y %m",
        ([4, 0], _) => "%Y %b",
        ([1 | 2, 4], _) => "%m %Y",
        ([0, 4], _) => "%b %Y",
        ([0, 1 | 2, 2 | 4], _) => "%b %d %Y",
        ([2, 0, 1 | 2], DateOrder::YearFirst) => "%Y %b %d",
        ([1 | 2, 0, 2 | 4], _) => "%d %b %Y",
        ([1 | 2, 1 | 2, 2 | 4], DateOrder::DayFirst) => "%d %m %Y",
        ([1 | 2, 1 | 2, 2 | 4], DateOrder::MonthFirst) => "%m %d %Y",
        ([2, 1 | 2, 1 | 2], DateOrder::YearFirst) => "%Y %m %d",
        _ => return None,
    };
    // The fields are not made a date, since a climate model's calendar has a 30th of February.
    let mut fields = Parsed::new();
    parse(&mut fields, &Vec::from_iter(pieces).join(" "), StrftimeItems::new(format)).ok()?;
    Some([fields.year()?.try_into().ok()?, fields.month()?, fields.day().unwrap_or(0)])
}

/// The cell up to the time of day, if it has one.
pub fn without_time(cell: &[u8]) -> &[u8] {
    let end = cell.iter().position(|&byte| byte == b':').unwrap_or(cell.len());
    let starts_time = |at: &usize| match cell[*at] {
        b'T' | b'_' => cell[at - 1].is_ascii_digit(),
        b' ' => end < cell.len() || cell[..*at].iter().filter(|byte| b"-/.".contains(byte)).count() > 1,
        _ => false,
    };
    &cell[..(1..end).rev().find(starts_time).unwrap_or(end)]
}

pub fn is_date(cell: &[u8]) -> bool {
    let may_be = (6..40).contains(&cell.len()) && cell.iter().any(u8::is_ascii_digit);
    may_be && ORDERS[..3].iter().any(|&(order, _)| read(cell, order).is_some())
}

/// Whether `cell` starts as `9:30` or `09:30:00` does.
pub fn is_time(cell: &[u8]) -> bool {
    let hours = cell.iter().take_while(|byte| byte.is_ascii_digit()).count();
    matches!((hours, &cell[hours..]), (1 | 2, [b':', b'0'..=b'5', b'0'..=b'9', rest @ ..])
        if !rest.iter().any(|byte| b",;".contains(byte)))
}
