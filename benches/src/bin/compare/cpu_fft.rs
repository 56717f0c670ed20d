//! The CPU backend's FFT beside RustFFT and FFTW, on one thread and on all.

use anyhow::Result;
use rayon::prelude::*;
use rustfft::num_complex::Complex as TheirComplex;
use rustfft::{FftNum, FftPlanner};
use wavelane::{Complex, Real};

use crate::cases::Case;
use crate::cpu_reductions::huge_pages;
use crate::device::Device;
use crate::field::Field;
use crate::race::{Entrant, HOST, timed};
use crate::results::Library;
use crate::sheet::Sheet;
use crate::transform::{Batch, Judge, Plan, label, signals};

pub const METHOD: &str = "Complex, forward and out of place, on huge pages and the host's clock. Each thread of \
    RustFFT and FFTW takes an equal share of the batch, and FFTW's own threads share transforms too few to go \
    round. FFTW plans with `FFTW_MEASURE`, for up to 10 s. The error is the relative L2 error of a batch's last \
    transform, against the oracle's 30-digit spectrum.";

const BATCH_BYTES: usize = 64 << 20;

pub fn rustfft_library() -> Library {
    Library { name: "RustFFT".into(), version: env!("RUSTFFT_VERSION").into(), device: "the host".into() }
}

pub fn run(sheet: &mut Sheet<'_>, field: &Field, cases: &[Case]) -> Result<()> {
    let single = Device::cpu(Some(1))?;
    let mut devices = vec![&single, &field.host];
    devices.dedup_by_key(|device| threads(device));
    for case in cases {
        measure::<f32>(sheet, field, &devices, case);
        measure::<f64>(sheet, field, &devices, case);
    }
    Ok(())
}

fn threads(device: &Device) -> usize {
    device.engine.info().capabilities.compute_units as usize
}

fn measure<T: Real + FftNum>(sheet: &mut Sheet<'_>, field: &Field, devices: &[&Device], case: &Case) {
    let bytes = sheet.shrunk(BATCH_BYTES);
    let signals = signals::<T>(&[case], bytes);
    let batch = std::cell::LazyCell::new(|| Batch::new(case, bytes, signals.values(), Judge::Oracle));
    for device in devices {
        let threads = threads(device);
        let work =
            if threads == 1 { "FFT on one thread".into() } else { format!("FFT on {threads} threads") };
        sheet.row(label::<T>(&work, case, bytes), |protocol| {
            let work = format!("fft {threads} {}", batch.arguments());
            let fftw = field
                .fftw
                .iter()
                .map(|fftw| batch.enter_peer(fftw.prepare(&work, &[signals.in_slot(0)]), HOST));
            let plan = Plan::<T>::new(&device.engine, case, batch.transforms);
            let route = match &plan {
                Ok(Plan::Complex(plan)) => plan.summary().passes.first().map(|pass| pass.method.to_string()),
                _ => None,
            };
            let ours = batch.enter(device, HOST, plan, &signals).note(route);
            Ok(protocol
                .race([rustfft(&batch, signals.values(), threads)].into_iter().chain(fftw).chain([ours])))
        });
    }
}

fn rustfft<'a, T: Real + FftNum>(
    batch: &'a Batch<'_, T>,
    signals: &[Complex<T>],
    threads: usize,
) -> Entrant<'a> {
    let fft = FftPlanner::<T>::new().plan_fft_forward(batch.case.points());
    let share = batch.transforms.div_ceil(threads) * fft.len();
    let zero: TheirComplex<T> = bytemuck::Zeroable::zeroed();
    let mut scratch = vec![vec![zero; fft.get_immutable_scratch_len()]; threads.min(batch.transforms)];
    let memory = huge_pages(size_of_val(signals)).and_then(|mut input| {
        input.copy_from_slice(bytemuck::cast_slice(signals));
        Ok((input, huge_pages(size_of_val(signals))?))
    });
    Entrant::new(
        rustfft_library().name,
        HOST,
        memory,
        move |(input, output), _| {
            let (input, output) = (bytemuck::cast_slice(input), bytemuck::cast_slice_mut(output));
            let ((), ms) = timed(|| match &mut scratch[..] {
                [scratch] => fft.process_immutable_with_scratch(input, output, scratch),
                scratch => (input.par_chunks(share).zip(output.par_chunks_mut(share)).zip(scratch)).for_each(
                    |((input, output), scratch)| fft.process_immutable_with_scratch(input, output, scratch),
                ),
            });
            Ok(ms)
        },
        |(_, output)| batch.judge_peer(&bytemuck::cast_slice(&output)[batch.last_spectrum()]),
    )
    .peer()
}
