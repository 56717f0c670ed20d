//! The fast path: short rows of the usual width, with no quotes and a short number.
//!
//! A row becomes bit masks, with a bit for each byte, so that no branch depends on a field's length.

use wide::u8x32;

use super::parser::Parser;
use crate::table::layout::Layout;
use crate::table::screen::{SCREEN, Screen};
use crate::table::simd::with_newer_instructions;
use crate::table::text::cell::Kind;
use crate::table::text::record::SPACES;

/// A row's 64 bytes, and room to load eight from the last of them.
type Window = [u8; 72];
const POWERS_OF_TEN: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

pub fn suits(layout: &Layout) -> bool {
    // A header with a number for a name would pass for a row, if it came again.
    let has_numeric_name = Kind::of(layout.names[layout.value].as_bytes()).is_numeric();
    let mut columns = layout.keys.iter().map(|key| &key.column).chain(&layout.labels).chain([&layout.value]);
    let is_split_plainly = layout.syntax.alignment.is_none() && !layout.syntax.options.spaced_names;
    is_split_plainly
        && layout.unit.is_none_or(|column| column >= layout.width)
        && !has_numeric_name
        && columns.all(|&column| column < layout.width)
}

/// Parses rows from `at` on, and returns the start of the first that it leaves to the careful path.
pub fn parse(text: &[u8], at: usize, parser: &mut Parser) -> usize {
    match (parser.layout.syntax.delimiter == SPACES, parser.layout.keys.is_empty()) {
        (true, true) => rows::<true, false>(text, at, parser),
        (true, false) => rows::<true, true>(text, at, parser),
        (false, true) => rows::<false, false>(text, at, parser),
        (false, false) => rows::<false, true>(text, at, parser),
    }
}

#[inline(never)]
fn rows<const SPACED: bool, const GROUPED: bool>(text: &[u8], at: usize, parser: &mut Parser) -> usize {
    with_newer_instructions(
        #[inline(always)]
        || rows_inlined::<SPACED, GROUPED>(text, at, parser),
    )
}

#[inline(always)]
fn rows_inlined<const SPACED: bool, const GROUPED: bool>(
    text: &[u8],
    mut at: usize,
    parser: &mut Parser,
) -> usize {
    let layout @ &Layout { width, value, ref labels, ref syntax, .. } = parser.layout;
    // Until the mark is known, only whole numbers are read here.
    let (delimiter, mark, screen) = (syntax.delimiter, parser.mark.unwrap_or(b'0'), &*SCREEN);
    let labels = labels.strip_prefix(&[0]).unwrap_or(labels);
    let rules = |column| [layout.filled == Some(column), layout.anchor == Some(column)];
    let first_rules = rules(0);
    let before = parser.rows.values.len();
    let mut values = std::mem::take(&mut parser.rows.values);
    while let Some(window) = text[at..].first_chunk::<72>() {
        let [mut stops, mut delimiters, mut letters] = masks(window, 0, delimiter);
        if stops == 0 {
            let more = masks(window, 32, delimiter).map(|mask| mask << 32);
            (stops, delimiters, letters) = (more[0], delimiters | more[1], letters | more[2]);
        }
        let len = (stops | 1 << 63).trailing_zeros() as usize;
        if !matches!(window[len], b'\n' | b'\r') || matches!(window[0], b'#' | b'%' | b'/' | b' ' | 0xef) {
            break;
        }
        let inside = (1u64 << len) - 1;
        let (starts, ends) = if SPACED {
            let filled = !delimiters & inside;
            (filled & !(filled << 1), !filled & filled << 1)
        } else {
            ((delimiters & inside) << 1 | 1, delimiters & inside | 1 << len)
        };
        if ends.count_ones() as usize != width {
            break;
        }
        let fields = Fields::<SPACED> { window, starts, ends, last: width - 1 };
        // The first column is spelled out, since its place takes no search.
        let mut is_doubtful = value > 0 && fields.may_label(0, first_rules, screen, &mut letters);
        for &column in labels {
            is_doubtful |= fields.may_label(column, rules(column), screen, &mut letters);
        }
        // Other letters before the value may be a label in place of a number.
        let place = fields.place(value);
        if is_doubtful || letters & ((1 << place.0) - 1) != 0 {
            break;
        }
        let Some(number) = short_number(window, place, mark) else {
            break;
        };
        if GROUPED {
            let Ok(code) = parser.coder.code(|column| fields.cell(column)) else { break };
            parser.rows.ids.push(code);
        }
        values.push(number);
        at += len + 1;
        if window[len] == b'\r' && window[len + 1] == b'\n' {
            at += 1;
        }
    }
    parser.rows.line += (values.len() - before) as u64;
    parser.rows.values = values;
    at
}

struct Fields<'a, const SPACED: bool> {
    window: &'a Window,
    /// A bit at each field's first byte, and at the one after its last.
    starts: u64,
    ends: u64,
    last: usize,
}

impl<'a, const SPACED: bool> Fields<'a, SPACED> {
    #[inline(always)]
    fn place(&self, column: usize) -> (usize, usize) {
        let (mut starts, mut ends) = (self.starts, self.ends);
        let (start, end) = if column == 0 {
            (0, ends.trailing_zeros())
        } else if column == self.last {
            ((starts | 1).ilog2(), (ends | 1).ilog2())
        } else {
            for _ in 0..column {
                (starts, ends) = (starts & starts.wrapping_sub(1), ends & ends.wrapping_sub(1));
            }
            (starts.trailing_zeros(), ends.trailing_zeros())
        };
        let (mut start, end) = (start as usize % 64, end as usize % 64);
        while !SPACED && start < end && self.window[start] == b' ' {
            start += 1;
        }
        (start, end)
    }

    /// Whether the cell may make its row a total. It also takes the cell's own out of `letters`.
    #[inline(always)]
    fn may_label(
        &self,
        column: usize,
        [is_filled, is_date]: [bool; 2],
        screen: &Screen,
        letters: &mut u64,
    ) -> bool {
        let (start, end) = self.place(column);
        *letters &= if column == 0 { !0 << end } else { !((1 << end) - (1 << start)) };
        (start == end && is_filled)
            || (is_date && !self.window[start].is_ascii_digit())
            || screen.passes_in(self.window, start, end)
    }

    #[inline(always)]
    fn cell(&self, column: usize) -> &'a [u8] {
        let (start, end) = self.place(column);
        if SPACED { &self.window[start..end] } else { self.window[start..end].trim_ascii_end() }
    }
}

/// For 32 bytes: the line ends, quotes and other control characters; the delimiters; and the letters.
#[inline(always)]
fn masks(window: &Window, from: usize, delimiter: u8) -> [u64; 3] {
    let bytes: u8x32 = bytemuck::pod_read_unaligned(&window[from..from + 32]);
    let delimiters = bytes.simd_eq(u8x32::splat(delimiter));
    let low = bytes.min(u8x32::splat(b'"')).simd_eq(bytes);
    let stops = low & !(delimiters | bytes.simd_eq(u8x32::splat(b' ')));
    let letters = bytes.max(u8x32::splat(b'A')).simd_eq(bytes) & !delimiters;
    [stops.to_bitmask().into(), delimiters.to_bitmask().into(), letters.to_bitmask().into()]
}

/// A number of up to eight characters after its sign. One division of exact operands rounds it correctly.
#[inline(always)]
fn short_number(window: &Window, (start, end): (usize, usize), mark: u8) -> Option<f64> {
    let is_negative = window[start % 64] == b'-';
    let start = start % 64 + usize::from(is_negative);
    let len = end.wrapping_sub(start);
    if !(1..=8).contains(&len) {
        return None;
    }
    // The text moves to the high bytes, and zeros lead it.
    let mut digits =
        (u64::from_le_bytes(*window[start..].first_chunk()?) ^ (0x30 * EACH_BYTE)) << (64 - 8 * len);
    let others = (digits.wrapping_add(0x76 * EACH_BYTE) | digits) & (0x80 * EACH_BYTE);
    let mut decimals = 0;
    if others != 0 {
        let shift = others.trailing_zeros() - 7;
        if others & (others - 1) != 0 || (digits >> shift) as u8 != mark ^ 0x30 || len == 1 {
            return None;
        }
        digits = (digits & ((1 << shift) - 1)) << 8 | digits & (!0xff << shift);
        decimals = 7 - shift as usize / 8;
    }
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let whole = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
    let magnitude = f64::from(whole) / POWERS_OF_TEN[decimals];
    Some(f64::from_bits(magnitude.to_bits() | u64::from(is_negative) << 63))
}
