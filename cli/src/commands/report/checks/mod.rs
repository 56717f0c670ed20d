//! Saved checks side by side, and the forms that any check's report takes.

pub mod html;
pub mod junit;
mod plots;
pub mod text;

use wavelane_conformance::{Change, DeviceReport, Report};

use crate::failure::{Failure, Outcome};

/// A report, and what to call it beside others.
pub struct Saved {
    pub label: String,
    pub report: Report,
}

/// One device in one run.
struct Column<'a> {
    run: &'a Saved,
    results: &'a DeviceReport,
}

pub fn verdict(runs: &[Saved]) -> Outcome {
    match changes(runs).iter().filter(|(_, change)| change.regression).count() {
        0 => Ok(()),
        1 => Err(Failure::check(format!("1 regression since {}", runs[0].label))),
        count => Err(Failure::check(format!("{count} regressions since {}", runs[0].label))),
    }
}

/// What each later run changes from the first.
fn changes(runs: &[Saved]) -> Vec<(&str, Change)> {
    let of = |later| changes_in(&runs[0], later);
    runs[1..].iter().flat_map(of).collect()
}

fn changes_in<'a>(first: &Saved, later: &'a Saved) -> Vec<(&'a str, Change)> {
    first.report.changes_to(&later.report).into_iter().map(|change| (&*later.label, change)).collect()
}

/// Each card of the first run beside itself in the later ones, and then the cards that it lacks.
fn columns(runs: &[Saved]) -> Vec<Column<'_>> {
    let mut placed = Vec::new();
    for run in runs {
        let matches = runs[0].report.match_devices(&run.report);
        for (index, results) in run.report.devices.iter().enumerate() {
            placed.push((
                matches.iter().position(|&found| found == Some(index)).unwrap_or(usize::MAX),
                Column { run, results },
            ));
        }
    }
    placed.sort_by_key(|&(card, _)| card);
    placed.into_iter().map(|(_, column)| column).collect()
}

impl Column<'_> {
    fn title(&self) -> String {
        format!("{} {}", self.results.device.id, self.run.label).trim_end().into()
    }
}
