//! Where the time of some calls went.

use std::time::Duration;

use crate::{Engine, Result};

/// What a device spent time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activity {
    /// Compiling a kernel or loading it from the cache, on the host's clock.
    Compile,
    /// Moving data to, from or within the device, on the device's clock.
    Transfer,
    /// Running a kernel, on the device's clock.
    Kernel,
}

/// One compilation, transfer or launch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// Which of the three it was.
    pub activity: Activity,
    /// The kernel's name, or the transfer's direction. Names may change between releases.
    pub name: String,
    /// How long it took.
    pub time: Duration,
}

impl Span {
    /// A span with these fields.
    pub fn new(activity: Activity, name: impl Into<String>, time: Duration) -> Self {
        Self { activity, name: name.into(), time }
    }
}

impl Engine {
    /// Runs `work` and returns all that this engine did meanwhile, for any thread, in order.
    ///
    /// Each launch is waited for, so `work` takes longer than it otherwise would.
    pub fn profile(&self, mut work: impl FnMut() -> Result<()>) -> Result<Vec<Span>> {
        self.queue().profile(&mut work)
    }
}
