//! Rows that have been parsed, and what lay among them.

use super::findings::{Findings, Question};
use super::layout::Layout;
use super::simd::with_newer_instructions;
use super::vocabulary::Summary;

pub const FINITE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

pub type Range = Option<(f64, f64)>;

/// The rows of a block or of a file.
#[derive(Default)]
pub struct Rows {
    pub values: Vec<f64>,
    /// Each row's group; in a block, its code.
    pub ids: Vec<u32>,
    /// As in a [`Column`](crate::Column).
    pub residues: Vec<i16>,
    /// The least and the greatest finite value.
    pub range: Range,
    pub gaps: Vec<Gap>,
    pub suspects: Vec<Suspect>,
    pub findings: Findings,
    pub skipped: u64,
    /// The next line's number.
    pub line: u64,
}

/// The lines between two rows.
pub struct Gap {
    /// The row below it.
    pub row: usize,
    pub lines: u64,
    pub has: u8,
}

impl Gap {
    pub const BLANK: u8 = 1;
    /// A row with every cell empty.
    pub const EMPTY_ROW: u8 = 2;
    /// One that was not above the rows too.
    pub const COMMENT: u8 = 4;
    pub const HEADER: u8 = 8;
}

/// Why a line may be no row.
pub enum Doubt {
    /// With the label's words.
    Labelled(Summary, String),
    /// It is unlike the others, as with words for its date.
    Odd,
    /// It lacks the label that the others have.
    Unlabelled,
    /// Words, which are a footer if no row follows.
    Note { may_be_row: bool },
}

pub struct Suspect {
    pub row: usize,
    pub doubt: Doubt,
    /// How finely its value is written.
    pub decimals: Option<usize>,
    /// Why it cannot be read as a row.
    pub fault: Option<Box<Question>>,
    pub text: String,
}

impl Rows {
    pub fn pass_over(&mut self, row: usize, lines: u64, has: u8) {
        match self.gaps.last_mut() {
            Some(gap) if gap.row == row => (gap.lines, gap.has) = (gap.lines + lines, gap.has | has),
            _ => self.gaps.extend((lines > 0).then_some(Gap { row, lines, has })),
        }
    }

    /// The line of each of some rising rows.
    pub fn lines_of(&self, rows: impl IntoIterator<Item = usize>, layout: &Layout) -> Vec<u64> {
        let (mut gaps, mut first) = (self.gaps.iter().peekable(), layout.first_line);
        let line = |row: usize| {
            first +=
                std::iter::from_fn(|| gaps.next_if(|gap| gap.row <= row)).map(|gap| gap.lines).sum::<u64>();
            first + row as u64
        };
        rows.into_iter().map(line).collect()
    }

    /// Makes the chosen rows missing, if any may be.
    pub fn blank(&mut self, is_chosen: impl Fn(usize, f64) -> bool, any: bool) {
        if any {
            let chosen = self.values.iter_mut().enumerate().filter(|(row, value)| is_chosen(*row, **value));
            chosen.for_each(|(_, value)| *value = f64::NAN);
            self.range = range_within(&self.values, FINITE);
        }
    }
}

/// The least and the greatest value strictly between `bounds`.
pub fn range_within(values: &[f64], (floor, ceiling): (f64, f64)) -> Range {
    // Integers that sort as the values do, since the compiler vectorises no minimum of floats.
    let ordered = |bits: i64| bits ^ (bits >> 63 & i64::MAX);
    let (low, high) = with_newer_instructions(
        #[inline(always)]
        || {
            let (mut low, mut high) = (i64::MAX, i64::MIN);
            for &value in values {
                let (is_within, key) = ((floor < value) & (value < ceiling), ordered(value.to_bits() as i64));
                low = low.min(if is_within { key } else { i64::MAX });
                high = high.max(if is_within { key } else { i64::MIN });
            }
            (low, high)
        },
    );
    let value = |key| f64::from_bits(ordered(key) as u64);
    (low <= high).then(|| (value(low), value(high)))
}
