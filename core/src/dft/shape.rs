//! How a caller describes a transform.

/// Which direction of a transform is scaled. `N` is the product of the transformed lengths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Normalization {
    /// The inverse divides by `N`, as in NumPy.
    #[default]
    Backward,
    /// Both directions divide by `√N`.
    Ortho,
    /// The forward transform divides by `N`.
    Forward,
    /// Neither is scaled, as in cuFFT and FFTW.
    None,
}

/// Where the elements of a batch of arrays lie in a buffer, counted in that buffer's elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub(super) strides: Vec<usize>,
    pub(super) distance: usize,
}

impl Layout {
    /// One stride for each axis, and the distance from each array of the batch to the next.
    pub fn new(strides: impl Into<Vec<usize>>, distance: usize) -> Self {
        Self { strides: strides.into(), distance }
    }
}

/// The arrays to transform, and how.
///
/// The forward transform takes the *signal* to the *spectrum*, `Σ x[j]·exp(−2πi·jk/N)`, and the
/// inverse takes it back.
///
/// ```
/// use wavelane_core::{DftShape, Layout, Normalization};
///
/// // The columns of ten 480 × 640 images.
/// let columns = DftShape::new([480, 640]).axes([0]).batch(10).normalization(Normalization::Ortho);
/// // A hundred frames of 1,024 samples that start 256 apart.
/// let frames = DftShape::new([1024]).batch(100).signal_layout(Layout::new([1], 256));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DftShape {
    pub(super) lengths: Vec<usize>,
    pub(super) axes: Option<Vec<usize>>,
    pub(super) batch: usize,
    pub(super) signal_layout: Option<Layout>,
    pub(super) spectrum_layout: Option<Layout>,
    pub(super) normalization: Normalization,
    pub(super) direct: bool,
}

impl DftShape {
    /// The most axes that an array can have.
    pub const MAX_AXES: usize = 8;
    /// The longest axis that can be transformed.
    pub const MAX_LENGTH: usize = 1 << 29;
    /// The longest axis that the [`direct`](Self::direct) method takes: 2⁴⁰ terms.
    pub const MAX_DIRECT_LENGTH: usize = 1 << 20;

    /// One dense row-major array whose signal has these lengths, transformed along every axis.
    pub fn new(lengths: impl Into<Vec<usize>>) -> Self {
        Self {
            lengths: lengths.into(),
            axes: None,
            batch: 1,
            signal_layout: None,
            spectrum_layout: None,
            normalization: Normalization::default(),
            direct: false,
        }
    }

    /// Transforms along these axes only. A real transform halves the last one named.
    #[must_use]
    pub fn axes(self, axes: impl Into<Vec<usize>>) -> Self {
        Self { axes: Some(axes.into()), ..self }
    }

    /// Transforms this many arrays in each call.
    #[must_use]
    pub fn batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Places the signal's elements. They may overlap as long as they are only read.
    #[must_use]
    pub fn signal_layout(self, layout: Layout) -> Self {
        Self { signal_layout: Some(layout), ..self }
    }

    /// Places the spectrum's elements. They may overlap as long as they are only read.
    #[must_use]
    pub fn spectrum_layout(self, layout: Layout) -> Self {
        Self { spectrum_layout: Some(layout), ..self }
    }

    /// Chooses the scaling.
    #[must_use]
    pub fn normalization(self, normalization: Normalization) -> Self {
        Self { normalization, ..self }
    }

    /// Evaluates all N² terms of the definition instead of a fast transform.
    ///
    /// The sums are compensated, so the relative L2 error along one axis is within 3 ε at any
    /// length, with ε = 2⁻²³ or 2⁻⁵².
    #[must_use]
    pub fn direct(self) -> Self {
        Self { direct: true, ..self }
    }
}
