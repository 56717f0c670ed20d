//! Forces the code paths of huge inputs and of modest devices, at small sizes.
//!
//! It runs on the first OpenCL device, or on the first of HIP's if `WAVELANE_DEVICE` is `hip`.

mod dft;
mod groups;
mod quantiles;
mod reductions;
mod signal;
mod sort;

use wavelane_algorithms::DeviceBackend;
use wavelane_core::{Capabilities, Engine};

fn limited(lower: impl FnOnce(&mut Capabilities)) -> Engine {
    let backend = if std::env::var("WAVELANE_DEVICE").is_ok_and(|device| device == "hip") {
        wavelane_hip_sys_wrap::open(0).map(|device| DeviceBackend::limited(device, lower))
    } else {
        wavelane_opencl_backend::open(0).map(|device| DeviceBackend::limited(device, lower))
    };
    Engine::new(backend.expect("the device does not open"))
}

/// Seeded bits for each index: the SplitMix64 sequence.
fn random(index: usize) -> u64 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}
