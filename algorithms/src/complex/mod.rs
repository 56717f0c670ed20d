//! Complex arithmetic, element by element.

use wavelane_core::{Checked, ComplexOp, ComplexOps, ComplexRequest, KernelSource, Result, ScalarType};

use crate::executor::Executor;
use crate::kernel::{Any, Kernels, Real, Slice, SliceMut, kernels};
use crate::primitives::rank;
use crate::primitives::tiling::{Extent, GRID_STRIDE, Tiling};
use crate::program::Program;
use crate::tuning::Machine;

kernels! {
    /// No pointer is RESTRICT: the output may be one of the inputs. Offsets count each view's own elements.
    kernel complex_elementwise: Elementwise<ScalarType> {
        extent: Extent,
        op: u32,
        arity: u32,
        factor: Real,
        a: Slice<Any> as real,
        b: Slice<Any> as real,
        c: Slice<Any> as real,
        output: SliceMut<Any> as real,
    }
    source = source;
    variants = |element, machine| rank::float(element, machine).map(|element| element.scalar());
}

/// A packet is one element of each input.
fn tiling(precision: ScalarType, machine: &Machine) -> Tiling {
    Tiling::single(2 * precision.size(), machine)
}

fn source(&precision: &ScalarType, machine: &Machine) -> Result<KernelSource> {
    let mut source = tiling(precision, machine).source(machine).complex(precision);
    for &op in ComplexOp::ALL {
        source = source.define(&format!("OP_{op:?}"), op as u32);
    }
    Ok(source.include(include_str!("visitor.h")).include(GRID_STRIDE).include(include_str!("kernel.h")))
}

fn plan(kernels: &Kernels, request: &ComplexRequest) -> Result<Program> {
    let (ComplexRequest { op, inputs, output, factor }, mut program) = (request, Program::default());
    if output.is_empty() {
        return Ok(program);
    }
    let precision = inputs[0].element().scalar();
    let kernel = kernels.get(&precision)?;
    let [a, b, c] =
        [0, 1, 2].map(|place| inputs.get(place).map(|view| program.input(view)).unwrap_or_default());
    let output = program.output(output);
    let (extent, groups) = tiling(precision, &kernels.machine).map(&kernel, &[output.start], output.len);
    let (op, arity, factor) = (*op as u32, op.arity() as u32, Real(precision, *factor));
    // SAFETY: the request's check gave every view the extent's length, and the type that this operation uses.
    unsafe { program.launch(&kernel, groups, Elementwise { extent, op, arity, factor, a, b, c, output }) };
    Ok(program)
}

impl ComplexOps for Executor {
    fn apply(&self, request: &Checked<ComplexRequest>) -> Result<()> {
        self.submit(plan(&self.kernels, request)?)
    }
}
