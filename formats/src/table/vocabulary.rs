//! Words that tell what a column or a line is.

use super::text::cell::text_of;
use super::text::date::Part;

const YEARS: &str = "year yr yyyy yy aaaa jahr année annee año ano anno jaar år vuosi rok 年";
const MONTHS: &str = "month mon mo mm monat mois mes mês mese maand månad kuukausi kk 月";
const DAYS: &str = "day dy dd tag jour día dia giorno dag päivä pv 日";
const DATES: &str = "date datum fecha datetime timestamp epoch unixtime";
/// These tell only at the start of a name: "rain in the last hour" is no time.
const TIMES: &str = "data time zeit tid tijd heure hora hour hr hh hhmm \
    minute doy yyyymmdd yearmoda aaaammjj aaaamm aaaammjjhh klo aika 年月日 年月日時";
const LABELS: &str = "id uid idx index row serial zip sku key rank week station stn stations site name item product category city country region code \
    number no nr flag flags quality qc qn attributes kvalitet";
const PLACES: &str = "lat latitude lon long longitude elevation altitude";
const TEMPERATURES: &str = "temp temps tavg tave tmean tmax tmin tair t2m tmp";
const TEMPERATURE_STEMS: &str = "temperat températ lämpötila 気温 °c °f ℃";
/// The German weather service's names for temperatures.
const DWD_TEMPERATURES: &str = "mo_tt mo_tx mo_tn mx_tx mx_tn tmk txk tnk tgk tt_tu tt_10";
/// A temperature of one of these is seldom the one that a table is about.
const OTHER_TEMPERATURES: &str = "dew soil wet apparent feels chill taupunkt boden";
const VALUES: &str = "value values val wert valeur valor reading measurement";
const UNITS: &str = "c f k degc degf degk degt deg degree degrees celsius fahrenheit kelvin mm cm m km in inch inches \
    ft mi hpa pa kpa mb mbar bar psi ns us µs μs ms s sec secs second seconds min mins minute minutes h hours bytes kilobytes megabytes gigabytes days percent pct kt kts knots mph kmh utc gmt \
    lst mg g kg lb lbs oz l ml b kb gb tb kib mib gib hz khz mhz ghz v mv w kw kwh mwh ppm ppb okta oktas usd eur gbp";
/// What loggers write where others have a unit.
const NO_UNITS: &str = "ts rn avg smp tot unit units text string float";
/// These change a value even if every row has them: multiples, south and west, and O for zero.
const MULTIPLIERS: &str = "K k M m G T P B b bn mn Mio thousand million billion S W O";
const PROSE: &str = "a an the of at in on for from to by and is are was with data daily monthly hourly records \
    der die das von für und de du des la le les et";
const METADATA: &str = "source title author note notes report exported generated created updated printed version \
    device model operator project location height start end unit units copyright rate interval experiment serial instrument sensor file quelle stand";
const SUMMARIES: [(Summary, &str); 8] = [
    (
        Summary::Total,
        "total totals subtotal sum summe gesamtsumme zwischensumme gesamt gesamtergebnis ergebnis totaal totale totalt summa somme \
        合計 合计 总计 итого всего",
    ),
    (Summary::Mean, "mean average averages avg mittel mittelwert durchschnitt moyenne promedio média"),
    (Summary::Median, "median"),
    (Summary::Deviation, "std stdev stddev"),
    (Summary::Min, "min minimum"),
    (Summary::Max, "max maximum"),
    (Summary::Count, "count anzahl"),
    (Summary::Whole, "all overall"),
];
const SPELLED_OUT: &str = "standard deviation";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Calendar(Part),
    Time,
    /// An identifier or a flag.
    Label,
    Place,
    Temperature,
    Value,
}

/// What a row's label says that it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Summary {
    Total,
    Mean,
    Median,
    Deviation,
    Min,
    Max,
    Count,
    /// The total or the mean, under a word that has other uses.
    Whole,
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The name in lower case, with single spaces.
pub fn folded(name: &str) -> String {
    text_of(name.as_bytes()).to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The folded name up to any unit in brackets.
pub fn without_unit(name: &str) -> String {
    folded(name.split(['(', '[']).next().unwrap_or(name))
}

pub fn role_of(written: &str) -> Option<Role> {
    let (name, whole) = (without_unit(written), written.to_lowercase());
    let has = |list| words(&name).any(|word| lists(list, word));
    let ends_in = |list| words(&name).next_back().is_some_and(|word| lists(list, word));
    let calendar = [(YEARS, Part::Year), (MONTHS, Part::Month), (DAYS, Part::Day)];
    // A name may be in two languages, as `年/Year` is.
    let is_among = |list| name.split('/').all(|part| lists(list, part.trim()));
    let is_id = ["Id", "ID"]
        .iter()
        .any(|id| written.strip_suffix(id).is_some_and(|stem| stem.ends_with(char::is_lowercase)));
    let starts_as_label =
        ["qn_", "id_", "days of accumulation", "unnamed:"].iter().any(|start| name.starts_with(start));
    if let Some((_, part)) = calendar.into_iter().find(|&(list, _)| is_among(list)) {
        Some(Role::Calendar(part))
    } else if ends_in(LABELS) || is_id || starts_as_label || name == "#" {
        Some(Role::Label)
    } else if ends_in(PLACES) {
        Some(Role::Place)
    } else if has(TEMPERATURES)
        || (TEMPERATURE_STEMS.split(' ').any(|stem| whole.contains(stem)) && !is_unit(&whole))
    {
        Some(Role::Temperature)
    } else if has(DATES) || (words(&name).next().is_some_and(|word| lists(TIMES, word)) && !has(VALUES)) {
        Some(Role::Time)
    } else {
        lists(VALUES, &name).then_some(Role::Value)
    }
}

pub fn is_temperature(name: &str) -> bool {
    role_of(name) == Some(Role::Temperature) || lists(DWD_TEMPERATURES, &folded(name))
}

pub fn is_other_temperature(name: &str) -> bool {
    OTHER_TEMPERATURES.split(' ').any(|stem| name.to_lowercase().contains(stem))
}

/// Whether the text is a unit of measure.
pub fn is_measure(text: &str) -> bool {
    let is_listed = |word: &str| lists(UNITS, word.to_lowercase().trim_end_matches(char::is_numeric));
    text.starts_with(['°', 'º', '%', '℃', '$', '€', '£', '¥'])
        || (words(text).next().is_some() && words(text).all(is_listed))
}

pub fn is_multiplier(text: &str) -> bool {
    lists(MULTIPLIERS, text)
}

/// Whether the cell belongs in a row of units below a header.
pub fn is_unit(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    cell.starts_with(|c: char| c.is_ascii_digit() || c == '(' || c == '[')
        || cell.starts_with("degrees")
        || is_measure(&cell)
        || words(&cell).all(|word| lists(NO_UNITS, word))
}

/// Whether the words make a sentence rather than a name, or a row of names.
pub fn is_prose(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().collect();
    words.len() > 2 && words[1..].iter().any(|word| word.len() > 1 && lists(PROSE, word))
}

/// Whether the cell has the form of `Latitude:`, `Source: NOAA` or `sep=`. So has a film's title.
pub fn is_caption(cell: &[u8]) -> bool {
    cell.ends_with(b":")
        || cell.starts_with(b"sep=")
        || cell.windows(2).any(|pair| matches!(pair, b": " | b":;" | b":\t"))
}

/// Whether the cell names a fact about a table.
pub fn is_metadata(cell: &[u8]) -> bool {
    let name = folded(&text_of(cell));
    let is_listed = |word| [METADATA, PLACES, DATES].iter().any(|list| lists(list, word));
    cell.ends_with(b":")
        || lists("station site id", &name)
        || words(&name).take(1).chain(words(&name).last()).any(is_listed)
}

/// The figure that the label's last word names, or else its first, and the label's words.
pub fn summary_of(cell: &[u8]) -> Option<(Summary, String)> {
    let label = without_unit(&text_of(cell)).replace(SPELLED_OUT, "std");
    let named = |word| SUMMARIES.iter().find(|(_, list)| lists(list, word)).map(|&(summary, _)| summary);
    let summary =
        words(&label).next_back().and_then(named).or_else(|| words(&label).next().and_then(named))?;
    Some((summary, Vec::from_iter(words(&label)).join(" ")))
}

/// Every word that can start or end a summary's label.
pub fn summary_words() -> impl Iterator<Item = &'static str> {
    SUMMARIES.iter().flat_map(|(_, list)| list.split(' ')).chain([SPELLED_OUT.split_at(8).0])
}
