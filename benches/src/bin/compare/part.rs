//! The parts of the comparison, each of which is run and saved on its own.

use std::num::NonZero;
use std::time::{Instant, SystemTime};

use anyhow::Result;

use crate::arguments::{Arguments, Part};
use crate::device::Device;
use crate::field::Field;
use crate::results::{Measured, Protocol, Setup};
use crate::sheet::Sheet;
use crate::{cpu, fft, gpu, jobs, skewed, sort};

pub fn run(part: Part, field: &Field, arguments: &Arguments) -> Result<Measured> {
    let (method, peers) = match part {
        Part::Planning => (fft::PLANNING_METHOD, vec![]),
        Part::Statistics => (gpu::STATISTICS_METHOD, vec![&field.vendor]),
        Part::Skewed => (skewed::METHOD, vec![&field.vendor]),
        Part::Sort => (sort::METHOD, vec![&field.vendor, &field.boost]),
        Part::Reductions => (gpu::REDUCTIONS_METHOD, vec![&field.vendor]),
        Part::Transfers => (gpu::TRANSFERS_METHOD, vec![&field.vendor]),
        Part::Resident => (gpu::RESIDENT_METHOD, vec![]),
        Part::Jobs => (jobs::METHOD, vec![&field.pytorch[0], &field.cupy]),
        Part::Signal => (jobs::signal::METHOD, vec![&field.pytorch[0], &field.cupy, &field.vkfft]),
        Part::Fft => (fft::METHOD, vec![&field.vendor, &field.vkfft]),
        Part::Random => (fft::METHOD, vec![&field.vendor]),
        Part::Shapes | Part::Mixed => (fft::SHAPES_METHOD, vec![&field.vendor]),
        Part::CpuFft => (cpu::FFT_METHOD, vec![&field.fftw]),
        Part::CpuReductions => (cpu::REDUCTIONS_METHOD, vec![]),
        Part::CpuJobs => (jobs::CPU_METHOD, vec![&field.numpy]),
        Part::CpuSignal => (jobs::signal::CPU_METHOD, vec![&field.scipy]),
    };
    let peers: Vec<_> = peers.into_iter().flatten().collect();
    let (runs, mut devices) = (|usual| arguments.runs.map_or(usual, NonZero::get), field.devices.clone());
    let protocol = match part {
        Part::Planning => {
            // The driver would have cached most of a capped device's kernels.
            devices.retain(|device| !device.label.contains('/'));
            Protocol { warm_ups: 0, runs: 1, primed_under_ms: 0.0 }
        }
        _ if part.is_on_cpu() => {
            devices = vec![field.host.clone()];
            Protocol { warm_ups: 1, runs: runs(9), primed_under_ms: 0.0 }
        }
        // Some of the peers' calls take a good part of a second.
        Part::Jobs | Part::Signal => Protocol { warm_ups: 2, runs: runs(9), primed_under_ms: 15.0 },
        _ => Protocol { warm_ups: 3, runs: runs(30), primed_under_ms: 15.0 },
    };
    let linked = (part == Part::CpuFft).then(cpu::rustfft_library);
    let setup = Setup {
        wavelane: env!("CARGO_PKG_VERSION").into(),
        optimised: !cfg!(debug_assertions),
        processor: field.host.engine.info().name.clone(),
        threads: field.host.threads() as u32,
        devices: devices.iter().map(Device::description).collect(),
        peers: linked.into_iter().chain(peers.iter().flat_map(|peer| peer.libraries.clone())).collect(),
        method: method.into(),
        protocol,
        shrink: arguments.shrink.get(),
        seed: matches!(part, Part::Random | Part::Mixed | Part::Sort).then_some(arguments.seed),
    };
    println!("\n== {}: {setup}", part.name());
    let (filters, started) = (arguments.filter.clone(), Instant::now());
    let mut sheet = Sheet { protocol, devices, filters, shrink: setup.shrink, rows: Vec::new() };
    let cases = match part {
        Part::Shapes => fft::shapes(),
        Part::Random => fft::random_lengths(arguments.seed),
        Part::Mixed => fft::random_shapes(arguments.seed),
        _ => arguments.lengths.iter().map(|&length| fft::complex(&[length])).collect(),
    };
    match part {
        Part::Planning => cases.iter().chain(&fft::hard_plans()).for_each(|case| {
            fft::planning::<f32>(&mut sheet, case);
            fft::planning::<f64>(&mut sheet, case);
        }),
        Part::Statistics => gpu::statistics(&mut sheet, field),
        Part::Skewed => skewed::run(&mut sheet, field.vendor.as_ref()),
        Part::Sort => sort::run(&mut sheet, field, arguments.seed),
        Part::Reductions => gpu::reductions(&mut sheet, field.vendor.as_ref()),
        Part::Transfers => gpu::transfers(&mut sheet, field.vendor.as_ref()),
        Part::Resident => gpu::resident(&mut sheet),
        Part::Jobs => jobs::run(&mut sheet, field),
        Part::Signal => jobs::signal::run(&mut sheet, field),
        Part::Fft | Part::Shapes | Part::Random | Part::Mixed => {
            fft::run::<f32>(&mut sheet, &peers, &cases);
            fft::run::<f64>(&mut sheet, &peers, &cases);
        }
        Part::CpuFft => {
            let mut devices = vec![Device::cpu(Some(1))?, field.host.clone()];
            devices.dedup_by_key(|device| device.threads());
            for case in &cases {
                cpu::fft::<f32>(&mut sheet, field.fftw.as_ref(), &devices, case);
                cpu::fft::<f64>(&mut sheet, field.fftw.as_ref(), &devices, case);
            }
        }
        Part::CpuReductions => cpu::reductions(&mut sheet)?,
        Part::CpuJobs => jobs::run_on_cpu(&mut sheet, field),
        Part::CpuSignal => jobs::signal::run_on_cpu(&mut sheet, field),
    }
    println!("== {} took {} s", part.name(), started.elapsed().as_secs());
    let date = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    Ok(Measured { date, setup, rows: sheet.rows })
}
