//! Float equality, the extrema of a small input and the direct DFT, beside Thrust and plain kernels.

use anyhow::{Context, ensure};
use wavelane::{DftShape, Real, Tolerance};
use wavelane_benches::{nudged, uniform, uniform_complex};
use wavelane_conformance::ExactSpectrum;

use crate::field::{Field, vendor};
use crate::input::Input;
use crate::race::{DEVICE, HOST, exactly, within};
use crate::results::Label;
use crate::sheet::Sheet;

pub const METHOD: &str = "On the device's clock, but for the small input, which is on the host's from call to \
    result. Each result must be the CPU backend's, and a spectrum close to the oracle's.";

const FEW_VALUES: usize = 18_732;
const PAIRS: usize = 100_000_000;
const DIRECT_LENGTH: usize = 32_768;

pub fn run(sheet: &mut Sheet<'_>, field: &Field) {
    few_extrema(sheet, field);
    float_equality::<f32>(sheet, field);
    float_equality::<f64>(sheet, field);
    direct_dft(sheet, field);
}

fn few_extrema(sheet: &mut Sheet<'_>, field: &Field) {
    let input = Input::new(|| uniform::<f32>(FEW_VALUES));
    sheet.row(Label::new::<f32>("extrema, call to result", "uniform", FEW_VALUES), |protocol| {
        let expected = field.host.engine.min_max(&*input.on(&field.host)?)?.context("no extrema")?;
        let thrust = field.vendor.iter().map(|peer| {
            peer.prepare(&format!("minmax {FEW_VALUES}"), &[input.in_slot(0)]).enter(
                (vendor::THRUST, "minmax_element"),
                HOST,
                |peer| exactly(peer.download::<u64>(0..2)? == [expected.min.index, expected.max.index]),
            )
        });
        let ours = field.devices.iter().map(|device| {
            let verify = |_, found| exactly(found == Some(expected));
            device.enter(HOST, || input.on(device), |values| device.engine.min_max(&**values), verify)
        });
        Ok(protocol.race(thrust.chain(ours)))
    });
}

fn float_equality<T: Real>(sheet: &mut Sheet<'_>, field: &Field) {
    let (len, tolerance, host) = (sheet.shrunk(PAIRS), Tolerance::ulps(4), &field.host);
    let left = Input::new(|| uniform::<T>(len));
    let right = Input::new(|| nudged(left.values()));
    let label = |work| Label::new::<T>(work, "a few ULP apart", len);

    sheet.row(label("4-ULP mask").moving(2 * size_of::<T>() + 1), |protocol| {
        let mut mask = host.engine.zeros(len)?;
        host.engine.equal_mask(&*left.on(host)?, &*right.on(host)?, tolerance, &mut mask)?;
        let expected = host.engine.download(&mask)?;
        ensure!(expected.contains(&0) && expected.contains(&1), "the pairs should be of both kinds");
        let thrust = field.vendor.iter().map(|peer| {
            peer.prepare(&format!("mask {len} {}", T::TYPE), &[left.in_slot(0), right.in_slot(1)]).enter(
                (vendor::THRUST, "transform"),
                DEVICE,
                |peer| exactly(peer.download::<u8>(0..len)? == expected),
            )
        });
        let ours = field.devices.iter().map(|device| {
            device.enter(
                DEVICE,
                || Ok((left.on(device)?, right.on(device)?, device.engine.upload(&vec![0xff_u8; len])?)),
                |(left, right, mask)| device.engine.equal_mask(&**left, &**right, tolerance, mask),
                |(_, _, mask), ()| exactly(device.engine.download(&mask)? == expected),
            )
        });
        Ok(protocol.race(thrust.chain(ours)))
    });

    sheet.row(label("ULP summary").moving(2 * size_of::<T>()), |protocol| {
        let expected = host.engine.compare(&*left.on(host)?, &*right.on(host)?, tolerance)?;
        // A copy of one side moves as many bytes as reading both does.
        let copy = field.vendor.iter().map(|peer| {
            peer.prepare(&format!("copy {}", len * size_of::<T>() / size_of::<f32>()), &[left.in_slot(0)])
                .enter((vendor::RUNTIME, "copy of as many bytes"), DEVICE, |peer| {
                    peer.spot_check(left.values())
                })
        });
        let ours = field.devices.iter().map(|device| {
            device.enter(
                DEVICE,
                || Ok((left.on(device)?, right.on(device)?)),
                |(left, right)| device.engine.compare(&**left, &**right, tolerance),
                |_, found| exactly(found == expected),
            )
        });
        Ok(protocol.race(copy.chain(ours)))
    });
}

fn direct_dft(sheet: &mut Sheet<'_>, field: &Field) {
    let len = sheet.shrunk(DIRECT_LENGTH * DIRECT_LENGTH).isqrt();
    let signal = Input::new(|| uniform_complex::<f32>(len));
    sheet.row(Label::new::<f32>("direct DFT", "uniform", len), |protocol| {
        let exact = ExactSpectrum::of(signal.values());
        let plain = field.vendor.iter().map(|peer| {
            peer.prepare(&format!("plain-dft {len}"), &[signal.in_slot(0)]).enter(
                (vendor::RUNTIME, "kernel, one thread a bin"),
                DEVICE,
                |peer| within(exact.relative_error::<f32>(&peer.download(0..len)?), 1e-4),
            )
        });
        let ours = field.devices.iter().map(|device| {
            let (engine, bound) = (&device.engine, 3.0 * f64::from(f32::EPSILON));
            let exact = &exact;
            device.enter(
                DEVICE,
                || {
                    Ok((
                        engine.plan_dft(DftShape::new([len]).direct())?,
                        signal.on(device)?,
                        engine.zeros(len)?,
                    ))
                },
                |(plan, signal, spectrum)| plan.forward(&**signal, spectrum),
                move |(_, _, spectrum), ()| within(exact.relative_error(&engine.download(&spectrum)?), bound),
            )
        });
        Ok(protocol.race(plain.chain(ours)))
    });
}
