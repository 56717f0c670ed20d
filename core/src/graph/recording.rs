//! The calls that this thread is recording.

use std::cell::{Cell, RefCell};

use crate::{Backend, Error, Owner, Result};

pub(super) type Call = Box<dyn Fn(&dyn Backend) -> Result<()> + Send + Sync>;

thread_local! {
    /// Apart from the calls, since every call of every engine reads it.
    static RECORDED_QUEUE: Cell<Option<Owner>> = const { Cell::new(None) };
    static CALLS: RefCell<Vec<Call>> = const { RefCell::new(Vec::new()) };
}

/// Whether this thread's calls on the queue `owner` are to be kept, and not made.
pub(crate) fn is_recording(owner: Owner) -> bool {
    RECORDED_QUEUE.get() == Some(owner)
}

/// Adds a call to this thread's recording.
pub(crate) fn keep(call: impl Fn(&dyn Backend) -> Result<()> + Send + Sync + 'static) -> Result<()> {
    CALLS.with_borrow_mut(|calls| calls.push(Box::new(call)));
    Ok(())
}

/// This thread records for as long as this exists, so that an error or a panic ends it too.
pub(super) struct Recording(());

impl Recording {
    pub(super) fn start(owner: Owner) -> Result<Self> {
        if RECORDED_QUEUE.get().is_some() {
            return Err(Error::InvalidArgument("this thread is already recording a graph".into()));
        }
        RECORDED_QUEUE.set(Some(owner));
        Ok(Self(()))
    }

    pub(super) fn finish(self) -> Vec<Call> {
        CALLS.take()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        RECORDED_QUEUE.set(None);
        drop(CALLS.take());
    }
}
