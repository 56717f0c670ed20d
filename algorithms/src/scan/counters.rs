//! Counts that groups add to. The host reads each as a `u64`.

use wavelane_core::{Allocation, Argument, Capabilities, KernelSource, Result};

use super::streaming_source;
use crate::runtime::{Runtime, Scratch, lock};

/// `Counter`, and the clearing of local bins.
pub(crate) const COUNTERS: &str = include_str!("counters.h");

pub(crate) fn clear_source((): &(), device: &Capabilities) -> KernelSource {
    streaming_source("clear", 256, device).include(include_str!("clear.h"))
}

/// # Safety
///
/// `memory` holds `count` counters.
unsafe fn clear(runtime: &Runtime, memory: &Allocation, count: usize) -> Result<()> {
    let (kernel, count) = (runtime.kernel(&(), clear_source)?, count as u64);
    let groups = runtime.groups_for(&kernel, count.div_ceil(kernel.group_size().into()));
    // SAFETY: the arguments are those of `clear.h`, and the caller vouches for the size.
    unsafe { runtime.launch(&kernel, groups, &[Argument::Memory(memory), Argument::value(&count)]) }
}

/// Lends `count` counters at zero.
pub(crate) fn cleared(runtime: &Runtime, count: usize) -> Result<Scratch<'_>> {
    let scratch = runtime.scratch(8 * count)?;
    // SAFETY: the scratch holds them.
    unsafe { clear(runtime, &scratch, count) }?;
    Ok(scratch)
}

/// Counters that run on from call to call, which saves the launch that would clear them.
/// After a failure they are dropped unread, so no call sees a part of another's counts.
pub(crate) struct Odometer {
    memory: Allocation,
    last_read: Vec<u64>,
}

impl Odometer {
    /// `count` counters, with `more_bytes` after them.
    pub(crate) fn lend(runtime: &Runtime, count: usize, more_bytes: usize) -> Result<Self> {
        let (bytes, idle) = (8 * count + more_bytes, lock(&runtime.odometers).pop());
        if let Some(idle) = idle.filter(|idle| idle.last_read.len() == count && idle.memory.bytes() >= bytes)
        {
            return Ok(idle);
        }
        let memory = runtime.allocate(bytes)?;
        // SAFETY: the memory holds them.
        unsafe { clear(runtime, &memory, count) }?;
        Ok(Self { memory, last_read: vec![0; count] })
    }

    pub(crate) fn memory(&self) -> &Allocation {
        &self.memory
    }

    /// Waits for what each counter has gained, and for the words of `more_bytes` after them.
    pub(crate) fn read(mut self, runtime: &Runtime, more_bytes: usize) -> Result<Vec<u64>> {
        let mut words: Vec<u64> = runtime.download(&self.memory, 0, self.last_read.len() + more_bytes / 8)?;
        for (word, last) in words.iter_mut().zip(&mut self.last_read) {
            *word = word.wrapping_sub(std::mem::replace(last, *word));
        }
        lock(&runtime.odometers).push(self);
        Ok(words)
    }
}
