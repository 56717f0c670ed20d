//! Judgements on results that have one right value, and on many results at once.

use std::fmt::{Debug, Display};

use bytemuck::{Pod, bytes_of, cast_slice};
use rayon::prelude::*;
use wavelane_conformance::Failure;
use wavelane_conformance::exact::Judgement;

/// Requires `obtained` to equal `expected`.
pub fn same<T: PartialEq + Debug>(what: impl Display, obtained: T, expected: T) -> Judgement {
    match obtained == expected {
        true => Ok(0.0),
        false => Err(Failure::Wrong(format!("{what} is {obtained:?}, not {expected:?}"))),
    }
}

/// Requires the same length and the same bits.
pub fn same_elements<T: Pod + Debug + Sync>(obtained: &[T], expected: &[T]) -> Judgement {
    const PIECE: usize = 1 << 16;
    same("the length", obtained.len(), expected.len())?;
    let pieces = obtained.par_chunks(PIECE).zip(expected.par_chunks(PIECE));
    let piece = pieces.position_first(|(a, b)| cast_slice::<_, u8>(a) != cast_slice::<_, u8>(b));
    let differs = |&at: &usize| bytes_of(&obtained[at]) != bytes_of(&expected[at]);
    match piece.and_then(|piece| (piece * PIECE..expected.len()).find(differs)) {
        Some(at) => {
            Err(Failure::Wrong(format!("element {at} is {:?}, not {:?}", obtained[at], expected[at])))
        }
        None => Ok(0.0),
    }
}

/// The worst of the judgements on `count` things called `what`, or the first that is wrong.
pub(crate) fn worst_of(what: &str, count: usize, judge: impl Fn(usize) -> Judgement + Sync) -> Judgement {
    let named = |index| match judge(index) {
        Err(Failure::Wrong(why)) => Err(Failure::Wrong(format!("{what} {index}: {why}"))),
        other => other,
    };
    (0..count).into_par_iter().map(named).reduce(|| Ok(0.0), |first, later| Ok(first?.max(later?)))
}
