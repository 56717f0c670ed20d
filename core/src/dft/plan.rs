//! Typed plans: one type for each way of storing the numbers.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Direction::{self, Forward, Inverse};
use super::{DftProblem, DftRequest, DftShape, DftStorage, PlanSummary, RawDftPlan};
use crate::graph::recording;
use crate::{Checked, Complex, Engine, Input, Output, Owner, RawView, Real, Result};

#[derive(Clone)]
struct Planned {
    problem: Arc<Checked<DftProblem>>,
    plan: Arc<dyn RawDftPlan>,
    owner: Owner,
}

impl Planned {
    fn new<T: Real>(engine: &Engine, shape: &DftShape, storage: DftStorage) -> Result<Self> {
        engine.info().require(T::TYPE)?;
        let _span =
            tracing::debug_span!(target: "wavelane", "plan_dft", device = engine.info().id, ?shape).entered();
        let problem = Arc::new(shape.check(T::TYPE.scalar(), storage)?);
        let plan = engine.backend().dft().plan(&problem)?.into();
        Ok(Self { problem, plan, owner: engine.queue().owner() })
    }

    fn run(&self, direction: Direction, signal: Option<&[&RawView]>, spectrum: &[&RawView]) -> Result<()> {
        let _span =
            tracing::debug_span!(target: "wavelane", "dft", ?direction, len = spectrum[0].len()).entered();
        let owned = |views: &[&RawView]| views.iter().copied().cloned().collect();
        let request = DftRequest::new(self.problem.clone(), direction, signal.map(owned), owned(spectrum));
        let request = request.check(self.owner)?;
        if recording::is_recording(self.owner) {
            let plan = self.plan.clone();
            return recording::keep(move |_| plan.execute(&request));
        }
        self.plan.execute(&request)
    }
}

impl fmt::Debug for Planned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.plan.summary().fmt(f)
    }
}

macro_rules! plans {
    ($($(#[$doc:meta])* $plan:ident: $storage:ident, $(#[$make_doc:meta])* $make:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// A plan is cheap to clone, and any number of threads may use one at once. Out of place,
        /// it leaves its input untouched.
        #[derive(Clone, Debug)]
        pub struct $plan<T>(Planned, PhantomData<T>);

        impl Engine {
            $(#[$make_doc])*
            pub fn $make<T: Real>(&self, shape: DftShape) -> Result<$plan<T>> {
                Ok($plan(Planned::new::<T>(self, &shape, DftStorage::$storage)?, PhantomData))
            }
        }

        impl<T> $plan<T> {
            /// The plan's passes, radices and memory.
            pub fn summary(&self) -> &PlanSummary {
                self.0.plan.summary()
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
    pub fn forward(
        &self,
        signal: &impl Input<Complex<T>>,
        spectrum: &mut impl Output<Complex<T>>,
    ) -> Result<()> {
        self.0.run(Forward, Some(&[signal.raw()]), &[spectrum.raw()])
    }

    /// Queues the inverse transform of `spectrum` into `signal`.
    pub fn inverse(
        &self,
        spectrum: &impl Input<Complex<T>>,
        signal: &mut impl Output<Complex<T>>,
    ) -> Result<()> {
        self.0.run(Inverse, Some(&[signal.raw()]), &[spectrum.raw()])
    }

    /// Replaces a signal with its spectrum. Both have the spectrum's layout.
    pub fn forward_in_place(&self, data: &mut impl Output<Complex<T>>) -> Result<()> {
        self.0.run(Forward, None, &[data.raw()])
    }

    /// Replaces a spectrum with its signal. Both have the spectrum's layout.
    pub fn inverse_in_place(&self, data: &mut impl Output<Complex<T>>) -> Result<()> {
        self.0.run(Inverse, None, &[data.raw()])
    }
}

impl<T: Real> SplitDftPlan<T> {
    /// Queues the transform of `signal` into `spectrum`.
    pub fn forward(
        &self,
        signal: (&impl Input<T>, &impl Input<T>),
        spectrum: (&mut impl Output<T>, &mut impl Output<T>),
    ) -> Result<()> {
        self.0.run(Forward, Some(&[signal.0.raw(), signal.1.raw()]), &[spectrum.0.raw(), spectrum.1.raw()])
    }

    /// Queues the inverse transform of `spectrum` into `signal`.
    pub fn inverse(
        &self,
        spectrum: (&impl Input<T>, &impl Input<T>),
        signal: (&mut impl Output<T>, &mut impl Output<T>),
    ) -> Result<()> {
        self.0.run(Inverse, Some(&[signal.0.raw(), signal.1.raw()]), &[spectrum.0.raw(), spectrum.1.raw()])
    }

    /// Replaces a signal with its spectrum. Both have the spectrum's layout.
    pub fn forward_in_place(&self, re: &mut impl Output<T>, im: &mut impl Output<T>) -> Result<()> {
        self.0.run(Forward, None, &[re.raw(), im.raw()])
    }

    /// Replaces a spectrum with its signal. Both have the spectrum's layout.
    pub fn inverse_in_place(&self, re: &mut impl Output<T>, im: &mut impl Output<T>) -> Result<()> {
        self.0.run(Inverse, None, &[re.raw(), im.raw()])
    }
}

impl<T: Real> RealDftPlan<T> {
    /// Queues the transform of `signal` into `spectrum`.
    pub fn forward(&self, signal: &impl Input<T>, spectrum: &mut impl Output<Complex<T>>) -> Result<()> {
        self.0.run(Forward, Some(&[signal.raw()]), &[spectrum.raw()])
    }

    /// Queues the inverse transform of `spectrum` into `signal`. As in NumPy, the imaginary parts
    /// of bin 0 and, for an even length, bin `N/2` are ignored.
    pub fn inverse(&self, spectrum: &impl Input<Complex<T>>, signal: &mut impl Output<T>) -> Result<()> {
        self.0.run(Inverse, Some(&[signal.raw()]), &[spectrum.raw()])
    }

    /// Replaces a signal with its spectrum. As in FFTW, each row of `N` reals starts where its row
    /// of `N/2 + 1` bins will; write it through
    /// [`components_mut`](crate::Buffer::components_mut).
    pub fn forward_in_place(&self, data: &mut impl Output<Complex<T>>) -> Result<()> {
        self.0.run(Forward, None, &[data.raw()])
    }

    /// Undoes [`forward_in_place`](Self::forward_in_place). The one or two reals that follow each
    /// row are left with no particular value.
    pub fn inverse_in_place(&self, data: &mut impl Output<Complex<T>>) -> Result<()> {
        self.0.run(Inverse, None, &[data.raw()])
    }
}
