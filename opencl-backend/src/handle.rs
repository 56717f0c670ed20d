//! Ownership of OpenCL objects.
//!
//! opencl3's own owners panic if a release fails, which it may on a lost device. These never do.

use std::ffi::c_void;

use opencl3::types::cl_int;

use crate::turns::Turn;

type Release = unsafe fn(*mut c_void) -> Result<(), cl_int>;

/// One reference to an OpenCL object. The driver keeps the object while queued work needs it.
#[derive(Debug)]
pub(crate) struct Handle {
    object: *mut c_void,
    release: Release,
}

// SAFETY: OpenCL objects belong to no thread.
unsafe impl Send for Handle {}
// SAFETY: every OpenCL call is thread-safe but `clSetKernelArg`, which is made under a lock.
unsafe impl Sync for Handle {}

impl Handle {
    /// # Safety
    ///
    /// The caller gives up one reference to `object`, which `release` must be able to drop.
    pub(crate) unsafe fn new(object: *mut c_void, release: Release) -> Self {
        Self { object, release }
    }

    pub(crate) fn get(&self) -> *mut c_void {
        self.object
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _turn = Turn::take();
        // SAFETY: this is the reference that `new` took.
        let _ = unsafe { (self.release)(self.object) };
    }
}
