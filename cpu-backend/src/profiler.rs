//! Times each operation while anyone is profiling.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use wavelane_core::{Activity, Result, Span};

#[derive(Default)]
pub(crate) struct Profiler {
    listeners: AtomicUsize,
    /// Since there last was no listener.
    spans: Mutex<Vec<Span>>,
}

/// Records the time until it is dropped.
pub(crate) struct Timed<'a>(Option<(&'a Profiler, Activity, &'static str, Instant)>);

struct Listener<'a>(&'a Profiler);

impl Profiler {
    fn spans(&self) -> MutexGuard<'_, Vec<Span>> {
        self.spans.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn time(&self, activity: Activity, name: &'static str) -> Timed<'_> {
        Timed((self.listeners.load(Ordering::Relaxed) > 0).then(|| (self, activity, name, Instant::now())))
    }

    pub fn profile(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Vec<Span>> {
        let (first, _listener) = {
            let spans = self.spans();
            self.listeners.fetch_add(1, Ordering::Relaxed);
            (spans.len(), Listener(self))
        };
        work()?;
        Ok(self.spans()[first..].to_vec())
    }
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        let mut spans = self.0.spans();
        if self.0.listeners.fetch_sub(1, Ordering::Relaxed) == 1 {
            *spans = Vec::new();
        }
    }
}

impl Drop for Timed<'_> {
    fn drop(&mut self) {
        if let Some((profiler, activity, name, start)) = self.0 {
            profiler.spans().push(Span::new(activity, name, start.elapsed()));
        }
    }
}
