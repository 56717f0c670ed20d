//! Points in a queue that the host, or another queue, can wait for.

use std::any::Any;

use crate::{NativeEvent, Result};

/// A point in a queue, as a device implements it.
pub trait Marker: Any + Send + Sync {
    /// Whether the work before it is done. It never blocks, and polling alone makes that work run.
    ///
    /// # Errors
    ///
    /// [`Error::Driver`](crate::Error::Driver) or [`Error::DeviceLost`](crate::Error::DeviceLost) if the work
    /// failed.
    fn is_reached(&self) -> Result<bool>;

    /// Waits for the work before it.
    ///
    /// # Errors
    ///
    /// [`Error::Driver`](crate::Error::Driver) or [`Error::DeviceLost`](crate::Error::DeviceLost) if the work
    /// failed.
    fn wait(&self) -> Result<()>;

    /// The driver's own handle to it, if it has one.
    fn native(&self) -> Option<NativeEvent> {
        None
    }
}

/// The marker of a queue that has nothing left to do.
pub(crate) struct Reached;

impl Marker for Reached {
    fn is_reached(&self) -> Result<bool> {
        Ok(true)
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}
