//! Numbers as people write them: either decimal mark, thousands separators, and a flag or a unit.

/// From here on, an `f64` does not hold every whole number.
const EXACT_BELOW: f64 = (1u64 << 53) as f64;

/// Word processors put a dash in the place of the minus sign.
const MINUS_SIGNS: [&str; 3] = ["-", "\u{2212}", "\u{2013}"];
const CURRENCIES: [&str; 4] = ["$", "€", "£", "¥"];
/// Text copied from a web page is padded with no-break spaces.
const PADDING: [&str; 4] = [" ", "\t", "\u{a0}", "\u{202f}"];
const SEPARATORS: [&str; 6] = [" ", "'", "\u{a0}", "\u{202f}", "\u{2009}", "’"];

#[derive(Clone, Copy, Default)]
pub struct Number<'a> {
    pub value: f64,
    /// What rounding took from a whole number of 2⁵³ or more.
    pub residue: Option<i16>,
    /// The digits after the decimal mark, unless it has an exponent.
    pub decimals: Option<usize>,
    /// Whether it has thousands separators.
    pub grouped: bool,
    /// The text after it, or else the currency before it.
    pub suffix: &'a [u8],
}

fn digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// Splits off whichever of `prefixes` the text starts with.
fn prefix<'a>(text: &'a [u8], prefixes: &[&str]) -> (&'a [u8], &'a [u8]) {
    text.split_at(
        prefixes.iter().find(|prefix| text.starts_with(prefix.as_bytes())).map_or(0, |prefix| prefix.len()),
    )
}

fn unpadded(mut text: &[u8]) -> &[u8] {
    while let ([_, ..], rest) = prefix(text, &PADDING) {
        text = rest;
    }
    text
}

/// The number that `cell` starts with, given the decimal mark.
pub fn leading_number(cell: &[u8], mark: u8) -> Option<Number<'_>> {
    let (mut unsigned, mut sign, mut currency) = (cell, 1.0, &[][..]);
    if !matches!(cell, [b'0'..=b'9', ..]) {
        let (before, rest) = prefix(unpadded(cell), &CURRENCIES);
        let (minus, rest) = unpadded(rest)
            .strip_prefix(b"+")
            .map_or(prefix(unpadded(rest), &MINUS_SIGNS), |rest| (&[], rest));
        (currency, unsigned) = if before.is_empty() { prefix(rest, &CURRENCIES) } else { (before, rest) };
        sign = if minus.is_empty() { 1.0 } else { -1.0 };
        if unsigned.eq_ignore_ascii_case(b"inf") || unsigned.eq_ignore_ascii_case(b"infinity") {
            return Some(Number { value: sign * f64::INFINITY, ..Number::default() });
        }
    }

    let (first, mut rest) = digits(unsigned);
    let mut grouped = false;
    if (1..=3).contains(&first.len()) && first[0] != b'0' && rest.len() > 3 && rest[0] != mark {
        let separator = if b".,".contains(&rest[0]) { &rest[..1] } else { prefix(rest, &SEPARATORS).0 };
        while let Some(([_, _, _], after)) = rest.strip_prefix(separator).map(digits) {
            (rest, grouped) = (after, true);
        }
    }
    let whole = &unsigned[..unsigned.len() - rest.len()];
    let (fraction, rest) = rest.strip_prefix(&[mark]).map_or((&[][..], rest), digits);
    // Fortran writes D for E, always with a sign.
    let (exponent, rest) = match rest {
        [b'e' | b'E' | b'D', b'+' | b'-', b'0'..=b'9', ..] => {
            rest[1..].split_at(1 + digits(&rest[2..]).0.len())
        }
        [b'e' | b'E', b'0'..=b'9', ..] => digits(&rest[1..]),
        _ => (&[][..], rest),
    };
    let figures = |text: &[u8]| {
        String::from_iter(text.iter().filter(|byte| byte.is_ascii_digit()).map(|&byte| char::from(byte)))
    };
    let value: f64 = if mark == b'.' && !grouped && exponent.is_empty() {
        str::from_utf8(&unsigned[..unsigned.len() - rest.len()]).ok()?.parse().ok()?
    } else {
        let exponent = if exponent.is_empty() { "0" } else { str::from_utf8(exponent).ok()? };
        format!("{}.{}e{exponent}", figures(whole), figures(fraction)).parse().ok()?
    };
    let is_large = value >= EXACT_BELOW && exponent.is_empty() && fraction.iter().all(|&digit| digit == b'0');
    let exact = is_large.then(|| figures(whole).parse::<u64>().ok()).flatten();
    let residue = exact.map(|exact| (i128::from(exact) - value as i128) as i16 * sign as i16);
    let suffix = if unpadded(rest).is_empty() { currency } else { unpadded(rest) };
    let decimals = exponent.is_empty().then_some(fraction.len());
    value.is_finite().then_some(Number { value: sign * value, residue, decimals, grouped, suffix })
}

/// Whether `suffix` is made of the signs that agencies put after an estimated or doubtful value.
pub fn is_sign_flag(suffix: &[u8]) -> bool {
    let is_signs = suffix.len() <= 3 && suffix.iter().all(|byte| b"*#?!&^)]".contains(byte));
    is_signs || suffix == "†".as_bytes() || suffix == "‡".as_bytes()
}

/// Letters are flags only where they cannot be a unit, a multiple or a direction.
pub fn is_flag(suffix: &[u8]) -> bool {
    is_sign_flag(suffix) || matches!(suffix, [letter] if b"AEIQRUXYZer".contains(letter))
}

/// Whether `suffix` is no part of a number, or of another field.
pub fn is_word(suffix: &[u8]) -> bool {
    !suffix.iter().any(|byte| b"0123456789.,;:|-\0".contains(byte))
}

/// The cell's value with this decimal mark, if nothing but a flag or a short unit follows it.
pub fn value_with(cell: &[u8], mark: u8) -> Option<Number<'_>> {
    leading_number(cell, mark).filter(|number| number.suffix.len() <= 4 && is_word(number.suffix))
}
