//! FFTs beside the vendor's and VkFFT.

use anyhow::Result;
use rayon::prelude::*;
use wavelane::Real;

use crate::cases::{Case, GPU_BATCH_BYTES};
use crate::field::Field;
use crate::peer::Peer;
use crate::race::DEVICE;
use crate::sheet::Sheet;
use crate::transform::{Batch, Judge, Plan, label, signals};

pub const THOROUGH_METHOD: &str = "Complex, forward and out of place, on the device's clock. The error is the \
    relative L2 error of a batch's last transform, against the oracle's 30-digit spectrum.";
pub const METHOD: &str = "Forward and out of place, on the device's clock. A batch's last transform is \
    checked against the CPU backend's in f64.";

/// Also races VkFFT, and measures the errors exactly.
pub fn run_thoroughly(sheet: &mut Sheet<'_>, field: &Field, cases: &[Case]) {
    let peers: Vec<&Peer> = field.vendor.iter().chain(&field.vkfft).collect();
    for measure in [measure::<f32>, measure::<f64>] {
        measure(sheet, field, &peers, cases, Judge::Oracle);
    }
}

pub fn run(sheet: &mut Sheet<'_>, field: &Field, cases: &[Case]) {
    let peers: Vec<&Peer> = field.vendor.iter().collect();
    for measure in [measure::<f32>, measure::<f64>] {
        measure(sheet, field, &peers, cases, Judge::Host(&field.host.engine));
    }
}

fn measure<T: Real>(sheet: &mut Sheet<'_>, field: &Field, peers: &[&Peer], cases: &[Case], judge: Judge<'_>) {
    let bytes = sheet.shrunk(GPU_BATCH_BYTES);
    let label = |case| label::<T>("FFT", case, bytes);
    let cases: Vec<&Case> = cases.iter().filter(|case| sheet.wants(&label(case))).collect();
    let signals = signals::<T>(&cases, bytes);
    let batches: Vec<_> = cases.iter().map(|case| Batch::new(case, bytes, signals.values(), judge)).collect();

    // References and plans take the host far longer than the races take the card, so they overlap.
    std::thread::scope(|scope| {
        for share in batches.chunks(batches.len().div_ceil(rayon::current_num_threads()).max(1)) {
            scope.spawn(|| share.iter().for_each(Batch::make_reference));
        }
        let plans_of = |batch: &Batch<'_, T>| {
            field
                .devices
                .par_iter()
                .map(|device| Plan::new(&device.engine, batch.case, batch.transforms))
                .collect()
        };
        let plans: Vec<Vec<Result<Plan<T>>>> = batches.par_iter().map(plans_of).collect();

        for (batch, plans) in batches.iter().zip(plans) {
            sheet.row(label(batch.case), |protocol| {
                let (work, inputs) = (format!("fft {}", batch.arguments()), [signals.in_slot(0)]);
                let prepared: Vec<_> = peers.par_iter().map(|peer| peer.prepare(&work, &inputs)).collect();
                let theirs = prepared.into_iter().map(|peer| batch.enter_peer(peer, DEVICE));
                let ours = field.devices.iter().zip(plans);
                Ok(protocol.race(
                    theirs.chain(ours.map(|(device, plan)| batch.enter(device, DEVICE, plan, &signals))),
                ))
            });
        }
    });
}
