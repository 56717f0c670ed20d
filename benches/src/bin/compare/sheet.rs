//! The rows of the part that is running: which are wanted, and what each came to.

use wavelane_catalogue::Benchmark;

use crate::device::Device;
use crate::race::{Clocks, Entrant};
use crate::results::{Label, Protocol, Row, Timing};

pub struct Sheet {
    pub protocol: Protocol,
    pub devices: Vec<Device>,
    pub filters: Vec<String>,
    pub shrink: usize,
    pub rows: Vec<Row>,
}

impl Sheet {
    /// What a size comes to in this run.
    pub fn shrunk(&self, size: usize) -> usize {
        (size / self.shrink).max(64)
    }

    pub fn wants(&self, label: &Label) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| label.to_string().contains(filter))
    }

    /// A row of some peers, and then of `benchmark` on each device.
    pub fn race<'a, Peers: IntoIterator<Item = Entrant<'a>>>(
        &mut self,
        work: &str,
        input: &str,
        benchmark: &Benchmark,
        clocks: Clocks,
        peers: impl FnOnce() -> Peers,
    ) {
        let devices = self.devices.clone();
        let ours = devices.iter().map(|device| device.enter(benchmark, clocks));
        self.row(label(work, input, benchmark), || peers().into_iter().chain(ours).collect());
    }

    /// Measures, prints and keeps a row, if it is wanted.
    pub fn row<'a>(&mut self, label: Label, entrants: impl FnOnce() -> Vec<Entrant<'a>>) {
        if !self.wants(&label) {
            return;
        }
        let timings = self.protocol.race(entrants());
        let first_peer = timings.iter().find(|timing| timing.is_peer);
        println!(
            "{label}: {}",
            Vec::from_iter(timings.iter().map(|timing| describe(timing, first_peer))).join(", ")
        );
        self.rows.push(Row { label, timings, failure: None });
    }
}

pub fn label(work: &str, input: &str, &Benchmark { element, count, bytes, .. }: &Benchmark) -> Label {
    Label { work: work.into(), element: element.to_string(), input: input.into(), count, bytes }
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
