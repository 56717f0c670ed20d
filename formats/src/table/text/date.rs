//! The year, month and day of a date.

use crate::DateOrder;

const MONTHS: [&[u8; 3]; 12] =
    [b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec"];

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Year,
    Month,
    Day,
}

#[derive(Clone, Copy)]
pub struct Date {
    /// `None` for two digits, which do not tell the century.
    year: Option<u16>,
    /// The month and the day, unless `either_order`. A day of 0 is absent.
    pair: [u16; 2],
    either_order: bool,
}

/// A run of digits or a month's name: its value, its digits, and the text after it.
fn piece(text: &[u8]) -> Option<(u16, usize, &[u8])> {
    let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if count > 0 {
        return (count <= 4).then(|| (value_of(&text[..count]), count, &text[count..]));
    }
    let name = text.first_chunk::<3>()?;
    let month = MONTHS.iter().position(|known| known.eq_ignore_ascii_case(name))?;
    Some((month as u16 + 1, 0, &text[text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()..]))
}

fn value_of(digits: &[u8]) -> u16 {
    digits.iter().fold(0, |value, digit| 10 * value + u16::from(digit - b'0'))
}

impl Date {
    /// Reads the date that `cell` starts with. A time may follow.
    pub fn parse(cell: &[u8]) -> Option<Self> {
        let ordered = |year, month, day| Self { year, pair: [month, day], either_order: false };
        let count = cell.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (date, rest) = if matches!(count, 6 | 8 | 10 | 12 | 14) {
            let year = Some(value_of(&cell[..4])).filter(|year| (1500..2500).contains(year))?;
            (ordered(Some(year), value_of(&cell[4..6]), value_of(&cell[6..count.min(8)])), &cell[count..])
        } else {
            let (first, first_digits, rest) = piece(cell)?;
            let (&separator, rest) = rest.split_first().filter(|(byte, _)| b"-/. ".contains(byte))?;
            let (second, second_digits, rest) = piece(rest)?;
            let third = rest.strip_prefix(&[separator]).or_else(|| rest.strip_prefix(b", ")).and_then(piece);
            let year = |value, digits| (digits == 4).then_some(value);
            match (first_digits, second_digits, third) {
                (1.., 1.., _) if separator == b' ' => return None,
                (4, 0..=2, Some((day, 1 | 2, rest))) => (ordered(Some(first), second, day), rest),
                (4, 0..=2, None) if separator != b'.' => (ordered(Some(first), second, 0), rest),
                (0..=2, 4, None) if separator != b'.' => (ordered(Some(second), first, 0), rest),
                (0, 1 | 2, Some((last, digits @ (2 | 4), rest))) => {
                    (ordered(year(last, digits), first, second), rest)
                }
                (1 | 2, 0..=2, Some((last, digits @ (2 | 4), rest))) => {
                    // With a name for the month, or with points, the day comes first.
                    let either_order = second_digits > 0 && separator != b'.';
                    (Self { either_order, ..ordered(year(last, digits), second, first) }, rest)
                }
                _ => return None,
            }
        };
        let is_valid = date.allows(DateOrder::DayFirst) || date.allows(DateOrder::MonthFirst);
        (is_valid && matches!(rest, [] | [b' ' | b'T' | b'_' | b':', ..])).then_some(date)
    }

    fn month_and_day(self, order: DateOrder) -> [u16; 2] {
        let [month, day] = self.pair;
        if self.either_order && order == DateOrder::MonthFirst { [day, month] } else { [month, day] }
    }

    pub fn allows(self, order: DateOrder) -> bool {
        let [month, day] = self.month_and_day(order);
        (1..=12).contains(&month) && day <= 31
    }

    /// The part, or why the date does not tell it.
    pub fn part(self, part: Part, order: Option<DateOrder>) -> Result<u16, &'static str> {
        let order = match (part, order) {
            (Part::Year, _) => return self.year.ok_or("has a year of two digits, so its century is unknown"),
            (_, Some(order)) => order,
            (_, None) if self.either_order => {
                return Err("may have the day or the month first; say which with --date-order");
            }
            (_, None) => DateOrder::DayFirst,
        };
        match (part, self.month_and_day(order)) {
            _ if !self.allows(order) => Err("has its day and month in the other order; see --date-order"),
            (Part::Month, [month, _]) => Ok(month),
            (_, [_, 0]) => Err("has no day"),
            (_, [_, day]) => Ok(day),
        }
    }
}

/// Whether `cell` starts as `9:30` or `09:30:00` does.
pub fn is_time(cell: &[u8]) -> bool {
    matches!(piece(cell), Some((_, 1 | 2, [b':', b'0'..=b'5', b'0'..=b'9', rest @ ..]))
        if !rest.iter().any(|byte| b",;".contains(byte)))
}
