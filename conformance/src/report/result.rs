//! How one test ended.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Description, Findings};
use crate::{Options, Replay, checks};

/// The result of one test.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestResult {
    /// As `family/subject/type`.
    pub name: String,
    /// How it ended.
    pub status: Status,
    /// What failed, or why the test was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Wall time, which includes compiling and waiting for other tests' work.
    pub seconds: f64,
    /// How many more times it was run under load.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub repeats: u64,
    /// What it measured.
    #[serde(flatten)]
    pub findings: Findings,
    /// How to repeat a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl TestResult {
    pub(crate) fn new(name: &str, status: Status, detail: Option<String>, time: Duration) -> Self {
        let (name, seconds) = (name.into(), time.as_secs_f64());
        Self { name, status, detail, seconds, repeats: 0, findings: Findings::default(), replay: None }
    }

    /// A failure that the suite could not see for itself, such as the crash of its process.
    /// `name` is a test's, or that of a step around the tests.
    pub fn failure(
        name: &str,
        detail: String,
        time: Duration,
        device: &Description,
        options: &Options,
    ) -> Self {
        let mut result = Self::new(name, Status::Fail, Some(detail), time);
        if checks::all().iter().any(|test| test.name == name) {
            result.make_replayable(&device.name, options);
        }
        result
    }

    pub(crate) fn make_replayable(&mut self, device: &str, options: &Options) -> &mut Replay {
        self.replay.insert(Replay::new(
            &self.name,
            device,
            self.detail.as_deref().unwrap_or_default(),
            options,
        ))
    }
}

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// Every result was right.
    Pass,
    /// A result was wrong, a call failed, or a known fault did not show.
    Fail,
    /// The device declares that it lacks what the test needs.
    Skip,
    /// It failed, as the list of known faults says that it would.
    ExpectedFailure,
}

impl Status {
    /// The status's name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Skip => "skip",
            Self::ExpectedFailure => "expected-failure",
        }
    }
}
