//! Times work by the events of its own commands.
//!
//! Drivers differ in whether they time a marker, but each must time kernels and transfers. An event
//! costs microseconds, so commands get one only while something is being timed.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use opencl3::event::{CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START, get_event_profiling_info};
use wavelane_driver_support::lock;

use crate::handle::Handle;

/// The first and the last event of one measurement.
type Span = Mutex<Option<[Arc<Handle>; 2]>>;

/// The measurements in progress on one queue. They may nest and overlap.
#[derive(Debug, Default)]
pub(crate) struct Stopwatches {
    count: AtomicUsize,
    spans: Mutex<Vec<Arc<Span>>>,
}

impl Stopwatches {
    pub(crate) fn any_running(&self) -> bool {
        self.count.load(Ordering::Relaxed) > 0
    }

    /// Extends every measurement to the command of `event`.
    pub(crate) fn record(&self, event: Handle) {
        let event = Arc::new(event);
        for span in lock(&self.spans).iter() {
            lock(span).get_or_insert_with(|| [event.clone(), event.clone()])[1] = event.clone();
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
    /// Ends the measurement. Its commands may still be running.
    pub(crate) fn stop(self) -> Measurement {
        Measurement(lock(&self.span).take())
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
        // Without a clock, rusticl gives consecutive numbers.
        end.checked_sub(start).filter(|&nanoseconds| nanoseconds > 1).map(Duration::from_nanos)
    }
}
