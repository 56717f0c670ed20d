//! The handles that Wavelane shares with a program that has HIP, CUDA or OpenCL code of its own.

use std::ffi::c_void;

/// A stream or queue, with what it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NativeQueue {
    /// HIP on AMD.
    Hip {
        /// As `hipGetDevice` gives it.
        device: i32,
        /// A `hipStream_t`; null for the default stream.
        stream: *mut c_void,
    },
    /// CUDA, or HIP on NVIDIA.
    Cuda {
        /// A `CUcontext`; null for the one current on this thread, which is the CUDA runtime's.
        context: *mut c_void,
        /// A `CUstream` or `cudaStream_t`; null for the default stream.
        stream: *mut c_void,
    },
    /// OpenCL.
    OpenCl {
        /// An in-order `cl_command_queue`. `clGetCommandQueueInfo` gives its context and device.
        queue: *mut c_void,
    },
}

/// The place of an element on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NativeMemory {
    /// A device pointer of HIP or CUDA; for the CPU backend, one of the host's.
    Pointer(*mut c_void),
    /// A place in an OpenCL buffer.
    OpenCl {
        /// A `cl_mem`.
        buffer: *mut c_void,
        /// Bytes from its start.
        offset: usize,
    },
}

/// An event of a host program's, or of Wavelane's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NativeEvent {
    /// A `hipEvent_t` of HIP on AMD.
    Hip(*mut c_void),
    /// A `CUevent` or `cudaEvent_t`.
    Cuda(*mut c_void),
    /// A `cl_event`.
    OpenCl(*mut c_void),
}
