//! Notes and totals below the rows. A last row that is cut short or faulty is no footer.

use crate::table::layout::Layout;
use crate::table::layout::vocabulary::{is_caption, is_summary};
use crate::table::text::cell::Kind;
use crate::table::text::record::{SPACES, comment_of, is_blank, is_rule, records};

const MAX_LINES: usize = 100;

/// Where the footer starts in a file's last block, or the block's length.
pub fn start(block: &[u8], layout: &Layout) -> usize {
    let all: Vec<_> = records(block, layout.delimiter).collect();
    let (mut start, mut lines) = (block.len(), 0);
    for (at, record) in all.into_iter().rev() {
        let is_filler = is_blank(record.text, layout.delimiter) || comment_of(record.text).is_some();
        if !is_filler && !is_footer(record.text, layout) {
            return start;
        }
        (start, lines) = (at, lines + usize::from(!is_filler));
        if lines > MAX_LINES {
            return block.len();
        }
    }
    start
}

fn is_footer(text: &[u8], layout: &Layout) -> bool {
    let mut cells = Vec::new();
    if layout.split(text, &mut cells).is_err() {
        return false;
    }
    let Some(label) = cells.iter().find(|cell| !cell.is_empty()) else { return false };
    let has_words = text.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
    let has_value = cells.len() == layout.width
        && cells.get(layout.value).is_some_and(|cell| Kind::of(cell).is_numeric());
    let lacks_date =
        layout.anchor.is_some_and(|anchor| cells.get(anchor).is_some_and(|cell| cell.is_empty()));
    let is_note = is_caption(label) && Kind::of(label) == Kind::Text && (label.ends_with(b":") || !has_value);
    if is_summary(label) || is_note || (lacks_date && has_value && cells[0].is_empty()) {
        return true;
    } else if !has_words {
        return layout.width > 1 && is_rule(text);
    }
    let kinds: Vec<_> = cells.iter().map(|cell| Kind::of(cell)).collect();
    let compared = || kinds.iter().zip(&layout.kinds).filter(|(_, column)| column.is_datum());
    let agreeing = compared().filter(|&(kind, &column)| kind.is_datum() && kind.suits(column)).count();
    let clashing = compared().filter(|&(kind, &column)| !kind.suits(column)).count();
    let starts_with_data = kinds[0].is_datum() && layout.kinds[0].is_datum();
    let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let is_sentence = words.filter(|word| Kind::of(word) == Kind::Text).count() > 2;
    let is_full = cells.len() == layout.width;
    match layout.anchor.and_then(|anchor| Some((anchor, *kinds.get(anchor)?))) {
        Some((_, kind)) if kind.is_datum() => {
            layout.delimiter == SPACES && is_sentence && clashing > agreeing
        }
        // Words in place of the date label a total, unless they come after the first field.
        Some((anchor, Kind::Text)) => anchor == 0 && !cells[0][0].is_ascii_digit() || agreeing == 0,
        Some(_) => agreeing == 0 && !starts_with_data && (is_sentence || layout.kinds[0].is_datum()),
        None if starts_with_data => layout.delimiter == SPACES && is_sentence && clashing > agreeing,
        None if is_full => agreeing == 0 && clashing > 0 && (is_sentence || clashing > 1),
        None => {
            let has_data = kinds.iter().any(|kind| kind.is_datum());
            let has_other_delimiter = !is_sentence && text.iter().any(u8::is_ascii_digit);
            if has_data {
                is_sentence && agreeing == 0 && layout.delimiter == SPACES
            } else {
                !has_other_delimiter
            }
        }
    }
}
