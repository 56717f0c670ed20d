//! Numbers as people write them: either decimal mark, thousands separators, and a flag after.

/// The true minus sign, and the dash that word processors put in its place.
const MINUS_SIGNS: [&[u8]; 2] = ["\u{2212}".as_bytes(), "\u{2013}".as_bytes()];
/// Text copied from a web page is padded with these.
const NO_BREAK_SPACES: [&[u8]; 2] = ["\u{a0}".as_bytes(), b"\xa0"];
/// Spaces and apostrophes between thousands, in UTF-8 and in Latin-1.
const SEPARATORS: [&[u8]; 7] =
    [b" ", b"'", b"\xa0", "\u{a0}".as_bytes(), "\u{202f}".as_bytes(), "\u{2009}".as_bytes(), "’".as_bytes()];

pub struct Number<'a> {
    pub value: f64,
    /// Whether it has thousands separators.
    pub grouped: bool,
    /// The text after it.
    pub suffix: &'a [u8],
}

fn digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn after_any<'a>(text: &'a [u8], prefixes: [&[u8]; 2]) -> Option<&'a [u8]> {
    prefixes.into_iter().find_map(|prefix| text.strip_prefix(prefix))
}

fn unpadded(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = after_any(text.trim_ascii_start(), NO_BREAK_SPACES) {
        text = rest;
    }
    text.trim_ascii_start()
}

/// The number that `cell` starts with, given the decimal mark.
pub fn leading_number(cell: &[u8], mark: u8) -> Option<Number<'_>> {
    let cell = unpadded(cell);
    let (negative, unsigned) = match cell {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => after_any(cell, MINUS_SIGNS).map_or((false, cell), |rest| (true, rest)),
    };
    let signed = |value: f64| if negative { -value } else { value };
    if unsigned.eq_ignore_ascii_case(b"inf") || unsigned.eq_ignore_ascii_case(b"infinity") {
        return Some(Number { value: signed(f64::INFINITY), grouped: false, suffix: &[] });
    }

    let (first, mut rest) = digits(unsigned);
    let mut grouped = false;
    if (1..=3).contains(&first.len()) && first[0] != b'0' && rest.len() > 3 && rest[0] != mark {
        let other_mark: &[u8] = if mark == b'.' { b"," } else { b"." };
        let separator = SEPARATORS.into_iter().chain([other_mark]).find(|known| rest.starts_with(known));
        while let Some(([_, _, _], after)) = separator.and_then(|known| rest.strip_prefix(known)).map(digits)
        {
            (rest, grouped) = (after, true);
        }
    }
    let (fraction, mut rest) = rest.strip_prefix(&[mark]).map_or((&[][..], rest), digits);
    if first.is_empty() && fraction.is_empty() {
        return None;
    }
    let mantissa = &unsigned[..unsigned.len() - rest.len()];
    // Fortran writes D for E, always with a sign.
    if let [b'e' | b'E' | b'D', b'+' | b'-', after @ ..] | [b'e' | b'E', after @ ..] = rest
        && let ([_, ..], after) = digits(after)
    {
        rest = after;
    }
    let written = &unsigned[..unsigned.len() - rest.len()];
    let exponent = &written[mantissa.len()..];
    let value: f64 = if mark == b'.' && !grouped && !exponent.starts_with(b"D") {
        str::from_utf8(written).ok()?.parse().ok()?
    } else {
        let kept = mantissa.iter().filter(|&&byte| byte.is_ascii_digit() || byte == mark);
        let mut plain: String = kept.map(|&byte| if byte == mark { '.' } else { byte.into() }).collect();
        plain.extend(exponent.iter().map(|&byte| if byte == b'D' { 'e' } else { byte.into() }));
        plain.parse().ok()?
    };
    value.is_finite().then(|| Number { value: signed(value), grouped, suffix: unpadded(rest) })
}

/// Whether `suffix` is made of the signs that agencies put after an estimated or doubtful value.
pub fn is_sign_flag(suffix: &[u8]) -> bool {
    let is_signs = suffix.len() <= 3 && suffix.iter().all(|byte| b"*#$?!&^)]".contains(byte));
    is_signs || suffix == "†".as_bytes() || suffix == "‡".as_bytes()
}

/// Letters that may change the value are not flags: multiples, south and west, and O for zero.
pub fn is_flag(suffix: &[u8]) -> bool {
    match suffix {
        [letter @ b'A'..=b'Z'] => !b"KMBSWO".contains(letter),
        [b'e' | b's' | b'p' | b'r'] => true,
        _ => is_sign_flag(suffix),
    }
}

/// The cell's value with this decimal mark, if nothing but a flag or a unit follows it.
pub fn value_with(cell: &[u8], mark: u8) -> Option<Number<'_>> {
    leading_number(cell, mark).filter(|number| {
        number.suffix.len() <= 4 && !number.suffix.iter().any(|byte| b"0123456789.,;:|-".contains(byte))
    })
}
