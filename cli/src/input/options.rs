//! The options of every command that reads numbers.

use std::ops::RangeInclusive;

use clap::ValueEnum;
use wavelane_formats::{DateOrder, Doubtful, TableOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// A table's column, by name or by number from 1. Also a 2-D array's column, a WAV's channel, or an archive's array
    #[arg(long, short, value_name = "NAME|NUMBER", allow_hyphen_values = true, action = clap::ArgAction::Set)]
    pub column: Vec<String>,
    /// A mark for missing values; repeatable. `none` says that no other number is one
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// A flag or unit to drop from a number; repeatable
    #[arg(long, value_name = "TEXT")]
    flag: Vec<String>,
    /// What separates fields: a character, `tab` or `spaces`
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "MARK", value_parser = decimal)]
    decimal: Option<u8>,
    /// The header's line, or `none`
    #[arg(long, value_name = "LINE", value_parser = header)]
    header: Option<u64>,
    /// Read only these lines: 10-500, 10- or -500
    #[arg(long, value_name = "FIRST-LAST", value_parser = lines, allow_hyphen_values = true)]
    lines: Option<RangeInclusive<u64>>,
    /// The text's encoding if it is not UTF-8, such as windows-1252 or gbk
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Which comes first in a date such as 03/04/2020
    #[arg(long, value_enum, value_name = "ORDER")]
    date_order: Option<Order>,
    /// The column that year, month and day come from
    #[arg(long, value_name = "NAME|NUMBER")]
    date_column: Option<String>,
    /// The first of the hundred years that a year of two digits lies in
    #[arg(long, value_name = "YEAR")]
    century: Option<u16>,
    /// What to do with rows that may be totals
    #[arg(long, value_enum, value_name = "WHAT")]
    totals: Option<Choice>,
    /// What to do with lines that start with #, % or //
    #[arg(long, value_enum, value_name = "WHAT")]
    comments: Option<Choice>,
    /// Between spaces, take words side by side as one field
    #[arg(long)]
    spaced_names: bool,
    /// Count malformed lines and go on, rather than stop
    #[arg(long)]
    skip_malformed: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    /// The day
    Dmy,
    /// The month
    Mdy,
    /// The year
    Ymd,
    /// None: dates are seconds since 1970, or thousandths of them and so on
    Unix,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    /// Read them as rows
    Keep,
    /// Pass over them
    Skip,
}

impl From<Choice> for Doubtful {
    fn from(choice: Choice) -> Self {
        match choice {
            Choice::Keep => Self::Keep,
            Choice::Skip => Self::Skip,
        }
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"spaces" | b"space" => Ok(b' '),
        &[character] => Ok(character),
        _ => Err("expected one ASCII character, `tab` or `spaces`"),
    }
}

fn decimal(text: &str) -> Result<u8, &'static str> {
    match *text.as_bytes() {
        [mark @ (b'.' | b',')] => Ok(mark),
        _ => Err("expected . or ,"),
    }
}

fn header(text: &str) -> Result<u64, &'static str> {
    if text == "none" { Ok(0) } else { text.parse().map_err(|_| "expected a line's number, or `none`") }
}

fn lines(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let number = |text: &str, absent| if text.is_empty() { Some(absent) } else { text.parse().ok() };
    let range =
        text.split_once('-').and_then(|(first, last)| Some(number(first, 1)?..=number(last, u64::MAX)?));
    range.ok_or("expected a range such as 10-500, 10- or -500")
}

impl Reading {
    pub fn options(&self) -> TableOptions {
        let mut options = TableOptions::default();
        options.column = self.column.first().cloned();
        options.missing = self.missing.iter().map(|mark| mark.trim().into()).collect();
        options.flags = self.flag.iter().map(|flag| flag.trim().into()).collect();
        (options.delimiter, options.decimal, options.header) = (self.delimiter, self.decimal, self.header);
        (options.lines, options.encoding) = (self.lines.clone(), self.encoding.clone());
        options.date_order = self.date_order.map(|order| match order {
            Order::Dmy => DateOrder::DayFirst,
            Order::Mdy => DateOrder::MonthFirst,
            Order::Ymd => DateOrder::YearFirst,
            Order::Unix => DateOrder::Unix,
        });
        (options.date_column, options.century) = (self.date_column.clone(), self.century);
        (options.totals, options.comments) = (self.totals.map(Into::into), self.comments.map(Into::into));
        (options.spaced_names, options.skip_malformed) = (self.spaced_names, self.skip_malformed);
        options
    }
}

/// The first option given that means nothing for an array.
pub fn only_for_tables(options: &TableOptions) -> Option<&'static str> {
    let given = [
        ("--by", !options.by.is_empty()),
        ("--flag", !options.flags.is_empty()),
        ("--delimiter", options.delimiter.is_some()),
        ("--decimal", options.decimal.is_some()),
        ("--header", options.header.is_some()),
        ("--lines", options.lines.is_some()),
        ("--encoding", options.encoding.is_some()),
        ("--date-order", options.date_order.is_some()),
        ("--date-column", options.date_column.is_some()),
        ("--century", options.century.is_some()),
        ("--totals", options.totals.is_some()),
        ("--comments", options.comments.is_some()),
        ("--spaced-names", options.spaced_names),
        ("--skip-malformed", options.skip_malformed),
    ];
    given.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
}
