//! FFTs beside the vendor's and VkFFT, and how long planning them takes.

use rayon::prelude::*;
use wavelane::{DftStorage, Engine, Real};
use wavelane_catalogue::data::random;
use wavelane_catalogue::fft::{Batch, Transform};

use crate::device::Device;
use crate::peer::{Peer, Prepared, slot};
use crate::race::{Clocks, DEVICE, Entrant, HOST};
use crate::sheet::{Sheet, label};

pub const METHOD: &str = "Forward and out of place, on the device's clock. A batch repeats one signal at three \
    scales. The error is the worst relative L2 error against the oracle's 30-digit spectrum: of every transform \
    for Wavelane, and of the first, the middle and the last for a peer.";
pub const PLANNING_METHOD: &str = "One run on the host's clock, on a device that has just been opened. Cold is \
    without Wavelane's disk cache, and with a driver's cache that was empty when the part began. Each plan must \
    then transform a batch rightly.";

/// The peers are held to no bound of ours, so this only has to tell a right result from a wrong one.
pub const PEERS_BOUNDS: f64 = 8.0;
const BATCH_BYTES: usize = 512 << 20;
/// The disk cache is meant to make planning quick up to this length.
const LONGEST_FROM_CACHE: usize = 65_536;

/// A transform, and its name in a row. A batch of 0 stands for as many as fit.
pub type Case = (String, Transform);

pub fn complex(lengths: &[usize]) -> Case {
    (Vec::from_iter(lengths.iter().map(usize::to_string)).join(" × "), Transform::new(lengths, 0))
}

pub fn shapes() -> Vec<Case> {
    let real =
        |length| (format!("real {length}"), Transform { storage: DftStorage::Real, ..complex(&[length]).1 });
    let alone = ("one of 32768".into(), Transform::new(&[32_768], 1));
    vec![real(4096), real(1 << 20), complex(&[1024; 2]), complex(&[4096; 2]), complex(&[256; 3]), alone]
}

/// Thirty lengths uniform up to 2²⁰.
pub fn random_lengths(seed: u32) -> Vec<Case> {
    (0..30).map(|draw| complex(&[1 + random(u64::from(seed) << 8 | draw) as usize % (1 << 20)])).collect()
}

/// As many transforms as fit `bytes`, and at least one.
pub fn filling<T: Real>((_, transform): &Case, bytes: usize) -> Batch<T> {
    let fitting = (bytes / (transform.scalars()[0] * size_of::<T>())).max(1);
    Batch::new(Transform {
        batch: if transform.batch == 0 { fitting } else { transform.batch },
        ..transform.clone()
    })
}

pub fn run<T: Real>(sheet: &mut Sheet, peers: &[&Peer], cases: &[Case]) {
    let bytes = sheet.shrunk(BATCH_BYTES);
    let mut batches: Vec<_> = cases.iter().map(|case| (&case.0, filling::<T>(case, bytes))).collect();
    batches.retain(|(name, batch)| sheet.wants(&label("FFT", name, &batch.benchmark())));
    // The oracle and the compilers take the host far longer than the races take the card, so they
    // work side by side beforehand. A failure shows again in its row.
    let engines: Vec<&Engine> = sheet.devices.iter().map(|device| &device.engine).collect();
    batches.par_iter().for_each(|(_, batch)| {
        let shape = batch.transform.shape(batch.transform.batch);
        let compile = |engine: &&Engine| match batch.transform.storage {
            DftStorage::Real => drop(engine.plan_real_dft::<T>(shape.clone())),
            _ => drop(engine.plan_dft::<T>(shape.clone())),
        };
        engines.par_iter().for_each(compile);
        drop(batch.exact());
    });
    for (name, batch) in batches {
        sheet.race("FFT", name, &batch.benchmark(), DEVICE, || {
            let (work, inputs) = (format!("fft {}", arguments(&batch)), [slot(0, &batch.input)]);
            let prepared: Vec<_> = peers.par_iter().map(|peer| peer.prepare(&work, &inputs)).collect();
            prepared.into_iter().map(|peer| enter(peer, &batch, DEVICE)).collect::<Vec<_>>()
        });
    }
}

/// What follows `fft` in a peer's command.
pub fn arguments<T: Real>(Batch { transform, .. }: &Batch<T>) -> String {
    let lengths = Vec::from_iter(transform.lengths.iter().map(usize::to_string)).join(" ");
    let kind = if transform.storage == DftStorage::Real { "real" } else { "complex" };
    format!("{} {kind} {} {lengths}", T::TYPE, transform.batch)
}

pub fn enter<'a, T: Real>(peer: Prepared<'a>, batch: &'a Batch<T>, clocks: Clocks) -> Entrant<'a> {
    let (count, len) = (batch.transform.batch, batch.transform.scalars()[1]);
    peer.enter((0, ""), clocks, move |peer| {
        [0, count / 2, count - 1].into_iter().try_fold(0.0, |worst, index| {
            Ok(batch.judge(index, &peer.download(index * len..(index + 1) * len)?, PEERS_BOUNDS)?.max(worst))
        })
    })
}

pub fn planning<T: Real>(sheet: &mut Sheet, case: &Case) {
    let (batch, devices) = (filling::<T>(case, sheet.shrunk(BATCH_BYTES)), sheet.devices.clone());
    let (benchmark, is_short) = (batch.planning(), case.1.points() <= LONGEST_FROM_CACHE);
    for (work, is_cached) in
        [("cold plan", false)].into_iter().chain(is_short.then_some(("cached plan", true)))
    {
        // Each device is opened afresh, so that no kernel is in memory.
        let open = |device: &Device| {
            if is_cached {
                benchmark.load(&device.engine)?.run()?;
            }
            Ok(benchmark.load(&Device::open(&device.label, is_cached)?.engine)?)
        };
        let enter = |device: &Device| Entrant::of_job(&device.label, HOST, open(device));
        sheet.row(label(work, &case.0, &benchmark), || devices.iter().map(enter).collect());
    }
}
