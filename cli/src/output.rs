//! Results on standard output, as text, JSON or CSV, and notices on standard error.

use std::io::{self, IsTerminal, Write};

use clap::ValueEnum;
use serde_json::{Value, json};
use wavelane::{Element, Engine, ScalarType};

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
        to_stdout(&|out| match format {
            Format::Text => writeln!(out, "{}", printable(self.text.trim_end())),
            Format::Json => writeln!(out, "{:#}", self.json),
            Format::Csv => write_objects(out, &self.rows),
        })
    }
}

/// A reader that has closed its pipe has all it wants, so that is no failure.
pub fn to_stdout(write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn notice(message: &str) {
    to_stderr("notice", message);
}

pub fn to_stderr(label: &str, message: &str) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(io::stderr(), "{label}: {}", printable(message));
}

/// Keeps a name from a file or a driver from sending commands to the terminal, or reversing the text after it.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| match c {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control(),
    };
    text.replace(is_unsafe, "\u{fffd}")
}

/// Users' text, fit for a table's cell or a plot's label.
pub fn one_line(text: &str) -> String {
    printable(&text.replace(['\n', '\r', '\t'], " "))
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn device_field(engine: &Engine) -> (&'static str, String) {
    ("device", format!("{} ({})", engine.info().id, engine.info().name))
}

/// JSON has no infinities or NaN, so those are strings.
pub fn number(value: f64) -> Value {
    if value.is_finite() { value.into() } else { value.to_string().to_lowercase().into() }
}

/// An element with all its digits, as text and as JSON.
pub fn exactly<E: Element>(element: E) -> (String, Value) {
    fn part<T: Element>(bytes: &[u8], json: impl Fn(T) -> Value) -> (String, Value) {
        let value: T = bytemuck::pod_read_unaligned(bytes);
        (format!("{value:?}").to_lowercase(), json(value))
    }
    let part = |bytes| match E::TYPE.scalar() {
        ScalarType::F32 => part(bytes, |value: f32| number(value.into())),
        ScalarType::F64 => part(bytes, number),
        _ => (format!("{element:?}"), format!("{element:?}").parse().unwrap_or_default()),
    };
    let bytes = bytemuck::bytes_of(&element);
    if E::TYPE.components() == 1 {
        return part(bytes);
    }
    let [re, im] = [&bytes[..bytes.len() / 2], &bytes[bytes.len() / 2..]].map(part);
    (
        format!("{}{}{}i", re.0, if im.0.starts_with('-') { "" } else { "+" }, im.0),
        json!({"re": re.1, "im": im.1}),
    )
}

/// Six significant digits, for people.
pub fn rounded(value: f64) -> String {
    rounded_within(value, 0.0)
}

/// Six significant digits, or more to keep the whole part, and three digits of the values' `spread`.
pub fn rounded_within(value: f64, spread: f64) -> String {
    let digits_above = |unit: f64| (value.abs().log10().floor() - unit.log10().floor() + 1.0).min(17.0);
    let whole = if value.abs() < 1e15 { digits_above(1.0) } else { 0.0 };
    with_digits(
        value,
        whole.max(if spread > 0.0 { digits_above(spread / 100.0) } else { 0.0 }).max(6.0) as usize,
    )
}

pub fn with_digits(value: f64, digits: usize) -> String {
    let rounded = format!("{value:.*e}", digits - 1).parse().ok();
    let value: f64 = rounded.filter(|rounded: &f64| rounded.is_finite()).unwrap_or(value);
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

pub fn write_csv(
    out: &mut dyn Write,
    names: impl Iterator<Item = String>,
    rows: impl IntoIterator<Item = Vec<Value>>,
) -> io::Result<()> {
    // Each record goes through memory, since the writer's own errors would hide a closed pipe.
    let (is_terminal, mut line) = (io::stdout().is_terminal(), Vec::new());
    let mut csv = csv::WriterBuilder::new();
    csv.buffer_capacity(256);
    for row in [names.map(Value::from).collect()].into_iter().chain(rows) {
        let cells = row.iter().map(csv_cell).map(|cell| if is_terminal { printable(&cell) } else { cell });
        line.clear();
        csv.from_writer(&mut line).write_record(cells)?;
        out.write_all(&line)?;
    }
    Ok(())
}

/// A spreadsheet takes some text for a formula, also after a character that it may split at.
fn csv_cell(value: &Value) -> String {
    let is_number = |text: &str| text == "-inf" || text.parse::<f64>().is_ok_and(f64::is_finite);
    let guarded = |part: &str| {
        let is_formula = part
            .trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    match value {
        Value::Null => String::new(),
        Value::String(text) if is_number(text) => text.clone(),
        Value::String(text) => text.split_inclusive([';', '\t', '\r', '\n']).map(guarded).collect(),
        other => other.to_string(),
    }
}

fn write_objects(out: &mut dyn Write, rows: &[Value]) -> io::Result<()> {
    let Some(first) = rows.first() else { return Ok(()) };
    let cells = |row| flattened(String::new(), row).into_iter();
    write_csv(
        out,
        cells(first).map(|(name, _)| name),
        rows.iter().map(|row| cells(row).map(|(_, cell)| cell).collect()),
    )
}

fn flattened(name: String, value: &Value) -> Vec<(String, Value)> {
    let Value::Object(members) = value else { return vec![(name, value.clone())] };
    let path = |key: &String| if name.is_empty() { key.clone() } else { format!("{name}_{key}") };
    members.iter().flat_map(|(key, member)| flattened(path(key), member)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_in_csv_is_never_a_formula_and_numbers_stay_numbers() {
        let row = json!({"name": "=1+1", "driver": {"path": "\t@a,b", "version": null}, "min": -2.5, "low": number(f64::NEG_INFINITY)});
        let mut csv = Vec::new();
        write_objects(&mut csv, &[row]).unwrap();
        let csv = String::from_utf8(csv).unwrap();
        assert_eq!(["-5", "-5+A1", "a;=1"].map(|text| csv_cell(&text.into())), ["-5", "'-5+A1", "a;'=1"]);
        assert_eq!(csv, "name,driver_path,driver_version,min,low\n'=1+1,\"\t'@a,b\",,-2.5,-inf\n");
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
        assert_eq!(
            [rounded(1_234_567.8), rounded_within(1e9 + 0.00123, 0.001)],
            ["1234568", "1000000000.00123"]
        );
        assert_eq!(printable("a\x1b[2J\n"), "a\u{fffd}[2J\n");
    }
}
