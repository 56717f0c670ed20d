//! The results of a run, in the shape of their JSON.

use std::fmt;

use serde::Serialize;
use wavelane_core::{Component, DeviceInfo, Error};

use crate::{Level, Options};

/// The results of one run on any number of devices.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Raised when a key is removed or changes its meaning.
    pub format_version: u32,
    /// The version of the suite.
    pub suite_version: String,
    /// The level run.
    pub level: Level,
    /// The seed, in decimal. It is text because JSON readers round large integers.
    pub seed: String,
    /// The filter, if there was one.
    pub filter: Option<String>,
    /// The cap on lengths, if there was one.
    pub max_len: Option<usize>,
    /// Each device's results.
    pub devices: Vec<DeviceReport>,
}

impl Report {
    /// The report of runs made with `options`.
    pub fn new(options: &Options, devices: Vec<DeviceReport>) -> Self {
        Self {
            format_version: 1,
            suite_version: env!("CARGO_PKG_VERSION").into(),
            level: options.level,
            seed: options.seed.to_string(),
            filter: options.filter.clone(),
            max_len: options.max_len,
            devices,
        }
    }
}

/// The results on one device. It displays as its failures and totals.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeviceReport {
    /// The device tested.
    #[serde(flatten)]
    pub device: Description,
    /// Wall time of the whole run.
    pub seconds: f64,
    /// Each test, in the suite's order.
    pub tests: Vec<TestResult>,
}

impl DeviceReport {
    /// The report of a device that was listed but could not be opened: one failed test, `open`.
    pub fn unopened(device: &DeviceInfo, error: &Error) -> Self {
        let open = TestResult {
            name: "open".into(),
            status: Status::Fail,
            detail: Some(error.to_string()),
            seconds: 0.0,
        };
        Self { device: device.into(), seconds: 0.0, tests: vec![open] }
    }

    /// How many tests have this status.
    pub fn count(&self, status: Status) -> usize {
        self.tests.iter().filter(|test| test.status == status).count()
    }

    /// Whether something passed and nothing failed.
    pub fn passed(&self) -> bool {
        self.count(Status::Pass) > 0 && self.count(Status::Fail) == 0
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

/// The result of one test.
#[derive(Clone, Debug, Serialize)]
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
}

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// Every result was right.
    Pass,
    /// A result was wrong, or a call failed.
    Fail,
    /// The device declares that it lacks what the test needs.
    Skip,
}

impl Status {
    /// The status's name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Skip => "skip",
        }
    }
}

/// A device as listings and reports record it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is the one of its name in `DeviceInfo` or `Capabilities`")]
pub struct Description {
    pub id: String,
    pub backend: String,
    pub platform: String,
    pub name: String,
    pub kind: String,
    pub pci_address: Option<String>,
    pub uuid: Option<String>,
    pub target: Option<String>,
    pub runtime: Installed,
    pub compiler: Installed,
    pub driver: Installed,
    pub fp64: bool,
    pub f32_subnormals: bool,
    pub f32_exact_division: bool,
    pub memory_bytes: u64,
    pub max_allocation_bytes: u64,
    pub compute_units: u32,
    pub max_group_size: u32,
    pub local_memory_bytes: u32,
    pub wave_width: u32,
}

/// A runtime, compiler or driver as listings and reports record it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Installed {
    /// The file that was loaded.
    pub path: Option<String>,
    /// The version that it reports.
    pub version: Option<String>,
}

impl From<&DeviceInfo> for Description {
    fn from(info: &DeviceInfo) -> Self {
        let installed = |component: &Component| Installed {
            path: component.path.as_ref().map(|path| path.display().to_string()),
            version: component.version.clone(),
        };
        let can = &info.capabilities;
        Self {
            id: info.id.clone(),
            backend: info.backend.clone(),
            platform: info.platform.clone(),
            name: info.name.clone(),
            kind: info.kind.name().into(),
            pci_address: info.pci_address.clone(),
            uuid: info.uuid.clone(),
            target: info.target.clone(),
            runtime: installed(&info.runtime),
            compiler: installed(&info.compiler),
            driver: installed(&info.driver),
            fp64: can.fp64,
            f32_subnormals: can.f32_subnormals,
            f32_exact_division: can.f32_exact_division,
            memory_bytes: can.memory_bytes,
            max_allocation_bytes: can.max_allocation_bytes,
            compute_units: can.compute_units,
            max_group_size: can.max_group_size,
            local_memory_bytes: can.local_memory_bytes,
            wave_width: can.wave_width,
        }
    }
}
