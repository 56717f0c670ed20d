//! CSV in which no text is a spreadsheet's formula.

use std::io::{self, IsTerminal, Write};

use serde_json::Value;

use super::printable;

pub fn write_csv(
    out: &mut dyn Write,
    names: impl Iterator<Item = String>,
    rows: impl IntoIterator<Item = Vec<Value>>,
) -> io::Result<()> {
    let (is_terminal, mut csv) = (io::stdout().is_terminal(), csv::Writer::from_writer(out));
    for row in [names.map(Value::from).collect()].into_iter().chain(rows) {
        let cells = row.iter().map(csv_cell).map(|cell| if is_terminal { printable(&cell) } else { cell });
        // The usual conversion would hide a closed pipe.
        csv.write_record(cells).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })?;
    }
    csv.flush()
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

pub fn write_objects(out: &mut dyn Write, rows: &[Value]) -> io::Result<()> {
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
    use serde_json::json;

    use super::*;
    use crate::output::number;

    #[test]
    fn text_in_csv_is_never_a_formula_and_numbers_stay_numbers() {
        let row = json!({"name": "=1+1", "driver": {"path": "\t@a,b", "version": null}, "min": -2.5, "low": number(f64::NEG_INFINITY)});
        let mut csv = Vec::new();
        write_objects(&mut csv, &[row]).unwrap();
        let csv = String::from_utf8(csv).unwrap();
        assert_eq!(["-5", "-5+A1", "a;=1"].map(|text| csv_cell(&text.into())), ["-5", "'-5+A1", "a;'=1"]);
        assert_eq!(csv, "name,driver_path,driver_version,min,low\n'=1+1,\"\t'@a,b\",,-2.5,-inf\n");
    }
}
