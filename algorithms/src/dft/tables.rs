//! The tables that kernels look up, computed in f64 and rounded once.

use std::sync::Arc;

use rustfft::FftPlannerScalar;
use rustfft::num_complex::Complex64;
use wavelane_core::{Allocation, Error, Result, ScalarType};

use super::pass::{Convolution, Pass, Routine};
use super::roots::root_of_unity;
use super::tile::Tile;
use crate::complex::real_bytes;
use crate::runtime::Runtime;

/// Entries converted and sent at a time, so that a huge table is never on the host twice.
const UPLOAD_CHUNK: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Table {
    /// Each stage's twiddles, one after another.
    Twiddles(Arc<Tile>),
    /// The chirp, then the filter.
    Convolution(Convolution),
}

impl Table {
    /// A pass's two table arguments.
    pub(super) fn of(pass: &Pass) -> [Option<Self>; 2] {
        let twiddles = match &pass.routine {
            Routine::Fft(tile) => Some(Self::Twiddles(tile.clone())),
            Routine::Direct | Routine::Untangle => None,
        };
        [twiddles.filter(|table| table.len() > 0), pass.convolution.clone().map(Self::Convolution)]
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Twiddles(tile) => tile.stages().iter().map(|stage| stage.table_len(tile.length)).sum(),
            Self::Convolution(Convolution { length, factors }) => length + factors.iter().product::<usize>(),
        }
    }

    pub(super) fn upload(&self, runtime: &Runtime, precision: ScalarType) -> Result<Allocation> {
        let table = runtime.allocate(self.len() * 2 * precision.size())?;
        let mut offset = 0;
        let mut append = |entries: &mut dyn Iterator<Item = Complex64>| loop {
            let bytes =
                real_bytes(precision, entries.take(UPLOAD_CHUNK).flat_map(|entry| [entry.re, entry.im]));
            if bytes.is_empty() {
                return Ok(());
            }
            runtime.device.write(&table, offset, &bytes)?;
            offset += bytes.len();
        };
        match self {
            Self::Twiddles(tile) => append(&mut twiddles(tile).into_iter())?,
            Self::Convolution(Convolution { length, factors }) => {
                let mut terms = host_zeros(factors.iter().product())?;
                fill_chirp(&mut terms[..*length]);
                append(&mut terms[..*length].iter().copied())?;
                chirp_to_filter(&mut terms, *length)?;
                append(&mut (0..terms.len()).map(|position| terms[frequency_at(position, factors)]))?;
            }
        }
        Ok(table)
    }
}

fn twiddles(tile: &Tile) -> Vec<Complex64> {
    let mut table = Vec::new();
    for stage in tile.stages() {
        let mut row = |len: usize, leg: usize| {
            table
                .extend((0..len).map(|k| root_of_unity((k * leg) as u64, (stage.span * stage.radix) as u64)));
        };
        if stage.untangles {
            row(stage.butterflies(tile.length), 1);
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
            root_of_unity((n as u64).pow(2), 2 * length as u64)
        };
    }
}

/// Replaces a chirp and its padding with the spectrum of the conjugate chirp, wrapped both ways
/// and divided by the convolution's length.
fn chirp_to_filter(terms: &mut [Complex64], length: usize) -> Result<()> {
    let total = terms.len();
    for n in 0..length {
        terms[n] = terms[n].conj();
        terms[(total - n) % total] = terms[n];
    }
    // The vector planners would add minutes to this crate's build, to save a millisecond here.
    let fft = FftPlannerScalar::new().plan_fft_forward(total);
    fft.process_with_scratch(terms, &mut host_zeros(fft.get_inplace_scratch_len())?);
    // The true spectrum is symmetric, so averaging its halves removes some of the rounding.
    for k in 0..=total / 2 {
        let mirrored = (total - k) % total;
        terms[k] = (terms[k] + terms[mirrored]) / (2 * total) as f64;
        terms[mirrored] = terms[k];
    }
    Ok(())
}

/// The bin that decimation in frequency leaves at `position`: its digits, reversed.
fn frequency_at(mut position: usize, factors: &[usize]) -> usize {
    factors.iter().rev().fold(0, |frequency, factor| {
        let digit = position % factor;
        position /= factor;
        frequency * factor + digit
    })
}
