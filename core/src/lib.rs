//! Wavelane's types, errors and two seams. Programs use it through the `wavelane` crate.
//!
//! * [`Engine`] is the typed handle that callers hold, with [`Buffer`]s and views of them.
//! * [`Backend`] and the compute traits are what an engine drives. Every request reaches them
//!   [`Checked`].
//! * [`Device`] compiles and launches kernels; `wavelane-algorithms` turns any into a backend.

mod backend;
mod buffer;
mod complex;
mod complex_ops;
mod device;
mod dft;
mod element;
mod engine;
mod error;
mod extrema;
mod float_eq;
mod info;
mod queue;
mod statistics;
mod view;

pub use backend::Backend;
pub use buffer::{Buffer, Input, Output, View, ViewMut};
pub use complex::Complex;
pub use complex_ops::{ComplexOp, ComplexOps, ComplexRequest, Elementwise};
pub use device::{Argument, Device, Kernel, KernelSource};
pub use dft::{
    Dft, DftDimension, DftPass, DftPlan, DftProblem, DftRequest, DftShape, DftStorage, Direction, Layout,
    Normalization, PlanSummary, RawDftPlan, RealDftPlan, SplitDftPlan,
};
pub use element::{Element, ElementType, HostElement, Real, Scalar, ScalarType};
pub use engine::Engine;
pub use error::{Error, Result};
pub use extrema::{Extrema, ExtremaRequest, Extremum, MinMax, NanPolicy, RawValue};
pub use float_eq::{CompareRequest, Comparison, FloatEq, MaskRequest, Tolerance};
pub use info::{Capabilities, Component, DeviceInfo, DeviceKind};
pub use queue::{Allocation, Owner, Queue};
pub use statistics::{DescribeRequest, QuantilePosition, Statistics, Summary};
pub use view::{Checked, RawView};
