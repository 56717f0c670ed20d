//! Counts that groups add to. The host reads each as a `u64`.

use wavelane_core::{Argument, Capabilities, KernelSource, Result};

use super::streaming_source;
use crate::runtime::{Runtime, Scratch};

/// `Counter`, and the clearing of local bins.
pub(crate) const COUNTERS: &str = include_str!("counters.h");

pub(crate) fn clear_source((): &(), device: &Capabilities) -> KernelSource {
    streaming_source("clear", 256, device).include(include_str!("clear.h"))
}

/// Lends scratch that starts with `count` counters at zero, and has `more_bytes` after them.
pub(crate) fn cleared(runtime: &Runtime, count: usize, more_bytes: usize) -> Result<Scratch<'_>> {
    let (kernel, scratch) = (runtime.kernel(&(), clear_source)?, runtime.scratch(8 * count + more_bytes)?);
    let count = count as u64;
    let groups = runtime.groups_for(&kernel, count.div_ceil(kernel.group_size().into()));
    // SAFETY: the arguments are those of `clear.h`, and the scratch holds that many words.
    unsafe { runtime.launch(&kernel, groups, &[Argument::Memory(&scratch), Argument::value(&count)]) }?;
    Ok(scratch)
}
