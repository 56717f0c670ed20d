//! Records and their cells. A record is a line, or several where quotes hold a line end.

use memchr::{memchr, memchr2};

/// As a delimiter, this stands for any run of spaces and tabs.
pub const SPACES: u8 = b' ';
const OPEN_QUOTE: &str = "a quote is not closed";
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// Without its line end.
    pub text: &'a [u8],
    /// Where the next record starts.
    pub next: usize,
    pub lines: u64,
    /// Whether a quote in it was still open at the end of all the text.
    pub open: bool,
}

pub fn record_at(text: &[u8], start: usize, delimiter: u8) -> Record<'_> {
    let mut end = line_end(text, start);
    let (mut lines, mut open) = (1, false);
    if memchr(b'"', &text[start..end]).is_some() && comment_of(&text[start..end]).is_none() {
        // Bad quoting never swallows the lines below it.
        match quoted_end(text, start, delimiter) {
            Ok(last) => {
                while end < last {
                    (end, lines) = (line_end(text, after_line_end(text, end)), lines + 1);
                }
            }
            Err(fault) => open = fault == OPEN_QUOTE,
        }
    }
    // Files joined by `cat` keep their byte order marks.
    let content = &text[start..end];
    let content = content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(content);
    Record { text: content, next: after_line_end(text, end), lines, open }
}

/// Each record, and where it starts.
pub fn records(text: &[u8], delimiter: u8) -> impl Iterator<Item = (usize, Record<'_>)> {
    let at = move |start: usize| (start < text.len()).then(|| (start, record_at(text, start, delimiter)));
    std::iter::successors(at(0), move |(_, record)| at(record.next))
}

fn line_end(text: &[u8], from: usize) -> usize {
    memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |offset| from + offset)
}

pub fn after_line_end(text: &[u8], end: usize) -> usize {
    text.len().min(end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 })
}

fn quoted_end(text: &[u8], mut at: usize, delimiter: u8) -> Result<usize, &'static str> {
    loop {
        at = cell_at(text, at, delimiter)?.1;
        if text.get(at).is_none_or(|byte| matches!(byte, b'\n' | b'\r')) {
            return Ok(at);
        }
        at += 1;
    }
}

/// The cell without padding or quotes, and the place of the delimiter or line end after it.
#[inline]
fn cell_at(text: &[u8], from: usize, delimiter: u8) -> Result<(&[u8], usize), &'static str> {
    let other = if delimiter == SPACES { b'\t' } else { delimiter };
    let ends_cell = |byte: u8| byte == delimiter || byte == other || byte == b'\n' || byte == b'\r';
    let is_padding = |byte: u8| byte == b' ' || (byte == b'\t' && delimiter != b'\t');
    let past = |from: usize, skipped: &dyn Fn(u8) -> bool| {
        from + text[from..].iter().take_while(|&&byte| skipped(byte)).count()
    };
    let start = past(from, &is_padding);
    if text.get(start) != Some(&b'"') {
        let end = start + text[start..].iter().take_while(|&&byte| !ends_cell(byte)).count();
        return Ok((text[start..end].trim_ascii_end(), end));
    }
    let mut close = start + 1;
    loop {
        close += text[close..].iter().position(|&byte| byte == b'"').ok_or(OPEN_QUOTE)?;
        if text.get(close + 1) != Some(&b'"') {
            break;
        }
        close += 2;
    }
    let end = if delimiter == SPACES { close + 1 } else { past(close + 1, &is_padding) };
    match text.get(end) {
        Some(&byte) if !ends_cell(byte) => Err("a quote is not closed at the end of its field"),
        _ => Ok((text[start + 1..close].trim_ascii(), end)),
    }
}

/// Replaces `cells` with those of `record`.
pub fn split<'a>(record: &'a [u8], delimiter: u8, cells: &mut Vec<&'a [u8]>) -> Result<(), &'static str> {
    let record = if delimiter == SPACES { record.trim_ascii_end() } else { record };
    cells.clear();
    let mut at = 0;
    while at <= record.len() {
        let (cell, end) = cell_at(record, at, delimiter)?;
        cells.push(cell);
        at = end + 1;
    }
    Ok(())
}

/// Spreadsheets write `#N/A`, `#DIV/0!` and the like in their user's language, and `####` for what did not fit.
fn starts_with_spreadsheet_error(line: &[u8]) -> bool {
    let (cell, rest) =
        line.split_at(line.iter().position(|byte| b",;\t ".contains(byte)).unwrap_or(line.len()));
    match cell {
        b"#N/A" | b"#N/D" | b"#N/B" | b"#NV" => true,
        [b'#', name @ .., b'!' | b'?'] => name.len() > 2 && !name.iter().any(u8::is_ascii_lowercase),
        _ => {
            let has_more_cells = !rest.starts_with(b" ") && rest.iter().any(u8::is_ascii_alphanumeric);
            cell.len() > 3 && cell.iter().all(|&byte| byte == b'#') && has_more_cells
        }
    }
}

/// What follows the comment mark, if the line is a comment.
pub fn comment_of(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii_start();
    match line {
        [b'#', ..] if starts_with_spreadsheet_error(line) => None,
        [b'/', b'/', b'/', ..] => None,
        [mark @ (b'#' | b'%'), ..] | [mark @ b'/', b'/', ..] => {
            Some(&line[line.iter().take_while(|&byte| byte == mark).count()..])
        }
        _ => None,
    }
}

/// Whether the line has nothing but padding, delimiters and the end-of-file mark of DOS.
pub fn is_blank(line: &[u8], delimiter: u8) -> bool {
    let has_cells = line.contains(&delimiter);
    line.iter().all(|&byte| {
        byte.is_ascii_whitespace()
            || byte == delimiter
            || matches!(byte, 0 | 0x1a)
            || (byte == b'"' && has_cells)
    })
}

/// Whether the line is drawn across the table, as `-----+-----` is, or is Markdown's fence.
pub fn is_rule(line: &[u8]) -> bool {
    let is_box =
        || str::from_utf8(line).is_ok_and(|text| text.trim().chars().all(|c| ('─'..='╿').contains(&c)));
    let strokes = || line.iter().filter(|byte| b"-=_".contains(byte)).count();
    (line.iter().all(|byte| b"-=_+|:,; \t".contains(byte)) && strokes() >= 6)
        || line.starts_with(b"```")
        || (line.starts_with(b"\xe2") && is_box())
}
