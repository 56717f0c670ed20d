//! Times work by the events of its own commands.
//!
//! An event costs microseconds, so few commands get one: the first of a measurement, which may be all
//! that it has, and each download, which the host may follow with work of its own. If the last
//! command has none, a marker stands in.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use opencl3::event::{CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START, get_event_profiling_info};
use wavelane_driver_support::lock;

use crate::handle::Handle;

/// Short work is timed exactly, with no marker.
const FIRST_TIMED_COMMANDS: usize = 4;

#[derive(Debug, Default)]
struct Progress {
    /// The first and the last event.
    events: Option<[Arc<Handle>; 2]>,
    commands: usize,
    /// Whether a command follows the last event.
    is_open: bool,
}

type Span = Mutex<Progress>;

/// The measurements in progress on one queue. They may nest and overlap.
#[derive(Debug, Default)]
pub(crate) struct Stopwatches {
    count: AtomicUsize,
    spans: Mutex<Vec<Arc<Span>>>,
}

impl Stopwatches {
    /// Counts a command that is about to be queued, and says whether it needs an event.
    pub(crate) fn extend(&self, may_be_last: bool) -> bool {
        if self.count.load(Ordering::Relaxed) == 0 {
            return false;
        }
        let mut is_timed = may_be_last;
        for span in lock(&self.spans).iter() {
            let mut span = lock(span);
            is_timed |= span.commands < FIRST_TIMED_COMMANDS;
            (span.commands, span.is_open) = (span.commands + 1, true);
        }
        is_timed
    }

    /// Extends every measurement to the command of `event`.
    pub(crate) fn record(&self, event: Handle) {
        let event = Arc::new(event);
        for span in lock(&self.spans).iter() {
            let mut span = lock(span);
            span.events.get_or_insert_with(|| [event.clone(), event.clone()])[1] = event.clone();
            span.is_open = false;
        }
    }

    pub(crate) fn start(&self) -> Stopwatch<'_> {
        let span = Arc::<Span>::default();
        lock(&self.spans).push(span.clone());
        self.count.fetch_add(1, Ordering::Relaxed);
        Stopwatch { all: self, span }
    }
}

/// One measurement in progress.
pub(crate) struct Stopwatch<'a> {
    all: &'a Stopwatches,
    span: Arc<Span>,
}

impl Stopwatch<'_> {
    pub(crate) fn needs_marker(&self) -> bool {
        lock(&self.span).is_open
    }

    /// Ends the measurement. Its commands may still be running.
    pub(crate) fn stop(self) -> Measurement {
        Measurement(lock(&self.span).events.take())
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        self.all.count.fetch_sub(1, Ordering::Relaxed);
        lock(&self.all.spans).retain(|span| !Arc::ptr_eq(span, &self.span));
    }
}

/// A measurement that has ended.
pub(crate) struct Measurement(Option<[Arc<Handle>; 2]>);

impl Measurement {
    /// The time that the finished commands took, or `None` if the driver keeps no clock.
    pub(crate) fn elapsed(&self) -> Option<Duration> {
        let Some([first, last]) = &self.0 else { return Some(Duration::ZERO) };
        let start = get_event_profiling_info(first.get(), CL_PROFILING_COMMAND_START).ok()?.to_ulong();
        let end = get_event_profiling_info(last.get(), CL_PROFILING_COMMAND_END).ok()?.to_ulong();
        between(start, end)
    }
}

/// Work can end within one tick of a coarse clock, and then took no time.
fn between(start: u64, end: u64) -> Option<Duration> {
    // Without a clock, rusticl gives 2 for every start and 3 for every end, and a driver that fills in nothing 0.
    end.checked_sub(start).filter(|_| end > 3).map(Duration::from_nanos)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_within_one_tick_is_not_taken_for_a_missing_clock() {
        let now = 1_700_000_000_000_000_000;
        assert_eq!(between(now, now), Some(Duration::ZERO));
        assert_eq!(between(now, now + 1), Some(Duration::from_nanos(1)));
        assert_eq!([between(2, 3), between(0, 0), between(now, now - 1)], [None; 3]);
    }
}
