//! Which character separates the fields.

use super::sample::{Line, Syntax, usual_width};
use crate::TableOptions;
use crate::table::blocks::Start;
use crate::table::findings::{Findings, Question};
use crate::table::text::cell::{Kind, quoted};
use crate::table::text::record::{SPACES, record_at};
use crate::table::vocabulary::is_caption;

/// The rarer a character is inside a field, the earlier it comes.
const CANDIDATES: [u8; 4] = [b'\t', b';', b'|', b','];

fn data<'l, 't>(lines: &'l [Line<'t>]) -> impl Iterator<Item = &'l Line<'t>> {
    lines.iter().filter(|line| line.has_data)
}

/// The delimiter, and the first lines as it splits them.
pub fn sampled<'t>(
    start: &Start<'t>,
    options: &TableOptions,
    findings: &mut Findings,
) -> (u8, Vec<Line<'t>>) {
    let sample = |delimiter| (delimiter, Syntax { options, delimiter, alignment: None }.sample(start));
    if let Some(delimiter) = options.delimiter.or_else(|| declared(start.text)) {
        return sample(delimiter);
    }
    let (_, spaced) = sample(SPACES);
    let text = &start.text[..spaced.last().map_or(0, |line| line.start + line.text.len())];
    // With decimal commas in quotes, the comma may be the delimiter too.
    let is_free = |mark: &u8| text.contains(mark) && (options.decimal != Some(*mark) || text.contains(&b'"'));
    let samples: Vec<_> = CANDIDATES.into_iter().filter(is_free).map(sample).collect();
    let regular = |lines: &[Line]| usual_width(lines).map_or(0, |(_, count)| count);
    let divided = |lines: &[Line]| data(lines).filter(|line| line.cells.len() > 1).count();
    let captions = data(&spaced).filter(|line| is_caption(line.cells[0])).count();
    let most = samples.iter().map(|(_, lines)| regular(lines).min(divided(lines)));
    let most = most.fold(regular(&spaced).saturating_sub(captions), usize::max);
    let chosen = samples.into_iter().find(|(_, lines)| 2 * divided(lines) > most);
    let mut prefers_spaces = |(delimiter, lines): &(u8, Vec<Line>)| match delimiter {
        // Runs of tabs that line columns up leave rows of several widths.
        b'\t' => regular(lines) < divided(lines) && regular(&spaced) >= data(lines).count(),
        b',' => options.decimal.is_none() && commas_are_decimal(divided(lines), &spaced, options, findings),
        _ => false,
    };
    chosen.filter(|chosen| !prefers_spaces(chosen)).unwrap_or((SPACES, spaced))
}

/// The delimiter in the `sep=;` line that spreadsheets read and write.
fn declared(text: &[u8]) -> Option<u8> {
    let line = record_at(text, 0, b',').text;
    let declared = line.strip_prefix(b"\"").unwrap_or(line).strip_prefix(b"sep=")?;
    declared.first().copied().filter(|&delimiter| delimiter.is_ascii() && delimiter != b'"')
}

/// Whether lines such as `Oslo 3,5` have a decimal comma rather than two fields.
fn commas_are_decimal(
    divided: usize,
    spaced: &[Line],
    options: &TableOptions,
    findings: &mut Findings,
) -> bool {
    let with_comma = || data(spaced).filter(|line| line.text.contains(&b','));
    let in_numbers = with_comma().filter(|line| {
        line.cells.iter().zip(&line.kinds).all(|(cell, &kind)| kind == Kind::Number || !cell.contains(&b','))
    });
    let Some(first) = with_comma().next().filter(|_| 2 * in_numbers.count() > divided) else { return false };
    let above = spaced.iter().take_while(|line| !line.has_data).filter(|line| !line.is_blank).last();
    let commas = |text: &[u8]| text.iter().filter(|&&byte| byte == b',').count();
    let asked_for = options.column.as_ref().and_then(|column| column.parse::<usize>().ok());
    let spaced_data = first.kinds.iter().filter(|kind| kind.is_datum()).count();
    match above {
        Some(header) if commas(header.text) == commas(first.text) => false,
        Some(header) if header.cells.len() == first.cells.len() => true,
        _ if asked_for.is_some_and(|number| number > first.cells.len()) => false,
        _ if spaced_data > 1 && first.kinds.last() != Some(&Kind::Text) => true,
        // Rows without a comma show that it is no delimiter, if there are too many to be faults.
        _ if 10 * with_comma().count() < 9 * data(spaced).count() && data(spaced).count() > 2 => true,
        _ => {
            let cause = format!("the comma in {} may separate fields or decimals", quoted(first.text));
            findings.ask(first.number, Question::new(cause, "say which with --delimiter , or --decimal ,"));
            true
        }
    }
}
