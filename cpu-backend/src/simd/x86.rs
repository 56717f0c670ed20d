//! [`Vectors`] with AVX2 and with AVX-512.

use bytemuck::cast;
use pulp::x86::{V3, V4};

use super::vectors::{Vectors, load};

impl Vectors for V3 {
    #[inline(always)]
    fn widened(self, singles: &[f32]) -> Self::f64s {
        cast(self.avx._mm256_cvtps_pd(load(singles)))
    }

    #[inline(always)]
    fn paired_products(self, a: Self::u64s, b: Self::u64s) -> Self::u64s {
        cast(self.avx2._mm256_madd_epi16(cast(a), cast(b)))
    }

    #[inline(always)]
    fn low_products(self, a: Self::u64s, b: Self::u64s) -> Self::u64s {
        cast(self.avx2._mm256_mul_epu32(cast(a), cast(b)))
    }

    #[inline(always)]
    fn high_halves(self, a: Self::u64s) -> Self::u64s {
        cast(self.avx2._mm256_srli_epi64::<32>(cast(a)))
    }

    #[inline(always)]
    fn equal_bytes(self, a: Self::u64s, b: Self::u64s) -> u32 {
        self.avx2._mm256_movemask_epi8(self.avx2._mm256_cmpeq_epi8(cast(a), cast(b))).count_ones()
    }
}

impl Vectors for V4 {
    #[inline(always)]
    fn widened(self, singles: &[f32]) -> Self::f64s {
        cast(self.avx512f._mm512_cvtps_pd(load(singles)))
    }

    #[inline(always)]
    fn paired_products(self, a: Self::u64s, b: Self::u64s) -> Self::u64s {
        cast(self.avx512bw._mm512_madd_epi16(cast(a), cast(b)))
    }

    #[inline(always)]
    fn low_products(self, a: Self::u64s, b: Self::u64s) -> Self::u64s {
        cast(self.avx512f._mm512_mul_epu32(cast(a), cast(b)))
    }

    #[inline(always)]
    fn high_halves(self, a: Self::u64s) -> Self::u64s {
        cast(self.avx512f._mm512_srli_epi64::<32>(cast(a)))
    }

    #[inline(always)]
    fn equal_bytes(self, a: Self::u64s, b: Self::u64s) -> u32 {
        self.avx512bw._mm512_cmpeq_epi8_mask(cast(a), cast(b)).count_ones()
    }
}
