//! Joining a program that has HIP, CUDA or OpenCL code of its own.

use wavelane_core::{Engine, NativeQueue, Result};

use crate::backends::BACKENDS;

/// An engine that works on the caller's own device, context and stream or queue, in order with the
/// caller's work there. [`Engine::wrap`] then makes buffers of the caller's memory.
///
/// Every call leaves the thread's current device and context as it found them.
///
/// # Errors
///
/// If the backend is unavailable, or the queue is of a kind that cannot be used, such as an
/// out-of-order one.
///
/// # Safety
///
/// The handles must be live, and of the very runtime that Wavelane loads. A HIP or CUDA stream and
/// its context must outlive the engine and all that it makes: clones, streams, buffers, plans and
/// kernels. An OpenCL queue is retained, and may be released at once.
pub unsafe fn adopt(queue: NativeQueue) -> Result<Engine> {
    let name = if matches!(queue, NativeQueue::OpenCl { .. }) { "opencl" } else { "hip" };
    let backend = BACKENDS.iter().find(|backend| backend.name == name).expect("both are in the table");
    let adopt = backend.calls()?.adopt.expect("both have native queues");
    // SAFETY: the caller vouches for the handles.
    unsafe { adopt(queue) }
}
