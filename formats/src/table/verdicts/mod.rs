//! What only a whole column can settle.

mod fill;
mod gaps;
mod totals;

use super::findings::{Question, argument};
use super::layout::Layout;
use super::parsed::Rows;

pub fn settle(rows: &mut Rows, layout: &Layout) {
    layout.marks.settle(&mut rows.findings, &layout.title());
    fill::blank_marked(rows, layout);
    settle_units(rows, layout);
    let spare = totals::settle(rows, layout);
    // Lines are still told by their rows' places, so the spare rows are only blanked at first.
    rows.blank(|row, _| spare.binary_search(&row).is_ok(), !spare.is_empty());
    gaps::settle(rows, &spare, layout);
    fill::settle(rows, layout);
    let is_hole = |&row: &usize| rows.values[row].is_nan() && spare.binary_search(&row).is_err();
    if let Some(row) =
        (0..rows.values.len()).take_while(|_| layout.syntax.options.evenly_spaced).find(is_hole)
    {
        let cause = "it has no value, and a transform needs every sample".into();
        rows.findings.ask(
            rows.lines_of([row], layout)[0],
            Question::new(cause, "fill it in, or choose a part with --lines"),
        );
    }
    remove(&mut rows.values, &spare);
    remove(&mut rows.ids, &spare);
    remove(&mut rows.residues, &spare);
    rows.skipped += spare.len() as u64;
}

fn remove<T>(rows: &mut Vec<T>, spare: &[usize]) {
    if !spare.is_empty() {
        let (mut spare, mut row) = (spare.iter().peekable(), 0..);
        rows.retain(|_| spare.next_if_eq(&&row.next().unwrap_or_default()).is_none());
    }
}

/// A unit can be dropped only if every value has that same one.
fn settle_units(rows: &mut Rows, layout: &Layout) {
    let units = rows.findings.units();
    let Some((_, last)) = units.clone().max_by_key(|(_, seen)| seen.line) else { return };
    if units.clone().count() > 1 || last.count < rows.values.iter().filter(|value| !value.is_nan()).count() {
        let names: Vec<_> = units.map(|(unit, _)| argument(unit.as_bytes())).collect();
        let cause =
            format!("the values in {} are not all in one unit, as {} shows", layout.title(), last.detail);
        let remedy = format!("to read the numbers as they stand, pass --flag {}", names.join(" --flag "));
        rows.findings.ask(last.line, Question::new(cause, remedy));
    }
}
