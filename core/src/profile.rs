//! Where the time of some calls went.

use std::time::Duration;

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
