//! The rows of signal processing.

use anyhow::Result;
use wavelane::Detrend;
use wavelane_catalogue::signal::{Signal, Work};

use super::{Race, Rival, Theirs, checks};
use crate::fft::PEERS_BOUNDS;
use crate::field::Field;
use crate::peer::Peer;
use crate::race::{DEVICE, HOST};
use crate::sheet::Sheet;

pub const METHOD: &str = "On the device's clock, with plans and filters' spectra made beforehand. The floor is the time \
    to move a job's input and output once, at the rate of the fastest copy. An input repeats a few signals, or a stretch \
    of one. Wavelane's whole result is held to the oracle's, within the documented bound, and a peer's is checked at \
    places spread over it. VkFFT convolves by two transforms and a product, as its fused kernel does not compile for \
    these lines.";

pub const CPU_METHOD: &str = "On all threads and the host's clock, with an eighth of the GPU's data, into new arrays. \
    SciPy's transforms have a worker for each core. Results are checked as on a GPU.";

const SCALARS: usize = 1 << 27;
const FRAME: usize = 1024;

pub fn run(sheet: &mut Sheet, field: &Field) {
    let rivals = [&field.pytorch[0], &field.cupy, &field.vkfft].map(|peer| (peer.as_ref(), 0, false));
    rows(&mut Race { sheet, clocks: DEVICE, copy_rate: None }, &rivals);
}

pub fn run_on_cpu(sheet: &mut Sheet, field: &Field) {
    sheet.shrink *= 8;
    rows(&mut Race { sheet, clocks: HOST, copy_rate: None }, &[(field.scipy.as_ref(), 0, false)]);
}

/// The third rival, if there is one, has only what VkFFT has.
fn rows(race: &mut Race, rivals: &[Rival]) {
    let len = race.sheet.shrunk(SCALARS);
    let mut row =
        |[name, input]: [&str; 2], work: Work, (theirs, k): (&str, usize), columns: Option<usize>| {
            let signal = Signal::<f32>::new(work, len);
            let columns = columns.unwrap_or(signal.input.count());
            let theirs = Theirs {
                rivals: if matches!(work, Work::Circular(_) | Work::Cosine(..)) {
                    rivals
                } else {
                    &rivals[..rivals.len().min(2)]
                },
                work: theirs,
                shape: [signal.input.count() / columns, columns],
                axis: 1,
                k,
                inputs: &[(0, &signal.input), (1, &signal.filter)],
                check: &|peer| check(peer, &signal),
            };
            race.row(name, input, signal.benchmark(), theirs);
        };
    // A run that is shrunk far has no room for the longest.
    for length in [1024, 4096, 65_536].into_iter().filter(|length| 2 * length <= len) {
        let input = format!("complex lines of {length}");
        row(["circular convolution", &input], Work::Circular(length), ("circular", length), Some(2 * length));
    }
    let side = 1024.min(1 << (len.ilog2() / 2));
    let input = format!("real images of {side} × {side}");
    row(["circular convolution", &input], Work::Images(side), ("images", side), Some(side * side));
    for taps in [5, 16, 255, 2047] {
        row(["FIR filter", &format!("{taps} taps")], Work::Fir(taps), ("fir", taps), None);
    }
    for (detrend, prefix, kind) in
        [(Detrend::None, "", ""), (Detrend::Constant, "detrended-", ", less their means")]
    {
        let input = format!("frames of {FRAME}{kind}");
        row(
            ["spectrogram", &input],
            Work::Spectrogram(FRAME, detrend),
            (&format!("{prefix}spectrogram"), FRAME),
            None,
        );
        row(
            ["Welch's spectrum", &input],
            Work::Welch(FRAME, detrend),
            (&format!("{prefix}welch"), FRAME),
            None,
        );
    }
    for (number, name) in [(2, "DCT-II"), (3, "DCT-III")] {
        row(
            [name, &format!("lines of {FRAME}")],
            Work::Cosine(number, FRAME),
            ("dct", number.into()),
            Some(FRAME),
        );
    }
}

fn check(peer: &Peer, signal: &Signal<f32>) -> Result<f64> {
    checks::at_spots(signal.pieces(), |piece| {
        Ok(signal.judge(piece, &peer.download(signal.scalars_of(piece))?, PEERS_BOUNDS)?)
    })
}
