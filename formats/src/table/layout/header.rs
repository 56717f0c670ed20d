//! Which line names the columns, and which name belongs to which column.

use std::collections::HashSet;

use super::sample::Line;
use super::table::{Header, Table};
use crate::table::findings::Question;
use crate::table::text::aligned::{Alignment, words};
use crate::table::text::cell::{Kind, quoted, text_of, whole_number};
use crate::table::text::date::Part;
use crate::table::text::record::{SPACES, comment_of, is_blank, is_rule, split};
use crate::table::vocabulary::{Role, is_caption, is_metadata, is_prose, is_unit, role_of};

/// Rows of units, and the like, that may lie between a header and the data.
const MAX_LINES_BELOW_HEADER: usize = 5;

impl Table<'_, '_> {
    /// The lines that could be the header, from the nearest to the rows.
    pub fn headers_above(&self) -> impl Iterator<Item = Header> {
        let has_words = |&index: &usize| {
            let text = comment_of(self.lines[index].text).unwrap_or(self.lines[index].text);
            !is_blank(text, self.syntax.delimiter) && !is_rule(text)
        };
        let above = (0..self.first).rev().filter(has_words).take(MAX_LINES_BELOW_HEADER + 1);
        above.filter_map(|index| Header::at(self, index, false))
    }

    /// The nearest, unless it is a row of units, a comment or a faulty row below a better one.
    pub fn header_above(&mut self) -> Option<Header> {
        let wanted = self.syntax.options.column.as_deref().unwrap_or_default();
        let known = |header: &Header| header.names.iter().filter(|name| role_of(name).is_some()).count();
        let distinct = |header: &Header| {
            HashSet::<_>::from_iter(header.names.iter().filter(|name| !is_unit(name))).len()
        };
        let is_full = |header: &Header| {
            HashSet::<_>::from_iter(header.names.iter().filter(|name| !name.is_empty())).len()
                == self.kinds.len()
        };
        let merit = |header: &Header| (header.has_name(wanted), distinct(header) + known(header));
        let mut question = None;
        let header = self.headers_above().reduce(|lower, upper| {
            let (low, up) = (&self.lines[lower.index], &self.lines[upper.index]);
            let is_adjacent = self.lines[upper.index + 1..lower.index].iter().all(|line| !line.is_blank);
            let over_data = || {
                lower.names.iter().zip(&self.kinds).filter(|(_, kind)| kind.is_datum()).map(|(name, _)| name)
            };
            let has_units = over_data().any(|name| is_unit(name));
            let is_label = |name: &str| !name.contains(' ') && role_of(name).is_some();
            let has_figures = over_data().all(|name| name.starts_with(char::is_numeric));
            let may_be_row = is_adjacent
                && !(low.is_filler || up.is_filler || up.has_data || is_metadata(up.cells[0]))
                && (low.kinds[0].suits(self.kinds[0]) || (self.kinds.len() == 1 && !up.text.contains(&b' ')))
                && (has_figures || !has_units)
                && !(is_label(&lower.names[0]) || low.has_known_name(&self.kinds))
                && is_full(&upper);
            let yields = match (low.is_filler, up.is_filler) {
                (true, false) => known(&upper) > known(&lower),
                (false, true) => false,
                _ => has_units && (is_adjacent || distinct(&lower) == 0),
            };
            let is_better = (yields || may_be_row) && merit(&upper) > merit(&lower);
            if may_be_row && !is_better && !lower.has_name(wanted) {
                let cause = format!("{} may be the header, or a row below it", quoted(low.text));
                let remedy = format!("pass --header {} or --header {}", low.number, up.number);
                question = Some((low.number, Question::new(cause, remedy)));
            }
            if is_better { upper } else { lower }
        });
        self.question = self.question.take().or(question);
        header
    }

    /// Whether a line below the header goes on with it, with units or the like.
    pub fn is_units(&self, line: &Line) -> bool {
        let is_unit = |cell: &[u8]| {
            Kind::of(cell) == Kind::Text && is_unit(&text_of(cell)) && !cell[0].is_ascii_digit()
        };
        let over_data =
            || line.cells.iter().zip(&self.kinds).filter(|(_, kind)| kind.is_datum()).map(|(cell, _)| *cell);
        // pandas gives the name of its index a line of its own.
        let is_index = line.cells.first().is_some_and(|cell| role_of(&text_of(cell)).is_some())
            && line.cells[1..].iter().all(|cell| cell.is_empty());
        let is_underline = line.text.len() > 3 && line.text.iter().all(|&byte| byte == b'-');
        let is_unlabelled = is_index
            || is_underline
            || (line.cells.first().is_some_and(|cell| cell.is_empty()) && !self.kinds[0].is_numeric());
        let is_all_words = line.cells.len() == self.kinds.len()
            && over_data().count() > 1
            && over_data().all(|cell| matches!(Kind::of(cell), Kind::Text | Kind::Marked));
        !line.kinds.iter().any(|kind| matches!(kind, Kind::Number | Kind::Date))
            && !line.cells.is_empty()
            && (is_unlabelled
                || (is_all_words && !line.suits(&self.kinds))
                || over_data().any(is_unit)
                || line.cells.iter().all(|cell| is_unit(cell)))
    }
}

impl Header {
    /// The line at `index` as a header, if it can be one or `is_forced` to.
    pub fn at(table: &Table, index: usize, is_forced: bool) -> Option<Self> {
        let (line, width, delimiter) = (&table.lines[index], table.kinds.len(), table.syntax.delimiter);
        // Spaces take the place of a comment mark, so that the names stay over their columns.
        let content = comment_of(line.text)
            .filter(|rest| line.is_filler && rest.first() != Some(&delimiter) || delimiter == SPACES);
        let content = content.unwrap_or(line.text);
        let text = [&vec![b' '; line.text.len() - content.len()], content].concat();
        let names_by = |delimiter| {
            let mut cells = Vec::new();
            split(&text, delimiter, &mut cells).ok()?;
            Some(Vec::from_iter(cells.iter().map(|cell| text_of(cell))))
        };
        let names = names_by(delimiter)?;
        let found = |names| Some(Self { index, names, is_doubtful: false });
        let named = names.iter().filter(|name| !name.is_empty()).count();
        let has_values = || {
            names.iter().zip(&table.kinds).any(|(name, kind)| {
                kind.is_datum() && matches!(Kind::of(name.as_bytes()), Kind::Number | Kind::Date)
            })
        };
        let is_fact = is_caption(names[0].as_bytes()) && role_of(&names[0]) != Some(Role::Label);
        if !is_forced && (is_fact || (line.is_filler && has_values())) {
            return None;
        } else if delimiter == SPACES {
            let wide_apart = text_of(&text).replace('\t', "  ");
            let wide_apart = wide_apart.split("  ").map(str::trim).filter(|name| !name.is_empty());
            let others = [names_by(b','), Some(wide_apart.map(String::from).collect())];
            let is_sentence = !is_forced && is_prose(&names.join(" "));
            let is_split = names.len() != width || names.iter().any(|name| name.ends_with(','));
            let placed = || table.syntax.alignment.as_ref().and_then(|alignment| placed(&text, alignment));
            match others.into_iter().flatten().find(|other| other.len() == width) {
                Some(other) if is_split && (width > 1 || !is_sentence) => return found(other),
                _ if is_sentence => return None,
                _ if names.len() == width => return found(names),
                _ if names.len() > width || placed().is_some() => return found(placed()?),
                _ => {}
            }
        } else if let Some(spaced) =
            names_by(SPACES).filter(|spaced| names.len() == 1 && width > 1 && spaced.len() == width)
            && (is_forced || spaced.iter().all(|name| role_of(name).is_some()))
        {
            return found(spaced);
        } else if names.len() >= width {
            let is_title = named == 1 && width > 1 && !names[0].is_empty() && role_of(&names[0]).is_none();
            return found(names).filter(|_| is_forced || !is_title);
        }
        let forced = Self { index, names: names.clone(), is_doubtful: names.len() + 1 == width };
        let short = Self::short(table, index, names).filter(|short| named > 1 || short.names.len() == width);
        short.or(is_forced.then_some(forced))
    }

    /// Fewer names than fields: either the last fields have no name, or the first has none.
    fn short(table: &Table, index: usize, mut names: Vec<String>) -> Option<Self> {
        let (kinds, is_spaced) = (&table.kinds, table.syntax.delimiter == SPACES);
        let rows = || table.rows().filter(|row| row.cells.len() == kinds.len());
        let lacks_one =
            names.len() + 1 == kinds.len() && rows().all(|row| !row.cells[names.len()].is_empty());
        let numbers: Option<Vec<_>> = rows().map(|row| whole_number(row.cells[0])).collect();
        let is_numbered = numbers.as_ref().is_some_and(|numbers| {
            numbers.iter().zip(numbers.first().map_or(0, |&first| first.min(1))..).all(|(&a, b)| a == b)
        });
        let is_quoted = rows().chain([&table.lines[index]]).all(|line| line.text.starts_with(b"\""));
        let first_role = role_of(&names[0]).filter(|role| !matches!(role, Role::Temperature | Role::Value));
        let ends_in_notes = !kinds[names.len()..].iter().any(|kind| kind.is_datum());
        let is_credible =
            first_role.is_some() || ends_in_notes || (!is_spaced && 2 * names.len() > kinds.len());
        let is_misplaced = names.iter().zip(kinds).any(|(name, kind)| {
            !kind.is_numeric() && matches!(role_of(name), Some(Role::Temperature | Role::Value))
        });
        // R writes a name for each row, in quotes, and none for their column.
        let may_have_row_names = lacks_one && (is_numbered || (is_quoted && numbers.is_some()));
        let is_doubtful = if lacks_one && is_quoted && (is_numbered || (is_spaced && kinds[0] == Kind::Text))
        {
            names.insert(0, String::new());
            return Some(Self { index, names, is_doubtful: false });
        } else if ends_in_notes {
            may_have_row_names && first_role.is_none_or(|role| role == Role::Calendar(Part::Year))
        } else if is_spaced && kinds.starts_with(&[Kind::Date; 2]) && lacks_one && first_role.is_some() {
            // One name stands over a date and its time.
            names.insert(1, String::new());
            false
        } else {
            may_have_row_names || is_misplaced || first_role.is_none()
        };
        is_credible.then_some(Self { index, names, is_doubtful })
    }
}

/// Gives each word to the column below it, if most columns get one.
fn placed(text: &[u8], alignment: &Alignment) -> Option<Vec<String>> {
    let mut names = vec![String::new(); alignment.len()];
    let has_spare_words = words(text).count() > names.len();
    let mut last = None;
    for word in words(text) {
        let (under, name) = (alignment.under(&word.place), text_of(&text[word.bytes.clone()]));
        let continued = last.filter(|&(_, end)| has_spare_words && word.bytes.start == end + 1);
        let column = match (under.len(), continued) {
            (1, _) if names[under.start].is_empty() => under.start,
            (0 | 1, Some((column, _))) if under.is_empty() || under.start == column => column,
            // The name of a column that is blank in every row so far.
            (0, _) if has_spare_words => continue,
            _ => return None,
        };
        names[column] = format!("{} {name}", names[column]).trim_start().into();
        last = Some((column, word.bytes.end));
    }
    (2 * names.iter().filter(|name| !name.is_empty()).count() > names.len()).then_some(names)
}
