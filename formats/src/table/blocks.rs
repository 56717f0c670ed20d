//! Cutting a stream into blocks of whole records, which threads parse apart.

use std::io::Read;

use memchr::{memchr, memchr2, memrchr2};

use super::MAX_LINE_BYTES;
use super::text::decode::Source;
use super::text::record::{after_line_end, records};
use crate::{Error, Result};

/// Small enough to stay in a core's cache from reading to parsing.
const BLOCK_BYTES: usize = 1 << 19;
/// The last block has at least this much, so that it holds any footer whole.
const FOOTER_BYTES: usize = 1 << 14;
const SAMPLE_BYTES: usize = 2 * MAX_LINE_BYTES + 4;

pub fn too_long() -> String {
    format!("it is longer than the limit of {MAX_LINE_BYTES} bytes")
}

pub struct Blocks<'a> {
    source: Source<'a>,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    is_drained: bool,
}

/// Text in a buffer that is kept from block to block.
#[derive(Default)]
pub struct Block {
    buffer: Vec<u8>,
    len: usize,
    pub is_last: bool,
}

impl Block {
    pub fn text(&self) -> &[u8] {
        &self.buffer[..self.len]
    }
}

impl<'a> Blocks<'a> {
    pub fn new(mut source: Source<'a>) -> Result<Self> {
        let mut pending = Vec::new();
        let is_drained = source.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut pending)? < SAMPLE_BYTES;
        Ok(Self { source, pending, is_drained })
    }

    /// The first lines, whole.
    pub fn sample(&self, first_line: u64) -> Result<&[u8]> {
        let text = &self.pending[..];
        if text.trim_ascii().is_empty() {
            let past_end =
                || Error::Invalid(format!("it has nothing from line {first_line} on; see --lines"));
            return Err(if first_line > 1 { past_end() } else { Error::Empty });
        } else if text.starts_with(b"PK\x03\x04") {
            return Err(Error::Invalid(
                "it is a zip archive or a workbook; unpack it, or save it as CSV".into(),
            ));
        } else if memchr(0, &text[..text.len().min(1024)]).is_some() {
            return Err(Error::Invalid("it is not text, a .npy array or a WAV file".into()));
        }
        let (mut start, mut number) = (0, first_line);
        while text.len() - start > MAX_LINE_BYTES {
            let len = memchr2(b'\n', b'\r', &text[start..=start + MAX_LINE_BYTES]);
            let len = len.ok_or_else(|| Error::Line { number, cause: too_long() })?;
            (start, number) = (after_line_end(text, start + len), number + 1);
        }
        Ok(if self.is_drained { text } else { &text[..start] })
    }

    pub fn skip(&mut self, bytes: usize) {
        self.pending.drain(..bytes);
    }

    /// Fills `block`. An error's line is counted from the block's start, as 0.
    pub fn next(&mut self, block: &mut Block, delimiter: u8) -> Result<()> {
        let mut len = self.pending.len();
        let mut wanted = BLOCK_BYTES.max(len);
        block.buffer.resize(block.buffer.len().max(wanted), 0);
        block.buffer[..len].copy_from_slice(&self.pending);
        loop {
            while len < wanted && !self.is_drained {
                match self.source.read(&mut block.buffer[len..wanted]) {
                    Ok(count) => (len, self.is_drained) = (len + count, count == 0),
                    Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
                    Err(error) => return Err(error.into()),
                }
            }
            let text = &block.buffer[..len];
            block.is_last = self.is_drained;
            block.len = if self.is_drained { len } else { cut(text, delimiter) };
            if block.is_last || block.len > 0 {
                self.pending.clear();
                self.pending.extend_from_slice(&text[block.len..]);
                return Ok(());
            } else if len > MAX_LINE_BYTES + FOOTER_BYTES + 2 {
                let is_quoted = records(text, delimiter).next().is_some_and(|(_, record)| record.open);
                let cause = if is_quoted { "a quote is not closed".into() } else { too_long() };
                return Err(Error::Line { number: 0, cause });
            }
            wanted += BLOCK_BYTES;
            block.buffer.resize(block.buffer.len().max(wanted), 0);
        }
    }
}

/// The end of the last record that leaves room for a footer, or 0.
fn cut(text: &[u8], delimiter: u8) -> usize {
    let limit = text.len().saturating_sub(FOOTER_BYTES);
    let Some(end) = memrchr2(b'\n', b'\r', &text[..limit]) else { return 0 };
    let end = after_line_end(text, end);
    if memchr(b'"', &text[..end]).is_none() {
        return end;
    }
    let whole = records(text, delimiter).take_while(|(_, record)| !record.open && record.next <= end);
    whole.last().map_or(0, |(_, record)| record.next)
}
