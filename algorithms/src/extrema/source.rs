//! The kernel for one element type, order and NaN policy.

use wavelane_core::{Capabilities, ElementType, KernelSource, NanPolicy, Order, ScalarType};

use super::planner::Stage;
use crate::scan::{rank, streaming_source};

pub(super) const GROUP_SIZE: u32 = 256;

#[derive(Hash)]
pub(crate) struct Variant {
    element: ElementType,
    order: String,
    nan_wins: bool,
}

impl Variant {
    pub(crate) fn new(element: ElementType, order: &Order, nan: NanPolicy) -> Self {
        Self { element, order: order.device_source(), nan_wins: nan == NanPolicy::Wins }
    }

    fn lanes(&self) -> usize {
        16 / self.element.size()
    }

    /// Loads in flight. A comparison of whole elements needs more registers and code than a rank.
    fn depth(&self) -> usize {
        let by_rank = self.order.starts_with("#define KEY_RANK");
        (32 / self.lanes()).min(8) / if by_rank { 1 } else { 2 }
    }

    pub(super) fn per_thread(&self) -> u64 {
        (self.lanes() * self.depth()) as u64
    }
}

pub(crate) fn source(variant: &Variant, device: &Capabilities) -> KernelSource {
    let (element, scalar) = (variant.element, variant.element.scalar());
    let from_bits =
        if scalar.is_float() { format!("{}_from_bits", scalar.name()) } else { "(number)".into() };
    let mut source = rank::include(streaming_source("extrema", GROUP_SIZE, device), scalar)
        .define("LANES", variant.lanes())
        .define("DEPTH", variant.depth())
        .define("COMPONENTS", element.components())
        .define("NUMBER", scalar.name())
        .define("NUMBER_FROM_BITS", from_bits)
        .define("CONSTANTS", Order::CONSTANTS)
        .define("NAN_WINS", u8::from(variant.nan_wins));
    for stage in Stage::ALL {
        source = source.define(&format!("STAGE_{stage:?}"), stage as u32);
    }
    // Only a pair has a length, and that of integers is an f64.
    let precision = if scalar.is_float() { scalar } else { ScalarType::F64 };
    if element.components() == 2 && (device.fp64 || precision == ScalarType::F32) {
        source = source.complex(precision);
    }
    source
        .include(include_str!("element.h"))
        .include(&variant.order)
        .include(include_str!("merit.h"))
        .include(include_str!("search.h"))
        .include(include_str!("kernel.h"))
}
