//! A point in a queue, which can be polled.

use std::ptr::null;
use std::sync::Arc;

use cl3::command_queue::{enqueue_marker_with_wait_list, flush};
use cl3::event::{
    CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, get_event_info, release_event, wait_for_events,
};
use wavelane_core::{Marker, NativeEvent, Result};

use crate::connection::Connection;
use crate::handle::Handle;
use crate::status::failure;
use crate::turns::Turn;

pub(crate) struct Event {
    event: Handle,
    connection: Arc<Connection>,
}

impl Event {
    pub(crate) fn mark(connection: &Arc<Connection>) -> Result<Self> {
        let (_turn, info, queue) = (Turn::take(), &connection.found.info, connection.queue.get());
        // SAFETY: the queue is live, and the event is new.
        let event = unsafe {
            let event = enqueue_marker_with_wait_list(queue, 0, null());
            Handle::new(event.map_err(failure(info, "clEnqueueMarkerWithWaitList"))?, release_event)
        };
        // Asking for an event's status does not make the driver start the work.
        flush(queue).map_err(failure(info, "clFlush"))?;
        Ok(Self { event, connection: connection.clone() })
    }

    /// The event, if the queue of `connection` can wait for it.
    pub(crate) fn within(&self, connection: &Connection) -> Option<NativeEvent> {
        self.native().filter(|_| self.connection.shares_context_with(connection))
    }
}

impl Marker for Event {
    fn is_reached(&self) -> Result<bool> {
        let (_turn, failed) = (Turn::take(), failure(&self.connection.found.info, "clGetEventInfo"));
        match get_event_info(self.event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS).map_err(&failed)?.to_int() {
            status if status < 0 => Err(failed(status)),
            status => Ok(status == CL_COMPLETE),
        }
    }

    fn wait(&self) -> Result<()> {
        let _turn = Turn::take();
        wait_for_events(&[self.event.get()]).map_err(failure(&self.connection.found.info, "clWaitForEvents"))
    }

    fn native(&self) -> Option<NativeEvent> {
        Some(NativeEvent::OpenCl(self.event.get()))
    }
}
