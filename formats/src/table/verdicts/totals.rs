//! Lines that may be no rows. One is a summary only if its label says so and its arithmetic agrees.

use std::collections::HashMap;

use crate::Doubtful;
use crate::table::findings::{Finding, Question};
use crate::table::layout::Layout;
use crate::table::parsed::{Doubt, Rows, Suspect};
use crate::table::text::cell::Kind;
use crate::table::vocabulary::Summary;

/// How many times over the column may be added up. Past that, nothing more is proved.
const EFFORT: usize = 64;

/// Whether `value` is that summary of `values`, as far as it is written.
fn agrees(summary: Summary, value: f64, decimals: Option<usize>, values: &[f64]) -> bool {
    let (count, sum) = (values.len() as f64, values.iter().sum::<f64>());
    let rounding = decimals.map_or(0.0, |decimals| 0.5 * 0.1f64.powi(decimals as i32));
    let is = |figure: f64| (value - figure).abs() <= rounding + 1e-9 * figure.abs();
    let is_end = |end: f64| end == value || (decimals != Some(0) && is(end));
    let squares = || values.iter().map(|value| (value - sum / count).powi(2)).sum::<f64>();
    match summary {
        Summary::Total => count > 0.0 && is(sum),
        _ if values.len() < 2 => false,
        Summary::Whole => is(sum) || is(sum / count),
        Summary::Mean => is(sum / count),
        Summary::Deviation => is((squares() / count).sqrt()) || is((squares() / (count - 1.0)).sqrt()),
        Summary::Min => values.iter().copied().reduce(f64::min).is_some_and(is_end),
        Summary::Max => values.iter().copied().reduce(f64::max).is_some_and(is_end),
        Summary::Count => value == count,
        Summary::Median => {
            let mut sorted = values.to_vec();
            sorted.sort_unstable_by(f64::total_cmp);
            is(sorted[(values.len() - 1) / 2].midpoint(sorted[values.len() / 2]))
        }
    }
}

/// How many rows each suspect's value follows from: those above it since some earlier summary, or those below.
fn arithmetic(values: &[f64], suspects: &[Suspect]) -> Vec<usize> {
    let present = |values: &[f64]| Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
    let (mut data, mut starts, mut taken) = (Vec::new(), vec![0], 0);
    let mut effort = EFFORT * values.len().max(1 << 12);
    let agreements = suspects.iter().enumerate().map(|(place, suspect)| {
        data.extend(present(&values[std::mem::replace(&mut taken, suspect.row + 1)..suspect.row]));
        let (value, summary) = match suspect.doubt {
            Doubt::Labelled(summary, _) => (values[suspect.row], summary),
            Doubt::Unlabelled => (values[suspect.row], Summary::Whole),
            _ => return 0,
        };
        let mut follows = |scope: &[f64]| {
            effort = effort.saturating_sub(scope.len() + 1);
            let (is_worded, decimals) = (
                matches!(&suspect.doubt, Doubt::Labelled(_, label) if label.contains(' ')),
                suspect.decimals,
            );
            // A row of totals may hold the mean of a column that cannot be added up.
            let is_mean = || {
                summary == Summary::Total
                    && !is_worded
                    && agrees(Summary::Mean, value, decimals.filter(|&n| n > 0), scope)
            };
            (effort > 0 && (agrees(summary, value, decimals, scope) || is_mean())).then_some(scope.len())
        };
        let scopes =
            [starts.last(), starts.first()].into_iter().flatten().chain(starts.iter().rev().take(100));
        let below = &values[taken..suspects.get(place + 1).map_or(values.len(), |next| next.row)];
        let above = scopes.into_iter().find_map(|&start| follows(&data[start..]));
        let scope = above.or_else(|| (summary == Summary::Total).then(|| follows(&present(below)))?);
        if scope.is_none() && !matches!(summary, Summary::Total | Summary::Mean) {
            data.extend(present(&[value]));
        } else if starts.last() != Some(&data.len()) {
            starts.push(data.len());
        }
        scope.unwrap_or(0)
    });
    agreements.collect()
}

/// How the rows with one label have fared.
#[derive(Clone, Copy, Default)]
struct Uses {
    count: usize,
    has_failed: bool,
}

/// Whether a row under this label is a summary, if that is proved either way. Its value follows from so many rows
/// as `scope` says, and `has_company` if it ends the table or another summary like it agrees too.
fn is_summary(summary: Summary, label: &str, scope: usize, has_company: bool, uses: Uses) -> Option<bool> {
    let is_total = summary == Summary::Total && !label.starts_with("total ") && !label.starts_with("sum ");
    if scope > 0 && (is_total || !uses.has_failed) {
        // Max may tie for the best score, and Mean Girls be an average film.
        let is_plain =
            !label.contains(' ') || ["std dev", "all years"].contains(&label) || label.contains("average");
        let is_sure = match summary {
            Summary::Total => has_company || scope > 1,
            _ => has_company && is_plain,
        };
        return is_sure.then_some(true);
    }
    // A label that comes again and again without its arithmetic is a category.
    let may_be_name = matches!(summary, Summary::Min | Summary::Max | Summary::Count | Summary::Whole);
    (!is_total && (may_be_name || uses.count > 1)).then_some(false)
}

/// Returns the rows that are none, in rising order.
pub fn settle(rows: &mut Rows, layout: &Layout) -> Vec<usize> {
    let options = layout.syntax.options;
    suspect_last_row(rows, layout);
    let scopes = arithmetic(&rows.values, &rows.suspects);
    let (mut labels, mut agreeing) = (HashMap::<&str, Uses>::new(), HashMap::<Summary, usize>::new());
    for (suspect, &scope) in rows.suspects.iter().zip(&scopes) {
        if let Doubt::Labelled(summary, label) = &suspect.doubt {
            let uses = labels.entry(label).or_default();
            *uses = Uses { count: uses.count + 1, has_failed: uses.has_failed || scope == 0 };
            *agreeing.entry(*summary).or_default() += scope.min(1);
        }
    }
    let lines = rows.lines_of(rows.suspects.iter().map(|suspect| suspect.row), layout);
    let (mut spare, mut end) = (Vec::new(), rows.values.len());
    for ((suspect, scope), line) in rows.suspects.iter().zip(scopes).zip(lines).rev() {
        let (is_last, value) = (suspect.row + 1 == end, rows.values[suspect.row]);
        let is_spare = match &suspect.doubt {
            Doubt::Note { may_be_row } => (is_last || *may_be_row).then_some(is_last),
            _ if options.totals == Some(Doubtful::Keep) => Some(false),
            Doubt::Odd => None,
            Doubt::Unlabelled => (scope == 0 || value == 0.0).then_some(false),
            // The total of another column has no number to lose.
            Doubt::Labelled(Summary::Total, _) if value.is_nan() && suspect.fault.is_none() => Some(true),
            Doubt::Labelled(summary, label) => {
                is_summary(*summary, label, scope, is_last || agreeing[summary] > 1, labels[label.as_str()])
            }
        };
        let question =
            match (is_spare.or(options.totals.map(|totals| totals == Doubtful::Skip)), &suspect.fault) {
                (Some(false), None) => continue,
                (Some(true), _) => None,
                (Some(false) | None, Some(fault)) if options.skip_malformed && fault.is_skippable => None,
                (Some(false), Some(fault)) => Some(*fault.clone()),
                (None, _) => {
                    let cause = format!("{} may be a total or a note, or may be a row", suspect.text);
                    Some(Question::new(cause, "pass --totals skip or --totals keep"))
                }
            };
        let skipped = Finding::Notice("a summary or a note is skipped");
        match question {
            Some(question) => rows.findings.ask(line, question),
            None => rows.findings.add(skipped, line, || suspect.text.clone()),
        }
        end -= usize::from(is_last);
        spare.push(suspect.row);
    }
    spare.reverse();
    spare
}

/// A last row under a label of any language may give itself away by being the sum of the others.
fn suspect_last_row(rows: &mut Rows, layout: &Layout) {
    let mut notes = rows.suspects.iter().rev().map(|suspect| suspect.row).peekable();
    let Some(row) = (0..rows.values.len()).rfind(|row| notes.next_if_eq(row).is_none()) else { return };
    let (last, has_labels) =
        (rows.values[row], layout.labels.iter().any(|&column| layout.kinds[column] == Kind::Text));
    let others = || rows.values[..row].iter().filter(|value| value.abs() > 0.0);
    let is_extreme = rows.range.is_some_and(|(low, high)| last == high.max(0.0) || last == low.min(0.0));
    if has_labels
        && is_extreme
        && others().nth(2).is_some()
        && (others().sum::<f64>() - last).abs() < 1e-9 * last.abs()
    {
        let suspect = Suspect {
            row,
            doubt: Doubt::Odd,
            decimals: None,
            fault: None,
            text: "this line, the sum of those above,".into(),
        };
        rows.suspects.insert(rows.suspects.partition_point(|other| other.row < row), suspect);
    }
}
