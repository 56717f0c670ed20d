//! Calls that are recorded once and replayed any number of times.

mod recorder;
pub(crate) mod recording;

use std::fmt;
use std::sync::Arc;

pub(crate) use self::recorder::Recorder;
use self::recording::{Call, Recording};
use crate::{Backend, Engine, Replay, Result};

/// Recorded calls, which one call queues again. [`Engine::record`] makes one.
///
/// On HIP it is the driver's own graph. Elsewhere it is a list, which still spares the checks and the planning.
/// It keeps alive the buffers and plans that it uses, and has scratch of its own.
pub struct Graph {
    prepared: Option<Box<dyn Replay>>,
    calls: Arc<[Call]>,
    engine: Engine,
}

fn make_all(calls: &[Call], backend: &dyn Backend) -> Result<()> {
    calls.iter().try_for_each(|call| call(backend))
}

impl Graph {
    /// Queues the recorded calls, which read and write their buffers as those are then.
    ///
    /// # Errors
    ///
    /// The driver's failure; on the CPU backend, that of a call.
    pub fn replay(&self) -> Result<()> {
        let owner = self.engine.queue().owner();
        if recording::is_recording(owner) {
            let calls = self.calls.clone();
            return recording::keep(move |backend| make_all(&calls, backend));
        }
        match &self.prepared {
            Some(prepared) => prepared.replay(),
            None => make_all(&self.calls, self.engine.backend()),
        }
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("calls", &self.calls.len()).field("engine", &self.engine).finish()
    }
}

impl Engine {
    /// Records the calls that `work` makes from this thread on this engine and its plans, and runs none of them.
    ///
    /// Any call that only queues work can be recorded, a [replay](Graph::replay) too. A buffer that `work` makes
    /// reads as zero at that point of each replay. Other threads and other engines work as usual meanwhile.
    ///
    /// ```
    /// # use wavelane_core::{Engine, Result, SortOrder};
    /// # fn sort_each(gpu: &Engine, frames: &[[f32; 256]]) -> Result<()> {
    /// let (mut frame, mut sorted) = (gpu.zeros::<f32>(256)?, gpu.zeros(256)?);
    /// let graph = gpu.record(|| gpu.sort_into(&frame, &mut sorted, SortOrder::Ascending))?;
    /// for samples in frames {
    ///     gpu.write(samples, &mut frame)?;
    ///     graph.replay()?;
    ///     println!("{:?}", gpu.download(&sorted)?);
    /// }
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// That of `work`, in which a call that waits or that moves data to or from the host is refused with
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument), as is a second recording on this thread.
    /// Then any of compiling the calls' kernels and allocating their scratch.
    pub fn record(&self, work: impl FnOnce() -> Result<()>) -> Result<Graph> {
        let recording = Recording::start(self.queue().owner())?;
        work()?;
        let (calls, backend): (Arc<[Call]>, _) = (recording.finish().into(), self.backend());
        let prepared = backend.graph_of(&|| make_all(&calls, backend))?;
        Ok(Graph { prepared, calls, engine: self.clone() })
    }
}
