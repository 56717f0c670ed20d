//! Where the rows start, and what their columns hold.

use super::sample::{Line, Sample};
use super::vocabulary::{Role, is_caption, is_summary, role_of};
use crate::table::text::aligned::Alignment;
use crate::table::text::cell::{Kind, is_nearly_number, whole_number};
use crate::table::text::decode::text_of;
use crate::table::text::record::{SPACES, is_blank};
use crate::{Error, Result};

/// Above a header, this many lines of `name,number` can be metadata.
const MAX_METADATA_LINES: usize = 30;

pub struct Body {
    /// The index of the first row among the sample's lines.
    pub first: usize,
    /// What each column mostly holds.
    pub kinds: Vec<Kind>,
    pub alignment: Option<Alignment>,
}

impl Body {
    /// Looks from the line at the index `from`. Splits the sample anew if its columns are aligned.
    pub fn find(sample: &mut Sample, from: usize, may_have_header: bool) -> Result<Self> {
        let body = Self::by_kinds(sample, from, may_have_header)?;
        let rows = sample.lines[body.first..].iter().filter(|line| {
            line.has_data(SPACES) && line.kinds[0].suits(body.kinds[0]) && !is_summary(line.cells[0])
        });
        let rows: Vec<_> = rows.map(|line| line.text).collect();
        let rule = sample.lines[..body.first].last().map_or(&[][..], |line| line.text);
        let alignment = || Alignment::under_rule(rule, &rows).or_else(|| Alignment::of(&rows));
        let Some(alignment) = (sample.delimiter == SPACES).then(alignment).flatten() else {
            return Ok(body);
        };
        for line in sample.lines.iter_mut().filter(|line| line.has_data(SPACES)) {
            let mut cells = Vec::new();
            if alignment.split(line.text, &mut cells) {
                line.set_cells(cells);
            }
        }
        Ok(Self { alignment: Some(alignment), ..Self::by_kinds(sample, from, may_have_header)? })
    }

    fn by_kinds(sample: &Sample, from: usize, may_have_header: bool) -> Result<Self> {
        let (lines, delimiter) = (&sample.lines, sample.delimiter);
        let none = || {
            Error::Invalid("it has no rows with a number near its start; see --delimiter and --lines".into())
        };
        let (width, _) = sample.usual_width().ok_or_else(none)?;
        let rows: Vec<_> = sample.data().filter(|line| line.cells.len() == width).collect();
        let kinds = (0..width).map(|column| usual_kind(rows.iter().map(|row| row.kinds[column]))).collect();
        let mut body = Self { first: from, kinds, alignment: None };

        let is_names = |index: usize| may_have_header && body.has_numbers_for_names(&lines[index..]);
        let next_row = |from: usize| {
            (from..lines.len()).find(|&index| {
                let line = &lines[index];
                line.has_data(delimiter) && line.cells.len() == width && body.suits(line) && !is_names(index)
            })
        };
        let mut first = next_row(from).ok_or_else(none)?;
        let mut floor = from;
        if let Some(header) = body.header_below(sample, first).filter(|_| may_have_header)
            && let Some(row) = next_row(header)
        {
            (first, floor) = (row, header + 1);
        }
        // A faulty first row must be reported, not passed over as a title.
        for index in (floor..first).rev().filter(|&index| !lines[index].is_filler(delimiter)) {
            if is_names(index) || !body.resembles_row(&lines[index], &rows) {
                break;
            }
            first = index;
        }
        body.first = first;
        Ok(body)
    }

    fn suits(&self, line: &Line) -> bool {
        line.kinds.iter().zip(&self.kinds).all(|(kind, &column)| kind.suits(column))
    }

    fn resembles_row(&self, line: &Line, rows: &[&Line]) -> bool {
        let compared = || line.kinds.iter().zip(&self.kinds).filter(|(_, column)| column.is_datum());
        let agreeing = compared().filter(|(kind, column)| kind == column).count();
        let clashing = compared().filter(|&(kind, &column)| !kind.suits(column)).count();
        let is_at_home = |((cell, kind), &column): ((&&[u8], &Kind), &Kind)| {
            kind.suits(column) || (*kind == Kind::Text && is_nearly_number(cell))
        };
        let fills_columns = line.cells.len() == self.kinds.len()
            && line.cells.iter().zip(&line.kinds).zip(&self.kinds).all(is_at_home);
        let is_title = clashing > 1 && line.cells.len() != self.kinds.len();
        let shares_label = line.cells.len() == self.kinds.len()
            && line.kinds[0] == Kind::Text
            && rows.iter().any(|row| row.number > line.number && row.cells[0] == line.cells[0]);
        (fills_columns || shares_label || (agreeing > 0 && agreeing >= clashing && !is_title))
            && !is_caption(line.cells[0])
            && !self.has_known_name(line)
    }

    /// Whether the line has a usual name over a column of numbers or dates.
    pub fn has_known_name(&self, line: &Line) -> bool {
        let over_data = line.cells.iter().zip(&self.kinds).filter(|(_, column)| column.is_datum());
        over_data.filter_map(|(cell, _)| role_of(&text_of(cell))).any(|role| role != Role::Label)
    }

    /// Whether the first of `lines` names its columns by years, hours or positions.
    fn has_numbers_for_names(&self, lines: &[Line]) -> bool {
        let counted = |line: &Line| {
            let numbers: Vec<u32> = line.cells.iter().rev().map_while(|cell| whole_number(cell)).collect();
            let is_counted = numbers.windows(2).all(|pair| pair[0] == pair[1] + 1);
            numbers.last().filter(|_| is_counted).map(|&first| (first, numbers.len()))
        };
        let (line, Some((first, count))) = (&lines[0], counted(&lines[0])) else { return false };
        let others = &line.kinds[..line.cells.len() - count];
        let below = || lines[1..].iter().take(20).filter(|row| row.cells.len() == line.cells.len());
        if others.contains(&Kind::Number) || below().all(|row| counted(row).is_some_and(|(_, n)| n >= count))
        {
            return false;
        }
        let are_fractions = below().all(|row| row.cells.iter().all(|cell| whole_number(cell).is_none()));
        match first {
            _ if others == [Kind::Empty] => first == 0,
            1700..2200 => count > 1 && !others.is_empty(),
            0 if others.is_empty() => count > 1 && are_fractions,
            _ => count > 1 && !self.suits(line),
        }
    }

    /// A header soon after `first`, which shows that the lines above it are metadata.
    fn header_below(&self, sample: &Sample, first: usize) -> Option<usize> {
        let lines = &sample.lines;
        let is_names = |line: &Line| {
            line.cells.len() >= self.kinds.len()
                && !line.kinds.iter().any(|kind| kind.is_datum())
                && !self.suits(line)
        };
        let index = (first..lines.len()).take(MAX_METADATA_LINES).find(|&index| is_names(&lines[index]))?;
        let rows = |lines: &[Line]| lines.iter().filter(|line| line.has_data(sample.delimiter)).count();
        let is_repeated = lines[..first].iter().any(|line| line.cells == lines[index].cells);
        let is_apart = is_blank(lines[index - 1].text, sample.delimiter) && rows(&lines[first..index]) == 1;
        let follows_pairs = self.kinds[0] == Kind::Text
            && self.has_known_name(&lines[index])
            && !lines[..first].iter().any(|line| is_names(line) && self.has_known_name(line));
        (!is_repeated && (is_apart || follows_pairs) && rows(&lines[index..]) > 0).then_some(index)
    }

    /// Refuses a file with another table above this one, since either may be the one that is meant.
    pub fn expect_no_table_above(&self, sample: &Sample) -> Result<()> {
        let alike = |a: &Line, b: &Line| a.cells.len() == b.cells.len() && b.has_data(sample.delimiter);
        let is_table = |run: &&[Line]| {
            let is_row = |line: &&Line| line.has_data(sample.delimiter) && line.kinds[0].is_datum();
            run.len() > MAX_METADATA_LINES || run.iter().filter(is_row).count() >= 3
        };
        sample.lines[..self.first].chunk_by(alike).find(is_table).map_or(Ok(()), |run| {
            Err(Error::Line {
                number: sample.lines[self.first].number,
                cause: format!(
                    "the rows from here on differ from those on lines {} to {}; choose one table with --lines",
                    run[0].number,
                    run[run.len() - 1].number
                ),
            })
        })
    }
}

fn usual_kind(kinds: impl Iterator<Item = Kind> + Clone) -> Kind {
    let count = |wanted| kinds.clone().filter(|&kind| kind == wanted).count();
    let ranked = [Kind::Lettered, Kind::Text, Kind::Number, Kind::Date].map(|kind| (count(kind), kind));
    let usual = ranked.into_iter().filter(|&(count, _)| count > 0).max_by_key(|&(count, _)| count);
    usual.map_or(Kind::Missing, |(_, kind)| kind)
}
