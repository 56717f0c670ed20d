//! Lines in any layout: a few neighbours at a time are gathered, transformed and scattered.
//!
//! Threads' lines interleave in memory. ndarray's views divide them without `unsafe`.

use std::cmp::Reverse;

use ndarray::{
    ArrayBase, ArrayView, ArrayView2, ArrayViewD, ArrayViewMut, ArrayViewMut2, ArrayViewMutD, Axis, Ix2,
    IxDyn, RawData, ShapeBuilder, ShapeError, Slice, StrideShape,
};
use rustfft::num_complex::Complex;
use wavelane_core::{Error, Result};

use super::line::Line;
use super::pass::{Array, Form, Grid, Pass};
use crate::float::Float;

/// Lines in a tile: enough that a column's neighbours use whole cache lines, unless they are long.
fn lines_per_tile<T: Float>(line: &Line<T>) -> usize {
    ((1 << 20) / (line.room() * size_of::<T>())).clamp(1, 16)
}

/// Complex numbers in a tile, when there are `lines` in all.
pub(super) fn tile_len<T: Float>(line: &Line<T>, lines: usize) -> usize {
    lines_per_tile(line).min(lines) * line.room() / 2
}

/// The real parts and any imaginary parts of some lines. The last axis runs along the lines.
struct Lines<'a, T> {
    source: Vec<ArrayViewD<'a, T>>,
    target: Vec<ArrayViewMutD<'a, T>>,
}

pub(super) fn run<T: Float>(
    pass: &Pass<T>,
    source: Option<&Array<&[T]>>,
    target: &mut Array<&mut [T]>,
    pieces: usize,
) -> Result<()> {
    let tile_len = tile_len(pass.line, target.grid.elements() / target.grid.lens[pass.axis]);
    let lines = Lines::new(source, target, pass.axis)
        .map_err(|error| Error::InvalidArgument(format!("the layout cannot be walked: {error}")))?;
    let outcomes = pass.workers.map(lines.divided(pieces), |lines| {
        pass.scratch.with(|scratch: &mut [Complex<T>]| {
            let (tile, scratch) = scratch.split_at_mut(tile_len);
            lines.transform(pass, bytemuck::cast_slice_mut(tile), scratch);
        })
    });
    outcomes.into_iter().collect()
}

/// A plane's scalars: the parts of an element first, then the grid's axes in `order`.
fn shape(grid: &Grid, order: &[usize]) -> StrideShape<IxDyn> {
    let lens: Vec<usize> =
        [grid.parts()].into_iter().chain(order.iter().map(|&axis| grid.lens[axis])).collect();
    let strides: Vec<usize> =
        [1].into_iter().chain(order.iter().map(|&axis| grid.strides[axis] * grid.parts())).collect();
    IxDyn(&lens).strides(IxDyn(&strides))
}

fn matrix<S: RawData>(view: ArrayBase<S, IxDyn>) -> ArrayBase<S, Ix2> {
    view.into_dimensionality().expect("all but the last two axes have been indexed")
}

impl<'a, T: Float> Lines<'a, T> {
    fn new(
        source: Option<&'a Array<&[T]>>,
        target: &'a mut Array<&mut [T]>,
        axis: usize,
    ) -> Result<Self, ShapeError> {
        // A tile runs across the axis with the least stride.
        let Array { grid, planes } = target;
        let mut order: Vec<usize> = (0..grid.lens.len()).filter(|&other| other != axis).collect();
        order.sort_by_key(|&other| (grid.lens[other] > 1, Reverse(grid.strides[other])));
        order.push(axis);
        let mut lines = Self { source: Vec::new(), target: Vec::new() };
        for plane in planes {
            lines.target.extend(ArrayViewMut::from_shape(shape(grid, &order), plane)?.into_outer_iter_mut());
        }
        if let Some(Array { grid, planes }) = source {
            for plane in planes {
                lines.source.extend(ArrayView::from_shape(shape(grid, &order), plane)?.into_outer_iter());
            }
        }
        debug_assert_eq!(lines.target.len(), if grid.form == Form::Real { 1 } else { 2 });
        Ok(lines)
    }

    fn split_at(self, axis: usize, index: usize) -> (Self, Self) {
        let source: (Vec<_>, Vec<_>) =
            self.source.into_iter().map(|part| part.split_at(Axis(axis), index)).unzip();
        let target: (Vec<_>, Vec<_>) =
            self.target.into_iter().map(|part| part.split_at(Axis(axis), index)).unzip();
        (Self { source: source.0, target: target.0 }, Self { source: source.1, target: target.1 })
    }

    /// Up to `pieces` sets of lines, cut across the outermost axes.
    fn divided(self, pieces: usize) -> Vec<Self> {
        let across = &self.target[0].shape()[..self.target[0].ndim() - 1];
        match across.iter().copied().enumerate().find(|&(_, len)| len > 1 && pieces > 1) {
            None => vec![self],
            Some((axis, len)) => {
                let (front, back) = self.split_at(axis, len / 2);
                let share = (pieces * (len / 2) / len).max(1);
                front.divided(share).into_iter().chain(back.divided(pieces - share)).collect()
            }
        }
    }

    fn transform(mut self, pass: &Pass<T>, tile: &mut [T], scratch: &mut [Complex<T>]) {
        if self.target[0].ndim() > 2 {
            for index in 0..self.target[0].len_of(Axis(0)) {
                let source = self.source.iter().map(|part| part.index_axis(Axis(0), index)).collect();
                let target = self.target.iter_mut().map(|part| part.index_axis_mut(Axis(0), index)).collect();
                Lines { source, target }.transform(pass, tile, scratch);
            }
            return;
        }
        let source: Vec<ArrayView2<T>> = self.source.into_iter().map(matrix).collect();
        let mut target: Vec<ArrayViewMut2<T>> = self.target.into_iter().map(matrix).collect();
        let (count, room) = (target[0].nrows(), pass.line.room());
        for first in (0..count).step_by(tile.len() / room) {
            let lines = Slice::from(first..count.min(first + tile.len() / room));
            let used = (count - first).min(tile.len() / room);
            let tile = &mut tile[..used * room];
            let inputs: Vec<ArrayView2<T>> = match source.is_empty() {
                true => target.iter().map(|part| part.slice_axis(Axis(0), lines)).collect(),
                false => source.iter().map(|part| part.slice_axis(Axis(0), lines)).collect(),
            };
            for (part, input) in inputs.iter().enumerate() {
                copy(&mut in_tile(tile, room, part, inputs.len(), input.ncols()), input);
            }
            pass.line.apply(None, tile, pass.scale, scratch);
            let parts = target.len();
            for (part, output) in target.iter_mut().enumerate() {
                let results = in_tile(tile, room, part, parts, output.ncols());
                copy(&mut output.slice_axis_mut(Axis(0), lines), &results.view());
            }
        }
    }
}

/// One of the `parts` of the `len` elements of each of a tile's lines.
fn in_tile<T>(tile: &mut [T], room: usize, part: usize, parts: usize, len: usize) -> ArrayViewMut2<'_, T> {
    let tile = ArrayViewMut2::from_shape((tile.len() / room, room), tile).expect("a tile is whole lines");
    tile.slice_axis_move(Axis(1), Slice::from(part..len * parts).step_by(parts as isize))
}

/// Copies in squares, so that neither side leaves a cache line before it has used it.
fn copy<T: Copy>(to: &mut ArrayViewMut2<T>, from: &ArrayView2<T>) {
    const SIDE: usize = 64;
    for (mut to, from) in to.axis_chunks_iter_mut(Axis(1), SIDE).zip(from.axis_chunks_iter(Axis(1), SIDE)) {
        if to.stride_of(Axis(1)).max(from.stride_of(Axis(1))) > 8 && to.nrows() >= 4 {
            to.columns_mut().into_iter().zip(from.columns()).for_each(|(mut to, from)| to.assign(&from));
        } else {
            to.assign(&from);
        }
    }
}
