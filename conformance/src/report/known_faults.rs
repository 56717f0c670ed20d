//! Faults of drivers and cards that a run is told to expect.

use serde::Deserialize;

use super::{Description, DeviceReport, Status};
use crate::{FileError, checks, stored};

/// A list of tests that fail on some devices through no fault of Wavelane's.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFaults {
    #[serde(rename = "format_version")]
    _format_version: u32,
    faults: Vec<KnownFault>,
}

/// A misspelt key must not widen an entry, so unknown ones are refused.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct KnownFault {
    backend: String,
    /// A part of the device's name.
    device: String,
    /// A part of the version of its runtime, its compiler or its driver.
    driver: String,
    tests: Vec<String>,
    reason: String,
}

impl KnownFault {
    fn applies_to(&self, device: &Description) -> bool {
        let has = |text: &str, part: &str| text.to_lowercase().contains(&part.to_lowercase());
        self.backend == device.backend
            && has(&device.name, &self.device)
            && device.versions().iter().any(|(_, version)| has(version, &self.driver))
    }

    fn flaw(&self, is_test: impl Fn(&str) -> bool) -> Option<String> {
        let texts = [
            ("backend", &self.backend),
            ("device", &self.device),
            ("driver", &self.driver),
            ("reason", &self.reason),
        ];
        if let Some((key, _)) = texts.iter().find(|(_, text)| text.trim().is_empty()) {
            Some(format!("has an empty {key}"))
        } else if self.backend == "cpu" {
            Some("is for the cpu backend, whose faults are Wavelane's own: please report it instead".into())
        } else if self.tests.is_empty() {
            Some("names no test".into())
        } else {
            self.tests
                .iter()
                .find(|test| !is_test(test))
                .map(|test| format!("names {test:?}, which is no test"))
        }
    }
}

impl KnownFaults {
    /// Reads a list. Each entry must name a backend, a device, a driver, real tests and a reason.
    pub fn from_json(text: &str) -> Result<Self, FileError> {
        let (list, tests): (Self, _) = (stored::parse("a list of known faults", text)?, checks::all());
        for (index, fault) in list.faults.iter().enumerate() {
            if let Some(flaw) = fault.flaw(|name| tests.iter().any(|test| test.name == name)) {
                return Err(FileError(format!("fault {} {flaw}", index + 1)));
            }
        }
        Ok(list)
    }

    /// Marks the failures that are listed as expected, and fails the listed tests that passed.
    pub fn apply(&self, report: &mut DeviceReport) {
        let faults: Vec<_> = self.faults.iter().filter(|fault| fault.applies_to(&report.device)).collect();
        for test in &mut report.tests {
            let Some(KnownFault { reason, .. }) =
                faults.iter().find(|fault| fault.tests.contains(&test.name))
            else {
                continue;
            };
            (test.status, test.detail) = match test.status {
                Status::Fail => {
                    let failure = test.detail.as_deref().unwrap_or_default();
                    (Status::ExpectedFailure, Some(format!("known fault: {reason}\n{failure}")))
                }
                Status::Pass => {
                    (Status::Fail, Some(format!("unexpected pass: it is listed as a known fault ({reason})")))
                }
                _ => continue,
            };
        }
    }
}
