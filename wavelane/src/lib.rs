//! Complex arithmetic, FFTs, extrema, float equality and statistics on any GPU.
//!
//! [`open`] gives an [`Engine`], the one handle through which buffers are made and work is run.
//! HIP and OpenCL are loaded at run time, so a program builds with no GPU SDK and still runs, on
//! the CPU, where there is no driver.
//!
//! # Statistics and extrema
//!
//! ```
//! let gpu = wavelane::open("auto")?;
//! let readings = gpu.upload(&[4.0f32, 9.5, f32::NAN, -1.5, 12.0])?;
//!
//! let summary = gpu.describe(&readings)?;
//! assert_eq!((summary.count, summary.missing, summary.median), (4, 1, 6.75));
//!
//! let peak = gpu.max(&readings.slice(..4)?)?.expect("not all are NaN");
//! assert_eq!((peak.index, peak.value), (1, 9.5));
//! # Ok::<(), wavelane::Error>(())
//! ```
//!
//! # Fourier transforms
//!
//! The strongest frequency of a real signal, with the data on the device from start to end:
//!
//! ```
//! use wavelane::DftShape;
//!
//! let gpu = wavelane::open("auto")?;
//! let tone: Vec<f32> = (0..1000).map(|j| (std::f32::consts::TAU * 0.05 * j as f32).sin()).collect();
//!
//! let plan = gpu.plan_real_dft::<f32>(DftShape::new([tone.len()]))?;
//! let (mut spectrum, mut power) = (gpu.zeros(plan.spectrum_len())?, gpu.zeros(plan.spectrum_len())?);
//! plan.forward(&gpu.upload(&tone)?, &mut spectrum)?;
//! gpu.complex().norm_sqr(&spectrum, &mut power)?;
//! assert_eq!(gpu.max(&power)?.map(|peak| peak.index), Some(50));
//! # Ok::<(), wavelane::Error>(())
//! ```
//!
//! # Complex arithmetic and float equality
//!
//! ```
//! use wavelane::{Complex, Tolerance};
//!
//! let gpu = wavelane::open("auto")?;
//! let mut z = gpu.upload(&[Complex::new(1.0f32, 2.0)])?;
//! // Slices of num-complex's type move with no conversion.
//! gpu.complex().mul_assign(&mut z, &gpu.upload(&[num_complex::Complex::new(3.0f32, 4.0)])?)?;
//!
//! let expected = gpu.upload(&[-5.0, 10f32.next_up()])?;
//! let comparison = gpu.compare(&z.components(), &expected, Tolerance::ulps(4))?;
//! assert_eq!((comparison.mismatches, comparison.max_ulps), (0, 1));
//! # Ok::<(), wavelane::Error>(())
//! ```
//!
//! # Keys, groups and sorting
//!
//! ```
//! use wavelane::{DescribeOptions, Key, SortOrder};
//!
//! let gpu = wavelane::open("auto")?;
//! let (mut readings, mut stations) = (gpu.upload(&[4.0f32, 21.5, -1.5, 12.0])?, gpu.upload(&[0u32, 1, 0, 1])?);
//!
//! let nearest_to_twenty = gpu.min_by(&readings, (Key::value() - 20.0).abs())?;
//! assert_eq!(nearest_to_twenty.map(|found| found.index), Some(1));
//! assert_eq!(gpu.describe_groups(&readings, &stations, 2, &DescribeOptions::default())?[0].mean, 1.25);
//! gpu.sort_pairs(&mut readings, &mut stations, SortOrder::Descending)?;
//! assert_eq!(gpu.download(&stations)?, [1, 1, 0, 0]);
//! # Ok::<(), wavelane::Error>(())
//! ```
//!
//! # Transfers that do not block
//!
//! ```
//! let gpu = wavelane::open("auto")?;
//! let (mut host, mut samples) = (gpu.host_buffer::<i16>(1000)?, gpu.zeros(1000)?);
//! host.fill(3);
//!
//! let upload = gpu.write_async(host, &mut samples)?;
//! assert_eq!(gpu.moments(&samples)?.integer_sum(), Some(3000));
//! let host = upload.wait()?; // ready for the next samples
//! # Ok::<(), wavelane::Error>(())
//! ```
//!
//! To work inside a program that has GPU code of its own, see [`adopt`] and [`Engine::compile`].
//!
//! # Cargo features
//!
//! `hip`, `opencl` and `cpu` each build one backend in. All are on by default. To write a backend
//! or a device of your own, see [`backend`], which is the `wavelane-core` crate.

mod adopt;
mod backends;
mod discovery;
#[cfg(any(feature = "hip", feature = "opencl"))]
mod gpu;
mod options;
mod selector;

pub use adopt::adopt;
pub use discovery::{Inventory, Unavailable, devices, devices_of, find, open, open_with};
pub use options::OpenOptions;
pub use wavelane_core::{Backend, Checked, Device, DftProblem, DftStorage, FloatSums, Owner, Queue, RawView};

/// What lies below an [`Engine`], as [`Engine::backend`] and [`Input::raw`] give it: the traits that a
/// backend or a device implements, their requests, and untyped views.
pub use wavelane_core as backend;
pub use wavelane_core::{
    Activity, Array, ArrayDftPlan, Arrays, Axes, Bins, Bool, Boundary, Buffer, Capabilities, Closeness,
    Comparison, Completion, Complex, ComplexOp, ComplexPart, Component, Condition, Convolution,
    ConvolutionMode, ConvolutionPlan, Convolver, DescribeOptions, Detrend, DeviceInfo, DeviceKind, DftPass,
    DftPlan, DftShape, Differences, Direction, Element, ElementType, Elementwise, Engine, Error, Expr,
    ExtremaArrays, Extremum, FilterStream, Float, Frames, Graph, Histogram, HistogramArrays, HostBuffer,
    HostElement, HostMemory, Input, Kernel, KernelArgument, KernelSource, Key, Layout, MinMax, MomentArrays,
    Moments, NanPolicy, NativeEvent, NativeMemory, NativeQueue, Normalization, Output, PairAt, PlanSummary,
    QuantileMethod, RawValue, Real, RealDftPlan, Result, Rows, Scalar, ScalarType, Scaling, Search, Settings,
    SortOrder, Sorted, Span, SplitDftPlan, StftPlan, Strategy, Summaries, Summary, SummaryArrays, Tolerance,
    Trace, Transfer, TransferError, Transform, TransformPlan, Vendor, View, ViewMut, Window, bf16, f16,
    fft_frequencies, nearest_bf16, nearest_f16, rfft_frequencies, with_scalar,
};
