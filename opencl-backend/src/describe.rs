//! Reads a device's identity and limits.

use std::ffi::c_void;
use std::path::PathBuf;

use opencl3::device::{
    CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, CL_FP_DENORM, CL_FP_FMA,
    Device, get_device_data,
};
use opencl3::error_codes::ClError;
use opencl3::platform::Platform;
use wavelane_core::{Capabilities, Component, DeviceInfo, DeviceKind, Vendor};
use wavelane_driver_support::{format_uuid, library_containing, loaded_library};
use wavelane_kernels_cl::Dialect;

pub(crate) const NVIDIA_PLATFORM: &str = "NVIDIA CUDA";
/// NVIDIA's compiler adds a few bytes of local memory to every kernel, and counts them in.
const NVIDIA_RESERVED_LOCAL_BYTES: u32 = 64;
/// CPU drivers offer larger groups, but keep each thread's variables on one core's stack.
const LARGEST_GROUP: usize = 1024;
const CL_DEVICE_PCI_DOMAIN_ID_NV: u32 = 0x400A;

/// A device that Wavelane can use.
#[derive(Debug)]
pub(crate) struct Found {
    pub(crate) device: Device,
    pub(crate) info: DeviceInfo,
    pub(crate) dialect: Dialect,
    /// It is a CPU or an integrated GPU.
    pub(crate) shares_host_memory: bool,
}

/// Describes the device but for its id, or completes the sentence "the device …" with why not.
pub(crate) fn describe(platform: Platform, device: Device) -> Result<Found, String> {
    let unreadable = |error| format!("cannot be described ({error})");
    match shortcoming(device).map_err(unreadable)? {
        Some(reason) => Err(reason),
        None => read(platform, device).map_err(unreadable),
    }
}

fn shortcoming(device: Device) -> Result<Option<String>, ClError> {
    let version = device.version()?;
    Ok(if version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1") {
        Some(format!("has {version}, and Wavelane needs OpenCL 1.2"))
    } else if !device.available()? {
        Some("is not available".into())
    } else if !device.compiler_available()? {
        Some("has no compiler".into())
    } else if device.endian_little()? != cfg!(target_endian = "little") {
        Some("does not have the host's byte order".into())
    } else if device.profile()? != "FULL_PROFILE" && !device.extensions()?.contains("cles_khr_int64") {
        Some("has no 64-bit integers".into())
    } else {
        None
    })
}

fn read(platform: Platform, device: Device) -> Result<Found, ClError> {
    let extensions = device.extensions()?;
    let has = |extension: &str| extensions.split_whitespace().any(|name| name == extension);
    let mut info = DeviceInfo::default();
    info.backend = "opencl".into();
    info.platform = platform.name()?;
    info.name = device.name()?.trim().into();
    info.kind = match device.dev_type()? {
        // Oclgrind claims every type, and rusticl may call its software rasteriser a GPU.
        _ if info.platform == "Oclgrind" => DeviceKind::Emulator,
        _ if info.name.starts_with("llvmpipe") => DeviceKind::Cpu,
        kind if kind & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
        kind if kind & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
        _ => DeviceKind::Other,
    };
    // PCI's numbers for the vendors.
    info.vendor = match device.vendor_id()? {
        0x1002 | 0x1022 => Vendor::Amd,
        0x8086 => Vendor::Intel,
        0x10de => Vendor::Nvidia,
        _ => Vendor::Other,
    };
    info.pci_address = pci_address(device, has);
    info.uuid = has("cl_khr_device_uuid").then(|| format_uuid(device.uuid_khr().ok()?)).flatten();
    let driver_path = driver_path(platform);
    info.runtime = Component::new(loaded_library("libOpenCL.so"), platform.version().ok());
    info.compiler = Component::new(driver_path.clone(), device.opencl_c_version().ok());
    info.driver = Component::new(driver_path, device.driver_version().ok());
    info.capabilities = capabilities(device, has("cl_khr_fp64"))?;

    let mut dialect =
        if device.single_fp_config()? & CL_FP_FMA != 0 { Dialect::Fused } else { Dialect::Portable };
    if info.platform == NVIDIA_PLATFORM && has("cl_nv_device_attribute_query") {
        let (major, minor) = (device.compute_capability_major_nv()?, device.compute_capability_minor_nv()?);
        info.target = Some(format!("sm_{major}{minor}"));
        let limits = &mut info.capabilities;
        limits.local_memory_bytes = limits.local_memory_bytes.saturating_sub(NVIDIA_RESERVED_LOCAL_BYTES);
        limits.unit_local_memory_bytes = nvidia_unit_local_kib(major, minor) << 10;
        if has("cl_nv_compiler_options") && device.address_bits()? == 64 {
            dialect = if major >= 8 { Dialect::NvidiaAmpere } else { Dialect::Nvidia };
            (limits.wave_width, limits.wave_operations) = (32, true);
        }
    } else if has("cl_amd_device_attribute_query") && info.kind == DeviceKind::Gpu {
        // AMD's driver gives the instruction set as the name, and the product's name elsewhere.
        info.target = Some(info.name.clone());
        info.name = device.board_name_amd().ok().filter(|name| !name.is_empty()).unwrap_or(info.name);
        info.capabilities.wave_width = device.wavefront_width_amd().unwrap_or(1).max(1);
    }
    let shares_host_memory = device.host_unified_memory().unwrap_or(false);
    Ok(Found { device, info, dialect, shares_host_memory })
}

/// A multiprocessor's shared memory, which OpenCL has no query for; 0 for a card not listed.
fn nvidia_unit_local_kib(major: u32, minor: u32) -> u32 {
    match (major, minor) {
        (5, 2) | (6, 1) | (7, 0 | 2) => 96,
        (5..=7, _) => 64,
        (8, 0 | 7) => 164,
        (8 | 12, _) => 100,
        (9..=11, _) => 228,
        _ => 0,
    }
}

fn capabilities(device: Device, fp64: bool) -> Result<Capabilities, ClError> {
    let single_precision = device.single_fp_config()?;
    let widest_group = device.max_work_item_sizes()?.first().copied().unwrap_or(1);
    let mut limits = Capabilities::default();
    limits.fp64 = fp64;
    limits.f32_subnormals = single_precision & CL_FP_DENORM != 0;
    limits.f32_exact_division = single_precision & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0;
    limits.memory_bytes = device.global_mem_size()?;
    limits.max_allocation_bytes = device.max_mem_alloc_size()?;
    limits.compute_units = device.max_compute_units()?.max(1);
    limits.max_group_size = device.max_work_group_size()?.min(widest_group).min(LARGEST_GROUP) as u32;
    limits.local_memory_bytes = device.local_mem_size()?.try_into().unwrap_or(u32::MAX);
    Ok(limits)
}

fn pci_address(device: Device, has: impl Fn(&str) -> bool) -> Option<String> {
    let [domain, bus, slot, function] = if has("cl_khr_pci_bus_info") {
        let address = device.pcibusinfokhr_intel().ok()?;
        [address.pci_domain, address.pci_bus, address.pci_device, address.pci_function]
    } else if has("cl_nv_device_attribute_query") {
        let domain = get_device_data(device.id(), CL_DEVICE_PCI_DOMAIN_ID_NV).ok();
        let domain = domain.and_then(|bytes| bytes.try_into().ok()).map_or(0, u32::from_ne_bytes);
        let slot = device.pci_slot_id_nv().ok()?;
        [domain, device.pci_bus_id_nv().ok()?, slot >> 3, slot & 7]
    } else if has("cl_amd_device_attribute_query") {
        let address = device.topology_amd().ok()?;
        [0, address.bus.into(), address.device.into(), address.function.into()]
    } else {
        return None;
    };
    Some(format!("{domain:04x}:{bus:02x}:{slot:02x}.{function:x}"))
}

/// The library behind the loader: the one that holds the platform's dispatch table.
fn driver_path(platform: Platform) -> Option<PathBuf> {
    platform.extensions().ok()?.split_whitespace().find(|&name| name == "cl_khr_icd")?;
    // SAFETY: under `cl_khr_icd` a platform starts with a pointer to its table of functions, whose
    // second entry is `clGetPlatformInfo`.
    library_containing(unsafe { *(*platform.id().cast::<*const *const c_void>()).add(1) })
}
