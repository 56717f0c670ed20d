//! The results file, which `scripts/report-performance.py` reads.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Results {
    format_version: u32,
    parts: BTreeMap<String, Measured>,
}

/// One part. Each may come from another machine.
#[derive(Serialize, Deserialize)]
pub struct Measured {
    /// When its latest row was timed.
    pub date: String,
    pub setup: Setup,
    pub rows: Vec<Row>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub wavelane: String,
    /// Whether it was a release build.
    pub optimised: bool,
    pub processor: String,
    pub threads: u32,
    pub devices: Vec<DeviceDescription>,
    pub peers: Vec<Library>,
    pub method: String,
    pub protocol: Protocol,
    pub shrink: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
}

/// Contenders take turns, so that a drift in clocks or heat touches all alike.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Protocol {
    pub warm_ups: usize,
    /// The median counts.
    pub runs: usize,
    /// Changing from one process's work to another's costs a card some time, so work that is shorter
    /// than this goes once more, untimed, at the start of each turn.
    pub primed_under_ms: f64,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct DeviceDescription {
    /// The name of its timings.
    pub label: String,
    pub name: String,
    pub platform: String,
    pub driver: Option<String>,
    pub runtime: Option<String>,
    pub compiler: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Library {
    pub name: String,
    pub version: String,
    pub device: String,
}

/// What a row measures.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Label {
    pub work: String,
    pub element: String,
    /// The kind of data, or a transform's shape.
    pub input: String,
    /// Elements in all.
    pub count: usize,
    /// The least that the work must read and write, where that is what limits it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Row {
    #[serde(flatten)]
    pub label: Label,
    pub timings: Vec<Timing>,
    /// Why nothing could be timed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

/// One contender's figures. It has times only if its result was right.
#[derive(Default, Serialize, Deserialize)]
pub struct Timing {
    pub name: String,
    pub is_peer: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device_ms: Option<f64>,
    /// From call to result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_ms: Option<f64>,
    /// Relative to the reference that the part's method names; 0 for the very same result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

impl Results {
    /// Reads the file if there is one, and replaces it in one step.
    pub fn update(path: &Path, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut results = Self::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        change(&mut results);
        let unfinished = path.with_added_extension("unfinished");
        fs::write(&unfinished, serde_json::to_string_pretty(&results)? + "\n")
            .and_then(|()| fs::rename(&unfinished, path))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn read(path: &Path) -> Result<Self> {
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Self { format_version: FORMAT_VERSION, parts: BTreeMap::new() });
            }
            text => text?,
        };
        let version = &serde_json::from_str::<serde_json::Value>(&text)?["format_version"];
        ensure!(*version == FORMAT_VERSION, "its format_version is {version}, not {FORMAT_VERSION}");
        Ok(serde_json::from_str(&text)?)
    }

    pub fn replace(&mut self, part: String, measured: Measured) {
        self.parts.insert(part, measured);
    }

    /// Changes only these rows of the part, unless the others would then be credited to the wrong setup.
    pub fn amend(&mut self, part: String, measured: Measured) -> Result<()> {
        if measured.rows.is_empty() {
            return Ok(());
        }
        let Some(saved) = self.parts.get_mut(&part) else {
            self.replace(part, measured);
            return Ok(());
        };
        ensure!(
            saved.setup == measured.setup,
            "These rows are not saved: the rest of {part} was measured on another machine or in another way."
        );
        saved.date = measured.date;
        for row in measured.rows {
            // Rows of several sizes may have one name.
            let key = |label: &Label| (label.to_string(), label.count);
            match saved.rows.iter_mut().find(|old| key(&old.label) == key(&row.label)) {
                Some(old) => *old = row,
                None => saved.rows.push(row),
            }
        }
        Ok(())
    }
}

impl Row {
    pub fn has_failed(&self) -> bool {
        self.failure.is_some() || self.timings.iter().any(|timing| timing.failure.is_some())
    }
}

/// The row's name, which filters look in.
impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}, {}", self.work, self.element, self.input)
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let devices = self.devices.iter().map(|device| format!("{} on {}", device.label, device.name));
        let peers = self.peers.iter().map(|peer| format!("{} {}", peer.name, peer.version));
        write!(f, "{}", devices.chain(peers).collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row has a work, a count, and bytes that tell it from any other.
    fn measured(processor: &str, rows: &[(&str, usize, usize)]) -> Measured {
        let row = |&(work, count, bytes): &(&str, usize, usize)| Row {
            label: Label { work: work.into(), count, bytes: Some(bytes), ..Label::default() },
            ..Row::default()
        };
        let setup = Setup { processor: processor.into(), ..Setup::default() };
        Measured { date: String::new(), setup, rows: rows.iter().map(row).collect() }
    }

    fn bytes(path: &Path, part: &str) -> Vec<usize> {
        Results::read(path).unwrap().parts[part].rows.iter().filter_map(|row| row.label.bytes).collect()
    }

    #[test]
    fn a_run_changes_only_what_it_measured() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let path = &folder.path().join("results.json");
        Results::update(path, |all| {
            all.replace("fft".into(), measured("one", &[("a", 8, 0), ("a", 9, 1), ("b", 9, 2)]))
        })?;
        Results::update(path, |all| all.replace("cpu-fft".into(), measured("two", &[("a", 9, 3)])))?;
        Results::update(path, |all| {
            all.amend("fft".into(), measured("one", &[("c", 9, 5), ("a", 9, 4)])).unwrap()
        })?;
        Results::update(path, |all| {
            assert!(all.amend("fft".into(), measured("two", &[("b", 9, 6)])).is_err())
        })?;
        assert_eq!((bytes(path, "fft"), bytes(path, "cpu-fft")), (vec![0, 4, 2, 5], vec![3]));
        Ok(())
    }

    #[test]
    fn a_file_of_another_format_is_left_alone() -> Result<()> {
        let (file, text) = (tempfile::NamedTempFile::new()?, r#"{"format_version": 2, "parts": {}}"#);
        fs::write(&file, text)?;
        assert!(Results::update(file.path(), |_| ()).is_err());
        assert_eq!(fs::read_to_string(&file)?, text);
        Ok(())
    }
}
