//! Filling, conversion between element types, and multiplication broadcast over rows.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{
    Argument, ArrayOps, Capabilities, Checked, ConvertRequest, ElementType, FillRequest, KernelSource,
    MultiplyRowsRequest, RawView, Result,
};

use crate::DeviceBackend;
use crate::scan::{Run, rank, streaming_source};

const CONVERT_DEPTH: u32 = 8;
const FILL_DEPTH: u32 = 8;

/// `Side` in `convert.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Side {
    offset: u64,
    greatest: u64,
    least_gap: u64,
    bytes: u32,
    is_float: u32,
}

impl Side {
    fn of(view: &RawView) -> Self {
        let scalar = view.element().scalar();
        let least_gap = scalar.rank_of(0);
        Self {
            offset: view.offset() as u64,
            greatest: scalar.last_rank() - least_gap,
            least_gap,
            bytes: scalar.size() as u32,
            is_float: scalar.is_float().into(),
        }
    }
}

/// The kernel for elements of this size, which counts in floats or else in integers.
pub(crate) fn fill_source(&(bytes, is_float): &(usize, bool), device: &Capabilities) -> KernelSource {
    streaming_source("fill", 256, device)
        .define("DEPTH", FILL_DEPTH)
        .define("ELEMENT_BYTES", bytes)
        .define("IS_FLOAT", u8::from(is_float))
        .define("element", if bytes == 16 { "u64x2".into() } else { format!("u{}", 8 * bytes) })
        .include(include_str!("fill.h"))
}

pub(crate) fn convert_source((): &(), device: &Capabilities) -> KernelSource {
    rank::include_widening(streaming_source("convert", 256, device), device)
        .define("DEPTH", CONVERT_DEPTH)
        .include(include_str!("convert.h"))
}

/// A thread has 32 bytes of the input in flight.
fn multiply_depth(input: ElementType) -> u32 {
    32 / input.size() as u32
}

pub(crate) fn multiply_source(&[input, factors]: &[ElementType; 2], device: &Capabilities) -> KernelSource {
    streaming_source("multiply_rows", 256, device)
        .complex(input.scalar())
        .define("DEPTH", multiply_depth(input))
        .define("COMPLEX_INPUT", input.components() - 1)
        .define("COMPLEX_FACTORS", factors.components() - 1)
        .include(include_str!("multiply_rows.h"))
}

impl ArrayOps for DeviceBackend {
    fn fill(&self, request: &Checked<FillRequest>) -> Result<()> {
        let (runtime, output, element) =
            (&*self.runtime, Run::from(&request.output), request.output.element());
        if output.len == 0 {
            return Ok(());
        }
        let kernel = runtime
            .kernel(&(element.size(), request.step.is_some() && element.scalar().is_float()), fill_source)?;
        let ([first, first_upper], step) =
            (request.first.get::<[u64; 2]>(), request.step.map_or(0, |step| step.get::<u64>()));
        let own = [&output.len, &first, &first_upper, &step].map(Argument::value);
        let groups =
            runtime.groups_for(&kernel, output.len.div_ceil((FILL_DEPTH * kernel.group_size()).into()));
        // SAFETY: the arguments are those of `fill.h`, for the output's own length and element size.
        unsafe { runtime.launch(&kernel, groups, &[&own[..], &output.arguments()].concat()) }
    }

    fn convert(&self, request: &Checked<ConvertRequest>) -> Result<()> {
        let (runtime, input) = (&*self.runtime, request.input.components());
        if input.is_empty() {
            return Ok(());
        }
        let to_complex = request.input.element().components() < request.output.element().components();
        let output = if to_complex { request.output.clone() } else { request.output.components() };
        let (from, to, len, to_complex) =
            (Side::of(&input), Side::of(&output), input.len() as u64, u32::from(to_complex));
        let kernel = runtime.kernel(&(), convert_source)?;
        let arguments = [
            Argument::value(&from),
            Argument::value(&to),
            Argument::value(&len),
            Argument::value(&to_complex),
            Argument::Memory(input.allocation()),
            Argument::Memory(output.allocation()),
        ];
        let groups = runtime.groups_for(&kernel, len.div_ceil((CONVERT_DEPTH * kernel.group_size()).into()));
        // SAFETY: the arguments are those of `convert.h`, and both views have `len` of their sides' elements.
        unsafe { runtime.launch(&kernel, groups, &arguments) }
    }

    fn multiply_rows(&self, request: &Checked<MultiplyRowsRequest>) -> Result<()> {
        let (runtime, element) = (&*self.runtime, request.input.element());
        let runs @ [input, factors, _] = [&request.input, &request.factors, &request.output].map(Run::from);
        if input.len == 0 {
            return Ok(());
        }
        let kernel = runtime.kernel(&[element, request.factors.element()], multiply_source)?;
        let mut arguments = vec![Argument::value(&input.len), Argument::value(&factors.len)];
        arguments.extend(runs.iter().flat_map(Run::arguments));
        let groups = runtime
            .groups_for(&kernel, input.len.div_ceil((multiply_depth(element) * kernel.group_size()).into()));
        // SAFETY: the arguments are those of `multiply_rows.h`. The request's check made the output as
        // long as the input, and the factors not empty.
        unsafe { runtime.launch(&kernel, groups, &arguments) }
    }
}
