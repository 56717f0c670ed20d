//! Where the time goes.

use crate::{Engine, Result, Span};

impl Engine {
    /// Runs `work` and returns all that this engine did meanwhile, for any thread, in order.
    ///
    /// Each launch is waited for, so `work` takes longer than it otherwise would.
    ///
    /// # Errors
    ///
    /// That of `work`, and the driver's failure.
    pub fn profile(&self, mut work: impl FnMut() -> Result<()>) -> Result<Vec<Span>> {
        self.queue().profile(&mut work)
    }
}
