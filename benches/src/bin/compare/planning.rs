//! How long planning takes, from nothing and from the disk cache.

use std::f64::consts::TAU;

use anyhow::{Context, Result};
use wavelane::{Complex, DftPlan, Engine, Real};
use wavelane_conformance::dft_error_bound;

use crate::cases::{Case, GPU_BATCH_BYTES};
use crate::device::Device;
use crate::field::Field;
use crate::race::{Entrant, HOST, timed, within};
use crate::results::Label;
use crate::sheet::Sheet;

pub const METHOD: &str = "One run on the host's clock, on a device that has just been opened. Cold is without \
    Wavelane's disk cache, and with a driver's cache that was empty when the part began. Each plan must then \
    transform an impulse rightly.";

/// The disk cache is meant to make planning quick up to this length.
const LONGEST_FROM_CACHE: usize = 65_536;
const BINS_CHECKED: usize = 4096;

/// A capped device is left out, since the driver would have cached most of its kernels.
pub fn devices(field: &Field) -> impl Iterator<Item = &Device> {
    field.devices.iter().filter(|device| !device.label.contains('/'))
}

pub fn run(sheet: &mut Sheet<'_>, field: &Field, cases: &[Case]) {
    for case in cases {
        measure::<f32>(sheet, field, case);
        measure::<f64>(sheet, field, case);
    }
}

fn measure<T: Real>(sheet: &mut Sheet<'_>, field: &Field, case: &Case) {
    let batch = case.batch::<T>(sheet.shrunk(GPU_BATCH_BYTES));
    for (work, is_cached) in [("cold plan", false), ("cached plan", true)] {
        if is_cached && case.points() > LONGEST_FROM_CACHE {
            continue;
        }
        sheet.row(Label::new::<T>(work, case, batch * case.points()), |protocol| {
            Ok(protocol.race(devices(field).map(|device| enter::<T>(device, case, batch, is_cached))))
        });
    }
}

fn enter<'a, T: Real>(device: &Device, case: &'a Case, batch: usize, is_cached: bool) -> Entrant<'a> {
    // The device is opened afresh, so that no kernel is in memory.
    let open = || {
        if is_cached {
            device.engine.plan_dft::<T>(case.shape(batch))?;
        }
        Ok((Device::open(&device.label, is_cached)?.engine, None))
    };
    Entrant::new(
        &device.label,
        HOST,
        open(),
        move |(engine, plan), _| {
            let (made, ms) = timed(|| engine.plan_dft::<T>(case.shape(batch)));
            *plan = Some(made?);
            Ok(ms)
        },
        |(engine, plan)| transform_impulse(&engine, &plan.context("it never ran")?, case.points()),
    )
}

/// An impulse at a signal's last point has the spectrum exp(2πi·k/N).
fn transform_impulse<T: Real>(engine: &Engine, plan: &DftPlan<T>, length: usize) -> Result<f64> {
    let (len, bins) = (plan.signal_len(), length.min(BINS_CHECKED));
    let (mut signals, mut spectra) = (engine.zeros(len)?, engine.zeros(len)?);
    engine.write(&[Complex::new(T::nearest(1.0), T::nearest(0.0))], &mut signals.slice_mut(len - 1..)?)?;
    plan.forward(&signals, &mut spectra)?;
    let spectrum = engine.download(&spectra.slice(len - length..len - length + bins)?)?;
    let gap = |(bin, z): (usize, &Complex<T>)| {
        let (sine, cosine) = (TAU * (bin as f64 / length as f64)).sin_cos();
        Complex::<f64>::new(z.re.into() - cosine, z.im.into() - sine).norm_sqr()
    };
    let error = (spectrum.iter().enumerate().map(gap).sum::<f64>() / bins as f64).sqrt();
    // An angle of up to 2π is itself rounded by a few ε.
    within(error, dft_error_bound::<T>(length) + 4.0 * f64::EPSILON)
}
