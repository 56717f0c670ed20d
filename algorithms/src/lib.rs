//! Wavelane's algorithms, written once for any [`Device`](wavelane_core::Device).
//!
//! Each module holds a planner and, beside it, the kernel bodies that it launches. The bodies are
//! in the neutral dialect, so that HIP and OpenCL run the same source and a fix or a speed-up
//! reaches every vendor's cards at once.

mod arrays;
mod backend;
mod complex;
mod dft;
mod extrema;
mod float_eq;
mod precompile;
mod profiler;
mod queue;
mod representative;
mod runtime;
mod scan;
mod sort;
mod staging;
mod statistics;

pub use backend::DeviceBackend;
#[doc(hidden)]
pub use representative::representative_kernels;
