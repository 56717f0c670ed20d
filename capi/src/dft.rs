//! Fourier transforms.

use wavelane::{DftShape, ElementType, Engine, Error, Normalization, Real, Result, ScalarType};

use crate::buffer::wl_buffer;
use crate::engine::wl_engine;
use crate::status::{array, chosen, create, destroy, given, guard, wl_status};
use crate::types::{element_of, wl_type};

/// Which direction divides by N.
pub type wl_normalization = u32;
/// wl_normalization, from here to WL_NORM_NONE. This one is the inverse, as in NumPy.
pub const WL_NORM_BACKWARD: wl_normalization = 0;
/// Both, by its square root.
pub const WL_NORM_ORTHO: wl_normalization = 1;
pub const WL_NORM_FORWARD: wl_normalization = 2;
/// Neither, as in cuFFT and FFTW.
pub const WL_NORM_NONE: wl_normalization = 3;

/// Takes whether the transform is forward, the signal and the spectrum.
type Transform = Box<dyn Fn(bool, &wl_buffer, &wl_buffer) -> Result<()> + Send + Sync>;

/// A transform, compiled and ready to run any number of times.
pub struct wl_plan {
    transform: Transform,
    spectrum_len: usize,
}

macro_rules! planner {
    ($name:ident, $make:ident) => {
        fn $name<T: Real>(engine: &Engine, shape: DftShape) -> Result<wl_plan> {
            let plan = engine.$make::<T>(shape)?;
            let spectrum_len = plan.spectrum_len();
            let transform: Transform =
                Box::new(move |forward, signal, spectrum| match (forward, std::ptr::eq(signal, spectrum)) {
                    (true, true) => plan.forward_in_place(&mut spectrum.typed()?),
                    (false, true) => plan.inverse_in_place(&mut spectrum.typed()?),
                    (true, false) => plan.forward(&signal.typed()?, &mut spectrum.typed()?),
                    (false, false) => plan.inverse(&spectrum.typed()?, &mut signal.typed()?),
                });
            Ok(wl_plan { transform, spectrum_len })
        }
    };
}

planner!(plan_complex, plan_dft);
planner!(plan_real, plan_real_dft);

/// Plans `batch` transforms over all `axes` axes of row-major arrays with these lengths.
///
/// The signal is complex, or WL_F32 or WL_F64. A real one has N / 2 + 1 bins along its last axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wl_plan_dft(
    engine: Option<&wl_engine>,
    signal: wl_type,
    lengths: *const usize,
    axes: usize,
    batch: usize,
    normalization: wl_normalization,
    created: *mut *mut wl_plan,
) -> wl_status {
    let make = || {
        let all =
            [Normalization::Backward, Normalization::Ortho, Normalization::Forward, Normalization::None];
        // SAFETY: the caller says that there are so many lengths.
        let shape = DftShape::new(unsafe { array(lengths, axes, "lengths") }?).batch(batch);
        let plan = match element_of(signal)? {
            ElementType::Complex(ScalarType::F32) => plan_complex::<f32>,
            ElementType::Complex(ScalarType::F64) => plan_complex::<f64>,
            ElementType::Scalar(ScalarType::F32) => plan_real::<f32>,
            ElementType::Scalar(ScalarType::F64) => plan_real::<f64>,
            actual => return Err(Error::WrongType { what: "a signal", actual }),
        };
        plan(
            &given(engine, "engine")?.engine,
            shape.normalization(chosen(&all, normalization, "wl_normalization")?),
        )
    };
    // SAFETY: the place is null or writable.
    unsafe { create(created, make) }
}

/// NULL does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wl_plan_free(plan: *mut wl_plan) {
    // SAFETY: the caller gives the handle up.
    unsafe { destroy(plan) }
}

/// The complex elements that the whole batch's spectrum has; 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn wl_plan_spectrum_len(plan: Option<&wl_plan>) -> usize {
    plan.map_or(0, |plan| plan.spectrum_len)
}

/// Queues the forward transform. With one handle for both it is in place, in a complex buffer.
#[unsafe(no_mangle)]
pub extern "C" fn wl_dft_forward(
    plan: Option<&wl_plan>,
    signal: Option<&wl_buffer>,
    spectrum: Option<&wl_buffer>,
) -> wl_status {
    guard(|| (given(plan, "plan")?.transform)(true, given(signal, "signal")?, given(spectrum, "spectrum")?))
}

/// Queues the inverse transform, likewise.
#[unsafe(no_mangle)]
pub extern "C" fn wl_dft_inverse(
    plan: Option<&wl_plan>,
    spectrum: Option<&wl_buffer>,
    signal: Option<&wl_buffer>,
) -> wl_status {
    guard(|| (given(plan, "plan")?.transform)(false, given(signal, "signal")?, given(spectrum, "spectrum")?))
}
