//! Wavelane as a contender.

use anyhow::{Context, Result, bail};
use wavelane::{DeviceKind, Engine, OpenOptions};
use wavelane_algorithms::DeviceBackend;
use wavelane_catalogue::Benchmark;

use crate::race::{Clocks, Entrant};
use crate::results::DeviceDescription;

#[derive(Clone)]
pub struct Device {
    pub label: String,
    pub engine: Engine,
}

impl Device {
    /// The first GPU of `hip` or `opencl`, or else its first device. `hip/64` caps a work-group's local
    /// memory at 64 KiB.
    pub fn open(label: &str, disk_cache: bool) -> Result<Self> {
        let (backend, kib) = label.split_once('/').unwrap_or((label, "1024"));
        let kib: u32 = kib.parse().with_context(|| format!("{label} does not end in a number of KiB"))?;
        macro_rules! first_of {
            ($backend:ident) => {{
                let gpu = $backend::devices()?.iter().position(|device| device.kind == DeviceKind::Gpu);
                let options = $backend::OpenOptions::default();
                let options = if disk_cache { options } else { options.without_disk_cache() };
                let device = $backend::open_with(gpu.unwrap_or(0), &options)?;
                Engine::new(DeviceBackend::limited(device, |limits| {
                    limits.local_memory_bytes = kib.saturating_mul(1024)
                }))
            }};
        }
        let engine = match backend {
            "hip" => first_of!(wavelane_hip_sys_wrap),
            "opencl" => first_of!(wavelane_opencl_backend),
            _ => bail!("{label} is not hip or opencl"),
        };
        Ok(Self { label: label.into(), engine })
    }

    /// The CPU backend, on all threads unless told.
    pub fn cpu(threads: Option<usize>) -> Result<Self> {
        let options = threads.into_iter().fold(OpenOptions::default(), OpenOptions::cpu_threads);
        Ok(Self { label: "cpu".into(), engine: wavelane::open_with("cpu", &options)? })
    }

    pub fn description(&self) -> DeviceDescription {
        let info = self.engine.info();
        DeviceDescription {
            label: self.label.clone(),
            name: info.name.clone(),
            platform: info.platform.clone(),
            driver: info.driver.version.clone(),
            runtime: info.runtime.version.clone(),
            compiler: info.compiler.version.clone(),
        }
    }

    pub fn threads(&self) -> usize {
        self.engine.info().capabilities.compute_units as usize
    }

    pub fn enter<'a>(&self, benchmark: &Benchmark, clocks: Clocks) -> Entrant<'a> {
        Entrant::of_job(&self.label, clocks, benchmark.load(&self.engine).map_err(Into::into))
    }
}
