//! Lines that are contiguous and evenly spaced, which are transformed where they lie.

use wavelane_core::Result;

use super::pass::{Array, Form, Grid, Pass};
use crate::float::Float;

/// Scalars to transform before scaling them, few enough to stay in the cache.
const RUN: usize = 1 << 13;

/// Scalars from each line along `axis` to the next, if the lines are such rows.
pub(super) fn pitch(grid: &Grid, axis: usize) -> Option<usize> {
    if grid.form == Form::Split || grid.strides[axis] != 1 && grid.lens[axis] > 1 {
        return None;
    }
    let mut others =
        (0..grid.lens.len()).rev().filter(|&other| other != axis && grid.lens[other] > 1).peekable();
    let pitch = others.peek().map_or(grid.lens[axis], |&innermost| grid.strides[innermost]);
    others.try_fold(pitch, |stride, other| {
        (grid.strides[other] == stride).then(|| stride * grid.lens[other])
    })?;
    Some(pitch * grid.parts())
}

pub(super) fn run<T: Float>(
    pass: &Pass<T>,
    [source_pitch, target_pitch]: [usize; 2],
    source: Option<&[T]>,
    target: &mut Array<&mut [T]>,
    pieces: usize,
) -> Result<()> {
    let lines = target.grid.elements() / target.grid.lens[pass.axis];
    let [taken, given] = if source.is_some() { pass.line.scalars() } else { [pass.line.room(); 2] };
    let target = &mut target.planes[0][..(lines - 1) * target_pitch + given];
    let at_once = if [source_pitch, target_pitch] == [taken, given] { RUN.div_ceil(given) } else { 1 };
    let per_piece = lines.div_ceil(pieces);
    let outcomes =
        pass.workers.map(target.chunks_mut(per_piece * target_pitch).enumerate(), |(piece, target)| {
            pass.scratch.with(|scratch| {
                let count = target.len().div_ceil(target_pitch);
                for first in (0..count).step_by(at_once) {
                    let run = at_once.min(count - first);
                    let input = source
                        .map(|source| &source[(piece * per_piece + first) * source_pitch..][..run * taken]);
                    pass.line.apply(
                        input,
                        &mut target[first * target_pitch..][..run * given],
                        pass.scale,
                        scratch,
                    );
                }
            })
        });
    outcomes.into_iter().collect()
}
