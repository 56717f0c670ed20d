//! The axes that a reduction removes.

use std::ops::RangeFull;

use crate::{Error, Result};

/// The axes to reduce: one, as `0`; several, as `[1, 2]`, in any order; or all, as `..`.
///
/// The elements that share their indices along the other axes are a *line*, in row-major order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axes(Option<Vec<usize>>);

impl Axes {
    /// Whether each axis of `shape` is reduced.
    pub(crate) fn of(&self, shape: &[usize]) -> Result<Vec<bool>> {
        let mut is_reduced = vec![self.0.is_none(); shape.len()];
        for &axis in self.0.iter().flatten() {
            match is_reduced.get_mut(axis) {
                Some(is_reduced @ false) => *is_reduced = true,
                Some(true) => return Err(Error::InvalidArgument(format!("axis {axis} is named twice"))),
                None => {
                    return Err(Error::InvalidArgument(format!(
                        "an array of shape {shape:?} has no axis {axis}"
                    )));
                }
            }
        }
        Ok(is_reduced)
    }
}

impl From<RangeFull> for Axes {
    fn from(_: RangeFull) -> Self {
        Self(None)
    }
}

impl From<usize> for Axes {
    fn from(axis: usize) -> Self {
        [axis].into()
    }
}

impl<const N: usize> From<[usize; N]> for Axes {
    fn from(axes: [usize; N]) -> Self {
        axes[..].into()
    }
}

impl From<&[usize]> for Axes {
    fn from(axes: &[usize]) -> Self {
        Self(Some(axes.into()))
    }
}
