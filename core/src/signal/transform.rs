//! Fourier, cosine and sine transforms of an expression.

use std::sync::Arc;

use super::chain::{self, Kind, Step};
use super::cosine::Cosine;
use super::plans::{Plans, expect_length};
use super::request::LineMethod;
use super::source::{Sink, Source, precision_for, substituted};
use crate::{Array, Axes, ElementType, Engine, Error, Expr, Normalization, Result, ScalarType};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Family {
    Complex,
    Real,
    Cosine(u8),
    Sine(u8),
}

/// A transform as `scipy.fft` defines it, of any array or [`Expr`].
///
/// The input's expression is computed as the first pass loads it, and the [stored](Self::store) one as the last pass
/// stores it. Halves and `f32` are transformed in `f32`, and all else in `f64` unless it is [cast](Expr::cast) first.
///
/// ```
/// # use wavelane_core::{Array, Engine, Expr, Result, Transform};
/// # fn example(gpu: &Engine, samples: &Array, window: &Array, image: &Array) -> Result<()> {
/// let decibels = Transform::rfft().lengths([4096]).store(Expr::value().norm_sqr().log10() * 10.0);
/// let spectra = gpu.transform(samples.expr() * window, &decibels)?;
/// let coefficients = gpu.transform(image, &Transform::dct(2).axes([0, 1]))?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Transform {
    family: Family,
    is_inverse: bool,
    axes: Option<Vec<usize>>,
    lengths: Option<Vec<usize>>,
    normalization: Normalization,
    store: Option<Expr>,
}

impl Transform {
    fn new(family: Family) -> Self {
        let normalization = Normalization::default();
        Self { family, is_inverse: false, axes: None, lengths: None, normalization, store: None }
    }

    /// The Fourier transform of real or complex numbers, with every bin.
    pub fn fft() -> Self {
        Self::new(Family::Complex)
    }

    /// The Fourier transform of real numbers, with `N/2 + 1` bins along the last of the axes.
    pub fn rfft() -> Self {
        Self::new(Family::Real)
    }

    /// The cosine transform of type 1, 2, 3 or 4. A complex input has each part transformed.
    pub fn dct(number: u8) -> Self {
        Self::new(Family::Cosine(number))
    }

    /// The sine transform, likewise.
    pub fn dst(number: u8) -> Self {
        Self::new(Family::Sine(number))
    }

    /// The inverse instead. That of [`rfft`](Self::rfft) gives `2·(bins − 1)` points, unless it has a length.
    #[doc(alias("ifft", "irfft", "idct", "idst"))]
    pub fn inverse(self) -> Self {
        Self { is_inverse: true, ..self }
    }

    /// Along these axes. The default is the last, or as many of the last as there are lengths.
    pub fn axes(self, axes: impl Into<Vec<usize>>) -> Self {
        Self { axes: Some(axes.into()), ..self }
    }

    /// The signal's length along each axis, as NumPy's `n` and `s`. The input is cut, or padded with zeros that are
    /// neither read nor written.
    pub fn lengths(self, lengths: impl Into<Vec<usize>>) -> Self {
        Self { lengths: Some(lengths.into()), ..self }
    }

    /// Chooses the scaling. [`Normalization::Ortho`] also makes a cosine or sine transform orthogonal, as in SciPy.
    pub fn normalization(self, normalization: Normalization) -> Self {
        Self { normalization, ..self }
    }

    /// Stores this in place of each result, which it has as [`Expr::value`]. Its arrays broadcast to the results' shape.
    pub fn store(self, expr: impl Into<Expr>) -> Self {
        Self { store: Some(expr.into()), ..self }
    }

    /// Each axis with the signal's length along it.
    fn resolved(&self, shape: &[usize]) -> Result<Vec<(usize, usize)>> {
        let refuse = |reason: String| Err(Error::InvalidArgument(reason));
        let count = self.lengths.as_ref().map_or(1, Vec::len);
        let axes =
            self.axes.clone().unwrap_or_else(|| (shape.len().saturating_sub(count)..shape.len()).collect());
        Axes::from(&axes[..]).of(shape)?;
        let mut lengths = Vec::from_iter(axes.iter().map(|&axis| shape[axis]));
        match (&self.lengths, lengths.last_mut()) {
            (_, None) => return refuse("a transform needs at least one axis".into()),
            (Some(_), _) if count != axes.len() => {
                return refuse(format!("there are {count} lengths for {} axes", axes.len()));
            }
            (Some(given), _) => lengths.clone_from(given),
            (None, Some(bins)) if self.family == Family::Real && self.is_inverse => {
                *bins = bins.saturating_sub(1).saturating_mul(2);
            }
            _ => {}
        }
        let least = if self.family == Family::Cosine(1) { 2 } else { 1 };
        for (&axis, &length) in axes.iter().zip(&lengths) {
            expect_length(length)?;
            if length < least {
                return refuse(format!(
                    "the transform along axis {axis} would have {length} points, and needs {least} or more"
                ));
            }
        }
        Ok(axes.into_iter().zip(lengths).collect())
    }

    fn steps(&self, shape: &[usize], precision: ScalarType) -> Result<Vec<Step>> {
        let (axes, method) =
            (self.resolved(shape)?, if self.is_inverse { LineMethod::Inverse } else { LineMethod::Forward });
        let cosine = |number, is_sine| {
            let number = if self.is_inverse && matches!(number, 2 | 3) { 5 - number } else { number };
            Kind::Cosine(Cosine {
                number,
                is_sine,
                is_orthogonal: self.normalization == Normalization::Ortho,
            })
        };
        let step = |(position, &(axis, length)): (usize, &(usize, usize))| {
            let kind = match self.family {
                Family::Cosine(number) => cosine(number, false),
                Family::Sine(number) => cosine(number, true),
                family => {
                    Kind::Fourier { method, is_real: family == Family::Real && position + 1 == axes.len() }
                }
            };
            Step::new(kind, precision, axis, length)
        };
        let mut steps = Vec::from_iter(axes.iter().enumerate().map(step));
        if !(self.family == Family::Real && self.is_inverse) {
            steps.reverse();
        }
        let period = |step: &Step| {
            if let Kind::Cosine(own) = step.kind { own.period(step.length) } else { step.length }
        };
        let points: f64 = steps.iter().map(|step| period(step) as f64).product();
        steps[axes.len() - 1].scale = match (self.normalization, self.is_inverse) {
            (Normalization::Ortho, _) => points.recip().sqrt(),
            (Normalization::Backward, true) | (Normalization::Forward, false) => points.recip(),
            _ => 1.0,
        };
        Ok(steps)
    }
}

/// A [`Transform`] that keeps the tables of each length that it has met, so that later calls only queue work.
///
/// It is cheap to clone, and any number of threads may use one at once.
#[derive(Clone, Debug)]
pub struct TransformPlan {
    transform: Transform,
    plans: Arc<Plans>,
}

impl Engine {
    /// Queues a transform into a new row-major array. To repeat one, [plan](Self::plan_transform) it.
    ///
    /// # Errors
    ///
    /// Those of [`TransformPlan::run`].
    pub fn transform(&self, input: impl Into<Expr>, transform: &Transform) -> Result<Array> {
        self.plan_transform(transform.clone())?.run(input)
    }

    /// Plans a transform for inputs of any type and shape.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for a cosine or sine transform of no known type, and [`Error::Unsupported`] on a backend
    /// with no signal processing.
    pub fn plan_transform(&self, transform: Transform) -> Result<TransformPlan> {
        if let Family::Cosine(number @ (0 | 5..)) | Family::Sine(number @ (0 | 5..)) = transform.family {
            return Err(Error::InvalidArgument(format!(
                "a cosine or sine transform has a type from 1 to 4, not {number}"
            )));
        }
        Ok(TransformPlan { transform, plans: Arc::new(Plans::new(self)?) })
    }
}

impl TransformPlan {
    /// Queues the transform into a new row-major array.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] for an axis that is missing, repeated or of no points; [`Error::WrongType`] for a complex
    /// input to [`rfft`](Transform::rfft); [`Error::TooLarge`] past [`DftShape::MAX_LENGTH`](crate::DftShape::MAX_LENGTH)
    /// points, or 32 arrays in a pass; and those of [`Engine::evaluate`].
    pub fn run(&self, input: impl Into<Expr>) -> Result<Array> {
        self.call(input.into(), None)
    }

    /// [`run`](Self::run) into `output`, to whose type the results [convert](Engine::convert). It may be an array of either
    /// expression, if that has the results' shape.
    ///
    /// # Errors
    ///
    /// As for that, and [`Error::Overlap`] if `output` shares memory with an input in any other way.
    pub fn run_into(&self, input: impl Into<Expr>, output: &Array) -> Result<()> {
        self.call(input.into(), Some(output)).map(drop)
    }

    fn call(&self, input: Expr, output: Option<&Array>) -> Result<Array> {
        let (Self { transform, plans }, engine) = (self, &self.plans.engine);
        let source = Source::new(engine, "a transform's input", input)?;
        if transform.family == Family::Real && !transform.is_inverse && !source.is_real() {
            return Err(Error::WrongType { what: "a real transform's input", actual: source.element });
        }
        let precision = precision_for(source.element.scalar());
        let steps = transform.steps(&source.shape, precision)?;
        let is_by_parts = matches!(steps[0].kind, Kind::Cosine(_)) && !source.is_real();
        let value =
            if is_by_parts { ElementType::Complex(precision) } else { steps[steps.len() - 1].given().0 };
        let shape = chain::shape_after(&steps, &source.shape);
        let sink = Sink::new(engine, transform.store.as_ref(), (value, &shape), output)?;
        let source = source.apart_from(engine, &sink.array, true)?;
        match is_by_parts {
            true => self.by_parts(&steps, &source, &sink),
            false => chain::run(plans, &steps, source, None, &sink),
        }?;
        Ok(sink.array)
    }

    fn by_parts(&self, steps: &[Step], source: &Source, sink: &Sink) -> Result<()> {
        let part = |part: fn(Expr) -> Expr| {
            chain::result_of(&self.plans, steps, source.map(steps[0].given().0, part))
        };
        let value = Expr::complex(part(Expr::re)?, part(Expr::im)?);
        let stored = sink.store.as_ref().map(|store| substituted(&store.expr, &value));
        self.plans.engine.evaluate_into(stored.unwrap_or(value), &sink.array)
    }
}
