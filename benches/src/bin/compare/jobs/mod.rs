//! Whole jobs on arrays, beside Python's libraries and the floor: the time to move a job's bytes at the copy rate.

mod checks;
mod rows;
pub mod signal;

use anyhow::Result;
use wavelane::Element;
use wavelane_catalogue::data::{Data, uniform};
use wavelane_catalogue::{Benchmark, memory};

pub use self::rows::{run, run_on_cpu};
use crate::peer::{Peer, slot};
use crate::race::Clocks;
use crate::results::Timing;
use crate::sheet::{Sheet, label};

pub const METHOD: &str = "On the device's clock. The floor is the time to move a job's bytes once, at the rate of \
    the fastest copy. New arrays come from each library's warm pool. Wavelane's whole result is held to the \
    oracle's, within the documented bound, and a peer's is checked at places spread over it.";

pub const CPU_METHOD: &str = "On all threads and the host's clock, with an eighth of the GPU's data. numexpr \
    computes in f32, into an array that it has written before. NumPy's `quantile` uses one thread. Results are \
    checked as on a GPU.";

/// A peer's process, the place of a library in its list, and whether it takes the work through its compiler.
type Rival<'a> = (Option<&'a Peer>, usize, bool);

/// What the peers do in one row, as `peers/python/serve.py` takes it.
struct Theirs<'a, T> {
    rivals: &'a [Rival<'a>],
    work: &'a str,
    shape: [usize; 2],
    axis: usize,
    k: usize,
    /// Each with its slot, which a peer keeps from row to row. The matrix is the start of it.
    inputs: &'a [(usize, &'a Data<T>)],
    check: &'a dyn Fn(&Peer) -> Result<f64>,
}

struct Race<'a> {
    sheet: &'a mut Sheet,
    clocks: Clocks,
    /// Bytes in a millisecond. It is measured before the first row that is wanted.
    copy_rate: Option<f64>,
}

impl Race<'_> {
    fn row<T: Element>(&mut self, work: &str, input: &str, ours: Benchmark, theirs: Theirs<T>) {
        if !self.sheet.wants(&label(work, input, &ours)) {
            return;
        }
        let clocks = self.clocks;
        let copy_rate = *self.copy_rate.get_or_insert_with(|| copy_rate(self.sheet, clocks));
        let Theirs { rivals, shape: [rows, columns], axis, k, inputs, check, .. } = theirs;
        let slots = Vec::from_iter(inputs.iter().map(|(number, _)| number.to_string())).join(" ");
        let request = format!("{} {} {rows} {columns} {axis} {k} {slots}", theirs.work, T::TYPE);
        let entrants = rivals.iter().filter_map(|&(peer, library, is_compiled)| {
            let (peer, (prefix, call)) =
                (peer?, if is_compiled { ("compiled-", "compiled") } else { ("", "") });
            let inputs = Vec::from_iter(inputs.iter().map(|&(number, data)| slot(number, data)));
            Some(peer.prepare(&format!("{prefix}{request}"), &inputs).enter((library, call), clocks, check))
        });
        self.sheet.race(work, input, &ours, clocks, || entrants);
        // The peers need the card's memory too.
        self.sheet.devices.iter().for_each(|device| device.engine.trim_scratch());

        let (timings, floor) = (last_timings(self.sheet), ours.bytes.unwrap_or(0) as f64 / copy_rate);
        let fastest_peer = fastest(timings.iter().filter(|timing| timing.is_peer));
        let ratios = timings.iter().filter(|timing| !timing.is_peer).filter_map(|timing| {
            let ms = fastest([timing])?;
            let speed = fastest_peer
                .map(|theirs| format!(", and is {:.2} × as fast as the fastest peer", theirs / ms));
            Some(format!("; {} takes {:.2} × that{}", timing.name, ms / floor, speed.unwrap_or_default()))
        });
        println!("    the floor is {floor:.4}{}", String::from_iter(ratios));
    }
}

fn last_timings(sheet: &Sheet) -> &[Timing] {
    sheet.rows.last().map_or(&[], |row| &row.timings)
}

fn fastest<'a>(timings: impl IntoIterator<Item = &'a Timing>) -> Option<f64> {
    timings.into_iter().filter_map(|timing| timing.device_ms.or(timing.host_ms)).reduce(f64::min)
}

/// Adds the row of the copy, whatever the filters say.
fn copy_rate(sheet: &mut Sheet, clocks: Clocks) -> f64 {
    let (filters, copy) = (std::mem::take(&mut sheet.filters), memory::copy(&uniform(sheet.shrunk(1 << 28))));
    sheet.race("copy", "contiguous", &copy, clocks, || None);
    sheet.filters = filters;
    copy.bytes.unwrap_or(0) as f64 / fastest(last_timings(sheet)).unwrap_or(f64::NAN)
}
