//! The source through which a device's math library is called.

use wavelane_core::ScalarType::{self, F32};
use wavelane_core::{DeviceInfo, KernelSource};

use crate::checks::launch;
use crate::context::Context;
use crate::oracle::math::Function;

/// Whether the device's math library is one whose limits are known here.
pub(super) fn has_library(device: &DeviceInfo) -> bool {
    ["hip", "opencl"].contains(&&*device.backend)
}

/// A source that has `apply_f32` or `apply_f64` for each of `types`. One program holds every
/// function, because compiling takes far longer than running.
pub(super) fn source_with(context: &Context, entry: &str, types: &[ScalarType]) -> KernelSource {
    let mut source = launch::source(context, entry);
    for function in Function::ALL {
        source = source.define(&format!("FUNCTION_{}", function.name().to_uppercase()), function as u32);
    }
    types.iter().fold(source, |source, ty| {
        source.define("SINGLE", u8::from(*ty == F32)).include(include_str!("apply.h"))
    })
}
