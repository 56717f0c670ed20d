//! Words that tell what a column or a line is.

use crate::table::text::date::Part;
use crate::table::text::decode::text_of;

const YEARS: &str = "year yr yyyy yy aaaa jahr année annee año ano anno jaar år vuosi rok 年";
const MONTHS: &str = "month mon mo mm monat mois mes mês mese maand månad kuukausi kk 月";
const DAYS: &str = "day dy dd tag jour día dia giorno dag päivä pv 日";
const DATES: &str = "date datum fecha datetime timestamp";
/// These tell only at the start of a name: "rain in the last hour" is no time.
const TIMES: &str = "data time zeit tid tijd heure hora hour hr hh hhmm \
    minute doy yyyymmdd yearmoda aaaammjj aaaamm aaaammjjhh klo aika 年月日 年月日時";
const LABELS: &str = "id index station stn stations site name city code number no lat latitude lon long longitude \
    elevation altitude flag flags quality qc qn attributes kvalitet";
const TEMPERATURES: &str = "temp temps tavg tave tmean tmax tmin tair t2m tmp";
const TEMPERATURE_STEMS: [&str; 4] = ["temperat", "températ", "lämpötila", "気温"];
/// A temperature of one of these is seldom the one that a table is about.
const OTHER_TEMPERATURES: [&str; 8] =
    ["dew", "soil", "wet", "apparent", "feels", "chill", "taupunkt", "boden"];
const VALUES: &str = "value values val wert valeur valor reading measurement";
const UNITS: &str = "c f k degc degf degk degt deg degree degrees celsius fahrenheit kelvin mm cm m km in inch inches \
    ft hpa pa kpa mb mbar s sec min h hours days percent pct kt kts knots mph kmh utc gmt lst ts rn avg smp tot \
    unit units v mv w ppm ppb okta oktas text string float";
const PROSE: &str = "a an the of at in on for from to by and is are was with data daily monthly hourly records \
    der die das von für und de du des la le les et";
const SUMMARIES: &str = "total totals subtotal sum mean average averages avg median minimum maximum min max count \
    std stdev stddev summe gesamt gesamtergebnis mittel mittelwert moyenne promedio média totaal";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Calendar(Part),
    Time,
    /// An identifier, a coordinate or a flag.
    Label,
    Temperature,
    Value,
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The name in lower case, with single spaces.
pub fn folded(name: &str) -> String {
    name.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The folded name up to any unit in brackets.
pub fn without_unit(name: &str) -> String {
    folded(name.split(['(', '[']).next().unwrap_or(name))
}

pub fn role_of(name: &str) -> Option<Role> {
    let (name, whole) = (without_unit(name), name.to_lowercase());
    let has = |list| words(&name).any(|word| lists(list, word));
    let is_in_degrees = ["°c", "°f", "℃"].iter().any(|unit| whole.contains(unit)) && !is_unit(&whole);
    let calendar = [(YEARS, Part::Year), (MONTHS, Part::Month), (DAYS, Part::Day)];
    // A name may be in two languages, as `年/Year` is.
    let is_among = |list| name.split('/').all(|part| lists(list, part.trim()));
    let is_label = words(&name).last().is_some_and(|word| lists(LABELS, word));
    if let Some((_, part)) = calendar.into_iter().find(|&(list, _)| is_among(list)) {
        Some(Role::Calendar(part))
    } else if is_label || name.starts_with("qn_") || name.starts_with("days of accumulation") {
        Some(Role::Label)
    } else if has(TEMPERATURES) || TEMPERATURE_STEMS.iter().any(|stem| name.contains(stem)) || is_in_degrees {
        Some(Role::Temperature)
    } else if has(DATES) || (words(&name).next().is_some_and(|word| lists(TIMES, word)) && !has(VALUES)) {
        Some(Role::Time)
    } else {
        lists(VALUES, &name).then_some(Role::Value)
    }
}

pub fn is_other_temperature(name: &str) -> bool {
    let name = name.to_lowercase();
    OTHER_TEMPERATURES.iter().any(|stem| name.contains(stem))
}

pub fn is_unit(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    cell.starts_with(['(', '[', '°', 'º', '%', '℃'])
        || cell.starts_with(|c: char| c.is_ascii_digit())
        || cell.starts_with("degrees")
        || words(&cell).all(|word| lists(UNITS, word.trim_end_matches(|c: char| c.is_numeric())))
}

/// Whether words between spaces make a sentence rather than a row of names.
pub fn is_prose(words: &[String]) -> bool {
    words.len() > 2 && words[1..].iter().any(|word| word.len() > 1 && lists(PROSE, word))
}

/// Whether the cell introduces a fact about the table, as `Latitude:`, `Source: NOAA` and `sep=` do.
pub fn is_caption(cell: &[u8]) -> bool {
    cell.ends_with(b":")
        || cell.starts_with(b"sep=")
        || cell.windows(2).any(|pair| matches!(pair, b": " | b":;" | b":\t"))
}

/// Whether the cell names a figure computed from the rows above it.
pub fn is_summary(cell: &[u8]) -> bool {
    let cell = text_of(cell).to_lowercase();
    match words(&cell).collect::<Vec<_>>()[..] {
        [word] => lists(SUMMARIES, word) && cell.trim_end_matches([':', '.']) == word,
        [.., "total" | "subtotal"] | ["std" | "st" | "standard", "dev" | "deviation"] => true,
        _ => false,
    }
}
