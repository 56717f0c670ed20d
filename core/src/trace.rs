//! Work that has been queued once, kept to be queued again on other memory.

use crate::{Engine, Result};

/// What some calls queued, less the memory that they wrapped. [`Engine::trace`] makes one.
///
/// It spares a binding the checks and the planning of a call that comes again with other arrays of the same layout.
pub trait Trace: Send + Sync {
    /// How many times the calls wrapped memory.
    fn wrapped(&self) -> usize;

    /// The bytes of the other memory that the calls used, such as a plan's tables, which this keeps alive.
    fn kept_bytes(&self) -> u64;

    /// Queues the work again, with each wrapped memory moved by its own number of bytes, in the order of wrapping.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) unless there is a multiple of 16 for each. Then a lack of
    /// scratch, with nothing queued, or the driver's failure.
    ///
    /// # Safety
    ///
    /// Each moved memory could be wrapped as the first was, and outlasts the work. What the work writes overlaps no other.
    unsafe fn queue(&self, shifts: &[isize]) -> Result<()>;
}

impl Engine {
    /// Runs `calls`, and keeps what they queue on this engine from this thread.
    ///
    /// There is no trace if they queue nothing, wait, move data to or from the host, or have to do with a graph; nor on
    /// the CPU backend or through OpenCL. Waits between streams are not kept.
    pub fn trace(&self, calls: impl FnOnce()) -> Option<Box<dyn Trace>> {
        let mut calls = Some(calls);
        self.backend().trace_of(&mut || calls.take().into_iter().for_each(|calls| calls()))
    }
}
