//! What a device is and what it can do.

use std::path::PathBuf;

use crate::{ElementType, Error, Result, ScalarType};

/// What kind of hardware, if any, is behind a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics or compute card.
    Gpu,
    /// The host's cores, directly or through a driver such as PoCL.
    Cpu,
    /// Software that imitates a GPU for testing. Its speed means nothing.
    Emulator,
    /// Anything else.
    #[default]
    Other,
}

impl DeviceKind {
    /// The kind's name in listings and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Emulator => "emulator",
            Self::Other => "other",
        }
    }
}

/// Who made a device, as its driver says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vendor {
    /// AMD.
    Amd,
    /// Intel.
    Intel,
    /// NVIDIA.
    Nvidia,
    /// Any other, or unknown.
    #[default]
    Other,
}

/// One installed piece of a device's software: its runtime, compiler or driver.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Component {
    /// The file that was loaded, where that is known.
    pub path: Option<PathBuf>,
    /// The version as the component reports it.
    pub version: Option<String>,
}

impl Component {
    /// A component of which either fact may be unknown.
    pub fn new(path: Option<PathBuf>, version: Option<String>) -> Self {
        Self { path, version }
    }
}

/// A device's identity, in enough detail to tell identical cards and installations apart.
///
/// A backend starts from [`Default`] and sets what it knows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The selector that opens this device: `cpu`, `hip:0`, `opencl:1`.
    pub id: String,
    /// `cpu`, `hip` or `opencl`.
    pub backend: String,
    /// `amd` or `nvidia` for HIP, the platform's name for OpenCL, `host` for the CPU.
    pub platform: String,
    /// The product name that the driver gives.
    pub name: String,
    /// GPU, CPU or emulator.
    pub kind: DeviceKind,
    /// With [`target`](Self::target), it chooses the device's tuning.
    pub vendor: Vendor,
    /// As `0000:3b:00.0`, in lower case.
    pub pci_address: Option<String>,
    /// As 8-4-4-4-12 hexadecimal digits, in lower case.
    pub uuid: Option<String>,
    /// The instruction set that kernels are compiled for: `gfx942:sramecc+:xnack-`, `sm_90`.
    pub target: Option<String>,
    /// The library that Wavelane calls.
    pub runtime: Component,
    /// The run-time compiler.
    pub compiler: Component,
    /// The driver below the runtime.
    pub driver: Component,
    /// What the device can do.
    pub capabilities: Capabilities,
}

impl DeviceInfo {
    /// The error for a `feature` that this device lacks.
    pub fn unsupported(&self, feature: impl Into<String>) -> Error {
        Error::Unsupported { device: self.name.clone(), feature: feature.into() }
    }

    /// The error for an allocation of `needed` bytes that this device cannot make.
    pub fn out_of_memory(&self, needed: u64) -> Error {
        Error::OutOfMemory { device: self.name.clone(), needed }
    }

    /// Refuses work on doubles where the device has none.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if `element` needs them.
    pub fn require(&self, element: ElementType) -> Result<()> {
        if element.scalar() == ScalarType::F64 && !self.capabilities.fp64 {
            return Err(self.unsupported("double precision (f64)"));
        }
        Ok(())
    }
}

/// All that a planner or a kernel may know about a device. Neither ever asks for its vendor.
///
/// [`Default`] is the least that Wavelane needs of a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// Double precision is available.
    pub fp64: bool,
    /// f32 arithmetic keeps subnormal numbers rather than flushing them to zero.
    pub f32_subnormals: bool,
    /// f32 division and square root are correctly rounded.
    pub f32_exact_division: bool,
    /// Total memory.
    pub memory_bytes: u64,
    /// The largest single allocation.
    pub max_allocation_bytes: u64,
    /// Multiprocessors, compute units or cores.
    pub compute_units: u32,
    /// The most threads in a group.
    pub max_group_size: u32,
    /// The most groups in one launch.
    pub max_groups: u32,
    /// The most threads in one launch.
    pub max_threads: u64,
    /// The most local (shared, LDS) memory that one group can have.
    pub local_memory_bytes: u32,
    /// The local memory that all the groups on one compute unit share; 0 where that is unknown.
    pub unit_local_memory_bytes: u32,
    /// Threads that run in step; 1 where that is unknown.
    pub wave_width: u32,
    /// Kernels may use the dialect's `wave_*` functions.
    pub wave_operations: bool,
}

impl Default for Capabilities {
    fn default() -> Self {
        Self {
            fp64: false,
            f32_subnormals: false,
            f32_exact_division: false,
            memory_bytes: 128 << 20,
            max_allocation_bytes: 128 << 20,
            compute_units: 1,
            max_group_size: 64,
            max_groups: i32::MAX as u32,
            max_threads: u32::MAX.into(),
            local_memory_bytes: 16 << 10,
            unit_local_memory_bytes: 0,
            wave_width: 1,
            wave_operations: false,
        }
    }
}
