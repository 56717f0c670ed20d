//! Cutting a stream into blocks of whole records, which threads parse apart.

use std::io::{ErrorKind, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr2, memrchr2};

use super::options::TableOptions;
use super::text::record::{after_line_end, records};
use crate::{Error, Result};

pub const MAX_LINE_BYTES: usize = 1 << 20;
/// Small enough to stay in a core's cache from reading to parsing.
const BLOCK_BYTES: usize = 1 << 19;
const SAMPLE_BYTES: usize = 2 * MAX_LINE_BYTES + 4;

pub fn too_long(number: u64) -> Error {
    Error::Line { number, cause: format!("it is longer than the limit of {MAX_LINE_BYTES} bytes") }
}

pub struct Blocks<'a> {
    source: Box<dyn Read + Send + 'a>,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    pub is_drained: bool,
    /// The number of the next line in `source`, counted only for `--lines`.
    line: u64,
    after_return: bool,
    options: &'a TableOptions,
}

/// The first lines of a file, whole.
pub struct Start<'a> {
    pub text: &'a [u8],
    pub first_line: u64,
    pub is_whole_file: bool,
}

impl<'a> Blocks<'a> {
    pub fn new(file: impl Read + Send + 'a, options: &'a TableOptions) -> Result<Self> {
        let encoding = options.encoding.as_ref().map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Error::Invalid(format!("there is no encoding named {label:?}")))
        });
        let mut decoding = DecodeReaderBytesBuilder::new();
        decoding
            .utf8_passthru(encoding.is_none())
            .encoding(encoding.transpose()?)
            .bom_override(true)
            .strip_bom(true);
        let (source, mut start) = (Box::new(decoding.build(file)), vec![0; SAMPLE_BYTES]);
        let mut blocks =
            Self { source, pending: Vec::new(), is_drained: false, line: 1, after_return: false, options };
        let len = blocks.fill(&mut start, 0)?;
        start.truncate(len);
        Ok(Self { pending: start, ..blocks })
    }

    /// Reads into `text` from `len` on, until it is full or the lines that were asked for end. Returns its new length.
    fn fill(&mut self, text: &mut [u8], mut len: usize) -> Result<usize> {
        while len < text.len() && !self.is_drained {
            let read = match self.source.read(&mut text[len..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                read => len..len + read?,
            };
            self.is_drained = read.is_empty();
            let Some(lines) = &self.options.lines else {
                len = read.end;
                continue;
            };
            for at in read {
                let byte = text[at];
                if !std::mem::replace(&mut self.after_return, byte == b'\r') || byte != b'\n' {
                    text[len] = byte;
                    len += usize::from(lines.contains(&self.line));
                    self.line += u64::from(matches!(byte, b'\n' | b'\r'));
                }
            }
            self.is_drained |= self.line > *lines.end();
        }
        Ok(len)
    }

    pub fn sample(&self) -> Result<Start<'_>> {
        let (text, first_line) =
            (&self.pending[..], self.options.lines.as_ref().map_or(1, |lines| *lines.start()));
        let head = &text[..text.len().min(4096)];
        let count = |test: fn(&&u8) -> bool| head.iter().filter(test).count().saturating_sub(1);
        let (zeros, controls) = (count(|byte| **byte == 0), count(|byte| matches!(byte, 1..=8 | 14..=25)));
        if text.trim_ascii().is_empty() {
            let past_end = Error::Invalid(format!("it has nothing from line {first_line} on; see --lines"));
            return Err(if first_line > 1 { past_end } else { Error::Empty });
        } else if 4 * zeros > head.len() || 50 * controls > head.len() {
            let cause = "it is a binary file, and no .npy array or WAV file; \
                         for text in UTF-16 with no byte order mark, pass --encoding utf-16le";
            return Err(Error::Invalid(cause.into()));
        }
        let (mut start, mut number) = (0, first_line);
        while text.len() - start > MAX_LINE_BYTES {
            let len = memchr2(b'\n', b'\r', &text[start..=start + MAX_LINE_BYTES])
                .ok_or_else(|| too_long(number))?;
            (start, number) = (after_line_end(text, start + len), number + 1);
        }
        let text = if self.is_drained { text } else { &text[..start] };
        Ok(Start { text, first_line, is_whole_file: self.is_drained })
    }

    /// Keeps these bytes of the sample. Only that of a whole file can have an end.
    pub fn keep(&mut self, (start, end): (usize, Option<usize>)) {
        self.pending.truncate(end.unwrap_or(usize::MAX));
        self.pending.drain(..start);
    }

    /// Puts the next block at the start of `buffer`, and returns its length. An error's line counts from there, as 0.
    pub fn next(&mut self, buffer: &mut Vec<u8>, delimiter: u8) -> Result<usize> {
        let (mut len, mut wanted) = (self.pending.len(), self.pending.len().max(BLOCK_BYTES));
        buffer.resize(buffer.len().max(wanted), 0);
        buffer[..len].copy_from_slice(&self.pending);
        loop {
            len = self.fill(&mut buffer[..wanted], len)?;
            let end = if self.is_drained { len } else { cut(&buffer[..len], delimiter) };
            if self.is_drained || end > 0 {
                self.pending = buffer[end..len].into();
                return Ok(end);
            } else if len > MAX_LINE_BYTES + 2 {
                let is_quoted =
                    records(&buffer[..len], delimiter).next().is_some_and(|(_, record)| record.open);
                let cause = "a quote is not closed".into();
                return Err(if is_quoted { Error::Line { number: 0, cause } } else { too_long(0) });
            }
            wanted += BLOCK_BYTES;
            buffer.resize(buffer.len().max(wanted), 0);
        }
    }
}

/// The end of the last whole record, or 0. The last byte may be half of a line end.
fn cut(text: &[u8], delimiter: u8) -> usize {
    let Some(end) = memrchr2(b'\n', b'\r', &text[..text.len() - 1]) else { return 0 };
    let end = after_line_end(text, end);
    if memchr(b'"', &text[..end]).is_none() {
        return end;
    }
    let whole = records(text, delimiter).take_while(|(_, record)| !record.open && record.next <= end);
    whole.last().map_or(0, |(_, record)| record.next)
}
