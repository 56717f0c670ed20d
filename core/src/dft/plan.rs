//! Typed plans: one type for each way of storing the numbers.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Direction::{self, Forward, Inverse};
use super::{DftProblem, DftRequest, DftShape, DftStorage, PlanSummary, RawDftPlan};
use crate::graph::recording;
use crate::{Array, Arrays, Checked, Complex, ElementType, Engine, Input, Output, Real, Result, ScalarType};

/// A transform whose precision and storage are known at run time. The typed plans are faces of it.
#[derive(Clone)]
pub struct ArrayDftPlan {
    problem: Arc<Checked<DftProblem>>,
    plan: Arc<dyn RawDftPlan>,
    engine: Engine,
}

impl Arrays<'_> {
    /// Plans transforms in the precision of `f32` or `f64`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) or [`Error::TooLarge`](crate::Error::TooLarge) for a
    /// shape that cannot be transformed, and those of [every operation](Arrays#errors).
    pub fn plan_dft(
        self,
        shape: &DftShape,
        precision: ScalarType,
        storage: DftStorage,
    ) -> Result<ArrayDftPlan> {
        let engine = self.0.clone();
        engine.info().require(ElementType::Scalar(precision))?;
        let _span =
            tracing::debug_span!(target: "wavelane", "plan_dft", device = engine.info().id, ?shape).entered();
        let problem = Arc::new(shape.check(precision, storage)?);
        let plan = engine.backend().dft().plan(&problem)?.into();
        Ok(ArrayDftPlan { problem, plan, engine })
    }
}

impl ArrayDftPlan {
    /// The shape, resolved into lengths and strides.
    pub fn problem(&self) -> &DftProblem {
        &self.problem
    }

    /// The plan's passes, radices and memory.
    pub fn summary(&self) -> &PlanSummary {
        self.plan.summary()
    }

    /// Queues a transform. Each side is one array, or for split storage two, whose elements in row-major order
    /// are laid out as the plan's shape says. With no `signal`, it is in place in `spectrum`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn run(&self, direction: Direction, signal: Option<&[&Array]>, spectrum: &[&Array]) -> Result<()> {
        let len = spectrum.first().map_or(0, |array| array.len());
        let _span = tracing::debug_span!(target: "wavelane", "dft", ?direction, len).entered();
        let (inputs, outputs) = match (direction, signal) {
            (Inverse, Some(signal)) => (spectrum, signal),
            _ => (signal.unwrap_or_default(), spectrum),
        };
        // A caller's layout may leave gaps, which keep what they held.
        let DftShape { signal_layout, spectrum_layout, .. } = &self.problem.shape;
        let is_read = signal.is_none() || signal_layout.is_some() || spectrum_layout.is_some();
        self.engine.arrays().call(|call| {
            let inputs = inputs.iter().map(|array| call.input(array)).collect::<Result<Vec<_>>>()?;
            let outputs =
                outputs.iter().map(|array| if is_read { call.update(array) } else { call.output(array) });
            let (signal, spectrum) = match (direction, signal, outputs.collect::<Result<_>>()?) {
                (Inverse, Some(_), outputs) => (Some(outputs), inputs),
                (_, signal, outputs) => (signal.map(|_| inputs), outputs),
            };
            let owner = self.engine.queue().owner();
            let request = DftRequest::new(self.problem.clone(), direction, signal, spectrum).check(owner)?;
            if recording::is_recording(owner) {
                let plan = self.plan.clone();
                return recording::keep(move |_| plan.execute(&request));
            }
            self.plan.execute(&request)
        })
    }
}

impl fmt::Debug for ArrayDftPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}

macro_rules! plans {
    ($($(#[$doc:meta])* $plan:ident: $storage:ident, $(#[$make_doc:meta])* $make:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// A plan is cheap to clone, and any number of threads may use one at once. Out of place,
        /// it leaves its input untouched.
        #[derive(Clone, Debug)]
        pub struct $plan<T>(ArrayDftPlan, PhantomData<T>);

        impl Engine {
            $(#[$make_doc])*
            ///
            /// # Errors
            ///
            /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) or
            /// [`Error::TooLarge`](crate::Error::TooLarge) for a shape that cannot be transformed, and those of
            /// [every operation](Arrays#errors).
            pub fn $make<T: Real>(&self, shape: DftShape) -> Result<$plan<T>> {
                Ok($plan(self.arrays().plan_dft(&shape, T::TYPE.scalar(), DftStorage::$storage)?, PhantomData))
            }
        }

        impl<T> $plan<T> {
            /// The plan's passes, radices and memory.
            pub fn summary(&self) -> &PlanSummary {
                self.0.summary()
            }

            /// Elements in a signal's buffer. With a layout of the caller's, it may have more.
            pub fn signal_len(&self) -> usize {
                self.0.problem.signal_span
            }

            /// Elements in a spectrum's buffer. With a layout of the caller's, it may have more.
            pub fn spectrum_len(&self) -> usize {
                self.0.problem.spectrum_span
            }
        }
    )*};
}

plans! {
    /// A transform between buffers of [`Complex`] numbers.
    DftPlan: Interleaved,
    /// Plans transforms of complex data.
    #[doc(alias = "fft")]
    plan_dft;

    /// A transform of complex numbers kept as pairs of buffers: real parts, imaginary parts.
    SplitDftPlan: Split,
    /// Plans transforms of complex data whose real and imaginary parts are separate arrays.
    plan_split_dft;

    /// A transform between a real signal and the `N/2 + 1` bins that determine its spectrum.
    RealDftPlan: Real,
    /// Plans transforms of real data.
    #[doc(alias = "rfft")]
    plan_real_dft;
}

impl<T: Real> DftPlan<T> {
    /// Queues the transform of `signal` into `spectrum`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn forward(
        &self,
        signal: &impl Input<Complex<T>>,
        spectrum: &mut impl Output<Complex<T>>,
    ) -> Result<()> {
        self.0.run(Forward, Some(&[signal.array()]), &[spectrum.array()])
    }

    /// Queues the inverse transform of `spectrum` into `signal`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn inverse(
        &self,
        spectrum: &impl Input<Complex<T>>,
        signal: &mut impl Output<Complex<T>>,
    ) -> Result<()> {
        self.0.run(Inverse, Some(&[signal.array()]), &[spectrum.array()])
    }

    /// Replaces a signal with its spectrum. Both have the spectrum's layout.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) if the plan's layouts do not allow it, and those
    /// of [every operation](Arrays#errors).
    pub fn forward_in_place(&self, data: &mut impl Output<Complex<T>>) -> Result<()> {
        self.0.run(Forward, None, &[data.array()])
    }

    /// Replaces a spectrum with its signal. Both have the spectrum's layout.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) if the plan's layouts do not allow it, and those
    /// of [every operation](Arrays#errors).
    pub fn inverse_in_place(&self, data: &mut impl Output<Complex<T>>) -> Result<()> {
        self.0.run(Inverse, None, &[data.array()])
    }
}

impl<T: Real> SplitDftPlan<T> {
    /// Queues the transform of `signal` into `spectrum`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn forward(
        &self,
        signal: (&impl Input<T>, &impl Input<T>),
        spectrum: (&mut impl Output<T>, &mut impl Output<T>),
    ) -> Result<()> {
        self.0.run(
            Forward,
            Some(&[signal.0.array(), signal.1.array()]),
            &[spectrum.0.array(), spectrum.1.array()],
        )
    }

    /// Queues the inverse transform of `spectrum` into `signal`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn inverse(
        &self,
        spectrum: (&impl Input<T>, &impl Input<T>),
        signal: (&mut impl Output<T>, &mut impl Output<T>),
    ) -> Result<()> {
        self.0.run(
            Inverse,
            Some(&[signal.0.array(), signal.1.array()]),
            &[spectrum.0.array(), spectrum.1.array()],
        )
    }

    /// Replaces a signal with its spectrum. Both have the spectrum's layout.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) if the plan's layouts do not allow it, and those
    /// of [every operation](Arrays#errors).
    pub fn forward_in_place(&self, re: &mut impl Output<T>, im: &mut impl Output<T>) -> Result<()> {
        self.0.run(Forward, None, &[re.array(), im.array()])
    }

    /// Replaces a spectrum with its signal. Both have the spectrum's layout.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) if the plan's layouts do not allow it, and those
    /// of [every operation](Arrays#errors).
    pub fn inverse_in_place(&self, re: &mut impl Output<T>, im: &mut impl Output<T>) -> Result<()> {
        self.0.run(Inverse, None, &[re.array(), im.array()])
    }
}

impl<T: Real> RealDftPlan<T> {
    /// Queues the transform of `signal` into `spectrum`.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn forward(&self, signal: &impl Input<T>, spectrum: &mut impl Output<Complex<T>>) -> Result<()> {
        self.0.run(Forward, Some(&[signal.array()]), &[spectrum.array()])
    }

    /// Queues the inverse transform of `spectrum` into `signal`. As in NumPy, the imaginary parts
    /// of bin 0 and, for an even length, bin `N/2` are ignored.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn inverse(&self, spectrum: &impl Input<Complex<T>>, signal: &mut impl Output<T>) -> Result<()> {
        self.0.run(Inverse, Some(&[signal.array()]), &[spectrum.array()])
    }

    /// Replaces a signal with its spectrum. As in FFTW, each row of `N` reals starts where its row
    /// of `N/2 + 1` bins will; write it through
    /// [`components_mut`](crate::Buffer::components_mut).
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) if the plan's layouts do not allow it, and those
    /// of [every operation](Arrays#errors).
    pub fn forward_in_place(&self, data: &mut impl Output<Complex<T>>) -> Result<()> {
        self.0.run(Forward, None, &[data.array()])
    }

    /// Undoes [`forward_in_place`](Self::forward_in_place). The one or two reals that follow each
    /// row are left with no particular value.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) if the plan's layouts do not allow it, and those
    /// of [every operation](Arrays#errors).
    pub fn inverse_in_place(&self, data: &mut impl Output<Complex<T>>) -> Result<()> {
        self.0.run(Inverse, None, &[data.array()])
    }
}
