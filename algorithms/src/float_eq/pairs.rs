//! The host's side of `pairs.h`.

use bytemuck::NoUninit;
use wavelane_core::{ElementType, KernelSource, Result, Tolerance};

use crate::kernel::shared;
use crate::primitives::rank;

shared! {
    #[derive(NoUninit)]
    pub(super) struct Terms {
        ulps: u64,
        equal_nan: u64,
    }
}

impl From<Tolerance> for Terms {
    fn from(tolerance: Tolerance) -> Self {
        Self { ulps: tolerance.ulps, equal_nan: tolerance.equal_nan.into() }
    }
}

pub(super) fn include(source: KernelSource, element: ElementType) -> Result<KernelSource> {
    Ok(rank::include(source, element.scalar())?
        .define("COMPONENTS", element.components())
        .include(include_str!("pairs.h")))
}
