//! Complex arithmetic, element by element.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{
    Argument, Capabilities, Checked, ComplexOp, ComplexOps, ComplexRequest, KernelSource, Result, ScalarType,
};

use crate::DeviceBackend;
use crate::scan::{SCAN, Tiling};

/// `Task` in `visitor.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Task {
    offsets: [u64; 4],
    op: u32,
    arity: u32,
}

/// `values` rounded to a float type, as the device stores them.
pub(crate) fn real_bytes(precision: ScalarType, values: impl IntoIterator<Item = f64>) -> Vec<u8> {
    let values = values.into_iter();
    if precision == ScalarType::F32 {
        values.map(|value| (value as f32).to_ne_bytes()).collect::<Vec<_>>().into_flattened()
    } else {
        values.map(f64::to_ne_bytes).collect::<Vec<_>>().into_flattened()
    }
}

/// A packet is one element of each input, and a thread has 32 bytes of each in flight.
fn tiling(precision: ScalarType) -> Tiling {
    Tiling { lanes: 1, depth: 16 / precision.size(), ..Tiling::wide(16) }
}

pub(crate) fn source(&precision: &ScalarType, device: &Capabilities) -> KernelSource {
    let mut source = tiling(precision).source("complex_elementwise", device).complex(precision);
    for &op in ComplexOp::ALL {
        source = source.define(&format!("OP_{op:?}"), op as u32);
    }
    source.include(include_str!("visitor.h")).include(SCAN).include(include_str!("kernel.h"))
}

impl ComplexOps for DeviceBackend {
    fn apply(&self, request: &Checked<ComplexRequest>) -> Result<()> {
        let (runtime, output) = (&*self.runtime, &request.output);
        if output.is_empty() {
            return Ok(());
        }
        // An input that the operation lacks is never read, so any buffer can stand in.
        let [a, b, c] = [0, 1, 2].map(|position| request.inputs.get(position).unwrap_or(output));
        let precision = a.element().scalar();
        let kernel = runtime.kernel(&precision, source)?;
        let sweep = tiling(precision).map(runtime, &kernel, &[output.into()]);
        let views = [a, b, c, output];
        let task = Task {
            offsets: views.map(|view| view.offset() as u64),
            op: request.op as u32,
            arity: request.op.arity() as u32,
        };
        let factor = real_bytes(precision, [request.factor]);
        let mut arguments =
            vec![Argument::value(&sweep.extent), Argument::value(&task), Argument::Value(&factor)];
        arguments.extend(views.map(|view| Argument::Memory(view.allocation())));
        // SAFETY: the arguments are those of `kernel.h`. The request's check gave every view the
        // extent's length and the type that the kernel uses for this operation.
        unsafe { runtime.launch(&kernel, sweep.groups, &arguments) }
    }
}
