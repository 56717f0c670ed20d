//! A context and an in-order queue on it: new ones, or a host program's.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cl3::command_queue::{
    CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE, CL_QUEUE_PROPERTIES, get_command_queue_info, retain_command_queue,
};
use opencl3::command_queue::{
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE, create_command_queue, finish,
    release_command_queue,
};
use opencl3::context::context::{create_context, release_context, retain_context};
use wavelane_core::{DeviceKind, Error, Result};

use crate::describe::Found;
use crate::discovery::usable_devices;
use crate::handle::Handle;
use crate::status::failure;
use crate::turns::{self, Turn};

#[derive(Debug)]
pub(crate) struct Connection {
    pub(crate) found: &'static Found,
    // Fields drop in this order.
    pub(crate) queue: Handle,
    pub(crate) context: Handle,
}

fn take_turn(found: &Found) -> Turn {
    if found.info.kind == DeviceKind::Emulator {
        turns::require();
    }
    Turn::take()
}

/// # Safety
///
/// `context` is live.
unsafe fn share(found: &Found, context: *mut c_void) -> Result<Handle> {
    // SAFETY: the reference that is taken is the one that is given up.
    unsafe {
        retain_context(context).map_err(failure(&found.info, "clRetainContext"))?;
        Ok(Handle::new(context, release_context))
    }
}

impl Connection {
    pub(crate) fn open(found: &'static Found) -> Result<Self> {
        let _turn = take_turn(found);
        let context = create_context(&[found.device.id()], null(), None, null_mut());
        // SAFETY: the context is new.
        Self::on(found, unsafe {
            Handle::new(context.map_err(failure(&found.info, "clCreateContext"))?, release_context)
        })
    }

    /// Another queue in the same context.
    pub(crate) fn sibling(&self) -> Result<Self> {
        let _turn = Turn::take();
        // SAFETY: this connection holds the context.
        Self::on(self.found, unsafe { share(self.found, self.context.get()) }?)
    }

    pub(crate) fn shares_context_with(&self, other: &Self) -> bool {
        self.context.get() == other.context.get()
    }

    /// Waits for the work queued so far.
    pub(crate) fn finish(&self) -> Result<()> {
        let _turn = Turn::take();
        finish(self.queue.get()).map_err(failure(&self.found.info, "clFinish"))
    }

    fn on(found: &'static Found, context: Handle) -> Result<Self> {
        // SAFETY: the device is the context's, and the queue is new.
        let queue = unsafe {
            let queue = create_command_queue(context.get(), found.device.id(), CL_QUEUE_PROFILING_ENABLE);
            Handle::new(queue.map_err(failure(&found.info, "clCreateCommandQueue"))?, release_command_queue)
        };
        Ok(Self { found, queue, context })
    }

    /// # Safety
    ///
    /// `queue` is null or a live command queue.
    pub(crate) unsafe fn adopt(queue: *mut c_void) -> Result<Self> {
        let devices = usable_devices()?;
        if queue.is_null() {
            return Err(Error::InvalidArgument("the OpenCL queue to adopt is null".into()));
        }
        let ask = |name| {
            get_command_queue_info(queue, name).map_err(failure(&devices[0].info, "clGetCommandQueueInfo"))
        };
        let (device, context) =
            (ask(CL_QUEUE_DEVICE)?.to_ptr(), ask(CL_QUEUE_CONTEXT)?.to_ptr() as *mut c_void);
        if ask(CL_QUEUE_PROPERTIES)?.to_ulong() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
            return Err(Error::InvalidArgument("an out-of-order OpenCL queue cannot be adopted".into()));
        }
        let found = devices.iter().find(|found| found.device.id() as isize == device).ok_or_else(|| {
            Error::UnknownDevice {
                selector: format!("the OpenCL queue {queue:?}"),
                reason: "its device is a sub-device, or one that Wavelane cannot use".into(),
            }
        })?;
        let _turn = take_turn(found);
        // SAFETY: the queue is live, and so is its context. The reference that is taken is the one given up.
        unsafe {
            let context = share(found, context)?;
            retain_command_queue(queue).map_err(failure(&found.info, "clRetainCommandQueue"))?;
            Ok(Self { found, queue: Handle::new(queue, release_command_queue), context })
        }
    }
}
