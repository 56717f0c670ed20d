//! Which line names the columns, and which name belongs to which column.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::body::Body;
use super::sample::{Line, Sample};
use super::vocabulary::{Role, is_caption, is_prose, is_unit, role_of};
use crate::table::text::aligned::{Alignment, words};
use crate::table::text::cell::{Kind, whole_number};
use crate::table::text::date::Part;
use crate::table::text::decode::text_of;
use crate::table::text::record::{SPACES, comment_of, is_blank, is_rule, split};

/// Rows of units, and the like, that may lie between a header and the data.
const MAX_LINES_BELOW_HEADER: usize = 5;

pub struct Header {
    /// Among the sample's lines.
    pub index: usize,
    /// One for each column, or fewer. An unnamed column's is empty.
    pub names: Vec<String>,
    /// Whether the names may belong one column further right.
    pub is_doubtful: bool,
}

impl Header {
    /// Also moves the body's start up to any line below the header that is no row of units.
    pub fn find(sample: &Sample, body: &mut Body) -> Option<Self> {
        let is_spacer = |line: &Line| {
            let text = comment_of(line.text).unwrap_or(line.text);
            is_blank(text, sample.delimiter) || is_rule(text)
        };
        let above = (0..body.first).rev().filter(|&index| !is_spacer(&sample.lines[index]));
        let mut best: Option<Self> = None;
        for index in above.take(MAX_LINES_BELOW_HEADER + 1) {
            let Some(header) = Self::at(sample, body, index, false) else { continue };
            let is_better = best.as_ref().is_none_or(|best| {
                let is_adjacent = sample.lines[index + 1..best.index].iter().all(|line| !is_spacer(line));
                let is_comment = |index: usize| comment_of(sample.lines[index].text).is_some();
                if is_comment(best.index) && !is_comment(index) {
                    header.known_names(body) > best.known_names(body)
                } else if is_mostly_units(&best.names) {
                    (is_adjacent || distinct_names(&best.names) == 0) && header.merit(body) > best.merit(body)
                } else {
                    is_adjacent
                        && is_comment(index) == is_comment(best.index)
                        && header.names.len() == best.names.len()
                        && header.known_names(body) > 0
                        && match distinct_names(&header.names).cmp(&distinct_names(&best.names)) {
                            Ordering::Less => false,
                            _ if best.names.iter().any(|name| is_unit(name)) => true,
                            Ordering::Equal => best.names.iter().all(|name| role_of(name).is_none()),
                            Ordering::Greater => best.known_names(body) == 0,
                        }
                }
            });
            if is_better {
                best = Some(header);
            }
        }
        best.inspect(|header| header.claim_rows_below(sample, body))
    }

    pub fn claim_rows_below(&self, sample: &Sample, body: &mut Body) {
        let data_columns = body.kinds.iter().filter(|kind| kind.is_datum()).count();
        let is_unit_word = |name: &String| name.starts_with(|c: char| !c.is_ascii_digit()) && is_unit(name);
        let is_units = |line: &Line| {
            let names: Vec<_> = line.cells.iter().map(|cell| text_of(cell)).collect();
            let is_full = names.len() == body.kinds.len() && data_columns > 1;
            let over_data = names.iter().zip(&body.kinds).filter(|(_, kind)| kind.is_datum());
            let has_unit = over_data.map(|(name, _)| name).any(is_unit_word);
            !line.kinds.iter().any(|kind| matches!(kind, Kind::Number | Kind::Date))
                && !names.is_empty()
                && (is_full || has_unit || names.iter().all(is_unit_word) || names[0].is_empty())
        };
        let is_row = |&index: &usize| {
            !sample.lines[index].is_filler(sample.delimiter) && !is_units(&sample.lines[index])
        };
        body.first = (self.index + 1..body.first).find(is_row).unwrap_or(body.first);
    }

    /// The line at `index` as a header, if it can be one or `is_forced` to.
    pub fn at(sample: &Sample, body: &Body, index: usize, is_forced: bool) -> Option<Self> {
        let (line, width) = (&sample.lines[index], body.kinds.len());
        // Spaces take the place of a comment mark, so that the names stay over their columns.
        let content = comment_of(line.text).unwrap_or(line.text);
        let text = [&vec![b' '; line.text.len() - content.len()], content].concat();
        let names_by = |delimiter| {
            let mut cells = Vec::new();
            let names =
                split(&text, delimiter, &mut cells).ok().map(|()| cells.iter().map(|cell| text_of(cell)));
            names.map(Vec::from_iter)
        };
        let mut names = names_by(sample.delimiter)?;
        let found = |names| Some(Self { index, names, is_doubtful: false });
        if !is_forced && is_caption(names[0].as_bytes()) {
            return None;
        }
        if sample.delimiter == SPACES {
            let wide_apart = text_of(&text).replace('\t', "  ");
            let wide_apart = wide_apart.split("  ").map(str::trim).filter(|name| !name.is_empty());
            let others = [names_by(b','), Some(wide_apart.map(String::from).collect())];
            let is_sentence = !is_forced && is_prose(&names);
            let has_commas = names.iter().any(|name| name.ends_with(','));
            match others.into_iter().flatten().find(|other| other.len() == width) {
                Some(other) if (names.len() != width || has_commas) && (width > 1 || !is_sentence) => {
                    return found(other);
                }
                _ if is_sentence => return None,
                _ if names.len() == width => return found(names),
                _ => {}
            }
            if let Some(placed) = body.alignment.as_ref().and_then(|alignment| placed(&text, alignment)) {
                return found(placed);
            } else if names.len() > width {
                return None;
            }
        } else if names.len() < width
            && let Some(spaced) = names_by(SPACES).filter(|spaced| names.len() == 1 && spaced.len() == width)
            && (is_forced || spaced.iter().all(|name| role_of(name).is_some()))
        {
            return found(spaced);
        }
        let named = names.iter().filter(|name| !name.is_empty()).count();
        let is_title = named == 1 && width > 1 && !names[0].is_empty() && role_of(&names[0]).is_none();
        if names.len() >= width {
            return found(names).filter(|_| is_forced || !is_title);
        }

        // Fewer names than fields: either the last fields have no name, or the first has none.
        let rows = || sample.lines[body.first..].iter().filter(|row| row.cells.len() == width);
        let is_quoted = |line: &Line| line.text.starts_with(b"\"");
        let lacks_one = names.len() + 1 == width && rows().all(|row| !row.cells[width - 1].is_empty());
        let starts_well =
            role_of(&names[0]).is_some_and(|role| !matches!(role, Role::Temperature | Role::Value));
        let is_numbered = rows().zip(rows().skip(1)).all(|(row, next)| {
            whole_number(row.cells[0]).is_some_and(|number| whole_number(next.cells[0]) == Some(number + 1))
        }) && rows().next().is_some_and(|row| matches!(row.cells[0], b"0" | b"1"));
        let is_all_quoted = is_quoted(line) && rows().all(is_quoted);
        if lacks_one && is_numbered && is_all_quoted {
            // R writes its row names so.
            names.insert(0, String::new());
            return found(names);
        }
        let ends_in_notes = !body.kinds[names.len()..].iter().any(|kind| kind.is_datum());
        let is_credible = starts_well || ends_in_notes || (sample.delimiter != SPACES && 2 * named > width);
        let starts_with_stamp =
            sample.delimiter == SPACES && body.kinds.starts_with(&[Kind::Date, Kind::Date]);
        let mut header = Self { index, names, is_doubtful: false };
        if starts_with_stamp && lacks_one && starts_well && !ends_in_notes {
            header.names.insert(1, String::new());
        } else {
            let is_misplaced = header.names.iter().zip(&body.kinds).any(|(name, kind)| {
                !kind.is_numeric() && matches!(role_of(name), Some(Role::Temperature | Role::Value))
            });
            // Row names may also lack their quotes, or have gaps where rows were left out.
            let may_have_row_names = lacks_one
                && (is_numbered || (is_all_quoted && rows().all(|row| whole_number(row.cells[0]).is_some())));
            let counts_rows = starts_well && role_of(&header.names[0]) != Some(Role::Calendar(Part::Year));
            header.is_doubtful = match ends_in_notes {
                true => may_have_row_names && !counts_rows,
                false => may_have_row_names || is_misplaced || !starts_well,
            };
        }
        (is_forced || (is_credible && named > 1)).then_some(header)
    }

    fn merit(&self, body: &Body) -> usize {
        distinct_names(&self.names) + self.known_names(body)
    }

    fn known_names(&self, body: &Body) -> usize {
        let over_data = self.names.iter().zip(&body.kinds).filter(|(_, kind)| kind.is_datum());
        over_data.filter(|(name, _)| role_of(name).is_some_and(|role| role != Role::Label)).count()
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

fn distinct_names(names: &[String]) -> usize {
    names.iter().filter(|name| !name.is_empty() && !is_unit(name)).collect::<HashSet<_>>().len()
}

fn is_mostly_units(names: &[String]) -> bool {
    2 * distinct_names(names) <= names.len()
}
