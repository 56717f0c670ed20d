//! The results of several devices or runs side by side, and their plots.

use std::collections::{HashMap, HashSet};

use super::record::{Benchmark, DeviceResults, Figures, Measurement};
use crate::plot::{Plot, Rows, Scale};

/// An operation's name and size. Only results that agree in both are compared.
pub type Key<'a> = (&'a str, u64);

pub fn key(result: &Measurement) -> Key<'_> {
    (&result.name, result.size)
}

/// One device in one run.
pub struct Column<'a> {
    pub run: &'a str,
    pub device: &'a DeviceResults,
    results: HashMap<Key<'a>, &'a Measurement>,
}

impl<'a> Column<'a> {
    pub fn title(&self) -> String {
        format!("{} {}", self.device.title(), self.run).trim_end().into()
    }

    pub fn get(&self, key: Key<'a>) -> Option<&'a Measurement> {
        self.results.get(&key).copied()
    }
}

pub struct Matrix<'a> {
    pub keys: Vec<Key<'a>>,
    pub columns: Vec<Column<'a>>,
}

impl<'a> Matrix<'a> {
    /// Of some runs, each with what to call it beside the others.
    pub fn new(runs: impl IntoIterator<Item = (&'a str, &'a Benchmark)>) -> Self {
        let (mut keys, mut seen, mut columns) = (Vec::new(), HashSet::new(), Vec::new());
        for (run, benchmark) in runs {
            for device in &benchmark.devices {
                keys.extend(device.results.iter().map(key).filter(|&key| seen.insert(key)));
                let results = device.results.iter().map(|result| (key(result), result)).collect();
                columns.push(Column { run, device, results });
            }
        }
        Self { keys, columns }
    }

    /// How many times as fast as the first column that timed the same work `column` is, on the device.
    pub fn speed(&self, column: usize, key: Key<'a>) -> Option<f64> {
        let seconds =
            |column: &Column<'a>| column.get(key)?.figures.device_seconds.filter(|&time| time > 0.0);
        Some(self.columns[..column].iter().find_map(seconds)? / seconds(&self.columns[column])?)
    }

    pub fn has_bandwidths(&self) -> bool {
        let mut results = self.columns.iter().flat_map(|column| &column.device.results);
        results.any(|result| result.figures.bytes_per_second.is_some())
    }

    pub fn bandwidth_plot(&self) -> Plot {
        let title = "Bandwidth, counting each input and output once";
        self.rows(|figures| Some(figures.bytes_per_second? / 1e9)).plot(title, "GB/s", Scale::Linear)
    }

    pub fn time_plot(&self) -> Plot {
        let title = "Time on the device, without transfers";
        self.rows(|figures| Some(figures.device_seconds? * 1e3)).plot(title, "ms", Scale::Logarithmic)
    }

    fn rows(&self, value: fn(&Figures) -> Option<f64>) -> Rows {
        let row = |&key: &Key<'a>| {
            let values = self.columns.iter().map(|column| value(&column.get(key)?.figures));
            (format!("{} of {}", key.0, key.1), values.collect())
        };
        let name = |column: &Column| format!("{} · {}", column.title(), column.device.device.name);
        Rows { series: self.columns.iter().map(name).collect(), rows: self.keys.iter().map(row).collect() }
    }
}
