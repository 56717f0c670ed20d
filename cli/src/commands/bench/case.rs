//! One row of a benchmark before it runs: what it is called, what it needs, and how to set it up.

use wavelane::{DeviceInfo, DeviceKind, Element, ElementType, Engine, Result};
use wavelane_cpu_backend::CpuLimits;

use super::job::Job;

type Prepare = dyn Fn(&Engine) -> Result<Box<dyn Job>>;

pub struct Case {
    /// As `family/subject/type`.
    pub name: String,
    /// Elements in each array.
    pub size: usize,
    /// What one run cannot avoid reading and writing. `None` where memory is not what limits it.
    pub bytes_moved: Option<u64>,
    pub prepare: Box<Prepare>,
    element: ElementType,
    arrays: u64,
}

impl Case {
    /// `arrays` of `size` elements are enough for it, on the device or on the host, scratch included.
    pub fn new<E: Element>(
        subject: &str,
        size: usize,
        arrays: u64,
        prepare: impl Fn(&Engine) -> Result<Box<dyn Job>> + 'static,
    ) -> Self {
        let name = format!("{subject}/{}", E::TYPE.scalar().name());
        Self { name, size, bytes_moved: None, prepare: Box::new(prepare), element: E::TYPE, arrays }
    }

    pub fn moving(self, bytes_an_element: usize) -> Self {
        Self { bytes_moved: Some(self.size as u64 * bytes_an_element as u64), ..self }
    }

    /// Why it cannot run on `device`. This comes before any allocation, because a system may grant
    /// more memory than it has and then kill the process.
    pub fn obstacle(&self, device: &DeviceInfo) -> Option<String> {
        if device.require(self.element).is_err() {
            return Some("the device has no fp64".into());
        }
        let array = self.size as u64 * self.element.size() as u64;
        let (all, can) = (array * self.arrays, &device.capabilities);
        let on_host = if device.kind == DeviceKind::Gpu { all } else { 2 * all };
        let host = wavelane_cpu_backend::describe(CpuLimits::default()).capabilities.memory_bytes;
        let needs = [
            (all, can.memory_bytes, "of the device's memory"),
            (array, can.max_allocation_bytes, "in one allocation"),
            (on_host, host / 4 * 3, "of the host's memory"),
        ];
        let (needed, most, what) = needs.into_iter().find(|(needed, most, _)| needed > most)?;
        Some(format!("it needs {} MiB {what}, and can have {} MiB", needed.div_ceil(1 << 20), most >> 20))
    }
}

#[cfg(test)]
mod tests {
    use super::super::workloads;
    use super::*;

    #[test]
    fn what_a_device_cannot_hold_or_compute_is_named() {
        let mut device = DeviceInfo::default();
        (device.capabilities.memory_bytes, device.capabilities.max_allocation_bytes) = (12 << 20, 2 << 20);
        let obstacle = |mebibytes: usize| workloads::copy_case(Some(mebibytes << 18)).obstacle(&device);
        assert_eq!(obstacle(2), None);
        assert_eq!(obstacle(3).unwrap(), "it needs 3 MiB in one allocation, and can have 2 MiB");
        assert_eq!(obstacle(7).unwrap(), "it needs 14 MiB of the device's memory, and can have 12 MiB");
        for case in workloads::cases(None, Some(8)) {
            assert_eq!(case.obstacle(&device).is_some(), case.name.ends_with("f64"), "{}", case.name);
        }
    }
}
