//! Whether a line may be no row, which only the whole column can settle.

use super::parser::{Parser, cell};
use crate::table::parsed::{Doubt, Gap};
use crate::table::screen::SCREEN;
use crate::table::text::cell::{Kind, is_year};
use crate::table::vocabulary::{is_caption, is_metadata, summary_of};

impl Parser<'_> {
    /// `fits` says that each of the cells is in its column.
    pub fn doubt(&self, text: &[u8], cells: &[&[u8]], fits: bool, has_value: bool) -> Option<Doubt> {
        let layout = self.layout;
        let labels = layout.labels.iter().map(|&column| cell(cells, column));
        let labels = labels.chain(cells.iter().copied().take(if fits { layout.value } else { cells.len() }));
        let summary = labels.filter(|label| SCREEN.passes(label)).find_map(summary_of);
        let has_words = |date: &[u8]| !matches!(date, [b'0'..=b'9', ..]) && Kind::of(date) == Kind::Text;
        let is_undated = layout.anchor.is_some_and(|column| has_words(cell(cells, column)));
        let mut filled = cells.iter().filter(|cell| !cell.is_empty());
        let (first, is_alone) = (filled.next()?, filled.next().is_none());
        // As `Source: an agency, 2021` is.
        let is_credit = is_year(cell(cells, layout.value)) && is_metadata(first);
        let is_faulty = !has_value
            && (!fits || is_undated || is_alone || (layout.kinds[0].is_datum() && is_caption(first)));
        if (is_credit && is_undated) || (is_faulty && summary.is_none() && self.is_note(text, first, fits)) {
            Some(Doubt::Note { may_be_row: !is_undated })
        } else if let Some((summary, label)) = summary {
            Some(Doubt::Labelled(summary, label))
        } else if fits && (is_undated || is_credit) {
            Some(Doubt::Odd)
        } else {
            let is_unlabelled = layout.filled.is_some_and(|column| cell(cells, column).is_empty());
            (has_value && is_unlabelled).then_some(Doubt::Unlabelled)
        }
    }

    /// Whether the line is words, and neither a faulty row nor one that was cut short.
    fn is_note(&self, text: &[u8], first: &[u8], fits: bool) -> bool {
        let (layout, rows, line) = (self.layout, &self.rows, self.layout.syntax.row(text));
        let kinds = &layout.kinds[..layout.width];
        let words = text.split(u8::is_ascii_whitespace);
        let words = words.filter(|word| word.iter().any(u8::is_ascii_alphabetic)).count();
        let is_sentence = words > 1 && text.trim_ascii_end().ends_with(b".");
        let may_be_cut = self.is_unended && !kinds[0].is_datum();
        let is_worded =
            (words > 3 && !may_be_cut) || is_caption(first) || (words > 0 && b"*([".contains(&first[0]));
        let gap = rows.gaps.last().filter(|gap| gap.row == rows.values.len() && kinds.len() > 1);
        let is_apart = gap.is_some_and(|gap| gap.has & (Gap::BLANK | Gap::EMPTY_ROW) != 0);
        let clashes = line.kinds.iter().zip(kinds).any(|(kind, &column)| !kind.suits(column));
        let cannot_be_row =
            clashes && (!fits || layout.value > 0) && (kinds[0].is_datum() || kinds.len() > 2);
        let is_bare_words = words > 0 && (is_apart || cannot_be_row) && !text.iter().any(u8::is_ascii_digit);
        !line.resembles_row(kinds) && (is_sentence || is_worded || is_bare_words)
    }
}
