//! Page-locked host memory: a host buffer that stays mapped.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use opencl3::command_queue::{enqueue_map_buffer, enqueue_unmap_mem_object, finish};
use opencl3::event::release_event;
use opencl3::memory::{
    CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE, create_buffer, release_mem_object,
};
use opencl3::types::{CL_BLOCKING, cl_int};
use wavelane_core::HostMemory;

use crate::connection::Connection;
use crate::handle::Handle;
use crate::turns::Turn;

#[derive(Debug)]
pub(crate) struct Pinned {
    buffer: Handle,
    connection: Arc<Connection>,
    mapped: *mut c_void,
    bytes: usize,
}

// SAFETY: the mapping is plain memory, which belongs to no thread.
unsafe impl Send for Pinned {}
// SAFETY: it is written only through `&mut self`.
unsafe impl Sync for Pinned {}

impl Pinned {
    /// `bytes` is not 0.
    pub(crate) fn new(connection: &Arc<Connection>, bytes: usize) -> Result<Self, cl_int> {
        let (_turn, queue, mut mapped) = (Turn::take(), connection.queue.get(), null_mut());
        // SAFETY: the whole of a new buffer is mapped, and each object made here is released once.
        unsafe {
            let (flags, access) = (CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, CL_MAP_READ | CL_MAP_WRITE);
            let buffer = Handle::new(
                create_buffer(connection.context.get(), flags, bytes, null_mut())?,
                release_mem_object,
            );
            let event = enqueue_map_buffer(
                queue,
                buffer.get(),
                CL_BLOCKING,
                access,
                0,
                bytes,
                &mut mapped,
                0,
                null(),
            )?;
            let _ = release_event(event);
            mapped.write_bytes(0, bytes);
            Ok(Self { buffer, connection: connection.clone(), mapped, bytes })
        }
    }
}

// SAFETY: the mapping stays where it is until the drop.
unsafe impl HostMemory for Pinned {
    fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping is initialised, this long, and borrowed along with `self`.
        unsafe { std::slice::from_raw_parts(self.mapped.cast(), self.bytes) }
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(self.mapped.cast(), self.bytes) }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let (_turn, queue) = (Turn::take(), self.connection.queue.get());
        // SAFETY: the queue is live, and the mapping is this buffer's.
        unsafe {
            if let Ok(event) = enqueue_unmap_mem_object(queue, self.buffer.get(), self.mapped, 0, null()) {
                let _ = finish(queue);
                let _ = release_event(event);
            }
        }
    }
}
