//! A line for each device while it is tested. The bars draw only on a terminal.

use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use wavelane_conformance::{Status, TestResult};

use super::worker::Listed;
use crate::{output, progress};

pub struct Bar {
    all: MultiProgress,
    own: ProgressBar,
    id: String,
    failed: AtomicUsize,
}

impl Bar {
    pub fn new(all: &MultiProgress, listed: &Listed) -> Self {
        let style =
            ProgressStyle::with_template("{prefix:9} {bar:24} {pos:>4}/{len:4} {elapsed:>4}  {wide_msg}");
        let own = all.add(ProgressBar::new(listed.tests.len() as u64));
        own.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        own.set_prefix(listed.device.id.clone());
        Self { all: all.clone(), own: progress::ticking(own), id: listed.device.id.clone(), failed: 0.into() }
    }

    pub fn begin(&self, test: &str) {
        self.own.set_message(format!("{} failed  {test}", self.failed.load(Ordering::Relaxed)));
    }

    pub fn count(&self, result: &TestResult, is_first_run: bool) {
        if result.status == Status::Fail {
            self.failed.fetch_add(1, Ordering::Relaxed);
            self.all.suspend(|| output::to_stderr("failed", &format!("{} on {}", result.name, self.id)));
        }
        self.own.inc(is_first_run.into());
    }

    pub fn finish(&self) {
        self.begin("done");
        self.own.abandon();
    }
}
