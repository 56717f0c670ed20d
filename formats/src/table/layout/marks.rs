//! Whether a point or a comma marks the decimals. Only the column itself can prove that.

use super::sample::Syntax;
use crate::table::findings::{Finding, Findings, Question};
use crate::table::text::number::{Number, is_word, leading_number};

/// What the first rows show.
#[derive(Default)]
pub struct Marks {
    /// A mark with which a plain number needs no second look.
    pub trusted: Option<u8>,
    /// The separator that they use for thousands.
    pub thousands: Option<u8>,
    /// Whether `1.234` may well have thousands.
    doubts_points: bool,
    has_whole_numbers: bool,
    /// Whether `+0056,1` may well be a number and a code.
    doubts_commas: bool,
}

fn other(mark: u8) -> u8 {
    if mark == b'.' { b',' } else { b'.' }
}

/// The cell's number, if it `allows` what follows, and what that shows of the decimal mark. A
/// separator that could be either is decimal unless it is that for `thousands`.
pub fn read(
    cell: &[u8],
    decimal: Option<u8>,
    thousands: Option<u8>,
    allows: impl Fn(&[u8]) -> bool,
) -> Option<(Number<'_>, Option<Finding>)> {
    let with = |mark| leading_number(cell, mark).filter(|number| allows(number.suffix));
    let shows = |mark: u8| Some(Finding::Mark(mark, cell.contains(&other(mark))));
    if let Some(mark) = decimal {
        return Some((with(mark)?, None));
    }
    match (with(b'.'), with(b',')) {
        (Some(point), Some(comma)) if point.value != comma.value => {
            let separator = if point.grouped { b',' } else { b'.' };
            let is_point = (separator == b'.') != (thousands == Some(separator));
            Some((if is_point { point } else { comma }, Some(Finding::Separator(separator))))
        }
        (Some(number), Some(_)) => Some((number, None)),
        (Some(number), None) => Some((number, shows(b'.'))),
        (None, number) => Some((number?, shows(b','))),
    }
}

impl Marks {
    pub fn of(rows: &[&[&[u8]]], value: usize, syntax: &Syntax) -> Self {
        if syntax.options.decimal.is_some() {
            return Self { trusted: syntax.options.decimal, ..Self::default() };
        }
        let readings = |cells: Vec<_>| {
            Vec::from_iter(
                cells.into_iter().filter_map(|cell| Some((cell, read(cell, None, None, is_word)?.1))),
            )
        };
        let own = readings(rows.iter().filter_map(|row| row.get(value).copied()).collect());
        let all = readings(rows.iter().take(50).flat_map(|row| row.iter().copied()).collect());
        let shows = |cells: &[(_, Option<Finding>)], mark| {
            cells.iter().any(|(_, shown)| matches!(shown, Some(Finding::Mark(own, _)) if *own == mark))
        };
        let open = || own.iter().filter(|(_, shown)| *shown == Some(Finding::Separator(b'.')));
        // Whoever writes the zeros of `12.500` would write `850.000` too.
        let has_whole_numbers = own.iter().any(|(_, shown)| shown.is_none());
        let is_uneven = has_whole_numbers && open().any(|(cell, _)| cell.ends_with(b"0"));
        let is_european = (syntax.delimiter == b';' && !shows(&all, b'.'))
            || (syntax.delimiter != b',' && shows(&all, b','));
        let doubts_points = is_uneven || is_european;
        let is_padded =
            |cell: &[u8]| matches!(cell, [b'+' | b'-', b'0', b'0'..=b'9', ..] | [b'0', b'0'..=b'9', ..]);
        Self {
            trusted: (!doubts_points && open().next().is_some()).then_some(b'.'),
            thousands: [b'.', b',']
                .into_iter()
                .find(|&mark| own.iter().any(|(_, shown)| *shown == Some(Finding::Mark(other(mark), true)))),
            doubts_points,
            has_whole_numbers,
            doubts_commas: syntax.delimiter == b',' && own.iter().any(|(cell, _)| is_padded(cell)),
        }
    }

    pub fn settle(&self, findings: &mut Findings, title: &str) {
        let shown = |mark| {
            [false, true]
                .iter()
                .filter_map(|&grouped| findings.0.get(&Finding::Mark(mark, grouped)))
                .min_by_key(|seen| seen.line)
        };
        let late_point = findings.0.get(&Finding::Separator(b'.')).filter(|_| self.has_whole_numbers);
        let doubts_points = self.doubts_points || late_point.is_some_and(|seen| seen.detail.ends_with("0\""));
        let is_proved = |separator| match (shown(separator), shown(other(separator))) {
            _ if self.thousands == Some(separator) => true,
            (_, Some(_)) => false,
            (own, None) => own.is_some() || (separator == b'.' && !doubts_points),
        };
        let open = [b'.', b','].into_iter().find_map(|separator| {
            findings.0.get(&Finding::Separator(separator)).filter(|_| !is_proved(separator))
        });
        let is_point_trusted = self.trusted == Some(b'.');
        let (seen, cause, remedy) = match (shown(b'.'), shown(b','), open) {
            (Some(point), Some(comma), _) => (
                if point.line > comma.line { point } else { comma },
                "has another decimal mark than the rows above",
                "mend the file, or pass --skip-malformed with --decimal . or --decimal ,",
            ),
            (None, Some(comma), _) if self.doubts_commas => (
                comma,
                "may have a decimal comma, or be a number and a code",
                "pass --decimal , for the one, or --decimal . and a --flag such as ,1 for the other",
            ),
            (None, Some(seen), None) | (.., Some(seen)) if open.is_some() || is_point_trusted => (
                seen,
                "may have decimals or thousands",
                "give the decimal mark with --decimal . or --decimal ,",
            ),
            _ => return,
        };
        findings.ask(seen.line, Question::new(format!("{} in {} {cause}", seen.detail, title), remedy));
    }
}
