//! Calls that are recorded once and replayed any number of times.

use std::ffi::c_void;

use wavelane::Graph;

use crate::engine::wl_engine;
use crate::status::{WL_OK, create, destroy, given, guard, invalid, last_error, wl_status};

/// Recorded calls, which one call queues again. It keeps alive the buffers and plans that they use.
pub struct wl_graph {
    graph: Graph,
}

/// Makes the calls to record, and returns WL_OK or a failure. It must not throw or longjmp.
pub type wl_work = Option<unsafe extern "C" fn(context: *mut c_void) -> wl_status>;

/// Calls `work` once with `context`, and records what it queues from this thread on the engine's buffers and plans.
///
/// None of that runs. A call that waits, or moves data to or from the host, fails there with WL_INVALID_ARGUMENT.
/// If `work` returns a failure, so does this, with no graph, and wl_last_error stays as `work` left it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wl_record(
    engine: Option<&wl_engine>,
    work: wl_work,
    context: *mut c_void,
    created: *mut *mut wl_graph,
) -> wl_status {
    let mut returned = WL_OK;
    let make = || {
        // A clone, since `work` may close the handle.
        let (engine, work) = (given(engine, "engine")?.engine.clone(), given(work, "work")?);
        let graph = engine.record(|| {
            // SAFETY: the caller vouches for the function and its context.
            returned = unsafe { work(context) };
            if returned == WL_OK { Ok(()) } else { Err(invalid(last_error())) }
        })?;
        Ok(wl_graph { graph })
    };
    // SAFETY: the place is null or writable.
    let status = unsafe { create(created, make) };
    if returned == WL_OK { status } else { returned }
}

/// Queues the recorded calls, which read and write their buffers as those are then.
#[unsafe(no_mangle)]
pub extern "C" fn wl_graph_replay(graph: Option<&wl_graph>) -> wl_status {
    guard(|| given(graph, "graph")?.graph.replay())
}

/// NULL does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wl_graph_free(graph: *mut wl_graph) {
    // SAFETY: the caller gives the handle up.
    unsafe { destroy(graph) }
}
