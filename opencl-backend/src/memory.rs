//! A buffer, and where it lies.

use std::ptr::null_mut;
use std::sync::Arc;

use cl3::info_type::InfoType;
use cl3::memory::{
    CL_MEM_ASSOCIATED_MEMOBJECT, CL_MEM_CONTEXT, CL_MEM_OFFSET, CL_MEM_SIZE, get_mem_object_info,
    retain_mem_object,
};
use opencl3::memory::release_mem_object;
use opencl3::types::cl_mem;
use wavelane_core::{Address, Allocation, Error, Owner, Result};

use crate::connection::Connection;
use crate::handle::Handle;
use crate::status::failure;
use crate::turns::Turn;

pub(crate) struct Memory {
    /// OpenCL has no buffer of no bytes.
    buffer: Option<Handle>,
    /// The queue that may have work on it.
    pub(crate) connection: Arc<Connection>,
}

impl Memory {
    pub(crate) fn get(&self) -> cl_mem {
        self.buffer.as_ref().map_or(null_mut(), Handle::get)
    }

    /// An allocation of a buffer that is no part of another.
    pub(crate) fn whole(
        connection: &Arc<Connection>,
        owner: Owner,
        buffer: Option<Handle>,
        bytes: usize,
    ) -> Allocation {
        let memory = Self { buffer, connection: connection.clone() };
        Allocation::at(Address { space: memory.get().addr(), start: 0 }, owner, bytes, memory)
    }

    /// An allocation of the first `bytes` of a host program's buffer.
    ///
    /// # Safety
    ///
    /// `buffer` is live.
    pub(crate) unsafe fn wrap(
        connection: &Arc<Connection>,
        owner: Owner,
        buffer: cl_mem,
        bytes: usize,
    ) -> Result<Allocation> {
        let (_turn, info) = (Turn::take(), &connection.found.info);
        let ask = |name| get_mem_object_info(buffer, name).map_err(failure(info, "clGetMemObjectInfo"));
        if ask(CL_MEM_CONTEXT)?.to_ptr() != connection.context.get() as isize {
            return Err(Error::ForeignResource);
        }
        let len = ask(CL_MEM_SIZE)?.to_size();
        if bytes > len {
            return Err(Error::OutOfRange { start: 0, end: bytes, len });
        }
        // A sub-buffer lies in its parent, which cannot itself be one.
        let address = match ask(CL_MEM_ASSOCIATED_MEMOBJECT).map(InfoType::to_ptr)? {
            0 => Address { space: buffer.addr(), start: 0 },
            parent => Address { space: parent as usize, start: ask(CL_MEM_OFFSET)?.to_size() },
        };
        // SAFETY: the buffer is live, and the reference that is taken is the one that is given up.
        let buffer = unsafe {
            retain_mem_object(buffer).map_err(failure(info, "clRetainMemObject"))?;
            Handle::new(buffer, release_mem_object)
        };
        Ok(Allocation::at(
            address,
            owner,
            bytes,
            Self { buffer: Some(buffer), connection: connection.clone() },
        ))
    }
}
