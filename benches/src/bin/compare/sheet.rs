//! The rows of the part that is running: which are wanted, and what each came to.

use anyhow::Result;
use wavelane::Element;

use crate::race::Protocol;
use crate::results::{Label, Row, Timing};

pub struct Sheet<'a> {
    protocol: Protocol,
    filters: &'a [String],
    shrink: usize,
    pub rows: Vec<Row>,
}

impl Label {
    pub fn new<T: Element>(work: impl Into<String>, input: impl ToString, count: usize) -> Self {
        let element = T::TYPE.to_string();
        Self { work: work.into(), element, input: input.to_string(), count, bytes: None }
    }

    /// For work that reads and writes at least this much for each element.
    pub fn moving(self, bytes_each: usize) -> Self {
        Self { bytes: Some(self.count * bytes_each), ..self }
    }
}

impl<'a> Sheet<'a> {
    pub fn new(protocol: Protocol, filters: &'a [String], shrink: usize) -> Self {
        Self { protocol, filters, shrink, rows: Vec::new() }
    }

    /// What a size comes to in this run.
    pub fn shrunk(&self, size: usize) -> usize {
        (size / self.shrink).max(64)
    }

    pub fn wants(&self, label: &Label) -> bool {
        let name = label.to_string();
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    /// Measures, prints and keeps a row, if it is wanted.
    pub fn row(&mut self, label: Label, measure: impl FnOnce(Protocol) -> Result<Vec<Timing>>) {
        if !self.wants(&label) {
            return;
        }
        let row = match measure(self.protocol) {
            Ok(timings) => Row { label, timings, failure: None },
            Err(failure) => Row { label, timings: Vec::new(), failure: Some(format!("{failure:#}")) },
        };
        let first_peer = row.timings.iter().find(|timing| timing.is_peer);
        let timings = row.timings.iter().map(|timing| describe(timing, first_peer));
        let failure = row.failure.iter().map(|failure| format!("FAILED: {failure}"));
        println!("{}: {}", row.label, timings.chain(failure).collect::<Vec<_>>().join(", "));
        self.rows.push(row);
    }
}

fn describe(timing: &Timing, first_peer: Option<&Timing>) -> String {
    let Some(ms) = timing.device_ms.or(timing.host_ms) else {
        return format!("{} FAILED: {}", timing.name, timing.failure.as_deref().unwrap_or_default());
    };
    let on_one_clock =
        |peer: &Timing| peer.device_ms.zip(timing.device_ms).or(peer.host_ms.zip(timing.host_ms));
    match first_peer.filter(|_| !timing.is_peer).and_then(on_one_clock) {
        Some((theirs, ours)) => format!("{} {ms:.4} ({:.2})", timing.name, theirs / ours),
        None => format!("{} {ms:.4}", timing.name),
    }
}
