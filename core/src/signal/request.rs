//! For a backend: the transform of lines whose elements are loaded and stored by expressions.

use std::ops::Range;

use crate::formula::Expression;
use crate::{Checked, ElementType, Operand, Result, ScalarType};

/// The one operation on which signal processing is built.
pub trait SignalOps {
    /// About how long one line takes, in a unit of the backend's own, or `None` if it cannot be planned.
    ///
    /// A forward or inverse transform with no detrending can always be planned, and so can a direct sum of one tap.
    fn cost(&self, transform: &LineTransform) -> Option<f64>;

    /// Plans a transform that has a [`cost`](Self::cost).
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory) for its tables, and the driver's failure.
    fn plan_lines(&self, transform: &Checked<LineTransform>) -> Result<Box<dyn RawLineTransform>>;
}

/// A backend's plan for one [`LineTransform`]. It outlives the backend, and any threads may share it.
pub trait RawLineTransform: Send + Sync {
    /// The order in which a convolution takes its filter's bins. With factors `f₀, f₁ …`, the bin `d₀ + f₀·(d₁ + …)`
    /// is at the place whose digits are `d₀, d₁ …` from the most significant. The default is the bins' own order.
    fn filter_factors(&self) -> &[usize] {
        &[]
    }

    /// Compiles and uploads what `request` needs, so that [`execute`](Self::execute) has only to queue work.
    ///
    /// # Errors
    ///
    /// As for that.
    fn prepare(&self, request: &Checked<LineRequest>) -> Result<()> {
        let _ = request;
        Ok(())
    }

    /// Queues the request, after calling [`LineRequest::expect_transform`].
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory) for scratch, and the failure of the compiler or the driver.
    fn execute(&self, request: &Checked<LineRequest>) -> Result<()>;
}

/// What is done to each line, unscaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LineMethod {
    /// The Fourier transform.
    Forward,
    /// Its inverse.
    Inverse,
    /// The squared magnitudes of the Fourier transform, added up over the summed axes.
    Power,
    /// The inverse transform of the transform times the filter.
    ///
    /// A real line has an even length. Its pairs are taken as `H` complex numbers, whose transform `Z` becomes
    /// `A[k]·Z[k] + B[k]·conj(Z[H − k])` for the filter's two segments `A` and `B`.
    Convolution,
    /// `Σ filter[i]·line[j − i]`, added up over the summed axes. Only elements from `taps − 1` on are stored.
    DirectSum {
        /// The filter's length.
        taps: usize,
    },
}

/// What is taken out of a frame before it is windowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detrend {
    /// Nothing.
    None,
    /// Its mean.
    Constant,
    /// The straight line that fits it best.
    Linear,
}

/// All that a plan depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineTransform {
    /// `F32` or `F64`.
    pub precision: ScalarType,
    /// Points in the signal, from 1 to [`DftShape::MAX_LENGTH`](crate::DftShape::MAX_LENGTH).
    pub length: usize,
    /// The signal is real, and its spectrum has `length/2 + 1` bins.
    pub is_real: bool,
    /// What is computed.
    pub method: LineMethod,
    /// It is fitted to the elements that the window has, which start at 0.
    pub detrend: Detrend,
    /// A hint that neighbouring lines will be closer in memory than a line's own elements.
    pub is_strided: bool,
}

impl LineTransform {
    /// Of lines that are contiguous, with no detrending.
    pub fn new(precision: ScalarType, length: usize, is_real: bool, method: LineMethod) -> Self {
        Self { precision, length, is_real, method, detrend: Detrend::None, is_strided: false }
    }

    pub(super) fn signal(&self) -> (ElementType, usize) {
        (if self.is_real { ElementType::Scalar } else { ElementType::Complex }(self.precision), self.length)
    }

    pub(super) fn spectrum(&self) -> (ElementType, usize) {
        (ElementType::Complex(self.precision), if self.is_real { self.length / 2 + 1 } else { self.length })
    }

    /// The type and the number of a line's elements on the way in.
    pub fn input(&self) -> (ElementType, usize) {
        if self.method == LineMethod::Inverse { self.spectrum() } else { self.signal() }
    }

    /// The same of each segment of the filter.
    pub fn filter(&self) -> (ElementType, usize) {
        match self.method {
            LineMethod::DirectSum { taps } => (self.signal().0, taps),
            _ => (self.spectrum().0, if self.is_real { self.length / 2 } else { self.length }),
        }
    }

    /// The same on the way out.
    pub fn output(&self) -> (ElementType, usize) {
        match self.method {
            LineMethod::Forward => self.spectrum(),
            LineMethod::Power => (ElementType::Scalar(self.precision), self.spectrum().1),
            _ => self.signal(),
        }
    }
}

/// Keeps a segment to where `first + Σ steps[axis]·index[axis]` is in `0..len`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The position of the first line's element 0.
    pub first: isize,
    /// Along a line, where it is 0 or 1, and then along each axis of the batch.
    pub steps: Vec<isize>,
    /// The positions that exist.
    pub len: usize,
}

/// An expression for some elements of each line. Its operands are touched for no others.
#[derive(Clone, Debug)]
pub struct Segment {
    /// It has a result for each component.
    pub expression: Expression,
    /// One for each of the expression's inputs, with a stride along a line and then along each axis of the batch.
    /// A `first` that is never touched may lie before the memory, modulo the range.
    pub operands: Vec<Operand>,
    /// The elements that it may have.
    pub elements: Range<usize>,
    /// It has those that are within all of these.
    pub limits: Vec<Limit>,
}

impl Segment {
    /// The operand whose elements these are, if there is nothing to compute. For an output, that is the output.
    pub fn plain(&self) -> Option<&Operand> {
        let [operand] = &self.operands[..] else { return None };
        let is_of_its_type = self.expression.formula.inputs == [operand.memory.as_ref()?.element()];
        crate::expr::fused::plain_input(&self.expression).filter(|_| is_of_its_type).map(|_| operand)
    }
}

/// One call of [`RawLineTransform::execute`]. Only an engine makes a checked one.
///
/// All outputs have one view, and no two results have one place in it. Any other operand shares no byte with that
/// view, or else has the very same and reads only places that its own line stores to, before it does so.
#[derive(Clone, Debug)]
pub struct LineRequest {
    /// What the plan was made for.
    pub transform: LineTransform,
    /// The length of each axis that numbers the lines, from the innermost. None is 0.
    pub batch: Vec<usize>,
    /// How many of the first of those are added up, in order. Outputs do not move along them. One more follows them.
    pub summed: usize,
    /// No two have one element, and an element that none has is zero.
    pub input: Vec<Segment>,
    /// Real factors for the input once it is detrended, and zero where it has none.
    pub window: Option<Segment>,
    /// Each has every element.
    pub filter: Vec<Segment>,
    /// Multiplies every result.
    pub scale: f64,
    /// In each, input 0 is the result, and operand 0 is where the expression's value goes. There is one at the least.
    pub output: Vec<Segment>,
}

impl LineRequest {
    /// The lines that are added up into each one that is stored.
    pub fn terms(&self) -> usize {
        self.batch[..self.summed].iter().product()
    }

    /// The lines that are stored.
    pub fn lines(&self) -> usize {
        self.batch[self.summed..].iter().product()
    }

    /// The input, the window, the filter and the output, in that order.
    pub fn segments(&self) -> impl Iterator<Item = &Segment> + Clone {
        self.input.iter().chain(&self.window).chain(&self.filter).chain(&self.output)
    }

    /// Refuses a request for another transform than the plan's own.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) if they differ.
    pub fn expect_transform(&self, planned: &LineTransform) -> Result<()> {
        let refusal = || crate::Error::InvalidArgument("the request was made for another plan".into());
        (self.transform == *planned).then_some(()).ok_or_else(refusal)
    }
}
