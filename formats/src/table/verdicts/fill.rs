//! Fill values: numbers that stand in for a missing one, such as −999.

use crate::table::findings::{Finding, Question};
use crate::table::layout::Layout;
use crate::table::parsed::{FINITE, Rows, range_within};
use crate::table::text::cell::text_of;
use crate::table::text::number::value_with;
use crate::table::vocabulary::{is_temperature, words};

/// In degrees Fahrenheit, the lowest of any scale.
const ABSOLUTE_ZERO: f64 = -459.67;
/// More fills than any archive uses. Each costs a pass over the column.
const MAX_SUSPECTS: usize = 16;
/// The digits of the ends of integer types, also scaled, and of the fills of netCDF, Surfer and well logs.
const DIGITS: [&str; 11] = [
    "32767",
    "32768",
    "65535",
    "2147483647",
    "2147483648",
    "4294967295",
    "99925",
    "99692",
    "34028",
    "170141",
    "9223372036854",
];
const PHRASES: [&str; 7] =
    ["missing", "nodata", "no data", "fill value", "fillvalue", "fehlwert", "manquant"];

/// The significant digits.
fn digits_of(value: f64) -> String {
    format!("{:e}", value.abs()).split('e').take(1).collect::<String>().replace('.', "")
}

/// Whether the number is of a form that archives and loggers use as a fill, or was before it went through `f32`.
fn is_conventional(value: f64) -> bool {
    let single = (value as f32).to_string().parse().ok().filter(|single: &f64| single.is_finite());
    has_fill_digits(value) || single.is_some_and(has_fill_digits)
}

fn has_fill_digits(value: f64) -> bool {
    let (digits, size) = (digits_of(value), value.abs());
    let is_all = |digits: &str, digit| digits.bytes().all(|own| own == digit);
    let (is_nines, is_large) = (is_all(&digits, b'9'), size >= 6000.0 || value <= -600.0);
    let is_unpadded = size < 10f64.powi(digits.len() as i32);
    (is_nines && (value >= 99.0 || value <= -9.0) && (is_unpadded || size >= 9000.0 || value == -990.0))
        || (is_large
            && digits.len() > 2
            && is_unpadded
            && (is_all(&digits[1..], b'9')
                || is_all(&digits[..digits.len() - 1], b'9')
                || is_all(&digits, digits.as_bytes()[0])))
        || (size > 300.0
            && DIGITS.iter().any(|known| digits == *known || (size > 1e18 && digits.starts_with(known))))
        || (digits == "1" && ((1e20..1e39).contains(&size) || size == 1e99))
        || [-128.0, -127.0, -88.8, -77.7, 255.0, 9.91e37, f64::MIN].contains(&value)
}

fn number(text: &str) -> Option<f64> {
    value_with(text.replace(',', ".").as_bytes(), b'.')
        .filter(|number| number.suffix.is_empty())
        .map(|number| number.value)
}

/// Blanks the numbers that `--missing` names.
pub fn blank_marked(rows: &mut Rows, layout: &Layout) {
    let marks: Vec<_> = layout.syntax.options.missing.iter().filter_map(|mark| number(mark)).collect();
    rows.blank(|_, value| marks.contains(&value), !marks.is_empty());
}

/// The numbers on lines above the rows that speak of missing values, and whether each is beyond doubt.
fn declared(layout: &Layout) -> Vec<(f64, bool)> {
    let mut numbers = Vec::new();
    for text in layout.preamble.iter().chain(&layout.header).map(|text| text_of(text).to_lowercase()) {
        let said: Vec<_> = words(&text).filter(|word| word.starts_with(char::is_alphabetic)).collect();
        let said = said.join(" ");
        let is_denied = said.contains("no missing") || said.contains("none");
        if PHRASES.iter().any(|phrase| said.contains(phrase)) && !is_denied {
            let is_key =
                ["missing value", "nodata", "nodata value", "fill value", "fillvalue"].contains(&&*said);
            let tokens = text.split([
                ' ',
                '\t',
                ':',
                '=',
                ';',
                '(',
                ')',
                '"',
                '\'',
                char::from(layout.syntax.delimiter),
            ]);
            let found = tokens.filter_map(|token| number(token.trim_end_matches(['.', ','])));
            numbers.extend(found.map(|value| (value, is_key || (value < 0.0 && is_conventional(value)))));
        }
    }
    numbers
}

/// Blanks the fills that the file proves, and asks about those that are only likely.
pub fn settle(rows: &mut Rows, layout: &Layout) {
    if layout.syntax.options.missing.iter().any(|mark| mark == "none") {
        return;
    }
    let (declared, is_temperature) = (declared(layout), is_temperature(&layout.names[layout.value]));
    let is_impossible = |value: f64| is_temperature && value < ABSOLUTE_ZERO;
    let mut proved: Vec<_> =
        declared.iter().filter(|&&(_, is_sure)| is_sure).map(|&(value, _)| value).collect();

    // Peels likely fills off both ends, to find the range of the rest.
    let (mut suspects, mut bounds, mut rest) = (Vec::new(), FINITE, rows.range);
    while let Some((low, high)) = rest.filter(|_| suspects.len() < MAX_SUSPECTS) {
        // In tenths of a degree, a reading can be below absolute zero too, so not every one is peeled.
        let is_suspect = |end: f64| {
            is_conventional(end) || proved.contains(&end) || (is_impossible(end) && suspects.len() < 2)
        };
        let Some((end, bound)) =
            [(low, &mut bounds.0), (high, &mut bounds.1)].into_iter().find(|(end, _)| is_suspect(*end))
        else {
            break;
        };
        *bound = end;
        suspects.push(end);
        rest = range_within(&rows.values, bounds);
    }
    suspects.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    let is_alone = suspects.len() == 1;
    let mut likely = Vec::from_iter(
        declared.iter().filter(|&&(value, is_sure)| value < 0.0 && !is_sure).map(|&(value, _)| value),
    );
    for suspect in suspects.into_iter().filter(|suspect| !declared.contains(&(*suspect, true))) {
        let is_far = match rest {
            Some(rest) => is_far(suspect, rest, &rows.values),
            // A quantity that a station never measures has its fill in every row.
            None => suspect.abs() >= 999.0 || (is_alone && rows.values.len() > 1),
        };
        let is_declared = declared.iter().any(|&(value, _)| value == suspect);
        if is_conventional(suspect)
            && ((is_far && is_declared) || (is_impossible(suspect) && (is_far || suspect <= -999.0)))
        {
            proved.push(suspect);
        } else if is_far || is_declared {
            likely.push(suspect);
        } else {
            rest = rest.map(|(low, high)| (low.min(suspect), high.max(suspect)));
        }
    }

    for &fill in proved.iter().chain(&likely) {
        let Some(row) = rows.values.iter().position(|&value| value == fill) else { continue };
        let (line, shown) = (
            rows.lines_of([row], layout)[0],
            if fill.abs() < 1e15 { fill.to_string() } else { format!("{fill:e}") },
        );
        if proved.contains(&fill) {
            let why = if is_impossible(fill) {
                "a temperature below absolute zero is missing"
            } else {
                "the header says that this value is missing"
            };
            rows.findings.add(Finding::Notice(why), line, || shown);
        } else {
            let cause = format!("{shown} in {} may stand for a missing value", layout.title());
            rows.findings.ask(
                line,
                Question::new(cause, format!("pass --missing {shown} if it does, or --missing none if not")),
            );
        }
    }
    rows.blank(|_, value| proved.contains(&value), !proved.is_empty());
}

fn is_far(suspect: f64, (low, high): (f64, f64), values: &[f64]) -> bool {
    let (gap, span) = ((low - suspect).max(suspect - high), high - low);
    let count = |wanted: f64| values.iter().filter(|&&value| value == wanted).count();
    let others = || values.iter().filter(|&&value| value >= low && value <= high).take(100);
    // Among prices such as 49 and 19.99, nines are to be expected.
    let charmed = others()
        .filter(|&&value| {
            digits_of(value).ends_with('9') && (value.fract() == 0.0 || digits_of(value).ends_with("99"))
        })
        .count();
    let may_be_price = suspect.abs() < 9999.0 && charmed >= 3 && 2 * charmed >= others().count();
    match suspect {
        _ if may_be_price && suspect > -999.0 => false,
        0.0.. => gap > span && gap > suspect / 2.0,
        // So small a number may be a refund or a frost.
        -10.0.. => gap > span && low >= 0.0 && count(suspect) > 1 && count(-suspect) == 0,
        _ => gap > -0.9 * suspect || (gap > span / 2.0 && gap > -suspect / 2.0),
    }
}
