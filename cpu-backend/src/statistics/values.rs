//! Numbers of any type behind one interface, so that what uses it is compiled once.

use bytemuck::cast_slice;
use half::slice::HalfFloatSliceExt;
use wavelane_core::{Moments, ScalarType, bf16, f16};

use super::{float_moments, integer_moments};
use crate::number::Number;
use crate::simd::{prefetch_after, vectorized};

/// Ranks worked on at once.
pub(super) const BATCH: usize = 256;

/// The code for one element type.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub scalar: ScalarType,
    pub block_moments: fn(&[u8], bool) -> Moments,
    pub ranks: fn(&[u8], &mut [u64]),
}

pub(super) fn kind<T: Number>() -> Kind {
    Kind {
        scalar: T::SCALAR,
        block_moments: |bytes, expects_nan| {
            let block: &[T] = cast_slice(bytes);
            if const { T::SCALAR.is_half() || matches!(T::SCALAR, ScalarType::Bool) } {
                moments_of_widened(T::SCALAR, bytes, expects_nan)
            } else if const { T::SCALAR.is_float() } {
                float_moments::of_block(block, expects_nan)
            } else {
                integer_moments::of_block(block)
            }
        },
        ranks: |bytes, ranks| {
            let values: &[T] = cast_slice(bytes);
            vectorized(
                #[inline(always)]
                || ranks.iter_mut().zip(values).for_each(|(rank, value)| *rank = value.rank()),
            );
        },
    }
}

/// Halves are summed as `f32`, and truth values as `u8`. A block's copy stays in the cache.
fn moments_of_widened(scalar: ScalarType, bytes: &[u8], expects_nan: bool) -> Moments {
    let wide = match scalar {
        ScalarType::F16 => float_moments::of_block(&cast_slice::<u8, f16>(bytes).to_f32_vec(), expects_nan),
        ScalarType::BF16 => float_moments::of_block(&cast_slice::<u8, bf16>(bytes).to_f32_vec(), expects_nan),
        _ => integer_moments::of_block(&Vec::from_iter(bytes.iter().map(|&byte| byte.min(1)))),
    };
    wide.narrowed(scalar)
}

#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    pub kind: Kind,
    pub bytes: &'a [u8],
}

impl Values<'_> {
    pub fn len(self) -> usize {
        self.bytes.len() / self.kind.scalar.size()
    }

    pub fn chunks(self, len: usize) -> impl Iterator<Item = Self> {
        self.bytes.chunks(len.max(1) * self.kind.scalar.size()).map(move |bytes| Self { bytes, ..self })
    }

    /// Removes and returns the first `len` values.
    pub fn split_off(&mut self, len: usize) -> Self {
        let (first, rest) = self.bytes.split_at(len * self.kind.scalar.size());
        self.bytes = rest;
        Self { bytes: first, ..*self }
    }

    /// Shows `visit` every value's rank, a batch at a time.
    #[inline(always)]
    pub fn for_ranks(self, mut visit: impl FnMut(&[u64])) {
        let mut ranks = [0; BATCH];
        for batch in self.chunks(BATCH) {
            prefetch_after(batch.bytes);
            (self.kind.ranks)(batch.bytes, &mut ranks);
            visit(&ranks[..batch.len()]);
        }
    }
}
