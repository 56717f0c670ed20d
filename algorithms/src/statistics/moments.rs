//! Mean and deviation, with the extrema and the quartiles' upper neighbours from the same read.

use bytemuck::Pod;
use wavelane_core::{Argument, Capabilities, KernelSource, RawView, Result, ScalarType};

use crate::complex::{include_real, real_bytes};
use crate::runtime::Runtime;
use crate::scan::{self, REDUCE, SCAN, Tiling, rank};

/// Values are summed as `(x − centre)·scale`.
///
/// The centre is the median, which is never more than one deviation from the mean, so the
/// variance loses at most one bit to cancellation. The scale is a power of two.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) centre: f64,
    pub(super) scale: f64,
}

pub(super) struct Moments {
    pub(super) min: f64,
    pub(super) max: f64,
    /// The rank of the least value above each rank asked about, where there is one.
    pub(super) successors: [u64; 3],
    pub(super) deviations: f64,
    pub(super) squares: f64,
}

/// The widest float that the device can sum in.
fn accumulator(device: &Capabilities) -> ScalarType {
    if device.fp64 { ScalarType::F64 } else { ScalarType::F32 }
}

impl Frame {
    /// The frame to sum in again, if squares of this magnitude could overflow or underflow.
    pub(super) fn rescaled(self, magnitude: f64, device: &Capabilities) -> Option<Self> {
        let (safe, normal) = if device.fp64 { (400, 1022) } else { (30, 126) };
        let exponent = (magnitude.to_bits() >> 52) as i64 - 1023;
        let scale = f64::from_bits(((1023 - exponent.clamp(-normal, normal)) as u64) << 52);
        (exponent.abs() > safe).then_some(Self { scale, ..self })
    }
}

pub(crate) fn source(scalar: ScalarType, device: &Capabilities) -> KernelSource {
    let source = rank::include(Tiling::wide(scalar.size()).source("moments", device), scalar);
    include_real(source, accumulator(device))
        .define("FLUSHES_SUBNORMALS", u8::from(!device.f32_subnormals))
        .include(include_str!("moments_visitor.h"))
        .include(SCAN)
        .include(REDUCE)
        .include(include_str!("moments_kernel.h"))
}

/// Reads a view that has at least one value, and waits for the sums.
pub(super) fn measure(runtime: &Runtime, input: &RawView, frame: Frame, ranks: [u64; 3]) -> Result<Moments> {
    let (scalar, device) = (input.element().scalar(), &runtime.capabilities);
    let kernel = runtime.kernel("moments", scalar, source)?;
    let sweep = Tiling::wide(scalar.size()).fold(&kernel, &[input], device);

    // `Frame` in `moments_visitor.h`.
    let floors = [0, ranks[0] + 1, ranks[1] + 1, ranks[2] + 1];
    let reals = [frame.scale, frame.centre * frame.scale, f64::from(f32::from_bits(1)) * frame.scale, 0.0];
    let frame = [bytemuck::bytes_of(&floors), &real_bytes(accumulator(device), reals)].concat();

    let offset = input.offset() as u64;
    let arguments = [Argument::Memory(input.allocation()), Argument::value(&offset), Argument::Value(&frame)];
    // SAFETY: the arguments are those of `moments_kernel.h`, and the extent is the view's. Its
    // `Partial` is five integers and two sums, which take two words in f64 and one in f32.
    let (gaps, [deviations, squares]) = unsafe {
        if device.fp64 {
            split_partial::<f64>(&scan::reduce::<[u64; 7]>(runtime, &kernel, &sweep, &arguments)?)
        } else {
            split_partial::<f32>(&scan::reduce::<[u64; 6]>(runtime, &kernel, &sweep, &arguments)?)
        }
    };
    Ok(Moments {
        min: rank::value(scalar, gaps[0]),
        max: rank::value(scalar, (2 * rank::zero_rank(scalar)).wrapping_sub(gaps[4])),
        successors: [1, 2, 3].map(|level| floors[level].wrapping_add(gaps[level])),
        deviations,
        squares,
    })
}

fn split_partial<T: Pod + Into<f64>>(words: &[u64]) -> ([u64; 5], [f64; 2]) {
    let sums: &[T] = bytemuck::cast_slice(&words[5..]);
    (std::array::from_fn(|index| words[index]), [sums[0].into(), sums[1].into()])
}
