//! Joins a host program's device, context and stream.

use std::ptr::null_mut;

use wavelane_core::{Error, NativeQueue, Result};

use crate::card::Card;
use crate::context::Context;
use crate::discovery;
use crate::raw::runtime::Handle;
use crate::runtime::{Failure, Platform, call};

/// # Safety
///
/// As for [`crate::adopt`].
pub(crate) unsafe fn context_of(queue: NativeQueue) -> Result<Context> {
    let cards = discovery::cards()?;
    let unknown =
        |reason: &str| Error::UnknownDevice { selector: format!("{queue:?}"), reason: reason.into() };
    let on = |amd: bool| cards.iter().filter(move |card| card.runtime.pick([amd, !amd]));
    let (platform_is_amd, device, context, stream) = match queue {
        NativeQueue::Hip { device, stream } => (true, device, null_mut(), stream),
        NativeQueue::Cuda { context, stream } => {
            let any = on(false).next().ok_or_else(|| unknown("HIP has found no NVIDIA card"))?;
            // SAFETY: the caller vouches for the context.
            let found = unsafe { cuda_context(any, context) }.map_err(|failure| failure.on(&any.info))?;
            let (context, device) =
                found.ok_or_else(|| unknown("no CUDA context is current; call cudaSetDevice first"))?;
            (false, device, context, stream)
        }
        _ => return Err(unknown("it is no HIP or CUDA stream")),
    };
    // Both platforms give this number to the stream that is a different one in each thread.
    if stream.addr() == 2 {
        return Err(Error::InvalidArgument(
            "the per-thread default stream cannot be adopted; create a stream".into(),
        ));
    }
    let card = on(platform_is_amd).find(|card| card.device == device);
    Ok(Context::borrowed(card.ok_or_else(|| unknown("that platform has no such device"))?, context, stream))
}

/// `context`, or if that is null the current one, and its device.
///
/// # Safety
///
/// `context` is null or live.
unsafe fn cuda_context(card: &Card, mut context: Handle) -> Result<Option<(Handle, i32)>, Failure> {
    let (runtime, mut device) = (&*card.runtime, 0);
    let Platform::Nvidia(nvidia) = &runtime.platform else { return Ok(None) };
    // SAFETY: the pointers are to locals, and what is pushed is popped.
    unsafe {
        if context.is_null() {
            call!(runtime, nvidia.current_context, &mut context)?;
        }
        if context.is_null() {
            return Ok(None);
        }
        call!(runtime, nvidia.push_context, context)?;
        let asked = call!(runtime, nvidia.context_device, &mut device);
        call!(runtime, nvidia.pop_context, &mut null_mut()).and(asked)?;
    }
    Ok(Some((context, device)))
}
