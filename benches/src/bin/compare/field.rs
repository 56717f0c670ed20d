//! The contenders that this machine has.

use std::path::PathBuf;

use anyhow::Result;
use wavelane::DeviceKind;

use crate::arguments::{Arguments, Part};
use crate::device::Device;
use crate::peer::Peer;

pub struct Field {
    pub host: Device,
    pub devices: Vec<Device>,
    /// cuFFT, CUB, Thrust and CUDA, or AMD's four in the same order.
    pub vendor: Option<Peer>,
    pub vkfft: Option<Peer>,
    pub boost: Option<Peer>,
    pub fftw: Option<Peer>,
    /// A process for its plain calls, and one for `torch.compile`, since each holds one call at a time.
    pub pytorch: [Option<Peer>; 2],
    pub cupy: Option<Peer>,
    /// NumPy and numexpr.
    pub numpy: Option<Peer>,
    pub scipy: Option<Peer>,
}

/// The places of the vendor's libraries in its peer's list.
pub mod vendor {
    pub const PRIMITIVES: usize = 1;
    pub const THRUST: usize = 2;
    pub const RUNTIME: usize = 3;
}

impl Field {
    /// Opens and starts only what `parts` need.
    pub fn assemble(arguments: &Arguments, parts: &[Part]) -> Result<Self> {
        let labels = match &arguments.devices[..] {
            _ if parts.iter().all(|part| part.is_on_cpu()) => Vec::new(),
            [] => ["hip", "opencl"].into_iter().filter(|name| has_gpu(name)).map(String::from).collect(),
            named => named.to_vec(),
        };
        let devices = labels.iter().map(|label| Device::open(label, true)).collect::<Result<Vec<_>>>()?;
        let on_gpu = |part| !devices.is_empty() && parts.contains(&part);
        let has_peer = |part: Part| {
            !matches!(part, Part::Planning | Part::Resident | Part::Jobs | Part::Signal) && !part.is_on_cpu()
        };
        let races_on_gpu = parts.iter().any(|&part| on_gpu(part) && has_peer(part));
        let has_python = on_gpu(Part::Jobs) || on_gpu(Part::Signal);
        Ok(Self {
            host: Device::cpu(None)?,
            vendor: start(races_on_gpu, &arguments.vendor),
            vkfft: start(on_gpu(Part::Fft) || on_gpu(Part::Signal), &arguments.vkfft),
            boost: start(on_gpu(Part::Sort), &arguments.boost),
            fftw: start(parts.contains(&Part::CpuFft), &arguments.fftw),
            pytorch: [has_python, on_gpu(Part::Jobs)].map(|is_needed| start(is_needed, &arguments.pytorch)),
            cupy: start(has_python, &arguments.cupy),
            numpy: start(parts.contains(&Part::CpuJobs), &arguments.numpy),
            scipy: start(parts.contains(&Part::CpuSignal), &arguments.scipy),
            devices,
        })
    }
}

fn has_gpu(backend: &str) -> bool {
    wavelane::devices_of(backend).devices.iter().any(|device| device.kind == DeviceKind::Gpu)
}

fn start<'a>(is_needed: bool, programs: impl IntoIterator<Item = &'a PathBuf>) -> Option<Peer> {
    programs.into_iter().filter(|_| is_needed).find_map(|program| {
        Peer::start(program)
            .inspect_err(|error| eprintln!("Leaving out {}: {error:#}", program.display()))
            .ok()
    })
}
