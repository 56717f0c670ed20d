//! One device's part of a report.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Description, Status, TestResult};

/// The results on one device. It displays as its failures and totals.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DeviceReport {
    /// The device tested.
    #[serde(flatten)]
    pub device: Description,
    /// Wall time of the whole run.
    pub seconds: f64,
    /// How many of its tests had their bits compared with another device's.
    #[serde(default)]
    pub compared: usize,
    /// Each test, in the suite's order.
    pub tests: Vec<TestResult>,
}

impl DeviceReport {
    /// The report of these results, which took `time` in all.
    pub fn new(device: Description, time: Duration, tests: Vec<TestResult>) -> Self {
        Self { device, seconds: time.as_secs_f64(), compared: 0, tests }
    }

    /// How many tests have this status.
    pub fn count(&self, status: Status) -> usize {
        self.tests.iter().filter(|test| test.status == status).count()
    }

    /// Whether something ran, and nothing failed that was not expected to.
    pub fn passed(&self) -> bool {
        self.count(Status::Skip) < self.tests.len() && self.count(Status::Fail) == 0
    }
}

impl fmt::Display for DeviceReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for test in self.tests.iter().filter(|test| test.status == Status::Fail) {
            writeln!(f, "FAIL {}", test.name)?;
            test.detail
                .iter()
                .flat_map(|detail| detail.lines())
                .try_for_each(|line| writeln!(f, "     {line}"))?;
        }
        let [passed, failed, skipped] =
            [Status::Pass, Status::Fail, Status::Skip].map(|status| self.count(status));
        let Description { id, name, .. } = &self.device;
        write!(
            f,
            "{id} ({name}): {passed} passed, {failed} failed, {skipped} skipped in {:.1} s",
            self.seconds
        )
    }
}
