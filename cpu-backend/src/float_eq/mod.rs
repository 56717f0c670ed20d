//! Comparing two arrays.

mod differences;
mod pair;
mod summary;

use bytemuck::{Pod, cast_slice_mut};
use wavelane_core::{
    Checked, CompareRequest, Comparison, Differences, DifferencesRequest, DistanceRequest, FloatEq,
    MaskRequest, RawView, Result, ScalarType, Tolerance, bf16, f16,
};

use self::differences::differences;
use self::pair::{Pair, Stepped, elements};
use self::summary::compare;
use crate::CpuBackend;
use crate::memory::{Span, borrow};
use crate::simd::vectorized;
use crate::workers::{GRAIN, Workers};

/// `function::<T, PARTS>` for the elements that a request compares: `f32`, `f64`, or one of the halves listed.
macro_rules! for_elements {
    ($pairs:expr, $function:ident $(, $variant:ident $half:ty)*) => {
        match ($pairs.left.element().scalar(), $pairs.left.element().components()) {
            $((ScalarType::$variant, 1) => $function::<$half, 1>,
            (ScalarType::$variant, _) => $function::<$half, 2>,)*
            (ScalarType::F32, 1) => $function::<f32, 1>,
            (ScalarType::F32, _) => $function::<f32, 2>,
            (_, 1) => $function::<f64, 1>,
            _ => $function::<f64, 2>,
        }
    };
}

impl FloatEq for CpuBackend {
    fn mask(&self, request: &Checked<MaskRequest>) -> Result<()> {
        let _timed = self.workers.kernel("equality mask");
        self.write_pairs(
            &request.pairs,
            &request.mask,
            for_elements!(request.pairs, mask, F16 f16, BF16 bf16),
        )
    }

    fn distances(&self, request: &Checked<DistanceRequest>) -> Result<()> {
        let _timed = self.workers.kernel("ULP distances");
        self.write_pairs(
            &request.pairs,
            &request.distances,
            for_elements!(request.pairs, distances, F16 f16, BF16 bf16),
        )
    }

    fn compare(&self, request: &Checked<CompareRequest>) -> Result<Comparison> {
        let _timed = self.workers.kernel("compare");
        let inputs = Span::of_views(self.owner, [&request.left, &request.right])?;
        Ok(borrow(&inputs, &[], |inputs, _| {
            if request.left.element().scalar().is_half() {
                return differences(
                    &self.workers,
                    [request.left.element(); 2],
                    inputs,
                    request.tolerance.into(),
                )
                .summary;
            }
            for_elements!(request, compare)(&self.workers, inputs, request.tolerance)
        }))
    }

    fn differences(&self, request: &Checked<DifferencesRequest>) -> Result<Differences> {
        let (_timed, sides) = (self.workers.kernel("differences"), [&request.left, &request.right]);
        Ok(borrow(&Span::of_views(self.owner, sides)?, &[], |inputs, _| {
            differences(&self.workers, sides.map(RawView::element), inputs, request.closeness)
        }))
    }
}

type Write = fn(&Workers, &[&[u8]], Tolerance, &mut [u8]);

impl CpuBackend {
    fn write_pairs(&self, pairs: &CompareRequest, output: &RawView, write: Write) -> Result<()> {
        let inputs = Span::of_views(self.owner, [&pairs.left, &pairs.right])?;
        borrow(&inputs, &Span::of_views(self.owner, [output])?, |inputs, output| {
            write(&self.workers, inputs, pairs.tolerance, output[0]);
        });
        Ok(())
    }
}

fn mask<T: Stepped, const PARTS: usize>(
    workers: &Workers,
    inputs: &[&[u8]],
    tolerance: Tolerance,
    output: &mut [u8],
) {
    map::<T, PARTS, u8>(workers, inputs, tolerance, output, |pair| pair.is_equal.into());
}

fn distances<T: Stepped, const PARTS: usize>(
    workers: &Workers,
    inputs: &[&[u8]],
    tolerance: Tolerance,
    output: &mut [u8],
) {
    map::<T, PARTS, u64>(workers, inputs, tolerance, output, |pair| {
        if pair.has_nan { u64::MAX } else { pair.steps.into() }
    });
}

fn map<T: Stepped, const PARTS: usize, R: Pod>(
    workers: &Workers,
    inputs: &[&[u8]],
    tolerance: Tolerance,
    output: &mut [u8],
    result: impl Fn(Pair<T>) -> R + Sync,
) {
    let ([left, right], result) = (elements::<T, PARTS>(inputs), &result);
    workers.each_piece(output, GRAIN * size_of::<R>(), &|piece, output| {
        let (left, right, limit) = (&left[piece * GRAIN..], &right[piece * GRAIN..], tolerance.into());
        vectorized(
            #[inline(always)]
            move || {
                for (slot, (&a, &b)) in cast_slice_mut::<u8, R>(output).iter_mut().zip(left.iter().zip(right))
                {
                    *slot = result(Pair::of(a, b, limit));
                }
            },
        );
    });
}
