//! Columns aligned with spaces, where a cell's position tells its column even beside a blank one.

use std::ops::Range;

use super::cell::Kind;
use super::record::is_rule;

/// A run of anything but spaces.
pub struct Word {
    pub bytes: Range<usize>,
    /// Its place on the screen.
    pub place: Range<usize>,
}

pub fn words(line: &[u8]) -> impl Iterator<Item = Word> {
    let is_multibyte = !line.is_ascii() && str::from_utf8(line).is_ok();
    let (mut byte, mut place) = (0, 0);
    line.split(|&byte| byte == b' ').filter_map(move |word| {
        let continuations =
            if is_multibyte { word.iter().filter(|&byte| byte & 0xc0 == 0x80).count() } else { 0 };
        let found = Word { bytes: byte..byte + word.len(), place: place..place + word.len() - continuations };
        (byte, place) = (found.bytes.end + 1, found.place.end + 1);
        (!word.is_empty()).then_some(found)
    })
}

/// The places that each column covers.
#[derive(Clone)]
pub struct Alignment(Vec<Range<usize>>);

impl Alignment {
    /// The columns between the gutters that run down all of `rows`, if these are padded to line up.
    pub fn of(rows: &[&[u8]]) -> Option<Self> {
        let padded = rows.iter().filter(|row| row.trim_ascii().windows(2).any(|pair| pair == b"  ")).count();
        if 2 * padded <= rows.len() || rows.iter().any(|row| row.contains(&b'\t') || row.contains(&b'"')) {
            return None;
        }
        let mut inked = vec![b' '; rows.iter().map(|row| row.len()).max()?];
        rows.iter().flat_map(|row| words(row)).for_each(|word| inked[word.place].fill(b'x'));
        let alignment = Self(words(&inked).map(|word| word.place).collect());

        // More columns than any row fills show ragged rows rather than blank cells. Notes do not count.
        let (mut cells, mut has_data) = (Vec::new(), vec![false; alignment.len()]);
        let (mut most_words, mut fewest_data, mut most_data) = (0, usize::MAX, 0);
        for row in rows {
            alignment.split(row, &mut cells).then_some(())?;
            let data = cells
                .iter()
                .zip(&mut has_data)
                .filter(|(cell, _)| Kind::of(cell) != Kind::Text && !cell.is_empty());
            let count = data.map(|(_, has_data)| *has_data = true).count();
            (fewest_data, most_data) = (fewest_data.min(count), most_data.max(count));
            most_words = most_words.max(words(row).count());
        }
        let data_columns = has_data.iter().filter(|&&has_data| has_data).count();
        (alignment.len() <= most_words || (fewest_data < most_data && data_columns == most_data))
            .then_some(alignment)
    }

    /// The columns that a rule such as `----- ---` draws, if all of `rows` keep to them.
    pub fn under_rule(rule: &[u8], rows: &[&[u8]]) -> Option<Self> {
        let (alignment, mut cells) = (Self(words(rule).map(|word| word.place).collect()), Vec::new());
        let is_drawn = is_rule(rule) && alignment.len() > 1 && rule.iter().all(|byte| b"-= ".contains(byte));
        let fits = |row| alignment.split(row, &mut cells) && cells.len() == alignment.len();
        (is_drawn && rows.iter().copied().all(fits)).then_some(alignment)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The columns that `place` overlaps.
    pub fn under(&self, place: &Range<usize>) -> Range<usize> {
        let first = self.0.partition_point(|column| column.end <= place.start);
        first..self.0.partition_point(|column| column.start < place.end)
    }

    /// Replaces `cells` with those of `row`, or returns false if it is not aligned as the others are.
    pub fn split<'a>(&self, row: &'a [u8], cells: &mut Vec<&'a [u8]>) -> bool {
        cells.clear();
        let mut last = 0..0;
        for word in words(row) {
            let under = self.under(&word.place);
            let is_new = under.start >= cells.len();
            if under.start == self.len() && word.place.start > self.0[self.len() - 1].end + 1 {
                cells.resize(cells.len().max(self.len()), &[]);
            } else if under.len() == 1 && is_new {
                cells.resize(under.start, &[]);
            } else if under.end <= cells.len()
                && word.bytes.start == last.end + 1
                && cells.pop().is_some_and(|cell| Kind::of(cell) == Kind::Text)
            {
                // A name goes on after one space.
                last.end = word.bytes.end;
                cells.push(&row[last.clone()]);
                continue;
            } else {
                return false;
            }
            last = word.bytes;
            cells.push(&row[last.clone()]);
        }
        cells.resize(cells.len().max(self.len()), &[]);
        true
    }
}
