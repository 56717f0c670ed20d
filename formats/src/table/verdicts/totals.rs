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
    let squares = || values.iter().map(|value| (value - sum / count).powi(2)).sum::<f64>();
    match summary {
        Summary::Total => {
            count > 0.0 && (is(sum) || (is(sum / count) && decimals != Some(0)) || value == sum / count)
        }
        _ if values.len() < 2 => false,
        Summary::Whole => is(sum) || is(sum / count),
        Summary::Mean => is(sum / count),
        Summary::Deviation => is((squares() / count).sqrt()) || is((squares() / (count - 1.0)).sqrt()),
        Summary::Min => values.iter().copied().reduce(f64::min) == Some(value),
        Summary::Max => values.iter().copied().reduce(f64::max) == Some(value),
        Summary::Count => value == count,
        Summary::Median => {
            let mut sorted = values.to_vec();
            sorted.sort_unstable_by(f64::total_cmp);
            is(sorted[(values.len() - 1) / 2].midpoint(sorted[values.len() / 2]))
        }
    }
}

/// Whether each suspect's value follows from the rows above it, since some earlier summary, or from those below.
fn arithmetic(values: &[f64], suspects: &[Suspect]) -> Vec<bool> {
    let present = |values: &[f64]| Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
    let (mut data, mut starts, mut taken) = (Vec::new(), vec![0], 0);
    let mut effort = EFFORT * values.len().max(1 << 12);
    let agreements = suspects.iter().enumerate().map(|(place, suspect)| {
        data.extend(present(&values[std::mem::replace(&mut taken, suspect.row + 1)..suspect.row]));
        let (value, summary) = match suspect.doubt {
            Doubt::Labelled(summary, _) => (values[suspect.row], summary),
            Doubt::Unlabelled => (values[suspect.row], Summary::Whole),
            _ => return false,
        };
        let mut follows = |scope: &[f64]| {
            effort = effort.saturating_sub(scope.len() + 1);
            effort > 0 && agrees(summary, value, suspect.decimals, scope)
        };
        let scopes =
            [starts.last(), starts.first()].into_iter().flatten().chain(starts.iter().rev().take(100));
        let below = &values[taken..suspects.get(place + 1).map_or(values.len(), |next| next.row)];
        let is_proved = scopes.into_iter().any(|&start| follows(&data[start..]))
            || (summary == Summary::Total && follows(&present(below)));
        if !is_proved && !matches!(summary, Summary::Total | Summary::Mean) {
            data.extend(present(&[value]));
        } else if starts.last() != Some(&data.len()) {
            starts.push(data.len());
        }
        is_proved
    });
    agreements.collect()
}

/// Whether a row under this label is a summary, if that is proved either way. Among all the rows with
/// the label, `uses` says how many there are and whether the arithmetic of any fails.
fn is_summary(
    summary: Summary,
    label: &str,
    agrees: bool,
    (uses, has_failed): (usize, bool),
) -> Option<bool> {
    let is_total = summary == Summary::Total && !label.starts_with("total ") && !label.starts_with("sum ");
    let may_be_name = matches!(summary, Summary::Min | Summary::Max | Summary::Count);
    if agrees && (is_total || !has_failed) {
        // Max Born may have the best score.
        return (!may_be_name || !label.contains(' ')).then_some(true);
    }
    // A label that comes again and again without its arithmetic is a category.
    (!is_total && (may_be_name || summary == Summary::Whole || uses > 1)).then_some(false)
}

/// Returns the rows that are none, in rising order.
pub fn settle(rows: &mut Rows, layout: &Layout) -> Vec<usize> {
    let options = layout.syntax.options;
    suspect_last_row(rows, layout);
    let agreements = arithmetic(&rows.values, &rows.suspects);
    let mut labels = HashMap::<&str, (usize, bool)>::new();
    for (suspect, &agrees) in rows.suspects.iter().zip(&agreements) {
        if let Doubt::Labelled(_, label) = &suspect.doubt {
            let (uses, has_failed) = labels.entry(label).or_default();
            (*uses, *has_failed) = (*uses + 1, *has_failed || !agrees);
        }
    }
    let lines = rows.lines_of(rows.suspects.iter().map(|suspect| suspect.row), layout);
    let (mut spare, mut end) = (Vec::new(), rows.values.len());
    for ((suspect, agrees), line) in rows.suspects.iter().zip(agreements).zip(lines).rev() {
        let (is_last, value) = (suspect.row + 1 == end, rows.values[suspect.row]);
        let is_spare = match &suspect.doubt {
            Doubt::Note { may_be_row } => (is_last || *may_be_row).then_some(is_last),
            _ if options.totals == Some(Doubtful::Keep) => Some(false),
            Doubt::Odd => None,
            Doubt::Unlabelled => (!agrees || value == 0.0).then_some(false),
            // The total of another column has no number to lose.
            Doubt::Labelled(Summary::Total, _) if value.is_nan() && suspect.fault.is_none() => Some(true),
            Doubt::Labelled(summary, label) => is_summary(*summary, label, agrees, labels[label.as_str()]),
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
