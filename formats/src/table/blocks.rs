//! Cutting a stream into blocks of whole records, which threads parse apart.

use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr2, memrchr2};

use super::text::record::{after_line_end, records};
use super::{MAX_LINE_BYTES, TableOptions};
use crate::{Error, Result};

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
    is_drained: bool,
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
        let (source, mut start) = (Box::new(decoding.build(file)), Vec::new());
        let mut blocks =
            Self { source, pending: Vec::new(), is_drained: false, line: 1, after_return: false, options };
        blocks.fill(&mut start, SAMPLE_BYTES)?;
        Ok(Self { pending: start, ..blocks })
    }

    /// Reads until `text` has `wanted` bytes, or the lines that were asked for end.
    fn fill(&mut self, text: &mut Vec<u8>, wanted: usize) -> Result<()> {
        while text.len() < wanted && !self.is_drained {
            let (from, more) = (text.len(), wanted - text.len());
            text.reserve(more);
            self.is_drained = self.source.by_ref().take(more as u64).read_to_end(text)? < more;
            let Some(lines) = &self.options.lines else { continue };
            for byte in text.split_off(from) {
                if !std::mem::replace(&mut self.after_return, byte == b'\r') || byte != b'\n' {
                    text.extend(lines.contains(&self.line).then_some(byte));
                    self.line += u64::from(matches!(byte, b'\n' | b'\r'));
                }
            }
            self.is_drained |= self.line > *lines.end();
        }
        Ok(())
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

    /// Replaces `block`, and returns whether it is the last. An error's line counts from its start, as 0.
    pub fn next(&mut self, block: &mut Vec<u8>, delimiter: u8) -> Result<bool> {
        block.clear();
        block.append(&mut self.pending);
        self.fill(block, BLOCK_BYTES)?;
        while !self.is_drained {
            if let end @ 1.. = cut(block, delimiter) {
                self.pending.extend(block.drain(end..));
                return Ok(false);
            } else if block.len() > MAX_LINE_BYTES + 2 {
                let is_quoted = records(block, delimiter).next().is_some_and(|(_, record)| record.open);
                let cause = "a quote is not closed".into();
                return Err(if is_quoted { Error::Line { number: 0, cause } } else { too_long(0) });
            }
            self.fill(block, block.len() + BLOCK_BYTES)?;
        }
        Ok(true)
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
