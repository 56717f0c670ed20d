//! One trip through the data: every line along one axis.

use super::line::Line;
use super::scratch::Scratch;
use crate::workers::Workers;

/// How an array's numbers are stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Real,
    Interleaved,
    Split,
}

/// Where an array's elements are.
#[derive(Clone)]
pub(super) struct Grid {
    pub form: Form,
    pub lens: Vec<usize>,
    /// In elements.
    pub strides: Vec<usize>,
}

impl Grid {
    /// Scalars of one element that lie together.
    pub fn parts(&self) -> usize {
        if self.form == Form::Interleaved { 2 } else { 1 }
    }

    pub fn elements(&self) -> usize {
        self.lens.iter().product()
    }
}

/// An array: one slice of scalars, or two if it is split.
pub(super) struct Array<S> {
    pub grid: Grid,
    pub planes: Vec<S>,
}

pub(super) struct Pass<'a, T> {
    pub line: &'a Line<T>,
    pub axis: usize,
    pub scale: T,
    pub scratch: &'a Scratch,
    pub workers: &'a Workers,
}
