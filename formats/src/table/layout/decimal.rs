//! Whether a point or a comma marks the decimals.

use super::columns::Columns;
use crate::table::text::decode::quoted;
use crate::table::text::number::value_with;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct Decimal {
    pub mark: u8,
    /// Whether the user or the file has shown it. If not, `1,234` is refused.
    pub is_known: bool,
}

/// The mark that the cell has, if it can be read only one way.
fn shown_by(cell: &[u8]) -> Option<u8> {
    match (value_with(cell, b'.'), value_with(cell, b',')) {
        (Some(_), None) => Some(b'.'),
        (None, Some(_)) => Some(b','),
        _ => None,
    }
}

impl Decimal {
    /// The value column speaks for itself. Where it cannot, as with `1,234`, the other columns do.
    pub fn of(columns: &Columns, value: usize, delimiter: u8) -> Result<Self> {
        let known = |mark| Ok(Self { mark, is_known: true });
        let own = || columns.rows.iter().filter_map(|row| Some((row.number, *row.cells.get(value)?)));
        let own_mark = commoner(own().map(|(_, cell)| cell));
        let numbers = columns.rows.iter().flat_map(|row| {
            row.cells.iter().zip(&columns.kinds).filter(|(_, kind)| kind.is_numeric()).map(|(cell, _)| *cell)
        });
        let with = |mark| own().find(|(_, cell)| cell.contains(&mark) && value_with(cell, mark).is_some());
        if let (Some(b','), b',', Some((number, cell))) = (own_mark, delimiter, with(b','))
            && (numbers.clone().any(|cell| shown_by(cell) == Some(b'.'))
                || own().any(|(_, cell)| is_zero_padded(cell)))
        {
            let cause = format!(
                "{} may have a decimal comma, or be a number and a code; pass --decimal , for the one, \
                 or --decimal . and a --flag such as ,1 for the other",
                quoted(cell)
            );
            return Err(Error::Line { number, cause });
        } else if let Some(mark) = own_mark {
            return known(mark);
        }
        match (commoner(numbers), with(b'.'), with(b',')) {
            (Some(b','), Some((number, cell)), _) | (None, _, Some((number, cell))) => {
                Err(Error::Line { number, cause: Self::doubt(cell) })
            }
            (Some(mark), ..) => known(mark),
            (None, ..) => Ok(Self { mark: b'.', is_known: false }),
        }
    }

    pub fn doubt(cell: &[u8]) -> String {
        format!("{} may have decimals or thousands; give the decimal mark with --decimal", quoted(cell))
    }
}

fn is_zero_padded(cell: &[u8]) -> bool {
    matches!(cell, [b'+' | b'-', b'0', b'0'..=b'9', ..] | [b'0', b'0'..=b'9', ..])
}

fn commoner<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Option<u8> {
    let (points, commas): (Vec<u8>, Vec<u8>) = cells.filter_map(shown_by).partition(|&mark| mark == b'.');
    if commas.len() > points.len() { commas.first().copied() } else { points.first().copied() }
}
