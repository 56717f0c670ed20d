//! Text tables. The files here are made up, in the layouts that agencies and programs write.

mod cells;
mod doubts;
mod layouts;
mod properties;
mod refusals;

use wavelane_formats::{Column, DateOrder, Doubtful, Input, TableOptions, TableReader};

const NAN: f64 = f64::NAN;

/// Options from `name=value` pairs between ampersands.
fn options(pairs: &str) -> TableOptions {
    let mut options = TableOptions::default();
    let choice = |value| if value == "keep" { Doubtful::Keep } else { Doubtful::Skip };
    for (name, value) in pairs.split('&').filter_map(|pair| pair.split_once('=')) {
        match name {
            "column" => options.column = Some(value.into()),
            "by" => options.by.push(value.into()),
            "missing" => options.missing.push(value.into()),
            "flag" => options.flags.push(value.into()),
            "delimiter" => options.delimiter = value.bytes().next(),
            "decimal" => options.decimal = value.bytes().next(),
            "header" => options.header = value.parse().ok(),
            "from" => options.lines = Some(value.parse().unwrap()..=u64::MAX),
            "to" => options.lines = Some(1..=value.parse().unwrap()),
            "encoding" => options.encoding = Some(value.into()),
            "order" if value == "mdy" => options.date_order = Some(DateOrder::MonthFirst),
            "order" if value == "ymd" => options.date_order = Some(DateOrder::YearFirst),
            "dates" => options.date_column = Some(value.into()),
            "century" => options.century = value.parse().ok(),
            "totals" => options.totals = Some(choice(value)),
            "comments" => options.comments = Some(choice(value)),
            "spaced" => options.spaced_names = true,
            "even" => options.evenly_spaced = true,
            "skip" => options.skip_malformed = true,
            _ => panic!("no option {name}"),
        }
    }
    options
}

#[derive(Debug)]
struct Read {
    column: Column,
    notices: Vec<String>,
}

impl std::ops::Deref for Read {
    type Target = Column;

    fn deref(&self) -> &Column {
        &self.column
    }
}

fn read_all(files: &[&[u8]], pairs: &str) -> Result<Read, String> {
    let read = || {
        let (mut reader, mut notices) = (TableReader::new(options(pairs))?, Vec::new());
        for &file in files {
            notices.extend(reader.read(Input::new(file, None)?)?);
        }
        Ok(Read { column: reader.finish(), notices })
    };
    read().map_err(|error: wavelane_formats::Error| error.to_string())
}

fn read(file: impl AsRef<[u8]>, pairs: &str) -> Result<Read, String> {
    read_all(&[file.as_ref()], pairs)
}

/// A table whose column `x` has the cells between the bars.
fn column_of(cells: &str) -> String {
    ["site;x\n".into()].into_iter().chain(cells.split('|').map(|cell| format!("a;{cell}\n"))).collect()
}

fn keys(column: &Read) -> Vec<String> {
    column.group_ids.iter().map(|&id| column.group_keys[id as usize].join("/")).collect()
}

/// Each case is a file, its options, and the name and values that it must give.
fn assert_all_read(cases: &[(&str, &str, &str, &[f64])]) {
    let wrong = cases.iter().filter_map(|&(file, pairs, name, values)| {
        let got = read(file, pairs).map(|column| format!("{:?} {:?}", column.name, column.values));
        (got != Ok(format!("{name:?} {values:?}"))).then(|| format!("{file:?} [{pairs}] gave {got:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

/// Each case is a file, its options, and a part of the error.
fn assert_all_refused(cases: &[(&str, &str, &str)]) {
    let wrong = cases.iter().filter_map(|&(file, pairs, cause)| {
        let got = read(file, pairs).map(|Read { column, .. }| (column.name, column.values));
        (!got.as_ref().is_err_and(|error| error.contains(cause)))
            .then(|| format!("{:?} [{pairs}] gave {got:?}\n", &file[..file.len().min(200)]))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
