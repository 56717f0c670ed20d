//! What every family's tests are made of.

use wavelane_core::{Backend, DeviceInfo, DeviceKind, Scalar, ScalarType};

use crate::Level;
use crate::context::Context;
use crate::failure::{Failure, Verdict};

type Body = dyn Fn(&Context) -> Verdict + Sync + Send;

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
    /// Whether a device has what it is about at all.
    pub applies_to: fn(&DeviceInfo) -> bool,
    /// Left to the standard level on a device that compiles slowly.
    pub deferrable: bool,
}

impl Test {
    pub fn new(name: impl Into<String>, body: impl Fn(&Context) -> Verdict + Sync + Send + 'static) -> Self {
        let (name, body, level) = (name.into(), Box::new(body), Level::Quick);
        Self {
            name,
            body,
            level,
            fp64: false,
            len: 0,
            buffers: 0,
            buffer_bytes: 0,
            applies_to: |_| true,
            deferrable: false,
        }
    }

    /// A test on elements of type `T`, which ends its name.
    pub fn of<T: Scalar>(name: &str, body: impl Fn(&Context) -> Verdict + Sync + Send + 'static) -> Self {
        Self::on(T::TYPE.scalar(), name, body)
    }

    /// The same for a type that is a value, so that one compiled body serves them all.
    pub fn on(
        ty: ScalarType,
        name: &str,
        body: impl Fn(&Context) -> Verdict + Sync + Send + 'static,
    ) -> Self {
        Self { fp64: ty == ScalarType::F64, ..Self::new(format!("{name}/{}", ty.name()), body) }
    }

    /// Unless it is `essential`, a device that compiles slowly gets it only above the quick level.
    pub fn essential(self, essential: bool) -> Self {
        Self { deferrable: !essential, ..self }
    }

    pub fn only_on(self, applies_to: fn(&DeviceInfo) -> bool) -> Self {
        Self { applies_to, ..self }
    }

    /// Skipped on a backend that lacks this `family` of operations.
    pub fn if_offered(self, family: &'static str, is_offered: fn(&dyn Backend) -> bool) -> Self {
        let body = self.body;
        let body = move |context: &Context| match is_offered(context.engine.backend()) {
            true => body(context),
            false => Err(Failure::Skipped(format!("the backend has no {family}"))),
        };
        Self { body: Box::new(body), ..self }
    }

    /// The memory that it needs: as much again as its buffers is left to scratch.
    pub fn memory_bytes(&self) -> u64 {
        2 * self.buffers.max(1) * self.buffer_bytes
    }

    pub fn needs_len(self, len: usize) -> Self {
        Self { len, ..self }
    }

    /// A test of the standard level that holds `buffers` buffers of `len` elements of type `E`.
    pub fn large<E>(self, buffers: u64, len: usize) -> Self {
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
            (DeviceKind::Gpu, _) | (_, "cpu") => true,
            _ => self.level == Level::Quick && (level > Level::Quick || !self.deferrable),
        };
        self.level <= level && fits_the_device && (self.applies_to)(device)
    }
}

/// A variant's name as a part of a test's.
pub(super) fn snake_case(variant: impl std::fmt::Debug) -> String {
    let name = format!("{variant:?}");
    let spaced: String =
        name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c])).collect();
    spaced[1..].to_lowercase()
}
