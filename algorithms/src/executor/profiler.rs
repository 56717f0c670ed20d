//! Times each compilation, transfer and launch while someone asks for a profile.

use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use wavelane_core::{Activity, Device, KernelSource, Result, Span};

use crate::lock::lock;

/// The profiles being taken. They may nest and overlap.
#[derive(Default)]
pub(crate) struct Profiler(Mutex<Vec<Weak<Mutex<Vec<Span>>>>>);

impl Profiler {
    pub(crate) fn record(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Vec<Span>> {
        let spans = Arc::default();
        lock(&self.0).push(Arc::downgrade(&spans));
        work()?;
        Ok(std::mem::take(&mut lock(&spans)))
    }

    pub(super) fn is_recording(&self) -> bool {
        let mut profiles = lock(&self.0);
        profiles.retain(|profile| profile.strong_count() > 0);
        !profiles.is_empty()
    }

    fn note(&self, activity: Activity, name: &str, time: Duration) {
        for profile in lock(&self.0).iter().filter_map(Weak::upgrade) {
            lock(&profile).push(Span::new(activity, name, time));
        }
    }

    pub(crate) fn compiling<T>(&self, source: &KernelSource, compile: impl FnOnce() -> T) -> T {
        let _span = tracing::info_span!(target: "wavelane", "compile", kernel = source.entry).entered();
        let (started, outcome) = (Instant::now(), compile());
        self.note(Activity::Compile, &source.entry, started.elapsed());
        outcome
    }

    pub(crate) fn queuing(
        &self,
        device: &dyn Device,
        activity: Activity,
        name: &str,
        mut queue: impl FnMut() -> Result<()>,
    ) -> Result<()> {
        let _span = tracing::trace_span!(target: "wavelane", "queue", command = name).entered();
        if !self.is_recording() {
            return queue();
        }
        self.note(activity, name, device.time(&mut queue)?);
        Ok(())
    }
}
