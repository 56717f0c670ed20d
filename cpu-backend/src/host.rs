//! What the host has, and how much of it a backend may use.

use std::num::NonZero;
use std::sync::LazyLock;

use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};
use wavelane_core::{Component, DeviceInfo, DeviceKind};

/// How much of the host a backend may use. The default is all that the process has.
#[derive(Clone, Copy, Debug)]
pub struct CpuLimits {
    pub(crate) threads: usize,
    pub(crate) memory_bytes: u64,
}

impl CpuLimits {
    /// Works on this many threads, from 1 to 4,096.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, 4096), ..self }
    }

    /// Refuses buffers and plans that would hold more than this together.
    #[must_use]
    pub fn memory_bytes(self, memory_bytes: u64) -> Self {
        Self { memory_bytes, ..self }
    }
}

impl Default for CpuLimits {
    fn default() -> Self {
        Self {
            threads: std::thread::available_parallelism().map_or(1, NonZero::get),
            memory_bytes: HOST.memory_bytes,
        }
    }
}

struct Host {
    processor: String,
    memory_bytes: u64,
}

static HOST: LazyLock<Host> = LazyLock::new(|| {
    let wanted = RefreshKind::nothing()
        .with_cpu(CpuRefreshKind::nothing())
        .with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(wanted).ok();
    let brand =
        system.iter().flat_map(System::cpus).map(|cpu| cpu.brand().trim()).find(|brand| !brand.is_empty());
    let installed = system.as_ref().map(System::total_memory);
    let container = system.as_ref().and_then(System::cgroup_limits).map(|limits| limits.total_memory);
    // Where the system does not say, the allocator has the last word.
    let memory_bytes =
        installed.into_iter().chain(container).filter(|&bytes| bytes > 0).min().unwrap_or(isize::MAX as u64);
    Host { processor: brand.unwrap_or("CPU").into(), memory_bytes }
});

/// Describes the device that a backend with these limits would be, without starting its threads.
pub fn describe(limits: CpuLimits) -> DeviceInfo {
    let mut info = DeviceInfo::default();
    info.id = "cpu".into();
    info.backend = "cpu".into();
    info.platform = "host".into();
    info.name = HOST.processor.clone();
    info.kind = DeviceKind::Cpu;
    info.target = Some(std::env::consts::ARCH.into());
    info.runtime = Component::new(None, Some(env!("CARGO_PKG_VERSION").into()));
    let can = &mut info.capabilities;
    (can.fp64, can.f32_subnormals, can.f32_exact_division) = (true, true, true);
    (can.memory_bytes, can.max_allocation_bytes) = (limits.memory_bytes, limits.memory_bytes);
    can.compute_units = limits.threads as u32;
    (can.max_group_size, can.local_memory_bytes) = (1, 0);
    info
}
