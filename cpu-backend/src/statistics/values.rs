//! Numbers of any type behind one interface, so that what uses it is compiled once.

use wavelane_core::{Moments, ScalarType};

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
    ranks: fn(&[u8], &mut [u64]),
}

pub(super) fn kind<T: Number>() -> Kind {
    Kind {
        scalar: T::SCALAR,
        block_moments: |bytes, expects_nan| {
            let block: &[T] = bytemuck::cast_slice(bytes);
            if const { T::SCALAR.is_float() } {
                float_moments::of_block(block, expects_nan)
            } else {
                integer_moments::of_block(block)
            }
        },
        ranks: |bytes, ranks| {
            let values: &[T] = bytemuck::cast_slice(bytes);
            vectorized(
                #[inline(always)]
                || ranks.iter_mut().zip(values).for_each(|(rank, value)| *rank = value.rank()),
            );
        },
    }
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
