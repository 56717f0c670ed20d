//! The tests, a module for each family of operations.

mod complex;
pub(crate) mod dft;
mod extrema;
mod float_eq;
mod large;
mod memory;
mod statistics;

use wavelane_core::{DeviceInfo, DeviceKind, Scalar, ScalarType};

use crate::Level;
use crate::context::Context;
use crate::failure::Verdict;
use crate::number;

type Body = dyn Fn(&Context) -> Verdict + Sync;

/// One named test, and what it needs.
pub(crate) struct Test {
    pub name: String,
    pub body: Box<Body>,
    pub level: Level,
    pub fp64: bool,
    /// The least cap on lengths that it can run under.
    pub len: usize,
    /// How many very large buffers it holds at once, and the size of each.
    pub buffers: u64,
    pub buffer_bytes: u64,
    gpu_only: bool,
    /// Left to the standard level on a device that compiles slowly.
    deferrable: bool,
}

impl Test {
    fn new(name: impl Into<String>, body: impl Fn(&Context) -> Verdict + Sync + 'static) -> Self {
        let (name, body, level) = (name.into(), Box::new(body), Level::Quick);
        Self {
            name,
            body,
            level,
            fp64: false,
            len: 0,
            buffers: 0,
            buffer_bytes: 0,
            gpu_only: false,
            deferrable: false,
        }
    }

    /// A test on elements of type `T`, which ends its name.
    fn of<T: Scalar>(name: &str, body: impl Fn(&Context) -> Verdict + Sync + 'static) -> Self {
        let fp64 = T::TYPE.scalar() == ScalarType::F64;
        Self { fp64, ..Self::new(format!("{name}/{}", number::name::<T>()), body) }
    }

    fn needs_len(self, len: usize) -> Self {
        Self { len, ..self }
    }

    /// A test of the standard level that holds `buffers` buffers of `len` elements of type `E`.
    fn large<E>(self, buffers: u64, len: usize) -> Self {
        Self {
            level: Level::Standard,
            len,
            buffers,
            buffer_bytes: len as u64 * size_of::<E>() as u64,
            ..self
        }
    }

    /// Whether the test belongs to a run at `level` on this kind of device.
    pub fn suits(&self, device: &DeviceInfo, level: Level) -> bool {
        let fits_the_device = match (device.kind, &*device.backend) {
            (DeviceKind::Gpu, _) => true,
            (_, "cpu") => !self.gpu_only,
            _ => self.level == Level::Quick && (level > Level::Quick || !self.deferrable),
        };
        self.level <= level && fits_the_device
    }
}

pub(crate) fn all() -> Vec<Test> {
    [
        memory::tests,
        complex::tests,
        extrema::tests,
        float_eq::tests,
        statistics::tests,
        dft::tests,
        large::tests,
    ]
    .into_iter()
    .flat_map(|family: fn() -> Vec<Test>| family())
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_unique_and_quick_tests_are_small() {
        let mut names = std::collections::HashSet::new();
        for test in all() {
            assert!(test.level > Level::Quick || test.len <= 1 << 24, "{}", test.name);
            assert!(names.insert(test.name.clone()), "{}", test.name);
        }
    }
}
