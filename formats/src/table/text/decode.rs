//! Character encodings. UTF-8 and Latin-1 are parsed as they come, and only names are decoded.

use std::io::{self, Cursor, Read};

use encoding_rs::{Decoder, Encoding, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Error, Result};

const CHUNK_BYTES: u64 = 1 << 16;

pub type Source<'a> = Box<dyn Read + Send + 'a>;

/// The text without its byte order mark, in an encoding where ASCII stands for itself.
pub fn decoded<'a>(mut file: impl Read + Send + 'a, label: Option<&str>) -> Result<Source<'a>> {
    let mut start = Vec::new();
    file.by_ref().take(CHUNK_BYTES).read_to_end(&mut start)?;
    let named = label.map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| Error::Invalid(format!("there is no encoding named {label:?}")))
    });
    let (encoding, mark) = match (Encoding::for_bom(&start), named.transpose()?) {
        (Some(marked), _) => marked,
        (None, named) => (named.unwrap_or_else(|| guessed(&start)), 0),
    };
    let source = Cursor::new(start.split_off(mark)).chain(file);
    if encoding == UTF_8 {
        return Ok(Box::new(source));
    }
    let decoder = Some(encoding.new_decoder_without_bom_handling());
    Ok(Box::new(Transcoded { source, decoder, ready: Cursor::default() }))
}

fn guessed(start: &[u8]) -> &'static Encoding {
    let zeros = |parity| start.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    let is_kana = |c: &char| ('ぁ'..='ヺ').contains(c);
    match (zeros(0), zeros(1)) {
        (even, odd) if 4 * odd > start.len() && even < odd / 4 + 1 => UTF_16LE,
        (even, odd) if 4 * even > start.len() && odd < even / 4 + 1 => UTF_16BE,
        _ if Encoding::utf8_valid_up_to(start) + 4 > start.len() => UTF_8,
        // Kana start with bytes that Latin-1 has no letters for.
        _ if SHIFT_JIS.decode(start).0.chars().filter(is_kana).count() >= 3 => SHIFT_JIS,
        _ => UTF_8,
    }
}

/// A cell as text: UTF-8 if it is valid, and otherwise Latin-1 as Windows writes it.
pub fn text_of(cell: &[u8]) -> String {
    let text = str::from_utf8(cell).map_or_else(|_| WINDOWS_1252.decode(cell).0, Into::into);
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').replace("\"\"", "\"")
}

/// The start of some text, in quotes, with anything that a terminal would act on escaped.
pub fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 70;
    let text = text_of(text);
    let start: String = text.chars().take(SHOWN).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

struct Transcoded<R> {
    source: R,
    /// `None` after the end.
    decoder: Option<Decoder>,
    ready: Cursor<Vec<u8>>,
}

impl<R: Read> Read for Transcoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.ready.read(buffer)?;
            let Some(decoder) = self.decoder.as_mut().filter(|_| count == 0 && !buffer.is_empty()) else {
                return Ok(count);
            };
            let mut chunk = Vec::new();
            let last = self.source.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? == 0;
            let room = decoder.max_utf8_buffer_length(chunk.len()).ok_or(io::ErrorKind::OutOfMemory)?;
            let mut text = String::with_capacity(room);
            if decoder.decode_to_string(&chunk, &mut text, last).2 {
                let cause = format!("the text is not valid {}; see --encoding", decoder.encoding().name());
                return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
            }
            self.ready = Cursor::new(text.into_bytes());
            self.decoder.take_if(|_| last);
        }
    }
}
