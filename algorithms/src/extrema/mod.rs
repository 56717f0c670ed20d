//! Minimum and maximum with their indices, in one pass.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{
    Argument, Capabilities, Checked, Extrema, ExtremaRequest, Extremum, KernelSource, MinMax, NanPolicy,
    RawValue, Result, ScalarType,
};

use crate::DeviceBackend;
use crate::scan::{self, REDUCE, SCAN, Tiling, rank};

/// `Found` in `visitor.h`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Found {
    key: u64,
    index: u64,
    bits: u64,
}

impl Found {
    fn extremum(self) -> Option<Extremum<RawValue>> {
        // Little-endian, so the element is the first bytes of `bits` whatever its size.
        (self.index != u64::MAX).then(|| Extremum::new(self.index, RawValue::new(self.bits)))
    }
}

/// The state is small, which leaves registers for more loads in flight.
fn tiling(scalar: ScalarType) -> Tiling {
    Tiling { depth: 8, fillings: 1, ..Tiling::wide(scalar.size()) }
}

pub(crate) fn source<const NAN_WINS: bool>(scalar: ScalarType, device: &Capabilities) -> KernelSource {
    rank::include(tiling(scalar).source("extrema", device), scalar)
        .define("NAN_WINS", u8::from(NAN_WINS))
        .include(include_str!("visitor.h"))
        .include(SCAN)
        .include(REDUCE)
        .include(include_str!("kernel.h"))
}

impl Extrema for DeviceBackend {
    fn min_max_of_rows(&self, _: &Checked<wavelane_core::RowExtremaRequest>) -> Result<()> {
        Err(self.runtime.device.info().unsupported("extrema of rows"))
    }

    fn min_max(&self, request: &Checked<ExtremaRequest>) -> Result<Option<MinMax<RawValue>>> {
        if !request.order.is_natural() {
            return Err(self.runtime.device.info().unsupported("keys"));
        }
        let (runtime, input) = (&*self.runtime, &request.input);
        if input.is_empty() {
            return Ok(None);
        }
        let scalar = input.element().scalar();
        let kernel = if request.nan == NanPolicy::Wins && scalar.is_float() {
            runtime.kernel("extrema, NaN wins", scalar, source::<true>)?
        } else {
            runtime.kernel("extrema", scalar, source::<false>)?
        };
        let sweep = tiling(scalar).fold(&kernel, &[input], &runtime.capabilities);
        let offset = input.offset() as u64;
        let arguments = [Argument::Memory(input.allocation()), Argument::value(&offset)];
        // SAFETY: the arguments are those of `kernel.h`, and the extent is the view's.
        let [low, high]: [Found; 2] = unsafe { scan::reduce(runtime, &kernel, &sweep, &arguments) }?;
        Ok(low.extremum().zip(high.extremum()).map(|(min, max)| MinMax::new(min, max)))
    }
}
