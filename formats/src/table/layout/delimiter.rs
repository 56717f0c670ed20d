//! Which character separates the fields.

use super::sample::Sample;
use crate::table::text::cell::Kind;
use crate::table::text::decode::quoted;
use crate::table::text::record::{SPACES, comment_of, is_blank, record_at};
use crate::{Error, Result, TableOptions};

/// The rarer a character is inside a field, the earlier it comes.
const CANDIDATES: [u8; 4] = [b'\t', b';', b'|', b','];

/// The start of `text`, split by its delimiter.
pub fn sampled<'a>(text: &'a [u8], first_line: u64, options: &TableOptions) -> Result<Sample<'a>> {
    let sample = |delimiter| Sample::new(text, first_line, delimiter);
    if let Some(delimiter) = options.delimiter.or_else(|| declared(text)) {
        return Ok(sample(delimiter));
    }
    let spaced = sample(SPACES);
    let sampled = &text[..spaced.lines.last().map_or(0, |line| line.start + line.text.len())];
    let candidates = CANDIDATES.into_iter().filter(|&candidate| {
        memchr::memchr(candidate, sampled).is_some() && options.decimal != Some(candidate)
    });
    let mut samples: Vec<_> = candidates.map(sample).collect();
    // With decimal commas in quotes, the comma may be the delimiter too.
    if options.decimal == Some(b',') && sampled.contains(&b'"') {
        samples.push(sample(b','));
    }
    let regular = |sample: &Sample| sample.usual_width().map_or(0, |(_, count)| count);
    let divided = |sample: &Sample| sample.data().filter(|line| line.cells.len() > 1).count();
    let most =
        samples.iter().map(|sample| regular(sample).min(divided(sample))).fold(regular(&spaced), usize::max);
    let Some(chosen) = samples.into_iter().find(|sample| 2 * divided(sample) > most) else {
        return Ok(spaced);
    };
    let prefers_spaces = match chosen.delimiter {
        // Runs of tabs that line columns up leave rows of several widths.
        b'\t' => regular(&chosen) < divided(&chosen) && regular(&spaced) >= chosen.data().count(),
        b',' => options.decimal.is_none() && commas_are_decimal(&chosen, &spaced, options)?,
        _ => false,
    };
    Ok(if prefers_spaces { spaced } else { chosen })
}

/// The delimiter in the `sep=;` line that spreadsheets read and write.
fn declared(text: &[u8]) -> Option<u8> {
    let line = record_at(text, 0, b',').text;
    match line.strip_prefix(b"\"").unwrap_or(line).strip_prefix(b"sep=")? {
        [delimiter, ..] if delimiter.is_ascii() && *delimiter != b'"' => Some(*delimiter),
        _ => None,
    }
}

/// Whether lines such as `Oslo 3,5` have a decimal comma rather than two fields.
fn commas_are_decimal(by_comma: &Sample, spaced: &Sample, options: &TableOptions) -> Result<bool> {
    let with_comma = || spaced.data().filter(|line| line.text.contains(&b','));
    let in_numbers = with_comma().filter(|line| {
        line.cells.iter().zip(&line.kinds).all(|(cell, kind)| kind.is_numeric() || !cell.contains(&b','))
    });
    let Some(first) = with_comma().next() else { return Ok(false) };
    if 2 * in_numbers.count() <= by_comma.data().filter(|line| line.cells.len() > 1).count() {
        return Ok(false);
    }
    let start = spaced.data().next().map_or(0, |line| line.number);
    let above = spaced.lines.iter().rfind(|line| line.number < start && !is_blank(line.text, SPACES));
    let commas = |text: &[u8]| text.iter().filter(|&&byte| byte == b',').count();
    let asked_for = options.column.as_ref().and_then(|column| column.parse::<usize>().ok());
    let spaced_data = first.kinds.iter().filter(|kind| kind.is_datum()).count();
    match above {
        Some(header) if commas(header.text) == commas(first.text) => Ok(false),
        Some(header) if comment_of(header.text).is_none() && header.cells.len() == first.cells.len() => {
            Ok(true)
        }
        _ if asked_for.is_some_and(|number| number > first.cells.len()) => Ok(false),
        _ if spaced_data > 1 && first.kinds.last() != Some(&Kind::Text) => Ok(true),
        // Rows without a comma show that it is no delimiter, if there are too many to be faults.
        _ if 10 * with_comma().count() < 9 * spaced.data().count() && spaced.data().count() > 2 => Ok(true),
        _ => Err(Error::Line {
            number: first.number,
            cause: format!(
                "the comma in {} may separate fields or decimals; say which with --delimiter , or --decimal ,",
                quoted(first.text)
            ),
        }),
    }
}
