//! `wavelane check`.

use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use wavelane::{DeviceInfo, DeviceKind, Engine};
use wavelane_conformance::{DeviceReport, Options, Report, Status, run_with_progress, test_names};
use wavelane_formats::AtomicFile;

use crate::Common;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// How much to test
    #[arg(long, value_enum, default_value_t)]
    level: Level,
    /// Only the tests whose names contain one of these comma-separated terms; !TERM leaves tests out
    #[arg(long, value_name = "TERMS")]
    filter: Option<String>,
    /// Chooses the inputs; the same seed repeats a run
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Cap arrays at about N elements and leave out the tests that need more, for a slow device
    #[arg(long, value_name = "N")]
    max_len: Option<NonZero<usize>>,
    /// Run N tests at once [default: the cores, up to 8]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Also save the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Level {
    /// Every operation and every kind of shape
    #[default]
    Quick,
    /// Adds more cases, sizes past 2^24 elements and 4 GiB, and on GPUs every FFT length to 2,048
    Standard,
}

impl Arguments {
    fn options(&self) -> Options {
        let level = match self.level {
            Level::Quick => wavelane_conformance::Level::Quick,
            Level::Standard => wavelane_conformance::Level::Standard,
        };
        let options = Options::default().level(level).seed(self.seed);
        let options = self.filter.iter().fold(options, Options::filter);
        let options = self.max_len.map(NonZero::get).into_iter().fold(options, Options::max_len);
        self.threads.map(NonZero::get).into_iter().fold(options, Options::threads)
    }
}

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let options = arguments.options();
    let mut devices = chosen(common)?;
    // Unless it was asked for, a device is passed over when only others have tests that match.
    let has_tests = |device: &DeviceInfo| !test_names(device, &options).is_empty();
    if common.selectors().is_empty() && devices.iter().any(has_tests) {
        devices.retain(has_tests);
    }
    if let Some(idle) = devices.iter().find(|device| !has_tests(device)) {
        return Err(Failure::input(format!(
            "no test on {} matches the filter at this level and length",
            idle.id
        )));
    }
    // A path that cannot be written should fail now, not after the run.
    if let Some(path) = &arguments.json {
        AtomicFile::create(path).map_err(|error| Failure::file(path, error))?;
    }

    let mut unopened = Vec::new();
    let check_one = |device: &DeviceInfo| match wavelane::open(&device.id) {
        Ok(engine) => check(&engine, &options),
        Err(error) => {
            unopened.push(device.id.clone());
            DeviceReport::unopened(device, &error)
        }
    };
    let report = Report::new(&options, devices.iter().map(check_one).collect());
    let output = formatted(&report);
    output.print(common.format)?;
    if let Some(path) = &arguments.json {
        let save = |mut file: AtomicFile| writeln!(file, "{:#}", output.json).and_then(|()| file.commit());
        AtomicFile::create(path).and_then(save).map_err(|error| Failure::file(path, error))?;
    }
    if devices.iter().all(|device| device.kind != DeviceKind::Gpu) {
        output::notice("NO GPU WAS TESTED. `wavelane devices` lists what was found.");
    }
    verdict(&report, &unopened)
}

fn chosen(common: &Common) -> Outcome<Vec<DeviceInfo>> {
    if common.selectors().is_empty() {
        let inventory = wavelane::devices();
        inventory.unavailable.iter().for_each(|missing| {
            output::notice(&format!("{} is unavailable: {}", missing.backend, missing.reason))
        });
        inventory.notices.iter().for_each(|notice| output::notice(notice));
        return Ok(inventory.devices);
    }
    let mut devices = Vec::new();
    for selector in common.selectors() {
        let new: Vec<_> =
            wavelane::find(selector)?.into_iter().filter(|device| !devices.contains(device)).collect();
        devices.extend(new);
    }
    Ok(devices)
}

/// The bar draws only on a terminal.
fn check(engine: &Engine, options: &Options) -> DeviceReport {
    let style = ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len} {elapsed} {wide_msg}");
    let bar = ProgressBar::new(test_names(engine.info(), options).len() as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_prefix(engine.info().id.clone());
    let report = run_with_progress(engine, options, &|test| {
        if test.status == Status::Fail {
            bar.suspend(|| output::to_stderr("failed", &format!("{} on {}", test.name, engine.info().id)));
        }
        bar.set_message(test.name.clone());
        bar.inc(1);
    });
    bar.finish_and_clear();
    report
}

fn formatted(report: &Report) -> Output {
    let mut rows = Vec::new();
    for DeviceReport { device, tests, .. } in &report.devices {
        rows.extend(tests.iter().map(|test| {
            json!({"device": device.id, "test": test.name, "status": test.status, "seconds": test.seconds, "detail": test.detail})
        }));
    }
    Output {
        text: report.devices.iter().map(|device| format!("{device}\n")).collect(),
        json: json!(report),
        rows,
    }
}

fn verdict(report: &Report, unopened: &[String]) -> Outcome {
    let failed: usize = report.devices.iter().map(|device| device.count(Status::Fail)).sum();
    if !unopened.is_empty() {
        Err(Failure::device(format!("{} could not be opened", unopened.join(", "))))
    } else if failed > 0 {
        Err(Failure::check(format!("{failed} of the tests failed with seed {}", report.seed)))
    } else if let Some(idle) = report.devices.iter().find(|device| !device.passed()) {
        Err(Failure::input(format!("nothing ran on {}: every test that matches was skipped", idle.device.id)))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::process::ExitCode;

    use super::*;

    #[test]
    fn a_failed_test_exits_1_and_an_unopened_device_3() {
        let broken = DeviceReport::unopened(&DeviceInfo::default(), &wavelane::Error::ForeignResource);
        let report = Report::new(&Options::default(), vec![broken]);
        assert_eq!(verdict(&report, &[]).unwrap_err().report(), ExitCode::from(1));
        assert_eq!(verdict(&report, &["hip:0".into()]).unwrap_err().report(), ExitCode::from(3));
    }
}
