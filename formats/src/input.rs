//! Telling a file's format from its first bytes, through any gzip compression.

use std::fmt;
use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;

use crate::{Error, Result, archive, npy, wav};

/// Enough for the name of a zip archive's first member.
const PEEKED_BYTES: u64 = 512;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// For [`read_npy`](crate::read_npy).
    Npy,
    /// For [`read_wav`](crate::read_wav).
    Wav,
    /// For [`Archive`](crate::Archive).
    Npz,
    /// The same.
    Safetensors,
    /// Anything else, for [`TableReader`](crate::TableReader).
    Text,
}

/// A file's content, decompressed.
pub struct Input<'a> {
    kind: FileKind,
    size: Option<u64>,
    content: Box<dyn Read + Send + 'a>,
}

impl<'a> Input<'a> {
    /// Looks at the start of `file`, whose size is `file_bytes` if that is known.
    pub fn new(file: impl Read + Send + 'a, file_bytes: Option<u64>) -> Result<Self> {
        let (start, content) = peeked(file)?;
        let (size, (start, content)) = match start[..] {
            [0x1f, 0x8b, ..] => (None, peeked(Gzip(MultiGzDecoder::new(content)))?),
            _ => (file_bytes, (start, content)),
        };
        let kind = match foreign(&start) {
            _ if is_npz(&start) => FileKind::Npz,
            _ if archive::is_safetensors(&start) => FileKind::Safetensors,
            Some(what) => return Err(Error::Invalid(format!("it is {what}"))),
            None if start.starts_with(npy::MAGIC) => FileKind::Npy,
            None if wav::is_wav(&start) => FileKind::Wav,
            None => FileKind::Text,
        };
        Ok(Self { kind, size, content })
    }

    /// The format.
    pub fn kind(&self) -> FileKind {
        self.kind
    }

    /// The bytes of content, if that is known before reading them.
    pub fn size(&self) -> Option<u64> {
        self.size
    }
}

/// Whether this is a zip archive whose first member is named as a `.npy` file.
fn is_npz(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") && memchr::memmem::find(start, b".npy").is_some()
}

/// A format that is known but not read, and what to do about it.
fn foreign(start: &[u8]) -> Option<&'static str> {
    let has = |text: &str| memchr::memmem::find(start, text.as_bytes()).is_some();
    Some(match start {
        [b'P', b'K', 3, 4, ..] if ["[Content_Types]", "xl/", "_rels/", "docProps/"].into_iter().any(has) => {
            "an xlsx workbook, or another Office file; save the sheet as CSV"
        }
        [b'P', b'K', 3 | 5, 4 | 6, ..] => {
            "a zip archive, or an ods or xlsx workbook; unpack it, or save it as CSV"
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "an xls workbook, or another Office file; save the sheet as CSV",
        [b'C', b'D', b'F', 1 | 2 | 5, ..] => "a NetCDF file; save the variable as .npy",
        [0x89, b'H', b'D', b'F', ..] => "an HDF5 or NetCDF-4 file; save the variable as .npy",
        [b'P', b'A', b'R', b'1', ..] if start.iter().any(|byte| matches!(byte, 0..=8 | 14..=25)) => {
            "a Parquet file; save the table as CSV"
        }
        [b'G', b'R', b'I', b'B', _, _, _, 1 | 2, ..] => "a GRIB file; save the field as .npy",
        [b'%', b'P', b'D', b'F', b'-', ..] => "a PDF document; save the table as CSV",
        [0x28, 0xb5, 0x2f, 0xfd, ..]
        | [0xfd, b'7', b'z', b'X', b'Z', ..]
        | [b'B', b'Z', b'h', _, b'1', b'A', ..] => "compressed, but not by gzip; unpack it into a pipe",
        _ => return None,
    })
}

fn peeked<'a>(mut file: impl Read + Send + 'a) -> io::Result<(Vec<u8>, Box<dyn Read + Send + 'a>)> {
    let mut start = Vec::new();
    file.by_ref().take(PEEKED_BYTES).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(file))))
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.content.read(buffer)
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("kind", &self.kind).field("size", &self.size).finish_non_exhaustive()
    }
}

/// Says in its errors that they are the compression's.
struct Gzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let explained =
            |error: io::Error| io::Error::new(error.kind(), format!("its gzip data is damaged: {error}"));
        self.0.read(buffer).map_err(explained)
    }
}
