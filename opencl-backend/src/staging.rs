//! A little page-locked host memory, which a card fills sooner than it does ordinary memory.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use opencl3::command_queue::{enqueue_map_buffer, enqueue_unmap_mem_object, finish};
use opencl3::event::release_event;
use opencl3::memory::{
    CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE, create_buffer, release_mem_object,
};
use opencl3::types::{CL_BLOCKING, cl_int};

use crate::handle::Handle;
use crate::turns::Turn;

/// A host buffer that stays mapped.
#[derive(Debug)]
pub(crate) struct Staging {
    buffer: Handle,
    queue: *mut c_void,
    mapped: *mut c_void,
}

// SAFETY: neither the mapping nor the queue belongs to a thread.
unsafe impl Send for Staging {}

impl Staging {
    const BYTES: usize = 64 << 10;

    /// # Safety
    ///
    /// `queue` must be a queue of `context` that outlives the result.
    pub(crate) unsafe fn new(context: &Handle, queue: &Handle) -> Result<Self, cl_int> {
        let (queue, mut mapped) = (queue.get(), null_mut());
        // SAFETY: the whole of a new buffer is mapped, and each object made here is released once.
        unsafe {
            let flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
            let buffer = create_buffer(context.get(), flags, Self::BYTES, null_mut())?;
            let buffer = Handle::new(buffer, release_mem_object);
            let access = CL_MAP_READ | CL_MAP_WRITE;
            let event = enqueue_map_buffer(
                queue,
                buffer.get(),
                CL_BLOCKING,
                access,
                0,
                Self::BYTES,
                &mut mapped,
                0,
                null(),
            )?;
            let _ = release_event(event);
            mapped.write_bytes(0, Self::BYTES);
            Ok(Self { buffer, queue, mapped })
        }
    }

    /// The first `len` bytes, if there are so many.
    pub(crate) fn first(&mut self, len: usize) -> Option<&mut [u8]> {
        // SAFETY: the mapping is initialised, this long, and borrowed along with `self`.
        (len <= Self::BYTES).then(|| unsafe { std::slice::from_raw_parts_mut(self.mapped.cast(), len) })
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _turn = Turn::take();
        // SAFETY: the queue is still alive, as `new` requires, and the mapping is this buffer's.
        unsafe {
            if let Ok(event) = enqueue_unmap_mem_object(self.queue, self.buffer.get(), self.mapped, 0, null())
            {
                let _ = finish(self.queue);
                let _ = release_event(event);
            }
        }
    }
}
