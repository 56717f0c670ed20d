//! Telling a file's format from its first bytes, through any gzip compression.

use std::fmt;
use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;

use crate::{Error, Result, npy, wav};

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// For [`read_npy`](crate::read_npy).
    Npy,
    /// For [`read_wav`](crate::read_wav).
    Wav,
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
        let kind = match start[..] {
            [0x28, 0xb5, 0x2f, 0xfd, ..]
            | [0xfd, b'7', b'z', b'X', b'Z', ..]
            | [b'B', b'Z', b'h', _, b'1', b'A', ..] => {
                return Err(Error::Invalid(
                    "it is compressed, but not by gzip; unpack it into a pipe".into(),
                ));
            }
            _ if start.starts_with(npy::MAGIC) => FileKind::Npy,
            _ if wav::is_wav(&start) => FileKind::Wav,
            _ => FileKind::Text,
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

fn peeked<'a>(mut file: impl Read + Send + 'a) -> io::Result<(Vec<u8>, Box<dyn Read + Send + 'a>)> {
    let mut start = Vec::new();
    file.by_ref().take(12).read_to_end(&mut start)?;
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
