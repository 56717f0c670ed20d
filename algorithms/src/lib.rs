//! Wavelane's algorithms, written once for any [`Device`](wavelane_core::Device).
//!
//! Each module holds a planner and, beside it, the kernel bodies that it launches. The bodies are
//! in the neutral dialect, so that HIP and OpenCL run the same source and a fix or a speed-up
//! reaches every vendor's cards at once.

mod backend;
mod complex;
mod dft;
mod extrema;
mod float_eq;
mod runtime;
mod scan;
mod statistics;

use wavelane_core::{Capabilities, KernelSource, ScalarType};

pub use backend::DeviceBackend;

/// One or more kernels of every family, as they would be built for `device`.
///
/// With these, a compiler can be tried on Wavelane's kernels with no card at hand.
pub fn representative_kernels(device: &Capabilities) -> Vec<KernelSource> {
    let for_floats: [runtime::Recipe; 5] = [
        complex::source,
        extrema::source::<false>,
        extrema::source::<true>,
        float_eq::mask_source,
        float_eq::summary_source,
    ];
    let mut kernels = Vec::from(
        [ScalarType::U8, ScalarType::I32, ScalarType::U64]
            .map(|integer| extrema::source::<false>(integer, device)),
    );
    for &float in &[ScalarType::F32, ScalarType::F64][..1 + usize::from(device.fp64)] {
        kernels.extend(for_floats.map(|recipe| recipe(float, device)));
        kernels.extend(dft::representative_kernels(float, device));
    }
    kernels
}
