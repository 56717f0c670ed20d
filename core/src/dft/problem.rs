//! A shape that has been checked and resolved into strides.

use super::{DftShape, Layout, Normalization};
use crate::error::at_most;
use crate::{Checked, ElementType, Error, Result, ScalarType};

/// How a transform's numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DftStorage {
    /// Signal and spectrum are complex.
    Interleaved,
    /// Each is two arrays with one layout: real parts and imaginary parts.
    Split,
    /// The signal is real, and the spectrum holds the `N/2 + 1` complex bins that determine it.
    Real,
}

/// Which way a transform goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Signal to spectrum, with `exp(−2πi·jk/N)`.
    Forward,
    /// Spectrum to signal, with `exp(+2πi·jk/N)`.
    Inverse,
}

/// One axis of a problem, or its batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DftDimension {
    /// Elements along it in the signal.
    pub signal_len: usize,
    /// Elements along it in the spectrum: the same, except on a real transform's halved axis.
    pub spectrum_len: usize,
    /// The step in the signal, in its elements.
    pub signal_stride: usize,
    /// The step in the spectrum, in its elements.
    pub spectrum_stride: usize,
}

/// What a backend is asked to plan.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DftProblem {
    /// `F32` or `F64`.
    pub precision: ScalarType,
    /// Interleaved, split or real.
    pub storage: DftStorage,
    /// The batch, then the shape's axes.
    pub dimensions: Vec<DftDimension>,
    /// The indices in `dimensions` to transform: one or more. A real transform halves the last.
    pub axes: Vec<usize>,
    /// Whether to evaluate all N² terms.
    pub direct: bool,
    /// Elements that a signal's view must have.
    pub signal_span: usize,
    /// Elements that a spectrum's view must have.
    pub spectrum_span: usize,
    pub(crate) shape: DftShape,
}

impl DftShape {
    /// Checks the shape and resolves its layouts, for [`Dft::plan`](super::Dft::plan).
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] or [`Error::TooLarge`] for a shape that cannot be transformed, and
    /// [`Error::WrongType`] for a precision that is no float.
    pub fn check(&self, precision: ScalarType, storage: DftStorage) -> Result<Checked<DftProblem>> {
        if !precision.is_real() {
            return Err(Error::WrongType { what: "a transform", actual: ElementType::Scalar(precision) });
        }
        let axes = self.checked_axes()?;
        let signal_lens: Vec<usize> = [self.batch].iter().chain(&self.lengths).copied().collect();
        let mut spectrum_lens = signal_lens.clone();
        if let (DftStorage::Real, Some(&halved)) = (storage, axes.last()) {
            spectrum_lens[halved] = if signal_lens[halved] == 0 { 0 } else { signal_lens[halved] / 2 + 1 };
        }
        let size = ElementType::Complex(precision).size();
        let (signal_strides, signal_span) = place(&signal_lens, self.signal_layout.as_ref(), size)?;
        let (spectrum_strides, spectrum_span) = place(&spectrum_lens, self.spectrum_layout.as_ref(), size)?;
        let dimensions = (0..signal_lens.len())
            .map(|i| DftDimension {
                signal_len: signal_lens[i],
                spectrum_len: spectrum_lens[i],
                signal_stride: signal_strides[i],
                spectrum_stride: spectrum_strides[i],
            })
            .collect();
        let (direct, shape) = (self.direct, self.clone());
        Ok(Checked(DftProblem {
            precision,
            storage,
            dimensions,
            axes,
            direct,
            signal_span,
            spectrum_span,
            shape,
        }))
    }

    /// The axes to transform, counting the batch as axis 0.
    fn checked_axes(&self) -> Result<Vec<usize>> {
        let rank = self.lengths.len();
        at_most("an array's number of axes", rank as u128, Self::MAX_AXES as u128)?;
        let axes = self.axes.clone().unwrap_or_else(|| (0..rank).collect());
        if axes.is_empty() {
            return Err(Error::InvalidArgument("a transform needs at least one axis".into()));
        }
        for (position, &axis) in axes.iter().enumerate() {
            if axis >= rank {
                return Err(Error::InvalidArgument(format!(
                    "there is no axis {axis} in an array of {rank} axes"
                )));
            }
            if axes[..position].contains(&axis) {
                return Err(Error::InvalidArgument(format!("axis {axis} is named twice")));
            }
            let (what, limit) = if self.direct {
                ("the length of a direct transform", Self::MAX_DIRECT_LENGTH)
            } else {
                ("the length of a transform", Self::MAX_LENGTH)
            };
            at_most(what, self.lengths[axis] as u128, limit as u128)?;
        }
        Ok(axes.iter().map(|axis| axis + 1).collect())
    }
}

/// The stride of each dimension, and the elements from the first to the last.
fn place(lens: &[usize], layout: Option<&Layout>, element_size: usize) -> Result<(Vec<usize>, usize)> {
    let addressable = |elements: u128| {
        at_most(
            "a transform's data in bytes",
            elements.saturating_mul(element_size as u128),
            isize::MAX as u128,
        )
    };
    addressable(lens.iter().fold(1u128, |count, &len| count.saturating_mul(len.max(1) as u128)))?;
    let strides: Vec<usize> = match layout {
        None => (1..=lens.len()).map(|next| lens[next..].iter().product()).collect(),
        Some(layout) if layout.strides.len() + 1 != lens.len() => {
            let (expected, actual) = (lens.len() - 1, layout.strides.len());
            return Err(Error::LengthMismatch { what: "a layout's list of strides", expected, actual });
        }
        Some(layout) => [layout.distance].iter().chain(&layout.strides).copied().collect(),
    };
    if lens.contains(&0) {
        return Ok((strides, 0));
    }
    strides.iter().try_for_each(|&stride| addressable(stride as u128))?;
    let span = lens
        .iter()
        .zip(&strides)
        .fold(1u128, |span, (&len, &stride)| span.saturating_add((len as u128 - 1) * stride as u128));
    addressable(span)?;
    Ok((strides, span as usize))
}

impl DftProblem {
    /// Whether there is nothing to transform.
    pub fn is_empty(&self) -> bool {
        self.signal_span == 0
    }

    /// Which direction is scaled.
    pub fn normalization(&self) -> Normalization {
        self.shape.normalization
    }

    /// The factor that every result is multiplied by.
    pub fn scale(&self, direction: Direction) -> f64 {
        let points: f64 = self.axes.iter().map(|&axis| self.dimensions[axis].signal_len as f64).product();
        match (self.shape.normalization, direction) {
            (Normalization::Ortho, _) => points.recip().sqrt(),
            (Normalization::Backward, Direction::Inverse) | (Normalization::Forward, Direction::Forward) => {
                points.recip()
            }
            _ => 1.0,
        }
    }

    /// The dimensions that hold when the signal shares the spectrum's buffer.
    ///
    /// A complex signal lies where its spectrum will. Each row of a real signal starts where its
    /// row of the spectrum will, and its strides count scalars.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] or [`Error::Overlap`] if the layouts do not allow work in place.
    pub fn in_place_dimensions(&self) -> Result<Vec<DftDimension>> {
        let refuse =
            |reason: &str| Err(Error::InvalidArgument(format!("this plan cannot work in place: {reason}")));
        let mut dimensions = self.dimensions.clone();
        let halved = self.axes.last().filter(|_| self.storage == DftStorage::Real);
        for (index, dimension) in dimensions.iter_mut().enumerate() {
            let stride = match halved {
                None => dimension.spectrum_stride,
                Some(&axis) if axis != index => dimension.spectrum_stride.saturating_mul(2),
                Some(_)
                    if dimension.spectrum_stride == 1 || dimension.spectrum_len <= 1 || self.is_empty() =>
                {
                    1
                }
                Some(_) => return refuse("the halved axis must have a stride of 1"),
            };
            if self.shape.signal_layout.is_some()
                && dimension.signal_len > 1
                && dimension.signal_stride != stride
            {
                return refuse("its signal and spectrum have different layouts");
            }
            dimension.signal_stride = stride;
        }
        self.expect_distinct(Direction::Forward)?;
        Ok(dimensions)
    }

    /// Requires that no two results of this direction land on one element: each stride must
    /// clear everything that the smaller strides reach.
    pub(super) fn expect_distinct(&self, direction: Direction) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let output = |dimension: &DftDimension| match direction {
            Direction::Forward => (dimension.spectrum_stride, dimension.spectrum_len),
            Direction::Inverse => (dimension.signal_stride, dimension.signal_len),
        };
        let mut steps: Vec<_> = self.dimensions.iter().map(output).filter(|&(_, len)| len > 1).collect();
        steps.sort_unstable();
        let mut reach = 0;
        for (stride, len) in steps {
            if stride <= reach {
                return Err(Error::Overlap { what: "the output's layout" });
            }
            reach += stride * (len - 1);
        }
        Ok(())
    }
}
