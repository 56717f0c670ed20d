//! From what the user asked for to the columns that are read.

use std::ops::RangeInclusive;

use super::sample::Line;
use super::vocabulary::{Role, folded, is_other_temperature, role_of, without_unit};
use crate::table::text::cell::{Kind, whole_number};
use crate::table::text::date::{Date, Part};
use crate::{DateOrder, Error, Result};

const LINCOLNSHIRE: [&str; 6] = ["station", "year", "month", "day", "time", "temperature"];
const MAX_LISTED: usize = 40;

/// Where a part of a group's key comes from.
#[derive(Clone, Copy)]
pub struct KeySource {
    pub column: usize,
    /// The part to take from a date, and the order of its day and month. Otherwise the whole cell.
    pub of_date: Option<(Part, Option<DateOrder>)>,
    /// Whether `01` and `1` are one key.
    pub is_count: bool,
}

pub struct Columns<'a> {
    /// One for each column. An unnamed column's is empty.
    pub names: Vec<String>,
    pub kinds: Vec<Kind>,
    pub rows: Vec<&'a Line<'a>>,
    /// The header's line, if its names may belong to other columns.
    pub doubtful_header: Option<u64>,
}

impl Columns<'_> {
    /// Whether nearly all the column's cells pass: a fault or a footer must not change the answer.
    pub fn mostly(&self, column: usize, test: impl Fn(&[u8]) -> bool) -> bool {
        let passed =
            self.rows.iter().filter(|row| row.cells.get(column).is_some_and(|cell| test(cell))).count();
        3 * passed >= 2 * self.rows.len()
    }

    fn is_within(&self, column: usize, range: RangeInclusive<u32>) -> bool {
        self.mostly(column, |cell| whole_number(cell).is_some_and(|number| range.contains(&number)))
    }

    /// The column of years, where one of months follows it.
    fn year_before_month(&self) -> Option<usize> {
        (0..self.kinds.len().min(4))
            .find(|&column| self.is_within(column, 1500..=2499) && self.is_within(column + 1, 1..=12))
    }

    /// Names the columns of the two layouts that have no header.
    pub fn name_by_layout(&mut self) {
        let is_lincolnshire = self.kinds.len() == 6
            && self.year_before_month() == Some(1)
            && self.is_within(3, 1..=31)
            && self.is_within(4, 0..=2400)
            && (self.kinds[0] == Kind::Text || self.mostly(4, |cell| cell.len() == 4));
        if is_lincolnshire {
            self.names = LINCOLNSHIRE.map(String::from).into();
        } else if let [Kind::Text | Kind::Lettered, Kind::Number] = self.kinds[..] {
            self.names = ["station", "value"].map(String::from).into();
        }
    }

    pub fn listed(&self, columns: impl IntoIterator<Item = usize>) -> String {
        let described = |column: usize| match self.names[column].as_str() {
            "" => (column + 1).to_string(),
            name => format!("{} {:?}", column + 1, name.chars().take(80).collect::<String>()),
        };
        let all: Vec<_> = columns.into_iter().take(MAX_LISTED + 1).map(described).collect();
        all[..all.len().min(MAX_LISTED)].join(", ") + if all.len() > MAX_LISTED { ", …" } else { "" }
    }

    fn matching(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.names.len()).filter(|&column| test(column)).collect()
    }

    fn expect_trusted_names(&self) -> Result<()> {
        let cause = "the header has fewer names than the rows have fields, and it is unclear which field has none; \
                     choose columns by number";
        self.doubtful_header.map_or(Ok(()), |number| Err(Error::Line { number, cause: cause.into() }))
    }

    /// The column of this name or number: an exact name first, then one in any case, then one with a unit.
    fn named(&self, wanted: &str) -> Result<Option<usize>> {
        let plain = folded(wanted);
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|name| name == wanted, &|name| folded(name) == plain, &|name| without_unit(name) == plain];
        for test in tests.into_iter().filter(|_| !plain.is_empty()) {
            match self.matching(|column| test(&self.names[column]))[..] {
                [] => {}
                [column] => return self.expect_trusted_names().map(|()| Some(column)),
                ref several => {
                    let list = self.listed(several.iter().copied());
                    return Err(Error::Invalid(format!(
                        "{wanted:?} names several columns; choose by number: {list}"
                    )));
                }
            }
        }
        Ok(plain
            .parse::<usize>()
            .ok()
            .filter(|number| (1..=self.names.len()).contains(number))
            .map(|n| n - 1))
    }

    fn absent(&self, wanted: &str) -> Error {
        let hint =
            if self.names.iter().all(String::is_empty) { " (no header was found; see --header)" } else { "" };
        Error::Invalid(format!(
            "there is no column {wanted:?}; the columns are {}{hint}",
            self.listed(0..self.names.len())
        ))
    }

    pub fn value(&self, wanted: Option<&str>, keys: &[KeySource]) -> Result<usize> {
        if let Some(wanted) = wanted {
            return self.named(wanted)?.ok_or_else(|| self.absent(wanted));
        }
        self.expect_trusted_names()?;
        let roles: Vec<_> = self.names.iter().map(|name| role_of(name)).collect();
        let is_free = |column| keys.iter().all(|key| key.column != column);
        let numeric = self.matching(|column| self.kinds[column].is_numeric() && is_free(column));
        let calendar = self.year_before_month().filter(|&year| year + 2 < self.names.len());
        let is_calendar = |column: usize| {
            calendar.is_some_and(|year| column == year || column == year + 1)
                || (roles[column].is_none() && self.has_dates(column))
        };
        let is_measured = |column: usize| {
            matches!(roles[column], None | Some(Role::Temperature | Role::Value)) && !is_calendar(column)
        };
        let with_role = |role| {
            self.matching(|column| {
                roles[column] == Some(role)
                    && is_measured(column)
                    && is_free(column)
                    && self.kinds[column] != Kind::Date
            })
        };
        let measured = numeric.iter().copied().filter(|&column| is_measured(column)).collect();
        let mut temperatures = with_role(Role::Temperature);
        if temperatures.iter().all(|&column| is_other_temperature(&self.names[column])) {
            temperatures.clear();
        }
        let choices = [temperatures, with_role(Role::Value), measured, numeric.clone()];
        match choices.iter().find(|choice| !choice.is_empty()).map(Vec::as_slice) {
            Some(&[column]) => Ok(column),
            Some(_) => {
                let list = self.listed(choices[if choices[2].len() > 1 { 2 } else { 3 }].iter().copied());
                Err(Error::Invalid(format!("several columns have numbers; choose one with --column: {list}")))
            }
            None => {
                Err(Error::Invalid(format!("no column has numbers: {}", self.listed(0..self.names.len()))))
            }
        }
    }

    pub fn has_dates(&self, column: usize) -> bool {
        let role = role_of(&self.names[column]);
        let is_evident = role == Some(Role::Time) || self.kinds[column] == Kind::Date;
        let is_date = |cell: &[u8]| {
            Date::parse(cell).is_some() && (is_evident || (cell.len() >= 8 && role != Some(Role::Label)))
        };
        self.kinds[column].is_datum() && self.mostly(column, is_date)
    }

    /// The column of dates: one named so, or else one that is not a station's constant number.
    fn dates(&self) -> Option<usize> {
        let rank = |&column: &usize| {
            let first = self.rows.first().and_then(|row| row.cells.get(column));
            let is_constant = self.rows.iter().all(|row| row.cells.get(column) == first);
            (role_of(&self.names[column]) != Some(Role::Time), self.kinds[column] != Kind::Date, is_constant)
        };
        self.matching(|column| self.has_dates(column)).into_iter().min_by_key(rank)
    }

    /// A column of dates, or of years, months or days. A line without one there is no row.
    pub fn anchor(&self, value: usize) -> Option<usize> {
        let is_years = |column: usize| match role_of(&self.names[column]) {
            Some(role) => role == Role::Calendar(Part::Year) && self.is_within(column, 0..=9999),
            None => self.year_before_month() == Some(column),
        };
        let is_months_or_days = |&column: &usize| {
            matches!(role_of(&self.names[column]), Some(Role::Calendar(_))) && self.is_within(column, 1..=31)
        };
        let first_few = || 0..self.names.len().min(8);
        let stamps = || {
            first_few().find(|&column| {
                self.kinds[column] == Kind::Date && self.mostly(column, |cell| !cell.is_empty())
            })
        };
        first_few()
            .find(|&column| is_years(column))
            .or_else(stamps)
            .or_else(|| self.dates())
            .or_else(|| first_few().find(is_months_or_days))
            .filter(|&column| column != value)
    }

    /// Beside the years, `Year` may also head each year's mean, or the same years again.
    fn years_beside_namesake(&self) -> Option<usize> {
        let namesakes = self.matching(|column| folded(&self.names[column]) == "year");
        let has_years = |column: usize| self.is_within(column, 1000..=2499);
        let is_named = |column: usize| match self.names[column].as_str() {
            "" => column == 0,
            name => role_of(name) == Some(Role::Calendar(Part::Year)),
        };
        let years = *self.matching(|column| is_named(column) && has_years(column)).first()?;
        let is_rival = |&column: &usize| {
            has_years(column) && self.rows.iter().any(|row| row.cells.get(column) != row.cells.get(years))
        };
        (!namesakes.is_empty() && !namesakes.iter().any(is_rival)).then_some(years)
    }

    pub fn key(&self, wanted: &str, order: Option<DateOrder>) -> Result<KeySource> {
        let role = |column: usize| role_of(&self.names[column]);
        let whole = |column| KeySource {
            column,
            of_date: None,
            is_count: matches!(role(column), Some(Role::Calendar(_))),
        };
        if let Some(column) = self.years_beside_namesake().filter(|_| folded(wanted) == "year") {
            return self.expect_trusted_names().map(|()| whole(column));
        } else if let Some(column) = self.named(wanted)? {
            return Ok(whole(column));
        }
        let (part, range) = match folded(wanted).as_str() {
            "year" => (Part::Year, 1000..=9999),
            "month" => (Part::Month, 1..=12),
            "day" => (Part::Day, 1..=31),
            _ => return Err(self.absent(wanted)),
        };
        // A date comes first, since `mm` may also be minutes, and `DD` the wind's direction.
        let Some(column) = self.dates() else {
            self.expect_trusted_names()?;
            let is_part =
                |column| role(column) == Some(Role::Calendar(part)) && self.is_within(column, range.clone());
            let by_place =
                self.year_before_month().filter(|_| part != Part::Day).map(|year| year + part as usize);
            let column = self
                .matching(is_part)
                .first()
                .copied()
                .or(by_place.filter(|&column| self.names[column].is_empty()));
            return column
                .map(|column| KeySource { is_count: true, ..whole(column) })
                .ok_or_else(|| self.absent(wanted));
        };
        let dates = || self.rows.iter().filter_map(|row| Date::parse(row.cells.get(column)?));
        let allowed =
            [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| dates().all(|date| date.allows(order)));
        let evident = match allowed {
            [true, false] => Some(DateOrder::DayFirst),
            [false, true] => Some(DateOrder::MonthFirst),
            _ => None,
        };
        Ok(KeySource { column, of_date: Some((part, order.or(evident))), is_count: true })
    }
}
