//! The files that a check leaves.

use std::path::{Path, PathBuf};

use serde_json::json;
use wavelane_conformance::{Report, Status};

use super::Arguments;
use crate::commands::report::checks::{Saved, html, junit};
use crate::destination::{self, Kind, write};
use crate::failure::{Failure, Outcome};
use crate::output;

/// A path that cannot be written should fail before the run, not after it.
pub fn prepare(arguments: &Arguments) -> Outcome {
    let Arguments { json, junit, html, replay, known_faults, .. } = arguments;
    let outputs = [(json.as_ref(), Kind::Json), (junit.as_ref(), Kind::Xml), (html.as_ref(), Kind::Html)];
    destination::expect_writable(&outputs, replay.iter().chain(known_faults))
}

/// Tries every file, whatever becomes of the others.
pub fn reports(arguments: &Arguments, run: &Saved) -> Outcome {
    let save = |path: &Option<PathBuf>, text: &dyn Fn() -> Outcome<String>| {
        path.as_ref().map_or(Ok(()), |path| write(path, &text()?))
    };
    [
        save(&arguments.json, &|| Ok(format!("{:#}\n", json!(run.report)))),
        save(&arguments.junit, &|| junit::render(&run.report)),
        save(&arguments.html, &|| html::render(std::slice::from_ref(run))),
    ]
    .into_iter()
    .collect()
}

/// Saves each failure, and ends its detail with the command that repeats it.
pub fn failures(folder: &Path, report: &mut Report) {
    for device in &mut report.devices {
        for test in device.tests.iter_mut().filter(|test| test.status == Status::Fail) {
            let Some(replay) = &test.replay else { continue };
            let name = format!("{}-{}", device.device.id, test.name)
                .replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
            match keep(folder, &name, &format!("{:#}\n", json!(replay))) {
                Ok(path) => {
                    let command = format!(
                        "\nreplay: wavelane check --device {} --replay {}",
                        device.device.id,
                        path.display()
                    );
                    test.detail.get_or_insert_default().push_str(&command);
                }
                Err(failure) => {
                    return output::notice(&format!("failures are saved in the JSON report only: {failure}"));
                }
            }
        }
    }
}

/// An earlier run's failure may never show again, so its file is not overwritten.
fn keep(folder: &Path, name: &str, text: &str) -> Outcome<PathBuf> {
    std::fs::create_dir_all(folder).map_err(|error| Failure::file(folder, error))?;
    let mut paths = (1u64..).map(|number| {
        folder.join(if number == 1 { format!("{name}.json") } else { format!("{name}.{number}.json") })
    });
    let is_free =
        |path: &PathBuf| !path.exists() || std::fs::read_to_string(path).is_ok_and(|old| old == text);
    let path = paths.find(is_free).unwrap_or_default();
    write(&path, text).map(|()| path)
}
