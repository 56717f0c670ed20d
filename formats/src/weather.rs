//! The Lincolnshire weather layout: `station year month day HHMM temperature`, with no header.

use std::io::{BufRead, Read};
use std::ops::RangeInclusive;

use crate::error::reserve;
use crate::{Error, Result};

const MAX_LINE_BYTES: usize = 4096;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Appends the temperature of each line to `temperatures`.
///
/// Fields are separated by spaces or tabs, and blank lines are passed over. `NaN` and `NA` are
/// missing readings, returned as NaN. A line has at most 4,096 bytes.
pub fn read_temperatures(mut text: impl BufRead, temperatures: &mut Vec<f64>) -> Result<()> {
    let (mut line, before) = (Vec::new(), temperatures.len());
    for number in 1.. {
        line.clear();
        if text.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let content = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line).trim_ascii();
        let broken = |cause| Error::Line { number, cause };
        if line.len() > MAX_LINE_BYTES {
            return Err(broken(format!("it is longer than the limit of {MAX_LINE_BYTES} bytes")));
        } else if !content.is_empty() {
            reserve(temperatures, 1)?;
            temperatures.push(temperature_of(content).map_err(broken)?);
        }
    }
    if temperatures.len() == before { Err(Error::Empty) } else { Ok(()) }
}

/// Every field is checked, since a wrong one means that the last may not be a temperature.
fn temperature_of(line: &[u8]) -> Result<f64, String> {
    let (mut fields, mut count) = ([&line[..0]; 6], 0);
    for field in line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty()) {
        if let Some(slot) = fields.get_mut(count) {
            *slot = field;
        }
        count += 1;
    }
    if count != fields.len() {
        return Err(format!(
            "expected 6 fields (station year month day HHMM temperature), found {count} in {}",
            quoted(line)
        ));
    }
    let [_station, year, month, day, time, temperature] = fields;
    expect_integer("year", year, 0..=9999)?;
    expect_integer("month", month, 1..=12)?;
    expect_integer("day", day, 1..=31)?;
    expect_integer("time", time, 0..=2400)?;
    match str::from_utf8(temperature).map(|text| (text, text.parse::<f64>())) {
        Ok(("NA", _)) => Ok(f64::NAN),
        Ok((_, Ok(value))) if !value.is_infinite() => Ok(value),
        _ => Err(format!("the temperature {} is not a finite number", quoted(temperature))),
    }
}

fn expect_integer(what: &str, field: &[u8], range: RangeInclusive<u32>) -> Result<(), String> {
    let digit = |value: u32, &byte: &u8| value.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?);
    match field.iter().try_fold(0, digit) {
        Some(value) if range.contains(&value) => Ok(()),
        _ => Err(format!(
            "the {what} {} is not a whole number from {} to {}",
            quoted(field),
            range.start(),
            range.end()
        )),
    }
}

/// The start of some text, with anything that a terminal would act on escaped.
fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 60;
    let start = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    format!("{start:?}{}", if text.len() > SHOWN { "…" } else { "" })
}
