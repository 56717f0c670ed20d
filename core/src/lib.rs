//! Wavelane's types, errors and two seams. Programs use it through the `wavelane` crate.
//!
//! * [`Engine`] is the typed handle that callers hold, with [`Buffer`]s and views of them.
//! * [`Arrays`] has the same operations on an [`Array`], whose type and strides are known at run time.
//! * [`Expr`] is a formula over arrays, which is computed in the pass that stores or reduces it.
//! * [`Backend`] and the compute traits are what an engine drives. Every request reaches them
//!   [`Checked`].
//! * [`Device`] compiles and launches kernels; `wavelane-algorithms` turns any into a backend.

#![warn(clippy::missing_errors_doc)]

/// Enters a `tracing` span for an operation on `$view`, until the end of the block.
macro_rules! span {
    ($name:literal, $engine:expr, $view:expr) => {
        let view = $view;
        span!($name, $engine, view.element(), view.len());
    };
    ($name:literal, $engine:expr, $element:expr, $len:expr) => {
        let device: &str = &$engine.info().id;
        let _span = tracing::debug_span!(target: "wavelane", $name, device, element = %$element, len = $len).entered();
    };
}

mod allocation;
mod along;
mod array;
mod array_ops;
mod backend;
mod buffer;
mod calls;
mod complex;
mod complex_ops;
mod device;
mod dft;
mod element;
mod engine;
mod error;
mod expr;
mod extrema;
mod float_eq;
mod frozen;
mod graph;
mod host;
mod info;
mod kernel;
mod key;
mod lines;
mod marker;
mod narrow;
mod native;
mod profile;
mod queue;
mod rank;
mod service;
mod signal;
mod sort;
mod statistics;
mod trace;
mod transfer;
mod view;

pub use allocation::{Address, Allocation, Owner};
pub use along::{
    Axes, AxisReductions, ExtremaArrays, Figure, HistogramArrays, LineCountRequest, LineExtremaRequest,
    LineMomentsRequest, Lines, MomentArrays, RowQuantilesRequest, SummaryArrays,
};
pub use array::{Array, Arrays, CopyAxis, CopyRequest};
pub use array_ops::{ArrayOps, FillRequest};
pub use backend::Backend;
pub use buffer::{Buffer, Input, Output, View, ViewMut};
pub use calls::{Elementwise, Sorted};
pub use complex::Complex;
pub use complex_ops::ComplexOp;
pub use device::{Argument, Command, Device, Kernel, KernelSource, Replay};
pub use dft::{
    ArrayDftPlan, Dft, DftDimension, DftPass, DftPlan, DftProblem, DftRequest, DftShape, DftStorage,
    Direction, Layout, Normalization, PlanSummary, RawDftPlan, RealDftPlan, SplitDftPlan, column_strides,
    root_of_unity,
};
pub use element::{ComplexPart, Element, ElementType, Float, HostElement, Real, Scalar, ScalarType};
pub use engine::Engine;
pub use error::{Error, Result};
pub use expr::built_in::named_operations;
pub use expr::fused::{EvaluateRequest, Fused, Operand};
pub use expr::{Expr, formula};
pub use extrema::{
    Extrema, ExtremaRequest, Extremum, MinMax, NanPolicy, RawValue, RowExtremaRequest, RowOutput, Rows,
    Search, Strategy,
};
pub use float_eq::{
    Closeness, CompareRequest, Comparison, Differences, DifferencesRequest, DistanceRequest, FloatEq,
    MaskRequest, PairAt, Tolerance,
};
pub use graph::Graph;
pub use half::{bf16, f16};
pub use host::HostMemory;
pub use info::{
    Capabilities, Component, DeviceInfo, DeviceKind, Settings, Vendor, pci_address_in, uuid_text,
};
pub use kernel::KernelArgument;
pub use key::{Condition, Form, Key, Order};
pub use lines::{CumsumRequest, GatherAxis, GatherRequest, LineOps, SortRowsRequest, TopKRequest};
pub use marker::Marker;
pub use narrow::{Bool, nearest_bf16, nearest_f16};
pub use native::{NativeEvent, NativeMemory, NativeQueue};
pub use profile::{Activity, Span};
pub use queue::Queue;
pub use signal::{
    Boundary, Convolution, ConvolutionMode, ConvolutionPlan, Convolver, Detrend, FilterStream, Frames, Limit,
    LineMethod, LineRequest, LineTransform, RawLineTransform, Scaling, Segment, SignalOps, StftPlan,
    Transform, TransformPlan, Window, fft_frequencies, rfft_frequencies,
};
pub use sort::{Payload, Sort, SortOrder, SortRequest};
pub use statistics::{
    Bins, CountRequest, DescribeOptions, DescribeRequest, FloatSums, Grouping, Histogram,
    HostStatisticsRequest, Moments, QuantileMethod, QuantilePosition, RawSummaries, Statistics,
    StatisticsRequest, Summaries, Summary,
};
pub use trace::Trace;
pub use transfer::{Completion, HostBuffer, Transfer, TransferError};
pub use view::{Checked, RawView};
