//! Where the numbers of a dense array lie among the scalars of a transform's buffers.

use num_complex::Complex64;
use wavelane_core::{DftDimension, DftProblem, DftStorage, Engine, Real};

use crate::failure::Verdict;
use crate::guarded::{Plane, poison};

/// One side of a transform. Its *image* is the scalars of its buffers, one buffer after another.
pub(super) struct Placement {
    /// Where each real part is in the image, in row-major order.
    real_parts: Vec<usize>,
    /// How far after it the imaginary part is.
    to_imaginary: Option<usize>,
    buffers: usize,
    complex_buffers: bool,
    image_len: usize,
}

/// The offset of each element of an array of these `(length, stride)` dimensions.
pub(super) fn offsets(dimensions: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    dimensions.fold(vec![0], |starts, (len, stride)| {
        starts.iter().flat_map(|start| (0..len).map(move |index| start + index * stride)).collect()
    })
}

impl Placement {
    pub fn spectrum(problem: &DftProblem) -> Self {
        let dimensions =
            problem.dimensions.iter().map(|dimension| (dimension.spectrum_len, dimension.spectrum_stride));
        Self::complex(problem.storage, offsets(dimensions), problem.spectrum_span)
    }

    pub fn signal(problem: &DftProblem) -> Self {
        Self::signal_with(problem.storage, &problem.dimensions, problem.signal_span)
    }

    /// The signal where it shares the spectrum's buffers, if it can.
    pub fn signal_in_place(problem: &DftProblem) -> Option<Self> {
        let signal =
            Self::signal_with(problem.storage, &problem.in_place_dimensions().ok()?, problem.spectrum_span);
        let complex_buffers = problem.storage != DftStorage::Split;
        Some(Self { complex_buffers, image_len: 2 * problem.spectrum_span, ..signal })
    }

    fn signal_with(storage: DftStorage, dimensions: &[DftDimension], span: usize) -> Self {
        let real_parts =
            offsets(dimensions.iter().map(|dimension| (dimension.signal_len, dimension.signal_stride)));
        if storage == DftStorage::Real {
            Self { real_parts, to_imaginary: None, buffers: 1, complex_buffers: false, image_len: span }
        } else {
            Self::complex(storage, real_parts, span)
        }
    }

    fn complex(storage: DftStorage, elements: Vec<usize>, span: usize) -> Self {
        let image_len = 2 * span;
        if storage == DftStorage::Split {
            Self {
                real_parts: elements,
                to_imaginary: Some(span),
                buffers: 2,
                complex_buffers: false,
                image_len,
            }
        } else {
            let real_parts = elements.into_iter().map(|element| 2 * element).collect();
            Self { real_parts, to_imaginary: Some(1), buffers: 1, complex_buffers: true, image_len }
        }
    }

    pub fn elements(&self) -> usize {
        self.real_parts.len()
    }

    /// An image of `dense`, with poison wherever it has no element.
    pub fn scatter<T: Real>(&self, dense: &[Complex64]) -> Vec<T> {
        let mut image = vec![poison(); self.image_len];
        for (&at, z) in self.real_parts.iter().zip(dense) {
            image[at] = T::nearest(z.re);
            if let Some(distance) = self.to_imaginary {
                image[at + distance] = T::nearest(z.im);
            }
        }
        image
    }

    pub fn gather<T: Real>(&self, image: &[T]) -> Vec<Complex64> {
        let element = |&at: &usize| {
            Complex64::new(image[at].into(), self.to_imaginary.map_or(0.0, |to| image[at + to].into()))
        };
        self.real_parts.iter().map(element).collect()
    }

    /// Puts poison over every element, which leaves the gaps to be seen.
    pub fn erase<T: Real>(&self, image: &mut [T]) {
        for &at in &self.real_parts {
            image[at] = poison();
            image[at + self.to_imaginary.unwrap_or(0)] = poison();
        }
    }

    /// Each buffer gets an offset of its own.
    pub fn upload<T: Real>(
        &self,
        engine: &Engine,
        image: &[T],
        rng: &mut fastrand::Rng,
    ) -> Verdict<Vec<Plane<T>>> {
        let len = self.image_len / self.buffers;
        let buffer =
            |index| Plane::new(engine, self.complex_buffers, &image[index * len..][..len], rng.usize(..4));
        (0..self.buffers).map(buffer).collect()
    }
}
