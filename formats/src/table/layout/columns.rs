//! From what the user asked for to the column of values.

use std::ops::RangeInclusive;

use super::sample::Line;
use super::table::{Header, Table};
use crate::table::findings::{Findings, Question};
use crate::table::text::cell::{Kind, is_garbled, is_year, whole_number};
use crate::table::vocabulary::{Role, folded, is_other_temperature, role_of, without_unit};
use crate::{Error, Result, TableOptions};

const LINCOLNSHIRE: [&str; 6] = ["station", "year", "month", "day", "time", "temperature"];
const MAX_LISTED: usize = 40;

/// The places of a name: an exact one first, then one in any case, then one with a unit after it.
fn places_of(names: &[String], wanted: &str) -> Vec<usize> {
    let plain = folded(wanted);
    let tests: [&dyn Fn(&str) -> bool; 4] = [
        &|name| name == wanted,
        &|name| folded(name) == plain,
        &|name| without_unit(name) == plain,
        &|name| without_unit(name.split(',').next().unwrap_or(name)) == plain,
    ];
    let places = tests
        .map(|test| Vec::from_iter((0..names.len()).filter(|&at| !plain.is_empty() && test(&names[at]))));
    places.into_iter().find(|places| !places.is_empty()).unwrap_or_default()
}

impl Header {
    pub fn has_name(&self, wanted: &str) -> bool {
        !places_of(&self.names, wanted).is_empty()
    }
}

pub struct Columns<'a> {
    pub options: &'a TableOptions,
    /// One for each column. An unnamed column's is empty.
    pub names: Vec<String>,
    pub kinds: Vec<Kind>,
    pub roles: Vec<Option<Role>>,
    pub rows: Vec<&'a Line<'a>>,
    /// The header, and whether its names may belong to other columns.
    header: Option<(&'a Line<'a>, bool)>,
    /// The line that questions about the columns are put on.
    pub line: u64,
}

impl<'a> Columns<'a> {
    pub fn of(table: &'a Table) -> Self {
        let (mut names, mut kinds) =
            (table.header.as_ref().map_or(Vec::new(), |header| header.names.clone()), table.kinds.clone());
        names.resize(kinds.len().max(names.len()), String::new());
        kinds.resize(names.len(), Kind::Missing);
        let header = table.header.as_ref().map(|header| (&table.lines[header.index], header.is_doubtful));
        let line = header.map_or_else(|| table.lines[table.first].number, |(header, _)| header.number);
        let mut all = Self {
            options: table.syntax.options,
            names,
            kinds,
            roles: Vec::new(),
            rows: table.rows().collect(),
            header,
            line,
        };
        // Two layouts without a header are known.
        let is_lincolnshire = all.kinds.len() == 6
            && all.year_before_month() == Some(1)
            && all.is_within(3, 1..=31)
            && all.is_within(4, 0..=2400)
            && (all.kinds[0] == Kind::Text || all.mostly(4, |cell| cell.len() == 4));
        if header.is_none() && is_lincolnshire {
            all.names = LINCOLNSHIRE.map(String::from).into();
        } else if header.is_none() && all.kinds == [Kind::Text, Kind::Number] && !all.mostly(1, is_year) {
            all.names = ["station", "value"].map(String::from).into();
        }
        Self { roles: all.names.iter().map(|name| role_of(name)).collect(), ..all }
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &'a [u8]> {
        self.rows.iter().filter_map(move |row| row.cells.get(column).copied())
    }

    /// Whether nearly all the column's cells pass: a fault or a footer must not change the answer.
    pub fn mostly(&self, column: usize, test: impl Fn(&[u8]) -> bool) -> bool {
        3 * self.cells(column).filter(|cell| test(cell)).count() >= 2 * self.rows.len()
    }

    pub fn is_within(&self, column: usize, range: RangeInclusive<u32>) -> bool {
        self.mostly(column, |cell| whole_number(cell).is_some_and(|number| range.contains(&number)))
    }

    /// The column of years, where one of months follows it.
    pub fn year_before_month(&self) -> Option<usize> {
        (0..self.kinds.len().min(4))
            .find(|&column| self.is_within(column, 1500..=2499) && self.is_within(column + 1, 1..=12))
    }

    pub fn matching(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.names.len()).filter(|&column| test(column)).collect()
    }

    pub fn listed(&self, columns: &[usize]) -> String {
        let described = |&column: &usize| match self.names[column].as_str() {
            "" => (column + 1).to_string(),
            name => format!("{} {:?}", column + 1, name.chars().take(80).collect::<String>()),
        };
        let shown = Vec::from_iter(columns.iter().take(MAX_LISTED).map(described)).join(", ");
        shown + if columns.len() > MAX_LISTED { ", …" } else { "" }
    }

    pub fn expect_trusted_names(&self, findings: &mut Findings) {
        if let Some((_, true)) = self.header {
            let cause = "the header has fewer names than the rows have fields, and it is unclear which field has none";
            findings
                .ask(self.line, Question::new(cause.into(), "choose columns by number, as with --column 2"));
        }
    }

    /// The column of this name, or else of this number.
    pub fn named(&self, option: &str, wanted: &str, findings: &mut Findings) -> Option<usize> {
        let places = places_of(&self.names, wanted);
        if places.len() > 1 {
            let remedy = format!("choose one by its number with {option}: {}", self.listed(&places));
            findings.ask(self.line, Question::new(format!("{wanted:?} names several columns"), remedy));
        }
        let number =
            || wanted.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < self.names.len());
        places.first().copied().inspect(|_| self.expect_trusted_names(findings)).or_else(number)
    }

    pub fn absent(&self, wanted: &str) -> Error {
        let hint = match self.header {
            None => " (no header was found; see --header)".into(),
            Some((header, _)) if is_garbled(header.text, self.options) => {
                format!(
                    "; the header has bytes that are not text in this encoding, so {}",
                    Question::garbled(header.text).remedy
                )
            }
            Some(_) => String::new(),
        };
        let all = self.listed(&self.matching(|_| true));
        Error::Line {
            number: self.line,
            cause: format!("there is no column {wanted:?}; the columns are {all}{hint}"),
        }
    }

    /// The column that was asked for, or else the only one that can be meant.
    pub fn value(&self, keys: &[usize], findings: &mut Findings) -> Result<usize> {
        if let Some(wanted) = &self.options.column {
            return self.named("--column", wanted, findings).ok_or_else(|| self.absent(wanted));
        }
        self.expect_trusted_names(findings);
        let free = self.matching(|column| !keys.contains(&column) && self.kinds[column] != Kind::Date);
        let among = |test: &dyn Fn(usize) -> bool| {
            Vec::from_iter(free.iter().copied().filter(|&column| test(column)))
        };
        let is_numeric = |column: usize| self.kinds[column] == Kind::Number;
        let is_whole =
            |column: usize| !self.cells(column).any(|cell| cell.contains(&b'.') || cell.contains(&b','));
        let calendar = self.year_before_month().filter(|&year| year + 2 < self.names.len());
        let is_measured = |column: usize| {
            let is_index =
                column == 0 && self.names[0].is_empty() && self.header.is_some() && self.names.len() > 1;
            let is_calendar =
                calendar.is_some_and(|year| column == year || column == year + 1) || self.has_dates(column);
            is_numeric(column) && self.roles[column].is_none() && !is_index && !is_calendar
        };
        let mut temperatures = among(&|column| self.roles[column] == Some(Role::Temperature));
        if temperatures.iter().all(|&column| is_other_temperature(&self.names[column])) {
            temperatures.clear();
        }
        let choices = [
            temperatures,
            among(&|column| self.roles[column] == Some(Role::Value)),
            among(&|column| is_measured(column) || self.roles[column] == Some(Role::Temperature)),
            among(&|column| match self.roles[column] {
                Some(Role::Place | Role::Time) => is_numeric(column) && !self.has_dates(column),
                Some(Role::Label) => is_numeric(column) && !is_whole(column),
                _ => false,
            }),
        ];
        // Whatever its name, a first column that counts the rows is an index, and one of years is years.
        let may_be_index = |column: usize| {
            let counts =
                |from| self.cells(column).map(whole_number).eq((from..).take(self.rows.len()).map(Some));
            let (name, is_first) = (folded(&self.names[column]), column == 0);
            let may_be_years = is_first || ["", "fy"].contains(&&*name) || name.contains("year");
            let counts_rows = is_first
                && ((self.rows.len() > 1 && (counts(0) || counts(1)))
                    || (name.ends_with("id") && is_whole(0)));
            self.roles[column].is_none()
                && self.names.len() > 1
                && (counts_rows || (may_be_years && self.mostly(column, is_year)))
        };
        let (numeric, best) = (among(&is_numeric), choices.iter().find(|choice| !choice.is_empty()));
        let (cause, offered) = match best.map_or(&[][..], Vec::as_slice) {
            &[column] if !may_be_index(column) => return Ok(column),
            [] | [_] => ("the only numbers are dates, indices or identifiers", &numeric),
            _ => ("several columns have numbers", if choices[2].len() > 1 { &choices[2] } else { &numeric }),
        };
        let all = || self.listed(&self.matching(|_| true));
        let &first =
            offered.first().ok_or_else(|| Error::Invalid(format!("no column has numbers: {}", all())))?;
        findings.ask(
            self.line,
            Question::new(cause.into(), format!("choose one with --column: {}", self.listed(offered))),
        );
        Ok(first)
    }
}
