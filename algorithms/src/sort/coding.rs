//! The host's side of `coding.h`, by which one kernel sorts every type of a size in both directions.

use bytemuck::{Pod, Zeroable};
use wavelane_core::{KernelSource, Result, ScalarType, SortOrder};

use crate::kernel::shared;
use crate::primitives::rank;

shared! {
    #[derive(Default, Pod, Zeroable)]
    pub(crate) struct Coding {
        /// What to exclusive-or any key with, and then one whose top bit is set.
        flips: [u64; 2],
        /// Subtracted next, which wraps the NaNs at the bottom round to the top.
        lowering: u64,
        last_code: u64,
        /// The bits that count in a code up to the last.
        significant: u64,
    }
}

impl Coding {
    pub(crate) fn new(scalar: ScalarType, order: SortOrder) -> Result<Self> {
        let (all, sign, is_float) =
            (scalar.all_bits(), 1 << (8 * scalar.size() - 1), rank::mantissa_bits(scalar)? > 0);
        let (any, negative) =
            (if scalar.is_signed() { sign } else { 0 }, if is_float { sign - 1 } else { 0 });
        // The two zeros have a code each, though they share a rank.
        let last_code = scalar.last_rank() + u64::from(is_float);
        let reversal = if order == SortOrder::Descending { all } else { 0 };
        if scalar == ScalarType::Bool {
            // The truth value that goes last has the codes above `last_code`.
            return Ok(Self {
                flips: [reversal, 0],
                last_code: reversal.saturating_sub(1),
                ..Self::default()
            });
        }
        Ok(Self {
            flips: [any ^ reversal, negative],
            lowering: (all - last_code) / 2,
            last_code,
            significant: all,
        })
    }
}

/// Adds `rank.h` and `coding.h`, for keys of this size and a kernel whose parameters have a [`Coding`].
pub(crate) fn include(source: KernelSource, key_bytes: usize) -> Result<KernelSource> {
    let unsigned =
        [ScalarType::U8, ScalarType::U16, ScalarType::U32, ScalarType::U64][key_bytes.ilog2() as usize];
    Ok(rank::include(source, unsigned)?.include(include_str!("coding.h")))
}
