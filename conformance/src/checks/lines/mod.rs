//! Sorting, top-k, cumulative sums and gathering along an axis, on random shapes and strides.

mod cumsum;
mod gather;
mod sample;
mod sort;

use wavelane_core::ScalarType::{F32, F64, I16, U32, U64};
use wavelane_core::{Array, ElementType, Error, SortOrder};

use super::Test;
use crate::context::Context;
use crate::failure::{Verdict, ensure_refused, expect_eq};

pub(super) fn tests() -> Vec<Test> {
    let own = vec![Test::new("lines/misuse", misuse), Test::new("lines/graph", graph)];
    let if_offered =
        |test: Test| test.if_offered("operations along an axis", |backend| backend.line_ops().is_some());
    [sort::tests(), cumsum::tests(), gather::tests(), own].into_iter().flatten().map(if_offered).collect()
}

fn misuse(context: &Context) -> Verdict {
    let (engine, order) = (context.engine, SortOrder::Ascending);
    let zeros = |scalar, shape: &[usize]| engine.arrays().zeros(ElementType::Scalar(scalar), shape);
    let (matrix, indices) = (zeros(F32, &[2, 3])?, zeros(U64, &[2, 3])?);
    ensure_refused!(engine.sort_along(&matrix, 2, order), Error::InvalidArgument(_));
    ensure_refused!(engine.cumsum(&matrix, 2), Error::InvalidArgument(_));
    ensure_refused!(engine.gather(&matrix, 2, &indices), Error::InvalidArgument(_));
    ensure_refused!(engine.top_k(&matrix, 1, 4, order), Error::TooLarge { needed: 4, limit: 3, .. });
    ensure_refused!(engine.argsort_along(&matrix, 1, order, I16), Error::WrongType { .. });
    let complex = engine.arrays().zeros(ElementType::Complex(F32), &[3])?;
    ensure_refused!(engine.sort_along(&complex, 0, order), Error::WrongType { .. });
    ensure_refused!(engine.gather(&matrix, 0, &matrix), Error::WrongType { .. });
    ensure_refused!(engine.gather(&matrix, 0, &zeros(U64, &[2, 2])?), Error::InvalidArgument(_));
    ensure_refused!(engine.gather(&matrix, 0, &zeros(U64, &[2])?), Error::InvalidArgument(_));
    ensure_refused!(engine.gather(&zeros(F32, &[0, 3])?, 0, &indices), Error::InvalidArgument(_));
    ensure_refused!(
        engine.record(|| engine.gather(&matrix, 0, &indices).map(drop)),
        Error::InvalidArgument(_)
    );
    let endless = zeros(F32, &[1])?.broadcast(&[(1 << 32) + 1])?;
    ensure_refused!(engine.argsort_along(&endless, 0, order, U32), Error::TooLarge { .. });
    ensure_refused!(engine.top_k(&endless, 0, 1, order), Error::TooLarge { .. });
    if !engine.info().capabilities.fp64 {
        let refusal = engine.cumsum(&zeros(F64, &[2])?, 0).err();
        expect_eq("f64 is unsupported", matches!(refusal, Some(Error::Unsupported { .. })), true)?;
    }
    Ok(())
}

/// The arrays that recorded calls return are written at each replay.
fn graph(context: &Context) -> Verdict {
    let (engine, arrays, order) = (context.engine, context.engine.arrays(), SortOrder::Descending);
    let (matrix, mut results) = (engine.zeros::<f32>(6)?.shaped([3, 2])?, Vec::<Array>::new());
    let graph = engine.record(|| {
        let sorted = engine.sort_along(&matrix, 0, order)?;
        results.extend([engine.cumsum(&sorted, 0)?, engine.top_k(&matrix, 0, 1, order)?.values]);
        Ok(())
    })?;
    for scale in [1.0, 10.0] {
        let scaled = |values: &[f32]| Vec::from_iter(values.iter().map(|value| value * scale));
        arrays.write(bytemuck::cast_slice(&scaled(&[1.0, 6.0, 3.0, 4.0, 2.0, 5.0])), &matrix)?;
        graph.replay()?;
        expect_eq("the sums", arrays.download(&results[0])?, scaled(&[3.0, 6.0, 5.0, 11.0, 6.0, 15.0]))?;
        expect_eq("the largest", arrays.download(&results[1])?, scaled(&[3.0, 6.0]))?;
    }
    Ok(())
}
