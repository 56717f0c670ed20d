//! The kernels that have a request's segments.

use wavelane_core::{KernelSource, Result, ScalarType};

use super::{direct, samples};
use crate::dft::codegen::{Ends, Variant};
use crate::dft::kernel::Transform;
use crate::dft::limits::Limits;
use crate::expr::operands::Operands;
use crate::kernel::{PtrMut, Real, kernels};
use crate::tuning::Machine;

kernels! {
    /// A pass of a transform. Where its target is segments, `target` is the start of their output's allocation.
    pub(super) kernel fft: Fused<(Variant, Ends, ScalarType)> {
        transform: Transform,
        operands: Operands,
    }
    source = fused_source;
    // They depend on a caller's expressions.
    variants = |_, _| [],
    samples = samples::passes;

    pub(super) kernel direct_sum: DirectSum<direct::Variant> {
        threads: u64,
        /// The threads that share each line.
        team: u64,
        team_reciprocal: u64,
        inner: u64,
        inner_reciprocal: u64,
        scale: Real,
        output: PtrMut<u8>,
        operands: Operands,
    }
    source = direct::source;
    variants = |_, _| [],
    samples = samples::direct_sums;
}

fn fused_source(
    (variant, ends, precision): &(Variant, Ends, ScalarType),
    machine: &Machine,
) -> Result<KernelSource> {
    Ok(variant.source(ends, &Limits::new(machine, *precision), machine))
}
