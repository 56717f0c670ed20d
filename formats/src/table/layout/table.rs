//! Where a table's rows start, and what their columns hold.

use super::sample::{Line, Syntax, usual_width};
use crate::table::findings::Question;
use crate::table::screen::SCREEN;
use crate::table::text::aligned::Alignment;
use crate::table::text::cell::{Kind, is_year, quoted, text_of, whole_number};
use crate::table::text::record::{SPACES, is_rule};
use crate::table::vocabulary::{is_caption, is_prose, role_of, summary_of};

pub struct Header {
    /// Among the table's lines.
    pub index: usize,
    /// One for each column, or fewer. An unnamed column's is empty.
    pub names: Vec<String>,
    /// Whether the names may belong one column further right.
    pub is_doubtful: bool,
}

pub struct Table<'a, 't> {
    pub syntax: Syntax<'a>,
    /// With whatever lies above and below the rows.
    pub lines: Vec<Line<'t>>,
    /// The index of the first row among `lines`.
    pub first: usize,
    /// What each column mostly holds.
    pub kinds: Vec<Kind>,
    pub header: Option<Header>,
    /// About which line is the header, and the line that raises it.
    pub question: Option<(u64, Question)>,
}

impl<'a, 't> Table<'a, 't> {
    /// The table among `lines`. Its header is the line at the index `forced`, if there is one.
    pub fn find(mut lines: Vec<Line<'t>>, mut syntax: Syntax<'a>, forced: Option<usize>) -> Option<Self> {
        let from = forced.map_or(0, |header| header + 1);
        let (mut first, mut kinds) = first_row(&lines, from)?;
        if syntax.delimiter == SPACES {
            let rows = lines[first..].iter().filter(|line| line.has_data && line.kinds[0].suits(kinds[0]));
            let is_summary = |label| SCREEN.passes(label) && summary_of(label).is_some();
            let rows = Vec::from_iter(rows.filter(|row| !is_summary(row.cells[0])).map(|row| row.text));
            let rule = lines[..first].last().map_or(&[][..], |line| line.text);
            syntax.alignment = Alignment::under_rule(rule, &rows).or_else(|| Alignment::of(&rows));
        }
        if syntax.alignment.is_some() {
            for line in lines.iter_mut().filter(|line| line.has_data) {
                *line = Line { number: line.number, start: line.start, ..syntax.row(line.text) };
            }
            (first, kinds) = first_row(&lines, from)?;
        }
        let mut table = Self { syntax, lines, first, kinds, header: None, question: None };
        // A faulty first row must be reported, not passed over as a title.
        let above = (from..first).rev().filter(|&index| !table.lines[index].is_filler);
        table.first = above.take_while(|&index| table.may_be_row(index)).last().unwrap_or(first);
        table.header = match forced {
            Some(index) => Header::at(&table, index, true),
            None if table.syntax.options.header.is_some() => None,
            None => table.numbers_for_names().or_else(|| table.header_above()),
        };
        table.first = table.start_of_rows(first);
        Some(table)
    }

    /// All is a row below the header and its units. With no header, a comment may be the first row.
    fn start_of_rows(&self, first_sound: usize) -> usize {
        let Some(header) = &self.header else {
            let is_row = |line: &&Line| {
                !line.is_blank && line.is_filler && self.syntax.row(line.text).suits(&self.kinds)
            };
            return self.first - self.lines[..self.first].iter().rev().take_while(is_row).count();
        };
        let below = (header.index + 1..first_sound).map(|index| (index, &self.lines[index]));
        let below = below.filter(|(_, line)| !line.is_filler || is_rule(line.text));
        let units = below.take_while(|(_, line)| line.is_filler || self.is_units(line));
        1 + units.last().map_or(header.index, |(index, _)| index)
    }

    pub fn rows(&self) -> impl Iterator<Item = &Line<'t>> + Clone {
        self.lines[self.first..].iter().filter(|line| line.has_data)
    }

    /// Whether a line above the first sound row is a row too.
    fn may_be_row(&self, index: usize) -> bool {
        let (line, kinds) = (&self.lines[index], &self.kinds);
        let Some(&label) = line.cells.first() else { return false };
        // `A1` above `A2` is a label like it, whatever stands beside it.
        let stem = |cell: &[u8]| text_of(cell).trim_end_matches(char::is_numeric).to_owned();
        let shares_label = line.cells.len() == kinds.len()
            && line.kinds[0] == Kind::Text
            && role_of(&stem(label)).is_none()
            && text_of(label).contains(char::is_alphanumeric)
            && self.rows().any(|row| stem(row.cells[0]) == stem(label));
        let is_apart = self.lines[index + 1].is_blank && (!line.has_data || is_prose(&text_of(line.text)));
        let is_title = is_apart || (is_caption(label) && !self.rows().all(|row| is_caption(row.cells[0])));
        (line.suits(kinds) || line.resembles_row(kinds) || shares_label)
            && !is_title
            && !line.has_known_name(kinds)
    }

    /// The first row as a header that names its columns by years or positions, if that is proved.
    fn numbers_for_names(&mut self) -> Option<Header> {
        let (line, width) = (&self.lines[self.first], self.kinds.len());
        let start = line.kinds.iter().position(|kind| kind.is_numeric())?;
        let below = Vec::from_iter(self.rows().skip(1).take(20).filter(|row| row.cells.len() == width));
        if line.cells.len() != width || below.is_empty() {
            return None;
        }
        let any_below =
            |test: fn(&[u8]) -> bool| below.iter().flat_map(|row| &row.cells[start..]).any(|cell| test(cell));
        let is_counted = |row: &Line| {
            let numbers = row.cells[start..].iter().map(|cell| whole_number(cell));
            let counted = |first| numbers.eq((first..).take(width - start).map(Some));
            width > start + 1 && whole_number(row.cells[start]).is_some_and(counted)
        };
        let has_years = line.cells[start..].iter().all(|cell| is_year(cell)) && !any_below(is_year);
        let has_positions =
            (is_counted(line) && !below.iter().all(|row| is_counted(row))) || line.cells == [&b""[..], b"0"];
        let label = text_of(line.cells[0]);
        let is_named = start > 0 && (label.is_empty() || (!label.contains(' ') && role_of(&label).is_some()));
        let is_wanted =
            self.syntax.options.column.as_ref().is_some_and(|name| line.cells.contains(&name.as_bytes()));
        if (has_years && (is_named || is_wanted)) || (has_positions && is_named) {
            return Header::at(self, self.first, true);
        }
        let numbers = line.cells[start..].iter().map(|cell| whole_number(cell)).collect::<Option<Vec<_>>>();
        let is_apart = self.lines[self.first + 1].is_blank && start > 0;
        let is_scale = has_positions
            || (start > 0
                && numbers.as_ref().is_some_and(|numbers| numbers.len() > 1 && numbers.is_sorted()));
        let is_over_fractions =
            (is_scale || is_apart) && numbers.is_some() && !any_below(|cell| whole_number(cell).is_some());
        let is_odd = has_years || is_over_fractions || !line.kinds[0].suits(self.kinds[0]);
        if is_odd && self.headers_above().next().is_none() {
            let cause = format!("{} may be the header or a row", quoted(line.text));
            let remedy = format!("pass --header {} or --header none", line.number);
            self.question = Some((line.number, Question::new(cause, remedy)));
        }
        None
    }
}

/// The index of the first line that is a sound row, and the kind of each column.
fn first_row(lines: &[Line], from: usize) -> Option<(usize, Vec<Kind>)> {
    let (width, _) = usual_width(&lines[from..])?;
    let rows = lines[from..].iter().filter(|line| line.has_data && line.cells.len() == width);
    let usual = |column: usize| {
        let count = |kind: &Kind| rows.clone().filter(|row| row.kinds[column] == *kind).count();
        let present =
            [Kind::Marked, Kind::Text, Kind::Number, Kind::Date].into_iter().filter(|kind| count(kind) > 0);
        present
            .max_by_key(count)
            .map_or(Kind::Missing, |kind| if kind.is_numeric() { Kind::Number } else { kind })
    };
    let kinds: Vec<_> = (0..width).map(usual).collect();
    // `Latitude:` is no row's label, unless all are so.
    let is_key = |line: &Line| line.cells[0].ends_with(b":");
    let has_keys = rows.clone().all(is_key);
    let is_row = |line: &Line| line.has_data && line.suits(&kinds) && (has_keys || !is_key(line));
    let is_units = |line: &Line| {
        line.kinds.iter().all(|&kind| kind == Kind::Marked) && width > 1 && kinds[0] != Kind::Number
    };
    Some(((from..lines.len()).find(|&index| is_row(&lines[index]) && !is_units(&lines[index]))?, kinds))
}
