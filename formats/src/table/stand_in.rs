//! Numbers that stand in for a missing value, such as −999.

use super::text::number::leading_number;
use super::with_newer_instructions;

/// Fill values of netCDF, GrADS, 16-bit archives and loggers. The rest are made of nines.
const OTHERS: [f64; 14] = [
    -32768.0, -32767.0, 32767.0, -888.0, -8888.0, -7777.0, -6999.0, -999.25, 1e20, -1e20, 1e30, -1e30,
    9.96921e36, -9.99e8,
];
/// Below this size a stand-in could well be a reading, and takes more evidence.
const SMALL: f64 = 100.0;
const ENOUGH_READINGS: usize = 10;

pub const FINITE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

pub type Range = Option<(f64, f64)>;

fn is_conventional(value: f64) -> bool {
    let is_nines = || value.abs().to_string().bytes().all(|byte| byte == b'9' || byte == b'.');
    OTHERS.contains(&value) || ((value >= 99.0 || value <= -9.99) && is_nines())
}

/// The least and the greatest value strictly between `bounds`.
pub fn range_within(values: &[f64], (floor, ceiling): (f64, f64)) -> Range {
    // Integers that sort as the values do, since the compiler vectorises no minimum of floats.
    let ordered = |bits: i64| bits ^ (bits >> 63 & i64::MAX);
    let (low, high) = with_newer_instructions(
        #[inline(always)]
        || {
            let (mut low, mut high) = (i64::MAX, i64::MIN);
            for &value in values {
                let (is_within, key) = ((floor < value) & (value < ceiling), ordered(value.to_bits() as i64));
                low = low.min(if is_within { key } else { i64::MAX });
                high = high.max(if is_within { key } else { i64::MIN });
            }
            (low, high)
        },
    );
    let value = |key| f64::from_bits(ordered(key) as u64);
    (low <= high).then(|| (value(low), value(high)))
}

/// Makes NaN of the numbers among `marks`, or with no marks of any stand-ins, and says what it did.
pub fn replace(values: &mut [f64], range: Range, marks: &[String]) -> Vec<String> {
    let blank = |values: &mut [f64], stand_in: f64| {
        values.iter_mut().filter(|value| **value == stand_in).map(|value| *value = f64::NAN).count()
    };
    if !marks.is_empty() {
        for mark in marks.iter().map(|mark| mark.trim().replace(',', ".")) {
            if let Some(number) =
                leading_number(mark.as_bytes(), b'.').filter(|number| number.suffix.is_empty())
            {
                blank(values, number.value);
            }
        }
        return Vec::new();
    }

    // Peels conventional numbers off both ends, to find the range of the rest.
    let (mut suspects, mut bounds) = (Vec::new(), FINITE);
    let mut rest = range;
    while let Some((low, high)) = rest.filter(|&(low, high)| is_conventional(low) || is_conventional(high)) {
        for (end, bound) in [(low, &mut bounds.0), (high, &mut bounds.1)] {
            if is_conventional(end) {
                *bound = end;
                suspects.push(end);
            }
        }
        rest = range_within(values, bounds);
    }
    suspects.sort_by(|a, b| a.abs().total_cmp(&b.abs()).then(a.total_cmp(b)));
    suspects.dedup();

    let readings =
        values.iter().filter(|&&value| value > bounds.0 && value < bounds.1).take(ENOUGH_READINGS).count();
    let is_constant = suspects.len() == 1 && rest.is_none() && values.len() > 1;
    let mut notices = Vec::new();
    for suspect in suspects {
        let shown = if suspect.abs() < 1e15 { suspect.to_string() } else { format!("{suspect:e}") };
        let (low, high) = rest.unwrap_or((suspect, suspect));
        let (gap, span) = ((low - suspect).max(suspect - high), high - low);
        let is_far = match rest {
            // A quantity that a station never measures has its stand-in in every row.
            None if is_constant && values.len() >= ENOUGH_READINGS => suspect <= -99.0 || suspect >= 999.0,
            None => suspect <= -999.0 || suspect >= 9999.0,
            Some(_) if suspect.abs() < SMALL && readings < ENOUGH_READINGS => false,
            Some(_) if suspect < 0.0 => gap > span / 2.0 && gap > -suspect / 2.0,
            Some(_) => gap > span && gap > 0.6 * suspect,
        };
        if is_far {
            let count = blank(values, suspect);
            let rows = if count == 1 { "1 row".into() } else { format!("{count} rows") };
            notices.push(format!("{shown} counts as missing, in {rows}; --missing none keeps it as a value"));
            continue;
        }
        if is_constant || (gap > span / 5.0 && gap > suspect.abs() / 5.0) {
            notices.push(format!(
                "{shown} counts as a value; if it stands for a missing one, pass --missing {shown}"
            ));
        }
        rest = rest.map(|(low, high)| (low.min(suspect), high.max(suspect)));
    }
    notices
}
