//! Turns each segment's sums and order statistics into the figures of a `Summary`, with the host's very bits.

use wavelane_core::{DescribeRequest, Error, KernelSource, QuantileMethod, Result, ScalarType};

use super::moments::Partial;
use super::quantiles::radix_select::POSITION;
use super::segmented::{Segmented, include_spans};
use crate::kernel::{Any, Kernels, Ptr, SliceMut, kernels, shared};
use crate::primitives::wide::include_wide;
use crate::primitives::{plain_source, rank};
use crate::program::Program;
use crate::tuning::Machine;

shared! {
    pub(super) enum Method {
        Linear,
        Lower,
        Higher,
        Nearest,
        Midpoint,
    }
}

kernels! {
    kernel summarize: Summarize<ScalarType> {
        segments: u32,
        wanted: u32,
        len: u64,
        ddof: u64,
        method: Method,
        quantiles: Ptr<u64> | RESTRICT,
        bounds: Ptr<u64> | RESTRICT,
        partials: Ptr<Partial> | RESTRICT,
        neighbours: Ptr<[u64; 2]> as u64x2 | RESTRICT,
        counts: SliceMut<u64>,
        /// As bits, since the device may have no doubles.
        figures: SliceMut<Any> as u64,
    }
    source = source;
    variants = rank::number;
}

impl Method {
    pub(super) fn of(method: QuantileMethod) -> Result<Self> {
        Ok(match method {
            QuantileMethod::Linear => Self::Linear,
            QuantileMethod::Lower => Self::Lower,
            QuantileMethod::Higher => Self::Higher,
            QuantileMethod::Nearest => Self::Nearest,
            QuantileMethod::Midpoint => Self::Midpoint,
            other => return Err(Error::InvalidArgument(format!("no kernel interpolates by {other:?}"))),
        })
    }
}

/// Adds the values of ranks. It goes after `wide.h`.
pub(super) fn include_values(source: KernelSource, scalar: ScalarType) -> KernelSource {
    let values =
        if scalar.is_float() { include_str!("float_values.h") } else { include_str!("integer_values.h") };
    source.include(POSITION).include(include_str!("doubles.h")).include(values)
}

/// Adds `finish_moments`. It goes after those.
pub(super) fn include_finishing(source: KernelSource, scalar: ScalarType) -> KernelSource {
    let sums = if scalar.is_float() { include_str!("float_sums.h") } else { include_str!("integer_sums.h") };
    source.include(sums).include(include_str!("moments.h"))
}

/// Adds `interpolated` and all that it needs, for a kernel that takes a [`Method`].
pub(super) fn interpolating_source(
    source: KernelSource,
    scalar: ScalarType,
    machine: &Machine,
) -> Result<KernelSource> {
    // A tiny quantile of values from zero up is itself subnormal.
    let source = include_wide(rank::include(source, scalar)?.define("WIDE_SUBNORMALS", 1), machine);
    Ok(include_values(source, scalar).include(include_str!("quantile.h")))
}

fn source(&scalar: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let source = interpolating_source(include_spans(plain_source(machine)), scalar, machine)?;
    Ok(include_finishing(source, scalar).include(include_str!("kernel.h")))
}

pub(super) fn plan(
    program: &mut Program,
    kernels: &Kernels,
    found: &Segmented,
    request: &DescribeRequest,
) -> Result<()> {
    let DescribeRequest { statistics: _, method, ddof, counts, figures } = request;
    let method = Method::of(*method)?;
    let (kernel, Segmented { len, count, bounds, partials, quantiles, neighbours, .. }) =
        (kernels.get(&found.scalar)?, *found);
    let arguments = Summarize {
        segments: count as u32,
        wanted: quantiles.len as u32,
        len,
        ddof: *ddof,
        method,
        quantiles: quantiles.base,
        bounds,
        partials: partials.base,
        neighbours: neighbours.read_only(),
        counts: program.output(counts),
        figures: program.output(figures),
    };
    // SAFETY: the request's check gave the outputs a row for each figure, and a column for each segment.
    unsafe { program.launch(&kernel, kernel.tiles(count * (1 + quantiles.len), 1).max(1), arguments) };
    Ok(())
}
