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

struct End {
    event: Event,
    /// Whether the event follows the last command queued.
    is_marked: AtomicBool,
}

/// The measurements in progress on one stream. They may nest and overlap.
#[derive(Debug, Default)]
pub(crate) struct Stopwatches(Mutex<Vec<Weak<End>>>);

impl Stopwatches {
    fn running(&self) -> Vec<Arc<End>> {
        let mut ends = lock(&self.0);
        ends.retain(|end| end.strong_count() > 0);
        ends.iter().filter_map(Weak::upgrade).collect()
    }

    /// Notes that a command is being queued.
    pub(crate) fn extend(&self) {
        self.running().iter().for_each(|end| end.is_marked.store(false, Ordering::Relaxed));
    }

    /// Ends every measurement here, unless more is queued. The innermost ends first.
    pub(crate) fn mark(&self) -> Result<()> {
        self.running().iter().rev().try_for_each(|end| {
            end.is_marked.store(true, Ordering::Relaxed);
            end.event.record()
        })
    }

    pub(crate) fn time(
        &self,
        context: &Arc<Context>,
        work: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Duration> {
        let start = Event::new(context)?;
        let end = Arc::new(End { event: Event::new(context)?, is_marked: false.into() });
        lock(&self.0).push(Arc::downgrade(&end));
        start.record()?;
        end.is_marked.store(false, Ordering::Relaxed);
        work()?;
        if !end.is_marked.load(Ordering::Relaxed) {
            end.event.record()?;
        }
        end.event.since(&start)
    }
}
