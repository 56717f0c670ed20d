//! The statistics in each format. There may be millions of groups, so only the wanted one is made.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value, json};
use wavelane::Summary;

use super::Arguments;
use super::compute::Results;
use crate::failure::Outcome;
use crate::output::{self, Format};
use crate::table::Table;

const COUNTS: [&str; 2] = ["count", "missing"];
const STATISTICS: [&str; 7] = ["min", "max", "mean", "std", "q1", "median", "q3"];

pub struct Report<'a> {
    pub arguments: &'a Arguments,
    /// The device and what was read, for people and as JSON.
    pub fields: Vec<(&'static str, String)>,
    pub json: Map<String, Value>,
    pub results: Results,
}

fn statistics(summary: &Summary) -> impl Iterator<Item = f64> {
    let Summary { min, max, mean, std, q1, median, q3, .. } = *summary;
    [min, max, mean, std, q1, median, q3].into_iter().chain(summary.quantiles.iter().copied())
}

fn texts(summary: &Summary) -> impl Iterator<Item = String> {
    let counts = [summary.count, summary.missing].map(|count| count.to_string());
    counts.into_iter().chain(statistics(summary).map(|value| output::rounded_within(value, summary.std)))
}

fn numbers(summary: &Summary) -> impl Iterator<Item = Value> {
    [summary.count, summary.missing]
        .map(Value::from)
        .into_iter()
        .chain(statistics(summary).map(output::number))
}

impl Report<'_> {
    fn names(&self) -> impl Iterator<Item = String> {
        let quantiles = self
            .arguments
            .quantiles
            .iter()
            .map(|quantile| format!("p{}", output::with_digits(100.0 * quantile, 14)));
        COUNTS.into_iter().chain(STATISTICS).map(String::from).chain(quantiles)
    }

    pub fn print(&self, format: Format) -> Outcome {
        let (Results { all, groups, .. }, by) = (&self.results, &self.arguments.by);
        output::to_stdout(&|out| match format {
            Format::Text => out.write_all(self.text().as_bytes()),
            Format::Json => {
                serde_json::to_writer_pretty(&mut *out, self).map_err(Into::into).and_then(|()| writeln!(out))
            }
            Format::Csv if by.is_empty() => {
                let row = self.json.values().cloned().chain(numbers(all)).collect();
                output::write_csv(out, self.json.keys().cloned().chain(self.names()), [row])
            }
            Format::Csv => {
                let rows = groups.iter().map(|(key, summary)| {
                    key.iter().map(|part| json!(part)).chain(numbers(summary)).collect()
                });
                output::write_csv(out, by.iter().cloned().chain(self.names()), rows)
            }
        })
    }

    fn text(&self) -> String {
        let (Results { all, groups, .. }, by) = (&self.results, &self.arguments.by);
        let names: Vec<String> = self.names().collect();
        let mut fields: Vec<(&str, String)> = self.fields.clone();
        fields.extend(names.iter().map(String::as_str).zip(texts(all)));
        let text = output::printable(&output::fields("", &fields));
        if by.is_empty() {
            return text;
        }
        let rows =
            groups.iter().map(|(key, summary)| key.iter().cloned().chain(texts(summary)).collect()).collect();
        format!(
            "{text}\n{}",
            Table { header: [by, &names[..]].concat(), text_columns: by.len(), rows }.aligned()
        )
    }

    fn members<M: SerializeMap>(&self, map: &mut M, summary: &Summary) -> Result<(), M::Error> {
        for (name, value) in COUNTS.into_iter().chain(STATISTICS).zip(numbers(summary)) {
            map.serialize_entry(name, &value)?;
        }
        let asked = self.arguments.quantiles.iter().zip(&summary.quantiles);
        let quantiles: Vec<Value> = asked
            .map(|(quantile, &value)| json!({"quantile": quantile, "value": output::number(value)}))
            .collect();
        if quantiles.is_empty() { Ok(()) } else { map.serialize_entry("quantiles", &quantiles) }
    }
}

impl Serialize for Report<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.json.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        self.members(&mut map, &self.results.all)?;
        let groups: Vec<Group> =
            self.results.groups.iter().map(|(key, summary)| Group(self, key, summary)).collect();
        map.serialize_entry("groups", &groups)?;
        map.end()
    }
}

struct Group<'a>(&'a Report<'a>, &'a [String], &'a Summary);

impl Serialize for Group<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("key", self.1)?;
        self.0.members(&mut map, self.2)?;
        map.end()
    }
}
