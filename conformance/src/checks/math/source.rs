//! The source through which a device's math library is called.

use wavelane_core::ScalarType::{self, F32};
use wavelane_core::{DeviceInfo, KernelSource};

use crate::checks::launch;
use crate::context::Context;
use crate::oracle::math::Function;

pub(super) fn library(device: &DeviceInfo) -> Option<&'static str> {
    match &*device.backend {
        "hip" => Some(wavelane_kernels_hip::MATH),
        "opencl" => Some(wavelane_kernels_cl::MATH),
        _ => None,
    }
}

/// A source that has `apply_f32` or `apply_f64` for each of `types`. One program holds every
/// function, because compiling takes far longer than running.
pub(super) fn source_with(context: &Context, entry: &str, types: &[ScalarType]) -> KernelSource {
    let mut source =
        launch::source(context, entry).include(library(context.engine.info()).unwrap_or_default());
    for function in Function::ALL {
        source = source.define(&format!("FUNCTION_{}", function.name().to_uppercase()), function as u32);
    }
    types.iter().fold(source, |source, ty| {
        source.define("SINGLE", u8::from(*ty == F32)).include(include_str!("apply.h"))
    })
}
