//! WAV files of integer or floating-point samples.
//!
//! The reader is ours because the usual crate has no 64-bit floats, RF64 or big-endian files, and
//! none with an unknown length, as programs write to a pipe.

use std::io::{self, Read};

use wavelane_core::Real;

use crate::error::reserve;
use crate::{Array, Error, Result};

const PCM: u64 = 1;
const FLOAT: u64 = 3;
const EXTENSIBLE: u64 = 0xfffe;
/// What FFmpeg states as the size of the samples when it cannot seek back, and RF64 always.
const UNKNOWN: u64 = u32::MAX as u64;
/// The same of `flac`, LAME and `arecord`.
const PLACEHOLDERS: [u64; 3] = [0, 0x7fff_ffff, 0x8000_0000];
const SOX_PLACEHOLDER: u64 = 0x7fff_f000;
/// Of a chunk that is read rather than passed over.
const KEPT_BYTES: u64 = 64;

/// A WAV file's samples.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sound {
    /// Of shape `[frames]` for one channel, and `[channels, frames]` for more. Integers are scaled
    /// to [−1, 1), as `f32` up to 24 bits and as `f64` beyond.
    pub samples: Array,
    /// Frames a second.
    pub sample_rate: u32,
}

#[derive(Clone, Copy)]
struct Format {
    is_float: bool,
    is_big_endian: bool,
    channels: usize,
    sample_bytes: usize,
    sample_rate: u32,
}

fn invalid<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(cause.into()))
}

fn integer(bytes: &[u8], is_big_endian: bool) -> u64 {
    let push = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
    if is_big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
}

pub(crate) fn is_wav(start: &[u8]) -> bool {
    matches!(start.split_at_checked(4), Some((b"RIFF" | b"RIFX" | b"RF64", rest)) if rest.get(4..8) == Some(b"WAVE"))
}

/// Reads a WAV file. `file_bytes` is as for [`read_npy`](crate::read_npy).
pub fn read_wav(mut file: impl Read, file_bytes: Option<u64>) -> Result<Sound> {
    let start = next(&mut file, 12)?;
    if !is_wav(&start) {
        return invalid("it is not a WAV file");
    }
    let is_big_endian = start.starts_with(b"RIFX");
    let (mut at, mut format, mut long_size) = (12u64, None, None);
    let stated = loop {
        let chunk = next(&mut file, 8)?;
        let Some((name, size @ [_, _, _, _])) = chunk.split_at_checked(4) else {
            return invalid("the file ends before its samples");
        };
        let size = integer(size, is_big_endian);
        at += 8;
        if name == b"data" {
            break size;
        }
        let (content, padded) = (next(&mut file, size.min(KEPT_BYTES))?, size.next_multiple_of(2));
        io::copy(&mut file.by_ref().take(padded - content.len() as u64), &mut io::sink())?;
        at += padded;
        match name {
            b"fmt " => format = Some(Format::parse(&content, is_big_endian)?),
            b"ds64" => long_size = content.get(8..16).map(|size| integer(size, false)),
            _ => {}
        }
    };
    let Some(format) = format else { return invalid("its samples come before their format") };
    let frame_bytes = (format.channels * format.sample_bytes) as u64;
    // SoX states the whole frames that fit in its placeholder.
    let is_from_sox = stated == SOX_PLACEHOLDER - SOX_PLACEHOLDER % frame_bytes;
    let riff_end = integer(&start[4..8], is_big_endian) + 8;
    let has_later_chunks = riff_end > at + stated.next_multiple_of(2) && riff_end < UNKNOWN;
    let size = match stated {
        UNKNOWN => long_size.filter(|&size| size != 0 && size != u64::MAX),
        _ if (is_from_sox || PLACEHOLDERS.contains(&stated)) && !has_later_chunks => None,
        _ => Some(stated),
    };

    let expect_held = |held: u64| match size {
        Some(size) if held < size => {
            invalid(format!("its header promises {size} bytes of samples, but the file holds only {held}"))
        }
        _ => Ok(()),
    };
    let mut bytes = Vec::new();
    if let Some(file_bytes) = file_bytes {
        expect_held(file_bytes.saturating_sub(at))?;
        reserve(&mut bytes, size.unwrap_or(file_bytes.saturating_sub(at)) as usize)?;
    }
    expect_held(file.take(size.unwrap_or(u64::MAX)).read_to_end(&mut bytes)? as u64)?;
    // SoX ends an odd number of bytes with a zero, as RIFF asks.
    if size.is_none() && is_from_sox && bytes.len() % 2 == 0 && bytes.last() == Some(&0) {
        if frame_bytes == 1 {
            return invalid(
                "it states no length, and its last byte may be a sample or padding; \
                 write it with 16 bits a sample, or not to a pipe",
            );
        }
        bytes.truncate(bytes.len() - usize::from(bytes.len() as u64 % frame_bytes == 1));
    }
    if bytes.is_empty() {
        return invalid("it has no samples");
    } else if !(bytes.len() as u64).is_multiple_of(frame_bytes) {
        return invalid("its samples end in the middle of a frame");
    }
    let is_single = format.sample_bytes <= if format.is_float { 4 } else { 3 };
    let samples = if is_single { format.samples::<f32>(&bytes) } else { format.samples::<f64>(&bytes) }?;
    Ok(Sound { samples, sample_rate: format.sample_rate })
}

fn next(file: &mut impl Read, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(len).read_to_end(&mut bytes).map(|_| bytes)
}

impl Format {
    fn parse(chunk: &[u8], is_big_endian: bool) -> Result<Self> {
        let field = |at: usize, len: usize| match chunk.get(at..at + len) {
            Some(bytes) => Ok(integer(bytes, is_big_endian)),
            None => invalid("its format chunk is too short"),
        };
        // An extensible file has the true code at the start of a GUID.
        let code = if field(0, 2)? == EXTENSIBLE { field(24, 4)? } else { field(0, 2)? };
        let (channels, sample_rate, frame_bytes, bits) =
            (field(2, 2)?, field(4, 4)?, field(12, 2)?, field(14, 2)?);
        let sample_bytes = bits.div_ceil(8);
        match (code, sample_bytes) {
            (PCM, 1..=8) | (FLOAT, 4 | 8) => {}
            (PCM | FLOAT, _) => return invalid(format!("samples of {bits} bits are not supported")),
            _ => return invalid(format!("it is compressed (format {code:#x}); save it as PCM or float")),
        }
        if channels == 0 || sample_rate == 0 || frame_bytes != channels * sample_bytes {
            return invalid(format!(
                "its format is inconsistent: {channels} channels of {bits} bits in frames of {frame_bytes} bytes, \
                 at {sample_rate} Hz"
            ));
        }
        Ok(Self {
            is_float: code == FLOAT,
            is_big_endian,
            channels: channels as usize,
            sample_bytes: sample_bytes as usize,
            sample_rate: sample_rate as u32,
        })
    }

    fn value(self, sample: &[u8]) -> f64 {
        let bits = integer(sample, self.is_big_endian);
        match (self.is_float, self.sample_bytes) {
            (true, 4) => f32::from_bits(bits as u32).into(),
            (true, _) => f64::from_bits(bits),
            // Only the narrowest samples are unsigned.
            (false, 1) => (bits as f64 - 128.0) / 128.0,
            (false, bytes) => (bits << (64 - 8 * bytes)) as i64 as f64 / -(i64::MIN as f64),
        }
    }

    fn samples<T: Real>(self, interleaved: &[u8]) -> Result<Array> {
        let frames = interleaved.chunks_exact(self.channels * self.sample_bytes);
        let mut bytes = Vec::new();
        reserve(&mut bytes, frames.len() * self.channels * size_of::<T>())?;
        for channel in 0..self.channels {
            for frame in frames.clone() {
                let sample = &frame[channel * self.sample_bytes..][..self.sample_bytes];
                bytes.extend_from_slice(bytemuck::bytes_of(&T::nearest(self.value(sample))));
            }
        }
        let shape = if self.channels == 1 { vec![frames.len()] } else { vec![self.channels, frames.len()] };
        Ok(Array { shape, element: T::TYPE, bytes })
    }
}
