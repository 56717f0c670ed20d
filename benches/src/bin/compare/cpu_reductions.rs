//! The CPU backend's reductions beside the rate at which this machine reads memory.

use std::cell::LazyCell;

use anyhow::Result;
use memmap2::MmapMut;
use rayon::prelude::*;
use wavelane::{Key, Moments, Real, Scalar, Tolerance};
use wavelane_benches::{draw, nudged, random, tabulate, uniform, weather_reading};

use crate::device::Device;
use crate::input::Input;
use crate::race::{Entrant, HOST, exactly, median, timed};
use crate::results::Label;
use crate::sheet::Sheet;

pub const METHOD: &str = "On all threads and the host's clock. The plain read is the fastest of several loops \
    that load one word of each cache line, over as many bytes, on huge pages as the backend's buffers are. Each \
    result must be that of plain code.";

const BYTES: usize = 512 << 20;
const PIECE_WORDS: usize = 1 << 17;
const LINE_WORDS: usize = 8;
/// How many places of a piece a loop may read at once.
const STREAMS: [usize; 4] = [1, 2, 4, 8];

struct Contest<'a> {
    device: &'a Device,
    memory: MmapMut,
    /// That of the fastest loop.
    streams: usize,
}

pub fn run(sheet: &mut Sheet<'_>, device: &Device) -> Result<()> {
    let mut memory = huge_pages(sheet.shrunk(BYTES).next_multiple_of(4096))?;
    let words = bytemuck::cast_slice_mut::<u8, u64>(&mut memory).par_iter_mut();
    words.enumerate().for_each(|(index, word)| *word = random(index as u64));
    let times =
        STREAMS.map(|streams| (median(&mut [(); 5].map(|()| timed(|| read(&memory, streams)).1)), streams));
    let (_, streams) = times.into_iter().fold(times[0], |best, next| if next < best { next } else { best });
    let contest = Contest { device, memory, streams };

    contest.floats::<f32>(sheet);
    contest.floats::<f64>(sheet);
    contest.reductions(sheet, "uniform", |index| random(index as u64) as u8);
    contest.reductions(sheet, "uniform", |index| random(index as u64) as i16);
    contest.reductions(sheet, "uniform", |index| random(index as u64) as i32);
    contest.reductions(sheet, "uniform", |index| random(index as u64) as i64);
    Ok(())
}

/// Memory of the kind that the CPU backend's buffers have.
pub fn huge_pages(bytes: usize) -> Result<MmapMut> {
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
    bytemuck::cast_slice(memory).par_chunks(PIECE_WORDS).map(piece).reduce(|| 0, |a, b| a ^ b)
}

impl Contest<'_> {
    fn len<T>(&self) -> usize {
        self.memory.len() / size_of::<T>()
    }

    fn row<'a>(&'a self, sheet: &mut Sheet<'_>, label: Label, ours: impl FnOnce() -> Entrant<'a>) {
        let run = |last: &mut u64, _| {
            let ms;
            (*last, ms) = timed(|| read(&self.memory, self.streams));
            Ok(ms)
        };
        let lines = (0..self.len::<u64>() as u64).step_by(LINE_WORDS);
        let verify = |last| exactly(last == lines.fold(0, |all, index| all ^ random(index)));
        let plain = Entrant::new("a plain read", HOST, Ok(0), run, verify).peer();
        sheet.row(Label { bytes: Some(self.memory.len()), ..label }, |protocol| {
            Ok(protocol.race([plain, ours()]))
        });
    }

    fn floats<T: Real>(&self, sheet: &mut Sheet<'_>) {
        let weather = |index| T::nearest(weather_reading(index).into());
        let is_missing = |index| random(!(index as u64) >> 1).is_multiple_of(100);
        self.reductions(sheet, "uniform", draw::<T>);
        self.reductions(sheet, "sorted", |index| T::nearest(index as f64));
        self.reductions(sheet, "constant", |_| T::nearest(9.5));
        self.reductions(sheet, "weather-like", weather);
        self.reductions(sheet, "1% NaN", |index| {
            if is_missing(index) { T::nearest(f64::NAN) } else { weather(index) }
        });
        self.search_by_key::<T>(sheet);
        self.ulp_summary(sheet, "equal", <[T]>::to_vec);
        self.ulp_summary(sheet, "a few ULP apart", nudged::<T>);
        self.ulp_summary::<T>(sheet, "unrelated", |left| {
            tabulate(left.len(), |index| draw(left.len() + index))
        });
    }

    fn reductions<T: Scalar>(
        &self,
        sheet: &mut Sheet<'_>,
        kind: &str,
        value: impl Fn(usize) -> T + Sync + Send,
    ) {
        let (device, len) = (self.device, self.len::<T>());
        let input = Input::new(|| tabulate(len, value));
        let expected = LazyCell::new(|| {
            let blocks: Vec<Moments> = input.values().par_chunks(Moments::BLOCK).map(Moments::of).collect();
            Moments::merge_tree(&blocks).ok()
        });
        self.row(sheet, Label::new::<T>("extrema", kind, len), || {
            device.enter(
                HOST,
                || input.on(device),
                |values| device.engine.min_max(&**values),
                |_, found| {
                    let ends = found
                        .map(|both| [both.min.index, both.max.index].map(|at| input.values()[at as usize]));
                    exactly(ends.map(|ends| Moments::of(&ends).ranks()) == expected.map(|all| all.ranks()))
                },
            )
        });
        self.row(sheet, Label::new::<T>("moments", kind, len), || {
            let verify = |_, found| exactly(Some(found) == *expected);
            device.enter(HOST, || input.on(device), |values| device.engine.moments(&**values), verify)
        });
    }

    fn search_by_key<T: Real>(&self, sheet: &mut Sheet<'_>) {
        let (device, len) = (self.device, self.len::<T>());
        let input = Input::new(|| uniform::<T>(len));
        let search =
            |values: &mut std::rc::Rc<_>| device.engine.min_max_by::<T>(&**values, Key::value().abs());
        self.row(sheet, Label::new::<T>("extrema by a key", "uniform", len), || {
            device.enter(
                HOST,
                || input.on(device),
                search,
                |_, found| {
                    let key = |value: T| Into::<f64>::into(value).abs();
                    let keys = input.values().par_iter().map(|&value| key(value));
                    let ends = keys.clone().reduce_with(f64::min).zip(keys.reduce_with(f64::max));
                    exactly(found.map(|both| (key(both.min.value), key(both.max.value))) == ends)
                },
            )
        });
    }

    fn ulp_summary<T: Real>(&self, sheet: &mut Sheet<'_>, kind: &str, other: impl FnOnce(&[T]) -> Vec<T>) {
        let (device, len) = (self.device, self.len::<T>() / 2);
        let left = Input::new(|| uniform::<T>(len));
        let right = Input::new(|| other(left.values()));
        self.row(sheet, Label::new::<T>("ULP summary", kind, len), || {
            device.enter(
                HOST,
                || Ok((left.on(device)?, right.on(device)?)),
                |(left, right)| device.engine.compare(&**left, &**right, Tolerance::default()),
                |_, found| {
                    let equal = left.values().par_iter().zip(right.values()).filter(|(a, b)| a == b).count();
                    exactly((found.count, found.histogram[0]) == (len as u64, equal as u64))
                },
            )
        });
    }
}
