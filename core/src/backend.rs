//! The seam above the algorithms: what a backend can compute.

use crate::{ArrayOps, ComplexOps, Device, Dft, Extrema, FloatEq, Queue, Sort, Statistics};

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

    /// Complex arithmetic.
    fn complex_ops(&self) -> &dyn ComplexOps;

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

    /// Conversion, and multiplication broadcast over rows.
    fn array_ops(&self) -> &dyn ArrayOps;
}
