//! `wavelane report`, and the forms that any report takes.

pub mod html;
pub mod junit;
mod plots;
pub mod text;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use wavelane_conformance::{Change, DeviceReport, FileError, Report};
use wavelane_formats::AtomicFile;

use crate::Common;
use crate::failure::{Failure, Outcome};

/// The exhaustive level leaves about 1 MiB for each device.
const LARGEST_FILE: u64 = 256 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Reports saved by `check --json`. Each later one is compared with the first
    #[arg(required = true, value_name = "REPORT.json")]
    files: Vec<PathBuf>,
    /// Also save them side by side as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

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

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let load = |path: &PathBuf| {
        Ok(Saved { label: path.display().to_string(), report: read(path, Report::from_json)? })
    };
    let mut runs = arguments.files.iter().map(load).collect::<Outcome<Vec<_>>>()?;
    if let Some(empty) =
        runs.first().filter(|first| first.report.devices.iter().all(|device| device.tests.is_empty()))
    {
        return Err(Failure::input(format!("{}: it has no results to compare with", empty.label)));
    }
    if let [only] = &mut runs[..] {
        only.label.clear();
    }
    if let Some(path) = &arguments.html {
        prove_writable(&[path], &Vec::from_iter(arguments.files.iter().map(PathBuf::as_path)))?;
        write(path, &html::render(&runs)?)?;
    }
    text::of_runs(&runs).print(common.format)?;
    match changes(&runs).iter().filter(|(_, change)| change.regression).count() {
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

pub fn read<T>(path: &Path, parse: fn(&str) -> Result<T, FileError>) -> Outcome<T> {
    let too_large =
        || Failure::file(path, format!("it is over {} MiB, the most that is read", LARGEST_FILE >> 20));
    let file = std::fs::File::open(path).map_err(|error| Failure::file(path, error))?;
    if file.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
        return Err(too_large());
    }
    let mut text = String::new();
    if file.take(LARGEST_FILE + 1).read_to_string(&mut text).map_err(|error| Failure::file(path, error))?
        as u64
        > LARGEST_FILE
    {
        return Err(too_large());
    }
    parse(&text).map_err(|error| Failure::file(path, error))
}

pub fn write(path: &Path, text: &str) -> Outcome {
    let fill = |mut file: AtomicFile| file.write_all(text.as_bytes()).and_then(|()| file.commit());
    AtomicFile::create(path).and_then(fill).map_err(|error| Failure::file(path, error))
}

/// Refuses an output that cannot be made, or that would replace an input or another output.
pub fn prove_writable(outputs: &[&Path], inputs: &[&Path]) -> Outcome {
    let resolved = |path: &&Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    for (index, output) in outputs.iter().enumerate() {
        if inputs.iter().chain(&outputs[..index]).any(|other| resolved(other) == resolved(output)) {
            return Err(Failure::file(output, "it is named twice, and writing it would lose the other"));
        }
        // Opening a pipe twice would end its reader's input.
        if !output.exists() || output.is_file() || output.is_dir() {
            AtomicFile::create(output).map_err(|error| Failure::file(output, error))?;
        }
    }
    Ok(())
}

/// Fills a template, whose name's extension makes every value escaped.
fn fill(name: &'static str, template: &'static str, values: &serde_json::Value) -> Outcome<String> {
    let mut templates = minijinja::Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    templates.set_keep_trailing_newline(true);
    templates.set_undefined_behavior(minijinja::UndefinedBehavior::SemiStrict);
    let text = templates
        .render_named_str(name, template, values)
        .map_err(|error| Failure::input(format!("{name}: {error}")))?;
    // XML has no way to write these, even escaped.
    let is_forbidden =
        |c: char| c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{fffe}' | '\u{ffff}');
    Ok(text.replace(is_forbidden, "\u{fffd}"))
}
