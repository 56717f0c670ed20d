//! Times work from before its first command to after its last.
//!
//! An event after every command would slow the work down. So the end is marked when the work
//! returns, and after each download, which the host may follow with work of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use wavelane_core::Result;
use wavelane_driver_support::lock;

use crate::context::Context;
use crate::resources::Event;

struct Stopwatch {
    start: Event,
    end: Event,
    is_started: AtomicBool,
    /// Whether `end` follows the last command queued.
    is_marked: AtomicBool,
}

/// The measurements in progress on one stream. They may nest and overlap.
#[derive(Debug, Default)]
pub(crate) struct Stopwatches(Mutex<Vec<Weak<Stopwatch>>>);

impl Stopwatches {
    /// Under the lock, so that no thread ends a measurement that another is still starting.
    fn each(&self, step: impl FnMut(&Stopwatch) -> Result<()>, innermost_first: bool) -> Result<()> {
        let mut all = lock(&self.0);
        all.retain(|stopwatch| stopwatch.strong_count() > 0);
        let mut running: Vec<_> = all.iter().filter_map(Weak::upgrade).collect();
        if innermost_first {
            running.reverse();
        }
        running.iter().map(Arc::as_ref).try_for_each(step)
    }

    /// Goes before each command.
    pub(crate) fn extend(&self) -> Result<()> {
        let extend = |stopwatch: &Stopwatch| {
            stopwatch.is_marked.store(false, Ordering::Relaxed);
            if stopwatch.is_started.swap(true, Ordering::Relaxed) { Ok(()) } else { stopwatch.start.record() }
        };
        self.each(extend, false)
    }

    /// Ends every measurement here, unless more is queued.
    pub(crate) fn mark(&self) -> Result<()> {
        self.each(Stopwatch::mark, true)
    }

    pub(crate) fn time(
        &self,
        context: &Arc<Context>,
        work: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Duration> {
        let (start, end) = (Event::new(context)?, Event::new(context)?);
        let stopwatch = Arc::new(Stopwatch { start, end, is_started: false.into(), is_marked: false.into() });
        lock(&self.0).push(Arc::downgrade(&stopwatch));
        work()?;
        lock(&self.0).retain(|other| other.as_ptr() != Arc::as_ptr(&stopwatch));
        if !stopwatch.is_started.load(Ordering::Relaxed) {
            return context.with(|on| on.wait()).map(|()| Duration::ZERO);
        }
        stopwatch.mark()?;
        stopwatch.end.since(&stopwatch.start)
    }
}

impl Stopwatch {
    fn mark(&self) -> Result<()> {
        if self.is_marked.swap(true, Ordering::Relaxed) { Ok(()) } else { self.end.record() }
    }
}
