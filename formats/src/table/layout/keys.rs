//! The columns that rows are grouped by, and those of dates.

use super::columns::Columns;
use super::dates::Dates;
use crate::table::findings::{Findings, Question};
use crate::table::text::cell::{Kind, is_missing};
use crate::table::text::date::{Part, is_date};
use crate::table::text::number::value_with;
use crate::table::vocabulary::{Role, folded};
use crate::{Error, Result};

/// Where a part of a group's key comes from.
pub struct KeySource {
    pub column: usize,
    /// Otherwise the key is the whole cell.
    pub of_date: Option<Dates>,
    /// Whether `01` and `1` are one key.
    pub is_count: bool,
}

impl Columns<'_> {
    pub fn has_dates(&self, column: usize) -> bool {
        let is_named = self.roles[column] == Some(Role::Time);
        let is_unix = |cell: &[u8]| is_named && value_with(cell, b'.').is_some_and(|time| time.value >= 1e8);
        let is_evident = |cell: &[u8]| {
            is_named || self.kinds[column] == Kind::Date || (cell.len() >= 8 && self.roles[column].is_none())
        };
        let present = self.cells(column).filter(|cell| !is_missing(cell)).take(30);
        let (dates, others): (Vec<_>, Vec<_>) =
            present.partition(|cell| is_evident(cell) && (is_date(cell) || is_unix(cell)));
        self.kinds[column].is_datum() && dates.len() >= 2 * others.len()
    }

    /// The columns of dates: those named so, or else those that are not a station's constant number.
    fn dates(&self) -> Vec<usize> {
        let rank = |&column: &usize| {
            let is_constant = self.cells(column).all(|cell| Some(cell) == self.cells(column).next());
            let is_number = self.kinds[column] != Kind::Date;
            (self.roles[column] != Some(Role::Time) && is_number, is_number && is_constant)
        };
        let all = self.matching(|column| self.has_dates(column));
        let best = all.iter().map(rank).min();
        all.into_iter().filter(|column| Some(rank(column)) == best).collect()
    }

    /// A column of dates, or of years, months or days. Words there may label a total.
    pub fn anchor(&self) -> Option<usize> {
        let is_anchor = |&column: &usize| match self.roles[column] {
            Some(Role::Calendar(_)) => self.kinds[column].is_datum(),
            _ => {
                self.kinds[column] == Kind::Date
                    || self.year_before_month() == Some(column)
                    || self.has_dates(column)
            }
        };
        (0..self.names.len().min(8)).find(is_anchor)
    }

    /// Beside the years, `Year` may also head each year's mean, or the same years again.
    fn years_beside_namesake(&self) -> Option<usize> {
        let namesakes = self.matching(|column| folded(&self.names[column]) == "year");
        let has_years = |column: usize| self.is_within(column, 1000..=2499);
        let is_named = |column: usize| {
            self.roles[column] == Some(Role::Calendar(Part::Year))
                || (column == 0 && self.names[0].is_empty())
        };
        let years = *self.matching(|column| is_named(column) && has_years(column)).first()?;
        let is_rival = |&column: &usize| has_years(column) && !self.cells(column).eq(self.cells(years));
        (!namesakes.is_empty() && !namesakes.iter().any(is_rival)).then_some(years)
    }

    pub fn key(&self, wanted: &str, findings: &mut Findings) -> Result<KeySource> {
        let whole = |column, is_count| Ok(KeySource { column, of_date: None, is_count });
        if let Some(column) = self.years_beside_namesake().filter(|_| folded(wanted) == "year") {
            self.expect_trusted_names(findings);
            return whole(column, true);
        } else if let Some(column) = self.named("--by", wanted, findings) {
            return whole(column, matches!(self.roles[column], Some(Role::Calendar(_))));
        }
        let (part, range) = match folded(wanted).as_str() {
            "year" => (Part::Year, 1000..=9999),
            "month" => (Part::Month, 1..=12),
            "day" => (Part::Day, 1..=31),
            _ => return Err(self.absent(wanted)),
        };
        let columns = match &self.options.date_column {
            Some(name) => vec![self.named("--date-column", name, findings).ok_or_else(|| self.absent(name))?],
            None => self.dates(),
        };
        // A date comes first, since `mm` may also be minutes, and `DD` the wind's direction.
        let [column, ref others @ ..] = columns[..] else {
            self.expect_trusted_names(findings);
            let named = self.matching(|column| {
                self.roles[column] == Some(Role::Calendar(part)) && self.is_within(column, range.clone())
            });
            let by_place =
                self.year_before_month().filter(|_| part != Part::Day).map(|year| year + part as usize);
            let column = named.first().copied().or(by_place.filter(|&column| self.names[column].is_empty()));
            let undated = || {
                Error::Invalid(format!(
                    "{}; none has dates, unless you name it with --date-column",
                    self.absent(wanted)
                ))
            };
            return whole(column.ok_or_else(undated)?, true);
        };
        let dates = |column| {
            Dates::new(
                part,
                &Vec::from_iter(self.cells(column).filter(|cell| !cell.is_empty())),
                self.options,
            )
        };
        let parts = |column| {
            let dates = dates(column);
            self.cells(column).map(move |cell| dates.part_of(cell).ok())
        };
        if others.iter().any(|&other| !parts(other).eq(parts(column))) {
            let remedy = format!("choose one with --date-column: {}", self.listed(&columns));
            findings.ask(self.line, Question::new("several columns have dates".into(), remedy));
        }
        Ok(KeySource { column, of_date: Some(dates(column)), is_count: true })
    }
}
