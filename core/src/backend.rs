//! The seam above the algorithms: what a backend can compute.

use crate::{
    ArrayOps, AxisReductions, Device, Dft, ElementType, Extrema, FloatEq, LineOps, Queue, Replay, Result,
    SignalOps, Sort, Statistics, Trace,
};

/// A device's memory and its implementation of each compute trait.
///
/// The traits are reached through methods rather than inherited, so that a later family of
/// operations can be added with a default, and a wrapper can replace one family alone.
pub trait Backend: Send + Sync {
    /// Memory, ordering and timing.
    fn queue(&self) -> &dyn Queue;

    /// The device that runs this backend's kernels, if it has one. Its queue is the backend's.
    fn device(&self) -> Option<&dyn Device> {
        None
    }

    /// Fourier transforms.
    fn dft(&self) -> &dyn Dft;

    /// Minimum and maximum.
    fn extrema(&self) -> &dyn Extrema;

    /// Equality within some ULP.
    fn float_eq(&self) -> &dyn FloatEq;

    /// Moments and quantiles.
    fn statistics(&self) -> &dyn Statistics;

    /// Sorting.
    fn sort(&self) -> &dyn Sort;

    /// Filling, strided copies and expressions.
    fn array_ops(&self) -> &dyn ArrayOps;

    /// Sorting, top-k, cumulative sums and gathering along an axis. With `None`, the default, those are
    /// [`Error::Unsupported`](crate::Error::Unsupported).
    fn line_ops(&self) -> Option<&dyn LineOps> {
        None
    }

    /// Reductions along axes, with the same default.
    fn axis_reductions(&self) -> Option<&dyn AxisReductions> {
        None
    }

    /// Transforms with expressions at their ends, on which convolution, spectrograms and cosine transforms are
    /// built. It has the same default.
    fn signal_ops(&self) -> Option<&dyn SignalOps> {
        None
    }

    /// See [`Engine::new_stream`](crate::Engine::new_stream).
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`](crate::Error::Unsupported) by default, and otherwise the driver's failure.
    fn new_stream(&self) -> Result<Box<dyn Backend>> {
        Err(self.queue().info().unsupported("more than one stream"))
    }

    /// Prepares the replay of `calls`, which only queue work on this backend, and runs none of that work.
    /// With `None`, the default, a [`Graph`](crate::Graph) makes the calls again at each replay.
    ///
    /// # Errors
    ///
    /// That of `calls`, and any of compiling their kernels and allocating their scratch.
    fn graph_of(&self, calls: &dyn Fn() -> Result<()>) -> Result<Option<Box<dyn Replay>>> {
        let _ = calls;
        Ok(None)
    }

    /// See [`Engine::trace`](crate::Engine::trace). The default makes the calls, and has no trace.
    fn trace_of(&self, calls: &mut dyn FnMut()) -> Option<Box<dyn Trace>> {
        calls();
        None
    }

    /// See [`Engine::precompile`](crate::Engine::precompile). The default has nothing to compile.
    ///
    /// # Errors
    ///
    /// The compiler's failure.
    fn precompile(&self, element: ElementType) -> Result<()> {
        let _ = element;
        Ok(())
    }

    /// See [`Engine::idle_scratch_bytes`](crate::Engine::idle_scratch_bytes). The default keeps none.
    fn idle_scratch_bytes(&self) -> u64 {
        0
    }

    /// See [`Engine::limit_idle_scratch`](crate::Engine::limit_idle_scratch).
    fn limit_idle_scratch(&self, bytes: u64) {
        let _ = bytes;
    }

    /// See [`Engine::trim_scratch`](crate::Engine::trim_scratch).
    fn trim_scratch(&self) {}
}

pub(crate) fn line_ops_of(backend: &dyn Backend) -> Result<&dyn LineOps> {
    backend.line_ops().ok_or_else(|| backend.queue().info().unsupported("operations along an axis"))
}
