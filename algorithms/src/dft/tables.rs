//! The tables that kernels look up, computed in f64 and rounded once.

use std::sync::Arc;

use rustfft::FftPlannerScalar;
use rustfft::num_complex::Complex64;
use wavelane_core::{Allocation, Error, Queue, Result, ScalarType, root_of_unity};

use super::chirp;
use super::pass::{Convolution, Pass, Routine};
use super::tile::Tile;
use crate::executor::Executor;

/// Entries converted and sent at a time, so that a huge table is never on the host twice.
const UPLOAD_CHUNK: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Table {
    /// Each stage's twiddles, one after another.
    Twiddles(Arc<Tile>),
    /// The chirp, then the filter.
    Convolution(Convolution),
    /// The one and then the other.
    Both(Arc<Tile>, Convolution),
}

impl Table {
    /// A pass's two table arguments.
    pub(super) fn of(pass: &Pass) -> [Option<Self>; 2] {
        let twiddles = match (&pass.routine, &pass.convolution) {
            (Routine::Fft(tile), Some(convolution)) if tile.convolution_at() > 0 => {
                return [Some(Self::Both(tile.clone(), convolution.clone())), None];
            }
            (Routine::Fft(tile), _) => Some(Self::Twiddles(tile.clone())),
            (Routine::Direct, _) => None,
        };
        [twiddles.filter(|table| table.len() > 0), pass.convolution.clone().map(Self::Convolution)]
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Twiddles(tile) => tile.twiddle_count(),
            Self::Convolution(convolution) => convolution.length + convolution.total(),
            Self::Both(tile, convolution) => tile.twiddle_count() + convolution.length + convolution.total(),
        }
    }

    pub(super) fn upload(&self, executor: &Executor, precision: ScalarType) -> Result<Allocation> {
        let table = executor.allocate(self.len() * 2 * precision.size())?;
        let mut offset = 0;
        let mut append = |entries: &[Complex64]| {
            entries.chunks(UPLOAD_CHUNK).try_for_each(|chunk| {
                let bytes = real_bytes(precision, bytemuck::cast_slice(chunk).iter().copied());
                offset += bytes.len();
                executor.write(&table, offset - bytes.len(), &bytes)
            })
        };
        if let Self::Twiddles(tile) | Self::Both(tile, _) = self {
            append(&twiddles(tile))?;
        }
        match self {
            Self::Twiddles(_) => {}
            Self::Convolution(convolution) if chirp::suits(convolution, &executor.kernels.machine) => {
                chirp::fill(executor, convolution, precision, &table)?
            }
            Self::Convolution(convolution) | Self::Both(_, convolution) => {
                let (Convolution { length, factors }, total) = (convolution, convolution.total());
                let (mut terms, mut spare) = (host_zeros(total)?, host_zeros(total)?);
                fill_chirp(&mut terms[..*length]);
                append(&terms[..*length])?;
                chirp_to_filter(&mut terms, *length, &mut spare);
                reverse_digits(&terms, 1, factors, &mut spare);
                append(&spare[..total])?;
            }
        }
        Ok(table)
    }
}

/// `values` rounded to `f32`, or else left as `f64`.
pub(super) fn real_bytes(precision: ScalarType, values: impl Iterator<Item = f64>) -> Vec<u8> {
    if precision == ScalarType::F32 {
        values.map(|value| (value as f32).to_ne_bytes()).collect::<Vec<_>>().into_flattened()
    } else {
        values.map(f64::to_ne_bytes).collect::<Vec<_>>().into_flattened()
    }
}

fn twiddles(tile: &Tile) -> Vec<Complex64> {
    let mut table = Vec::new();
    for stage in tile.stages() {
        let mut row = |len: usize, leg: usize| {
            table.extend((0..len).map(|k| {
                Complex64::from(root_of_unity((k * leg) as u64, (stage.span * stage.radix) as u64))
            }));
        };
        if stage.untangles {
            row(stage.table_len(), 1);
        }
        stage.tabulated_legs().for_each(|leg| row(stage.span, leg));
    }
    table
}

fn host_zeros(len: usize) -> Result<Vec<Complex64>> {
    bytemuck::try_zeroed_vec(len)
        .map_err(|()| Error::OutOfMemory { device: "the host".into(), needed: 16 * len as u64 })
}

/// `exp(−πi·n²/N)`, with `n²` reduced in integers.
fn fill_chirp(chirp: &mut [Complex64]) {
    let length = chirp.len();
    let mirror_sign = if length.is_multiple_of(2) { 1.0 } else { -1.0 };
    for n in 0..length {
        chirp[n] = if 2 * n > length {
            chirp[length - n] * mirror_sign
        } else {
            root_of_unity((n as u64).pow(2), 2 * length as u64).into()
        };
    }
}

/// Replaces a chirp and its padding with the spectrum of the conjugate chirp, wrapped both ways
/// and divided by the convolution's length.
fn chirp_to_filter(terms: &mut [Complex64], length: usize, spare: &mut Vec<Complex64>) {
    let total = terms.len();
    for n in 0..length {
        terms[n] = terms[n].conj();
        terms[if n == 0 { 0 } else { total - n }] = terms[n];
    }
    // The vector planners would add minutes to this crate's build, to save a millisecond here.
    let fft = FftPlannerScalar::new().plan_fft_forward(total);
    spare.resize(total.max(fft.get_inplace_scratch_len()), Complex64::ZERO);
    fft.process_with_scratch(terms, spare);
    // The true spectrum is symmetric, so averaging its halves removes some of the rounding.
    for k in 0..=total / 2 {
        let mirrored = if k == 0 { 0 } else { total - k };
        terms[k] = (terms[k] + terms[mirrored]) / (2 * total) as f64;
        terms[mirrored] = terms[k];
    }
}

/// Puts every `stride`th of `bins` where decimation in frequency by `factors` leaves it.
fn reverse_digits(bins: &[Complex64], stride: usize, factors: &[usize], ordered: &mut [Complex64]) {
    let [factor, later @ ..] = factors else { return };
    if later.is_empty() {
        ordered.iter_mut().zip(bins.iter().step_by(stride)).for_each(|(place, &bin)| *place = bin);
        return;
    }
    for (digit, block) in ordered.chunks_mut(later.iter().product()).take(*factor).enumerate() {
        reverse_digits(&bins[digit * stride..], stride * factor, later, block);
    }
}
