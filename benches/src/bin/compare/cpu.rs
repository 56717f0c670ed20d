//! The CPU backend: its FFT beside RustFFT and FFTW, and its reductions beside a plain read of memory.

use anyhow::Result;
use bytemuck::{cast_slice, cast_slice_mut};
use memmap2::MmapMut;
use rayon::prelude::*;
use rustfft::{FftNum, FftPlanner};
use wavelane::{Key, Real, Scalar};
use wavelane_catalogue::data::{self, Data, draw, other_random, random, uniform};
use wavelane_catalogue::fft::Batch;
use wavelane_catalogue::{Benchmark, extrema, float_eq, same, statistics};

use crate::device::Device;
use crate::fft::{self, Case};
use crate::peer::{Peer, slot};
use crate::race::{Entrant, HOST, median, timed};
use crate::results::Library;
use crate::sheet::{Sheet, label};

pub const FFT_METHOD: &str = "Complex, forward and out of place, on huge pages and the host's clock. Each thread \
    of RustFFT and FFTW takes an equal share of the batch, and FFTW's own threads share transforms too few to go \
    round. FFTW plans with `FFTW_MEASURE`, for up to 10 s. The error is the worst relative L2 error of a batch's \
    transforms, against the oracle's 30-digit spectrum.";
pub const REDUCTIONS_METHOD: &str = "On all threads and the host's clock. The plain read is the fastest of \
    several loops that load one word of each cache line, over as many bytes, on huge pages as the backend's \
    buffers are. Each result is held to the oracle's, within the documented bound.";

const FFT_BYTES: usize = 64 << 20;
const READ_BYTES: usize = 512 << 20;
const PIECE_WORDS: usize = 1 << 17;
const LINE_WORDS: usize = 8;
/// How many places of a piece a loop may read at once.
const STREAMS: [usize; 4] = [1, 2, 4, 8];

pub fn rustfft_library() -> Library {
    Library { name: "RustFFT".into(), version: env!("RUSTFFT_VERSION").into(), device: "the host".into() }
}

pub fn fft<T: Real + FftNum>(sheet: &mut Sheet, fftw: Option<&Peer>, devices: &[Device], case: &Case) {
    let batch = fft::filling::<T>(case, sheet.shrunk(FFT_BYTES));
    let benchmark = batch.benchmark();
    for device in devices {
        let threads = device.threads();
        let work =
            if threads == 1 { "FFT on one thread".into() } else { format!("FFT on {threads} threads") };
        sheet.row(label(&work, &case.0, &benchmark), || {
            let work = format!("fft {threads} {}", fft::arguments(&batch));
            let fftw =
                fftw.map(|fftw| fft::enter(fftw.prepare(&work, &[slot(0, &batch.input)]), &batch, HOST));
            let plan = device.engine.plan_dft::<T>(batch.transform.shape(1)).ok();
            let route = plan.and_then(|plan| Some(plan.summary().passes.first()?.method.into()));
            [rustfft(&batch, threads)]
                .into_iter()
                .chain(fftw)
                .chain([device.enter(&benchmark, HOST).note(route)])
                .collect()
        });
    }
}

fn rustfft<T: Real + FftNum>(batch: &Batch<T>, threads: usize) -> Entrant<'_> {
    let (fft, count) =
        (FftPlanner::<T>::new().plan_fft_forward(batch.transform.points()), batch.transform.batch);
    let (share, signals) = (count.div_ceil(threads) * fft.len(), batch.input.as_ref());
    let mut scratch = vec![bytemuck::zeroed_vec(fft.get_immutable_scratch_len()); threads.min(count)];
    let memory = huge_pages(signals.len()).and_then(|mut input| {
        input.copy_from_slice(signals);
        Ok((input, huge_pages(signals.len())?))
    });
    let run = move |(input, output): &mut (MmapMut, MmapMut), _| {
        let (input, output) = (cast_slice(input), cast_slice_mut(output));
        let ((), ms) = timed(|| match &mut scratch[..] {
            [scratch] => fft.process_immutable_with_scratch(input, output, scratch),
            scratch => (input.par_chunks(share).zip(output.par_chunks_mut(share)).zip(scratch)).for_each(
                |((input, output), scratch)| fft.process_immutable_with_scratch(input, output, scratch),
            ),
        });
        Ok(ms)
    };
    let verify = |(_, output): (_, MmapMut)| Ok(batch.judge(0, cast_slice(&output), fft::PEERS_BOUNDS)?);
    Entrant::new(rustfft_library().name, HOST, memory, run, verify).peer()
}

/// Memory of the kind that the CPU backend's buffers have.
fn huge_pages(bytes: usize) -> Result<MmapMut> {
    let memory = MmapMut::map_anon(bytes)?;
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Ok(memory)
}

/// Loads one word of each cache line, which brings in the whole line with the least work.
fn read(memory: &[u8], streams: usize) -> u64 {
    let piece = |piece: &[u64]| {
        let part = piece.len() / streams;
        let line = |at: usize| (0..streams).fold(0, |all, stream| all ^ piece[stream * part + at]);
        (0..part).step_by(LINE_WORDS).fold(0, |all, at| all ^ line(at))
    };
    cast_slice(memory).par_chunks(PIECE_WORDS).map(piece).reduce(|| 0, |a, b| a ^ b)
}

pub fn reductions(sheet: &mut Sheet) -> Result<()> {
    let mut memory = huge_pages(sheet.shrunk(READ_BYTES).next_multiple_of(4096))?;
    let words = cast_slice_mut::<u8, u64>(&mut memory).par_iter_mut();
    words.enumerate().for_each(|(index, word)| *word = random(index as u64));
    let times =
        STREAMS.map(|streams| (median(&mut [(); 5].map(|()| timed(|| read(&memory, streams)).1)), streams));
    let (_, streams) = times.into_iter().fold(times[0], |best, next| if next < best { next } else { best });
    let run = |last: &mut u64, _| {
        let ms;
        (*last, ms) = timed(|| read(&memory, streams));
        Ok(ms)
    };
    let (bytes, lines) = (memory.len(), || (0..memory.len() as u64 / 8).step_by(LINE_WORDS));
    let verify = |last| Ok(same("the sum", last, lines().fold(0, |all, index| all ^ random(index)))?);
    let rows = [
        of_floats::<f32>(bytes),
        of_floats::<f64>(bytes),
        of_kind(bytes, "uniform", |index| random(index as u64) as u8),
        of_kind(bytes, "uniform", |index| random(index as u64) as i16),
        of_kind(bytes, "uniform", |index| random(index as u64) as i32),
        of_kind(bytes, "uniform", |index| random(index as u64) as i64),
    ];
    for (work, kind, benchmark) in rows.into_iter().flatten() {
        sheet.race(work, kind, &benchmark, HOST, || {
            [Entrant::new("a plain read", HOST, Ok(0), run, verify).peer()]
        });
    }
    Ok(())
}

type Rows = Vec<(&'static str, &'static str, Benchmark)>;

fn of_kind<T: Scalar>(
    bytes: usize,
    kind: &'static str,
    value: impl Fn(usize) -> T + Send + Sync + 'static,
) -> Rows {
    let values = Data::of(bytes / size_of::<T>(), value);
    vec![("extrema", kind, extrema::min_max(&values)), ("moments", kind, statistics::moments(&values))]
}

fn of_floats<T: Real>(bytes: usize) -> Rows {
    let with_gaps =
        |index| if other_random(index).is_multiple_of(100) { f32::NAN } else { data::weather_reading(index) };
    let len = bytes / size_of::<T>();
    let by_key = extrema::by("", &uniform::<T>(len), extrema::BOTH, Key::value().abs().into(), extrema::abs);
    let left = uniform::<T>(len / 2);
    let summary = |kind, right| ("ULP summary", kind, float_eq::summary(&[left.clone(), right]));
    let rows = [
        of_kind(bytes, "uniform", draw::<T>),
        of_kind(bytes, "sorted", |index| T::nearest(index as f64)),
        of_kind(bytes, "constant", |_| T::nearest(9.5)),
        of_kind(bytes, "weather-like", |index| T::nearest(data::weather_reading(index).into())),
        of_kind(bytes, "1% NaN", move |index| T::nearest(with_gaps(index).into())),
        vec![("extrema by a key", "uniform", by_key), summary("equal", left.clone())],
        vec![summary("a few ULP apart", data::nudged(&left))],
        vec![summary("unrelated", Data::of(len / 2, move |index| draw(len / 2 + index)))],
    ];
    rows.into_iter().flatten().collect()
}
