//! The parts of the comparison, each of which is run and saved on its own.

use std::num::NonZero;
use std::time::{Instant, SystemTime};

use anyhow::Result;
use clap::ValueEnum;

use crate::cases::Case;
use crate::device::Device;
use crate::field::Field;
use crate::race::Protocol;
use crate::results::{Library, Measured, Setup};
use crate::sheet::Sheet;
use crate::{Arguments, cpu_fft, cpu_reductions, fft, planning, reductions, statistics, transfers};

/// In the order in which they run. Planning is first, while the driver has cached nothing.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// The time to make a plan
    Planning,
    /// Extrema, statistics and sorting, on four kinds of data
    Statistics,
    /// Float equality, the extrema of a small input, and the direct DFT
    Reductions,
    /// Uploads, downloads and a copy on the device
    Transfers,
    /// Batches of complex FFTs
    Fft,
    /// Real, 2-D, 3-D and single transforms
    Shapes,
    /// Thirty random lengths up to 2^20
    Random,
    /// The CPU backend's FFT, on one thread and on all
    CpuFft,
    /// The CPU backend's extrema, moments and ULP summary, beside a plain read of memory
    CpuReductions,
}

impl Part {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    pub fn is_on_cpu(self) -> bool {
        matches!(self, Self::CpuFft | Self::CpuReductions)
    }

    pub fn run(self, field: &Field, arguments: &Arguments) -> Result<Measured> {
        let (setup, started) = (self.setup(field, arguments), Instant::now());
        println!("\n== {}: {setup}", self.name());
        let sheet = &mut Sheet::new(setup.protocol, &arguments.filter, setup.shrink);
        let batches: Vec<Case> = arguments.lengths.iter().copied().map(Case::complex).collect();
        match self {
            Self::Planning => planning::run(sheet, field, &batches),
            Self::Statistics => statistics::run(sheet, field),
            Self::Reductions => reductions::run(sheet, field),
            Self::Transfers => transfers::run(sheet, field),
            Self::Fft => fft::run_thoroughly(sheet, field, &batches),
            Self::Shapes => fft::run(sheet, field, &Case::shapes()),
            Self::Random => fft::run(sheet, field, &Case::random(arguments.seed)),
            Self::CpuFft => cpu_fft::run(sheet, field, &batches)?,
            Self::CpuReductions => cpu_reductions::run(sheet, &field.host)?,
        }
        println!("== {} took {} s", self.name(), started.elapsed().as_secs());
        let date = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        Ok(Measured { date, setup, rows: std::mem::take(&mut sheet.rows) })
    }

    fn setup(self, field: &Field, arguments: &Arguments) -> Setup {
        let (method, peers) = match self {
            Self::Planning => (planning::METHOD, vec![]),
            Self::Statistics => (statistics::METHOD, vec![&field.vendor, &field.boost]),
            Self::Reductions => (reductions::METHOD, vec![&field.vendor]),
            Self::Transfers => (transfers::METHOD, vec![&field.vendor]),
            Self::Fft => (fft::THOROUGH_METHOD, vec![&field.vendor, &field.vkfft]),
            Self::Shapes | Self::Random => (fft::METHOD, vec![&field.vendor]),
            Self::CpuFft => (cpu_fft::METHOD, vec![&field.fftw]),
            Self::CpuReductions => (cpu_reductions::METHOD, vec![]),
        };
        let linked = (self == Self::CpuFft).then(cpu_fft::rustfft_library);
        let programs = peers.into_iter().flatten().flat_map(|peer| peer.libraries.clone());
        let runs = |usual| arguments.runs.map_or(usual, NonZero::get);
        let (protocol, devices) = match self {
            Self::Planning => (Protocol::ONCE, planning::devices(field).collect()),
            _ if self.is_on_cpu() => (Protocol::on_cpu(runs(9)), vec![&field.host]),
            _ => (Protocol::on_gpu(runs(30)), field.devices.iter().collect()),
        };
        let host = field.host.engine.info();
        Setup {
            wavelane: env!("CARGO_PKG_VERSION").into(),
            optimised: !cfg!(debug_assertions),
            processor: host.name.clone(),
            threads: host.capabilities.compute_units,
            devices: devices.into_iter().map(Device::description).collect(),
            peers: linked.into_iter().chain(programs).collect::<Vec<Library>>(),
            method: method.into(),
            protocol,
            shrink: arguments.shrink.get(),
            seed: (self == Self::Random).then_some(arguments.seed),
        }
    }
}
