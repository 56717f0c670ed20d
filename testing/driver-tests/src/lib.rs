//! The contract of [`Device`] and of the kernel dialect, as checks that any device can be put to.
//!
//! The conformance suite tests the algorithms. These test what lies below them.

pub mod contract;

use bytemuck::Pod;
use wavelane_core::{Allocation, Argument, Device, KernelSource, Result};

/// A kernel `test(GLOBAL u32 *data)` with this body. In it, `thread` is the position in the launch.
pub fn kernel_with(group_size: u32, body: &str) -> KernelSource {
    KernelSource::new("test", group_size).include(&format!(
        "KERNEL void test(GLOBAL u32 *data) {{\nconst u32 thread = group_id() * GROUP_SIZE + local_id();\n{body}\n}}"
    ))
}

/// Runs a kernel whose one parameter points to `data`, and returns what it leaves there.
///
/// # Safety
///
/// The kernel must stay inside `data`, unless the device is one that traps what does not.
pub unsafe fn run_on<T: Pod>(
    device: &dyn Device,
    source: &KernelSource,
    groups: u32,
    data: &[T],
) -> Result<Vec<T>> {
    let (kernel, memory) = (device.compile(source)?, upload(device, data)?);
    // SAFETY: the caller vouches for the kernel.
    unsafe { device.launch(&kernel, groups, &[Argument::Memory(&memory)]) }?;
    download(device, &memory)
}

/// A new allocation that holds `data`.
pub fn upload<T: Pod>(device: &dyn Device, data: &[T]) -> Result<Allocation> {
    let memory = device.allocate(size_of_val(data))?;
    device.write(&memory, 0, bytemuck::cast_slice(data))?;
    Ok(memory)
}

/// The whole of an allocation.
pub fn download<T: Pod>(device: &dyn Device, memory: &Allocation) -> Result<Vec<T>> {
    let mut data = vec![T::zeroed(); memory.bytes() / size_of::<T>()];
    device.read(memory, 0, bytemuck::cast_slice_mut(&mut data))?;
    Ok(data)
}
