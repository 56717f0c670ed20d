//! Results on standard output, as text, JSON or CSV, and notices on standard error.

use std::io::{self, Write};

use clap::ValueEnum;
use serde_json::Value;

use crate::failure::{Failure, Outcome};

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
}

/// A command's result in each format.
pub struct Output {
    pub text: String,
    pub json: Value,
    /// An object for each row of the CSV. A nested object's keys are joined to their parent's.
    pub rows: Vec<Value>,
}

impl Output {
    pub fn print(&self, format: Format) -> Outcome {
        let mut out = io::stdout().lock();
        let written = match format {
            Format::Text => writeln!(out, "{}", printable(self.text.trim_end())),
            Format::Json => writeln!(out, "{:#}", self.json),
            Format::Csv => to_csv(&self.rows).and_then(|text| out.write_all(&text)),
        };
        match written.and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::input(format!("standard output: {error}")))
            }
            _ => Ok(()),
        }
    }
}

pub fn notice(message: &str) {
    to_stderr("notice", message);
}

pub fn to_stderr(label: &str, message: &str) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(io::stderr(), "{label}: {}", printable(message));
}

/// Keeps a name from a file or a driver from sending commands to the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

/// JSON has no infinities or NaN, so those are strings.
pub fn number(value: f64) -> Value {
    if value.is_finite() { value.into() } else { value.to_string().to_lowercase().into() }
}

/// Six significant digits, for people.
pub fn rounded(value: f64) -> String {
    let value: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e15).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}").to_lowercase()
    }
}

/// Lines of a name and a value, with the values aligned.
pub fn fields(indent: &str, fields: &[(&str, String)]) -> String {
    let width = fields.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    fields.iter().map(|(name, value)| format!("{indent}{name:width$}  {value}\n")).collect()
}

fn to_csv(rows: &[Value]) -> io::Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    for (index, row) in rows.iter().enumerate() {
        let (names, cells): (Vec<_>, Vec<_>) = flattened(String::new(), row).into_iter().unzip();
        if index == 0 {
            csv.write_record(names)?;
        }
        csv.write_record(cells)?;
    }
    csv.into_inner().map_err(|error| error.into_error())
}

fn flattened(name: String, value: &Value) -> Vec<(String, String)> {
    let cell = match value {
        Value::Object(members) => {
            let path = |key: &String| if name.is_empty() { key.clone() } else { format!("{name}_{key}") };
            return members.iter().flat_map(|(key, member)| flattened(path(key), member)).collect();
        }
        Value::Null => String::new(),
        // A spreadsheet would take these for the start of a formula.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) && text != "-inf" => {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    vec![(name, cell)]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_in_csv_is_never_a_formula_and_numbers_stay_numbers() {
        let row = json!({"name": "=1+1", "driver": {"path": "\t@a,b", "version": null}, "min": -2.5, "low": number(f64::NEG_INFINITY)});
        let csv = String::from_utf8(to_csv(&[row]).unwrap()).unwrap();
        assert_eq!(csv, "name,driver_path,driver_version,min,low\n'=1+1,\"'\t@a,b\",,-2.5,-inf\n");
    }

    #[test]
    fn json_spells_out_what_it_has_no_number_for() {
        assert_eq!(
            json!([f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 0.1].map(number)),
            json!(["inf", "-inf", "nan", 0.1])
        );
    }

    #[test]
    fn text_has_six_digits_and_no_control_characters() {
        assert_eq!(
            [9.727439675, -25.0, 0.0, 1.23456789e-7, f64::NAN].map(rounded),
            ["9.72744", "-25", "0", "1.23457e-7", "nan"]
        );
        assert_eq!(printable("a\x1b[2J\n"), "a\u{fffd}[2J\n");
    }
}
