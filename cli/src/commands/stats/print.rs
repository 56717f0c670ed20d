//! The statistics in each format. There may be millions of groups, so only the wanted one is made.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Number, Value, json};
use wavelane::Summary;

use super::arguments::Arguments;
use super::compute::Results;
use crate::failure::Outcome;
use crate::output::{self, Format};
use crate::table::Table;

const COUNTS: [&str; 2] = ["count", "missing"];
pub const STATISTICS: [&str; 7] = ["min", "max", "mean", "std", "q1", "median", "q3"];

pub struct Report<'a> {
    pub arguments: &'a Arguments,
    /// What a plot calls the values.
    pub title: String,
    /// The device and what was read, for people and as JSON.
    pub fields: Vec<(&'static str, String)>,
    pub json: Map<String, Value>,
    pub results: Results,
}

/// A summary, and those of its figures that are known exactly.
#[derive(Clone, Copy)]
struct Figures<'a>(&'a Summary, &'a [Option<i128>]);

impl Figures<'_> {
    fn shown<T>(self, whole: impl Fn(i128) -> T, other: impl Fn(f64) -> T) -> impl Iterator<Item = T> {
        let Summary { count, missing, min, max, mean, std, q1, median, q3, .. } = *self.0;
        let rounded =
            [min, max, mean, std, q1, median, q3].into_iter().chain(self.0.quantiles.iter().copied());
        let exact = self.1.iter().copied().chain(std::iter::repeat(None));
        let counts = [count, missing].map(|count| whole(count.into()));
        counts.into_iter().chain(
            rounded.zip(exact).map(move |(rounded, exact)| exact.map_or_else(|| other(rounded), &whole)),
        )
    }

    fn texts(self) -> impl Iterator<Item = String> {
        self.shown(|whole| whole.to_string(), |value| output::rounded_within(value, self.0.std))
    }

    fn numbers(self) -> impl Iterator<Item = Value> {
        self.shown(|whole| Number::from_i128(whole).into(), output::number)
    }
}

#[derive(serde::Serialize)]
struct Several<'a> {
    device: &'a Value,
    columns: &'a [Report<'a>],
}

/// There is a report for each column, and at least one.
pub fn print(reports: &[Report], format: Format) -> Outcome {
    let (first, by, are_several) = (&reports[0], &reports[0].arguments.by, reports.len() > 1);
    output::to_stdout(&|out| match format {
        Format::Text => out.write_all(Vec::from_iter(reports.iter().map(Report::text)).join("\n").as_bytes()),
        Format::Json if are_several => {
            write_json(out, &Several { device: &first.json["device"], columns: reports })
        }
        Format::Json => write_json(out, first),
        Format::Csv if by.is_empty() => {
            let rows = reports
                .iter()
                .map(|report| report.json.values().cloned().chain(report.all().numbers()).collect());
            output::write_csv(out, first.json.keys().cloned().chain(first.names()), rows)
        }
        Format::Csv => {
            let rows = reports.iter().flat_map(|report| {
                report.groups().map(move |(key, figures)| {
                    let column = report.json.get("column").filter(|_| are_several).cloned();
                    column
                        .into_iter()
                        .chain(key.iter().map(|part| json!(part)))
                        .chain(figures.numbers())
                        .collect()
                })
            });
            let column = are_several.then(|| "column".into());
            output::write_csv(out, column.into_iter().chain(by.iter().cloned()).chain(first.names()), rows)
        }
    })
}

fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value).map_err(Into::into).and_then(|()| writeln!(out))
}

impl Report<'_> {
    fn all(&self) -> Figures<'_> {
        Figures(&self.results.all, self.results.exact.first().map_or(&[], Vec::as_slice))
    }

    fn groups(&self) -> impl Iterator<Item = (&[String], Figures<'_>)> {
        let exact = self.results.exact.iter().skip(1).map(Vec::as_slice).chain(std::iter::repeat(&[][..]));
        self.results
            .groups
            .iter()
            .zip(exact)
            .map(|((key, summary), exact)| (&key[..], Figures(summary, exact)))
    }

    fn names(&self) -> impl Iterator<Item = String> {
        COUNTS.into_iter().chain(STATISTICS).map(String::from).chain(self.arguments.quantile_names())
    }

    fn text(&self) -> String {
        let by = &self.arguments.by;
        let names: Vec<String> = self.names().collect();
        let mut fields: Vec<(&str, String)> = self.fields.clone();
        fields.extend(names.iter().map(String::as_str).zip(self.all().texts()));
        let text = output::printable(&output::fields("", &fields));
        if by.is_empty() {
            return text;
        }
        let rows = self
            .groups()
            .map(|(key, figures)| key.iter().cloned().chain(figures.texts()).collect())
            .collect();
        format!(
            "{text}\n{}",
            Table { header: [by, &names[..]].concat(), text_columns: by.len(), rows }.aligned()
        )
    }

    fn members<M: SerializeMap>(&self, map: &mut M, figures: Figures) -> Result<(), M::Error> {
        let mut numbers = figures.numbers();
        for (name, value) in COUNTS.into_iter().chain(STATISTICS).zip(numbers.by_ref()) {
            map.serialize_entry(name, &value)?;
        }
        let asked = self.arguments.quantiles.iter().zip(numbers);
        let quantiles: Vec<Value> =
            asked.map(|(quantile, value)| json!({"quantile": quantile, "value": value})).collect();
        if quantiles.is_empty() { Ok(()) } else { map.serialize_entry("quantiles", &quantiles) }
    }
}

impl Serialize for Report<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.json.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        self.members(&mut map, self.all())?;
        let groups: Vec<Group> = self.groups().map(|(key, figures)| Group(self, key, figures)).collect();
        map.serialize_entry("groups", &groups)?;
        map.end()
    }
}

struct Group<'a>(&'a Report<'a>, &'a [String], Figures<'a>);

impl Serialize for Group<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("key", self.1)?;
        self.0.members(&mut map, self.2)?;
        map.end()
    }
}
