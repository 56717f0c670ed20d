//! Numbers as text and as JSON.

use serde_json::{Value, json};
use wavelane::{ElementType, RawValue, Scalar, ScalarType, with_scalar};

/// JSON has no infinities or NaN, so those are strings.
pub fn number(value: f64) -> Value {
    if value.is_finite() { value.into() } else { value.to_string().to_lowercase().into() }
}

/// An element with all its digits, as text and as JSON. A truth value is 0 or 1.
pub fn exactly(element: ElementType, value: RawValue) -> (String, Value) {
    let bytes: [u8; 16] = bytemuck::cast(value.get::<[u64; 2]>());
    let (scalar, size) = (element.scalar(), element.scalar().size());
    let part = |at: usize| {
        let (text, wide) = with_scalar!(scalar, T => {
            let value: T = bytemuck::pod_read_unaligned(&bytes[at..at + size]);
            (format!("{value:?}").to_lowercase(), value.nearest_f64())
        });
        let text = if scalar == ScalarType::Bool { wide.to_string() } else { text };
        let json = if scalar.is_float() { number(wide) } else { text.parse().unwrap_or_default() };
        (text, json)
    };
    if element.components() == 1 {
        return part(0);
    }
    let [re, im] = [0, size].map(part);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::printable;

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
