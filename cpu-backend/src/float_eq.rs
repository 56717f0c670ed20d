//! Equality within some ULP.

use bytemuck::cast_slice;
use wavelane_core::{
    Checked, CompareRequest, Comparison, FloatEq, MaskRequest, Result, ScalarType, Tolerance,
};

use crate::CpuBackend;
use crate::float::Float;
use crate::memory::{Span, borrow};
use crate::workers::{GRAIN, Workers, vectorized};

impl FloatEq for CpuBackend {
    fn distances(&self, _: &Checked<wavelane_core::DistanceRequest>) -> Result<()> {
        Err(wavelane_core::Queue::info(self).unsupported("ULP distances"))
    }

    fn mask(&self, request: &Checked<MaskRequest>) -> Result<()> {
        let CompareRequest { left, right, tolerance, .. } = &request.pairs;
        let mask = if left.element().scalar() == ScalarType::F32 { mask::<f32> } else { mask::<f64> };
        let (inputs, output) =
            (Span::of_views(self.owner, [left, right])?, Span::of_views(self.owner, [&request.mask])?);
        borrow(&inputs, &output, |inputs, output| mask(&self.workers, inputs, *tolerance, output[0]));
        Ok(())
    }

    fn compare(&self, request: &Checked<CompareRequest>) -> Result<Comparison> {
        let compare =
            if request.left.element().scalar() == ScalarType::F32 { compare::<f32> } else { compare::<f64> };
        let inputs = Span::of_views(self.owner, [&request.left, &request.right])?;
        Ok(borrow(&inputs, &[], |inputs, _| compare(&self.workers, inputs, request.tolerance)))
    }
}

// These use `&` and `|` because a branch would keep the loops from being vectorised.

#[inline(always)]
fn has_nan<T: Float>(a: T, b: T) -> bool {
    a.is_missing() | b.is_missing()
}

#[inline(always)]
fn equal<T: Float>(a: T, b: T, tolerance: Tolerance) -> bool {
    (!has_nan(a, b) & (a.steps_to(b) <= tolerance.ulps))
        | (tolerance.equal_nan & a.is_missing() & b.is_missing())
}

fn mask<T: Float>(workers: &Workers, inputs: &[&[u8]], tolerance: Tolerance, mask: &mut [u8]) {
    let (left, right): (&[T], &[T]) = (cast_slice(inputs[0]), cast_slice(inputs[1]));
    workers.map(
        mask.chunks_mut(GRAIN).zip(left.chunks(GRAIN).zip(right.chunks(GRAIN))),
        |(mask, (left, right))| {
            vectorized(
                #[inline(always)]
                move || {
                    for (mask, (&a, &b)) in mask.iter_mut().zip(left.iter().zip(right)) {
                        *mask = equal(a, b, tolerance).into();
                    }
                },
            );
        },
    );
}

#[derive(Default)]
struct Tally {
    pairs: u64,
    mismatches: u64,
    nans: u64,
    max_ulps: u64,
}

fn compare<T: Float>(workers: &Workers, inputs: &[&[u8]], tolerance: Tolerance) -> Comparison {
    let (left, right): (&[T], &[T]) = (cast_slice(inputs[0]), cast_slice(inputs[1]));
    let pieces = workers.map_ranges(left.len(), |range| {
        vectorized(
            #[inline(always)]
            move || {
                let mut tally = Tally { pairs: range.len() as u64, ..Tally::default() };
                for (&a, &b) in left[range.clone()].iter().zip(&right[range]) {
                    tally.mismatches += u64::from(!equal(a, b, tolerance));
                    tally.nans += u64::from(has_nan(a, b));
                    tally.max_ulps = tally.max_ulps.max(if has_nan(a, b) { 0 } else { a.steps_to(b) });
                }
                tally
            },
        )
    });
    let first = |holds_it: &dyn Fn(&Tally) -> bool, is_it: &dyn Fn(T, T) -> bool| {
        let start = GRAIN * pieces.iter().position(holds_it)?;
        (start..left.len()).find(|&index| is_it(left[index], right[index])).map(|index| index as u64)
    };
    let max_ulps = pieces.iter().map(|piece| piece.max_ulps).max().unwrap_or(0);
    let mut summary = Comparison::default();
    summary.count = left.len() as u64;
    summary.mismatches = pieces.iter().map(|piece| piece.mismatches).sum();
    summary.nans = pieces.iter().map(|piece| piece.nans).sum();
    summary.max_ulps = max_ulps;
    summary.first_mismatch = first(&|piece| piece.mismatches > 0, &|a, b| !equal(a, b, tolerance));
    summary.max_ulps_index =
        first(&|piece| piece.nans < piece.pairs && piece.max_ulps == max_ulps, &|a, b| {
            !has_nan(a, b) && a.steps_to(b) == max_ulps
        });
    summary
}
